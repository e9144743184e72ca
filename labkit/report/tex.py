"""Respell TeX, so that each reader of the report draws the formula that Jupyter drew."""

import re

# GitHub applies Markdown's escapes, emphasis and HTML inside dollars. These spellings have none.
UNMARKED = {
    r"\\": r"\cr ",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\,": r"\thinspace ",
    r"\:": r"\enspace ",
    r"\;": r"\enspace ",
    r"\!": r"\negthinspace ",
    r"\%": "％",
    r"\#": "＃",
    r"\&": "＆",
    r"\_": "＿",
    r"\$": "＄",
    "<": r"\lt ",
    ">": r"\gt ",
    "*": r"\ast ",
    "](": "] (",
    "~": r"\ ",
}
TEXT = r"\\(?:text\w*|mbox)\{[^{}]*\}"  # in which commands would be printed as they stand
BRACKETS = rf"""(?x)
    {TEXT} | \\begin\{{array\}}\{{[^{{}}]*\}} | \\(?:sqrt|\\)\[[^\]]*\]     # these hold their own
  | \\(?:left|right|middle)(?![A-Za-z])\s*\\?. | \\.
  | (?P<plain>[][()|])
"""
FONTS = "rm|bf|it|cal|sf|tt"
# What a font switch acts on: it stops at the end of its braces, or of its cell in a matrix.
IN_FONT = rf"""(?x:
    [^{{}}&\\]                                                        # a letter or a sign
  | \\(?!\\|(?:begin|end|left|right|{FONTS})(?![A-Za-z])).            # \alpha
  | \{{ (?:[^{{}}] | \{{[^{{}}]*\}})* \}}                             # {{a_{{b}}}}
)"""
IN_TEXT = str.maketrans("<>*{}", "＜＞∗{}")

# Each table holds patterns and their replacements, which are applied in order.
FOR_ALL = {
    r"(?<!\\)%.*\n": " ",  # a comment
    r"(?<!\\)%": r"\\%",
    r"\s+": " ",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\label\{[^{}]*\}|\\nonumber|\\notag": "",
    # Colours and sizes are left to the report.
    r"\\textcolor\{[^{}]*\}|(?<!\\)\\(?:tiny|small|[Ll]arge|[Hh]uge)(?![A-Za-z])": "",
    r"(?<!\\)\\(?:cr|newline)(?![A-Za-z])": r"\\\\",
    r"\{([^{}]+)\\over(?![A-Za-z])([^{}]+)\}": r"{\\frac{\1}{\2}}",
    rf"\\({FONTS})(?![A-Za-z]) ?({IN_FONT}*)": r"\\math\1{\2}",  # {\rm d}
    r"\\hbox\{": r"\\text{",
    r"\\(?:Bbb|mathbbm)(?![A-Za-z])": r"\\mathbb",
    # Macros that LaTeX's users take for granted. Each is left alone where it is being defined.
    r"\\DeclareMathOperator(\*?) ?\{?(\\\w+)\}?\{(.*?)\}(?!\})": (
        r"\\newcommand{\2}{\\operatorname\1{\3}}"
    ),
    r"(?<!command\{)(?<!def)\\arg(min|max)(?![A-Za-z])(?:\\limits)?": r"\\operatorname*{arg\\,\1}",
    r"(?<!command\{)(?<!def)(?<!\\)\\([Tt]r|diag|rank|sign|sgn|[Vv]ar|[Cc]ov|cond)(?![A-Za-z])": (
        r"\\operatorname{\1}"
    ),
    r"(?<!command\{)(?<!def)(?<!\\)\\R(?![A-Za-z])": r"{\\mathbb{R}}",
    r"(?<!command\{)(?<!def)\\bm(?![A-Za-z])": r"\\boldsymbol",
    r"(?<!def)\\norm\{((?:[^{}]|\{[^{}]*\})*)\}": r"\\lVert \1\\rVert ",
    r"(?<!def)\\abs\{((?:[^{}]|\{[^{}]*\})*)\}": r"\\lvert \1\\rvert ",
    # Pandoc takes these bars for "is parallel to", and sets an exponent on top of them.
    r"(\\left|\\right|\\[Bb]igg?[lr]?)\\\|": r"\1\\Vert ",
    r"\\\|(.+?)\\\|": r"\\lVert \1\\rVert ",
    r"\\\|": r"\\Vert ",
}
FOR_MARKDOWN = {
    r"\\\\\[-?[\d.]+ ?[a-z]{2}\]": r"\\\\",  # \cr takes no extra space
    r"(\\(?:begin|end)\{(?:align|gather|equation|eqnarray))\*": r"\1",
    r"\\operatorname\*(\{[^{}]*\})": r"\\mathop{\\mathrm\1}",
}
CELL_START = r"(?<!\\)&|\\\\|\\begin\{array\}\{[^{}]*\}|\\begin\{\w*matrix\}"
FOR_WORD = {
    r"\\[Bb]igg?[lr]?(?![A-Za-z])": " ",
    # With only "rl", pandoc would write an equation array, whose & LibreOffice draws as ∧.
    r"\\begin\{(?:aligned|align\*?|split)\}": r"\\begin{array}{rll}",
    r"\\end\{(?:aligned|align\*?|split)\}": r"\\end{array}",
    rf"({CELL_START})(?=\s*(?:[&=<>+]|\\approx|\\[lg]eq?\b))": r"\1\\text{ }",
    r"(?<!\\)&(?=\s*(?:\\\\|\\end))": r"&\\text{ }",
    r"((?:\\[A-Za-z]+|\w)'+)\^": r"{\1}^",
    r"\\ast\b": "*",
    r"\^(?:([*+])|\{([*+])\})": r"^{\\text{\1\2}}",
}


def _respelled(tex: str, table: dict[str, str]) -> str:
    for pattern, replacement in table.items():
        tex = re.sub(pattern, replacement, tex)
    return tex.strip()


def unmarked(tex: str) -> str:
    """The same formula, with nothing in it that Markdown would touch."""

    def respell(match: re.Match[str]) -> str:
        if match["text"]:
            return re.sub(r"\\[%#&_$]", lambda sign: UNMARKED[sign[0]], match[0]).translate(IN_TEXT)
        return " _ " if match[0] == "_" else UNMARKED.get(match[0], match[0])

    tex = _respelled(tex, FOR_MARKDOWN)
    # An underscore can open emphasis only if it follows a sign.
    return re.sub(rf"(?P<text>{TEXT})|\\[A-Za-z]+|\\.|[<>*~]|\]\(|(?<=\W)_", respell, tex).strip()


def modern(tex: str) -> str:
    """Put a formula on one line, and respell what MathJax or LaTeX knows and pandoc does not."""
    if "{array}" not in tex:  # whose columns may be ruled with ||
        tex = re.sub(r"(?s)(?<!\\)\|\|(.+?)\|\|", r"\\lVert \1\\rVert ", tex)
    return _respelled(tex, FOR_ALL)


def for_word(tex: str) -> str:
    """Respell what LibreOffice would cut short, or mark with ¿, in a Word file."""

    def as_text(match: re.Match[str]) -> str:
        """LibreOffice takes a bracket for an operator, which must have a mate and no power."""
        return rf"\text{{{match[0]}}}" if match["plain"] else match[0]

    return re.sub(BRACKETS, as_text, _respelled(tex, FOR_WORD))
