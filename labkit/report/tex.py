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
# Brackets, and whatever holds one that is not to be touched.
BRACKETS = (
    rf"{TEXT}|\\begin\{{array\}}\{{[^{{}}]*\}}|\\(?:sqrt|\\)\[[^\]]*\]"
    r"|\\(?:left|right|middle)(?![A-Za-z])\s*\\?.|\\.|[][(){}&|]"
)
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
    tex = _respelled(tex, FOR_ALL)
    while switch := re.search(r"\\(rm|bf|it|cal|sf|tt)(?![A-Za-z]) ?", tex):
        rest = tex[switch.end() :]
        end = _end_of_group(rest)
        tex = rf"{tex[: switch.start()]}\math{switch[1]}{{{rest[:end]}}}{rest[end:]}"
    return tex


def _end_of_group(tex: str) -> int:
    """Where a font switch stops acting: at the end of its braces, or of its cell in a matrix."""
    depth = 0
    for token in re.finditer(r"\\[A-Za-z]+|\\.|[{}&]", tex):
        depth += token[0] in ("{", r"\begin", r"\left")
        depth -= token[0] in ("}", r"\end", r"\right")
        if depth < 0 or (depth == 0 and token[0] in ("&", r"\\")):
            return token.start()
    return len(tex)


def for_word(tex: str) -> str:
    """Respell what LibreOffice would cut short, or mark with ¿, in a Word file."""
    return _paired(_respelled(tex, FOR_WORD))


def _paired(tex: str) -> str:
    """Join plain brackets and bars with \\left and \\right, so that a power is on the whole."""
    signs = {token.start(): token[0] for token in re.finditer(BRACKETS, tex)}
    alone = {"|": r"\mid "} | {sign: rf"\text{{{sign}}}" for sign in "()[]"}
    spelled = {at: alone[sign] for at, sign in signs.items() if sign in alone}
    groups: list[list[int]] = [[]]  # for each pair of braces, the places of its open brackets
    for at, sign in signs.items():
        opened = groups[-1]
        while sign in (")", "]") and opened and signs[opened[-1]] == "|":
            opened.pop()  # as in p(a|b)
        if sign == "{" or sign.startswith(r"\left"):
            groups.append([])
        elif sign == "}" or sign.startswith(r"\right"):
            groups = groups[:-1] or [[]]
        elif sign in ("&", r"\\"):
            opened.clear()
        elif opened and (sign in (")", "]") or sign == signs[opened[-1]] == "|"):
            start = opened.pop()
            spelled |= {start: rf"\left{signs[start]}", at: rf"\right{sign}"}
        elif sign in ("(", "[", "|"):
            opened.append(at)
    return "".join(spelled.get(at, character) for at, character in enumerate(tex))
