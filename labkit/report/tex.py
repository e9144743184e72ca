"""Respell TeX, so that each reader of the report draws the formula that Jupyter drew."""

import re
from collections.abc import Iterator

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
COLUMNS = r"\\begin\{array\}\{[^{}]*\}"  # \begin{array}{c|c}
OPTION = r"\\(?:sqrt|\\)\[[^\]]*\]"  # \sqrt[3], or \\[2pt]
SIZED = r"\\(?:left|right|middle)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)"  # \left(
COMMAND = r"\\[A-Za-z]+|\\."  # \alpha, or \{
BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"  # {w_{j}}, with its content as a group
# The pieces of a formula. A bracket or a bar that belongs to a command is part of its piece.
TOKEN = re.compile("|".join([TEXT, COLUMNS, OPTION, SIZED, COMMAND, "."]), re.DOTALL)
GROUP_START = re.compile(r"\{|\\(?:begin|left)(?![A-Za-z])")
GROUP_END = re.compile(r"\}|\\(?:end|right)(?![A-Za-z])")
DIVIDER = re.compile(r"&|\\\\|\\middle(?![A-Za-z])")  # between a group's cells, rows or halves
SCRIPT = re.compile(r"\s*[_^]")  # the start of a power or of an index
WANTS_ARGUMENT = re.compile(r"(?:[_^]|\\(?:hat|bar|tilde|vec|dot))\s*$")  # \hat, in \hat(x)
UNFINISHED = re.compile(r"(?:^|[-+*/=<>])\s*$")  # (), or (+): LibreOffice wants one more term
FONTS = {
    r"\rm": r"\mathrm",
    r"\bf": r"\mathbf",
    r"\it": r"\mathit",
    r"\cal": r"\mathcal",
    r"\sf": r"\mathsf",
    r"\tt": r"\mathtt",
}
# LibreOffice takes a bracket or a bar for an operator, which must have a mate.
WITHOUT_MATE = {
    "(": r"\text{(}",
    ")": r"\text{)}",
    "[": r"\text{[}",
    "]": r"\text{]}",
    "|": r"\text{|}",
}
MARKUP = r"[<>*~]|\]\(|(?<=\W)_"  # an underscore can open emphasis only if it follows a sign
IN_TEXT = str.maketrans("<>*{}", "＜＞∗{}")

# Each table holds patterns and their replacements, which are applied in order.
LAYOUT = {
    r"(?<!\\)%.*\n": " ",  # a comment
    r"(?<!\\)%": r"\\%",
    r"\s+": " ",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\label\{[^{}]*\}|\\nonumber|\\notag": "",
    # Colours and sizes are left to the report.
    r"\\textcolor\{[^{}]*\}|(?<!\\)\\(?:tiny|small|[Ll]arge|[Hh]uge)(?![A-Za-z])": "",
    r"(?<!\\)\\(?:cr|newline)(?![A-Za-z])": r"\\\\",
    r"\{([^{}]+)\\over(?![A-Za-z])([^{}]+)\}": r"{\\frac{\1}{\2}}",
}
NOT_BEING_DEFINED = r"(?<!command\{)(?<!def)"  # as \R is in \newcommand{\R} and in \def\R
OPERATORS = "[Tt]r|diag|rank|sign|sgn|[Vv]ar|[Cc]ov|cond"
MACROS = {
    r"\\hbox\{": r"\\text{",
    r"\\(?:Bbb|mathbbm)(?![A-Za-z])": r"\\mathbb",
    # Macros that LaTeX's users take for granted. Each is left alone where it is being defined.
    r"\\DeclareMathOperator(\*?) ?\{?(\\\w+)\}?\{(.*?)\}(?!\})": (
        r"\\newcommand{\2}{\\operatorname\1{\3}}"
    ),
    rf"{NOT_BEING_DEFINED}\\arg(min|max)(?![A-Za-z])(?:\\limits)?": r"\\operatorname*{arg\\,\1}",
    rf"{NOT_BEING_DEFINED}(?<!\\)\\({OPERATORS})(?![A-Za-z])": r"\\operatorname{\1}",
    rf"{NOT_BEING_DEFINED}(?<!\\)\\R(?![A-Za-z])": r"{\\mathbb{R}}",
    rf"{NOT_BEING_DEFINED}\\bm(?![A-Za-z])": r"\\boldsymbol",
    rf"{NOT_BEING_DEFINED}\\norm{BRACED}": r"\\lVert \1\\rVert ",
    rf"{NOT_BEING_DEFINED}\\abs{BRACED}": r"\\lvert \1\\rvert ",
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
CELL_START = rf"(?<!\\)&|\\\\|{COLUMNS}|\\begin\{{\w*matrix\}}"
FOR_WORD = {
    r"\\[Bb]igg?[lr]?(?![A-Za-z])": " ",
    # With only "rl", pandoc would write an equation array, whose & LibreOffice draws as ∧.
    r"\\begin\{(?:aligned|align\*?|split)\}": r"\\begin{array}{rll}",
    r"\\end\{(?:aligned|align\*?|split)\}": r"\\end{array}",
    # LibreOffice needs something before a sign that starts a cell, and in an empty cell.
    rf"({CELL_START})(?=\s*(?:[&=<>+]|\\approx|\\[lg]eq?\b))": r"\1\\text{ }",
    r"(?<!\\)&(?=\s*(?:\\\\|\\end))": r"&\\text{ }",
    r"((?:\\[A-Za-z]+|\w)'+)\^": r"{\1}^",  # r'^T
    r"\\ast\b": "*",
    r"\^(?:([*+])|\{([*+])\})": r"^{\\text{\1\2}}",  # w^*, or X^{+}
}


def _respelled(tex: str, table: dict[str, str]) -> str:
    for pattern, replacement in table.items():
        tex = re.sub(pattern, replacement, tex)
    return tex.strip()


def unmarked(tex: str) -> str:
    """The same formula, with nothing in it that Markdown would touch."""

    def respell(match: re.Match[str]) -> str:
        if match["text"]:
            unescaped = re.sub(r"\\[%#&_$]", lambda sign: UNMARKED[sign[0]], match[0])
            return unescaped.translate(IN_TEXT)
        if match[0] == "_":
            return " _ "
        return UNMARKED.get(match[0], match[0])

    tex = _respelled(tex, FOR_MARKDOWN)
    return re.sub(rf"(?P<text>{TEXT})|{COMMAND}|{MARKUP}", respell, tex).strip()


def modern(tex: str) -> str:
    """Put a formula on one line, and respell what MathJax or LaTeX knows and pandoc does not."""
    if "{array}" not in tex:  # whose columns may be ruled with ||
        tex = re.sub(r"(?s)(?<!\\)\|\|(.+?)\|\|", r"\\lVert \1\\rVert ", tex)
    tex = _respelled(tex, LAYOUT)
    tex = _without_font_switches(tex)
    return _respelled(tex, MACROS)


def _without_font_switches(tex: str) -> str:
    r"""Write {\rm d} as {\mathrm{d}}."""
    tokens = TOKEN.findall(tex)
    spelled = tokens.copy()
    for at, token in enumerate(tokens):
        if token in FONTS:
            after = tokens[at + 1 :]
            spelled[at] = FONTS[token] + "{"
            if after[:1] == [" "]:  # it only ends the switch's name
                spelled[at + 1] = ""
            spelled[at + _reach_of_font(after)] += "}"
    return "".join(spelled)


def _reach_of_font(tokens: list[str]) -> int:
    """How many tokens a switch acts on: up to the next one, or the end of its group or cell."""
    depth = 0
    for at, token in enumerate(tokens):
        if GROUP_START.match(token):
            depth += 1
        elif GROUP_END.match(token):
            depth -= 1
        if depth < 0:
            return at
        if depth == 0 and (token in FONTS or DIVIDER.match(token)):
            return at
    return len(tokens)


def for_word(tex: str) -> str:
    r"""Respell what LibreOffice would cut short, or mark with ¿, in a Word file.

    Brackets become text, which is always drawn. But a pair that bears a power or an index is
    joined with \left and \right, so that this is on all that they hold.
    """
    tokens = TOKEN.findall(_respelled(tex, FOR_WORD))
    spelled = [WITHOUT_MATE.get(token, token) for token in tokens]
    for start, end in _pairs(tokens):
        before = "".join(tokens[:start])
        inside = "".join(tokens[start + 1 : end])
        after = "".join(tokens[end + 1 :])
        if WANTS_ARGUMENT.search(before):  # as in TeX, the bracket alone is that argument
            spelled[start] = "{" + spelled[start] + "}"
        elif SCRIPT.match(after) and not UNFINISHED.search(inside):
            spelled[start] = r"\left" + tokens[start]
            spelled[end] = r"\right" + tokens[end]
    return "".join(spelled)


def _pairs(tokens: list[str]) -> Iterator[tuple[int, int]]:
    """The places of each plain bracket or bar, and of its mate in the same group and cell."""
    groups: list[list[int]] = [[]]  # for each open group, the places of its open brackets
    for at, token in enumerate(tokens):
        opened = groups[-1]
        if GROUP_START.match(token):
            groups.append([])
        elif GROUP_END.match(token) and len(groups) > 1:
            groups.pop()
        elif DIVIDER.match(token):
            opened.clear()
        elif token in (")", "]"):
            while opened and tokens[opened[-1]] == "|":  # as in p(a|b)
                opened.pop()
            if opened:
                yield opened.pop(), at
        elif token == "|" and opened and tokens[opened[-1]] == "|":
            yield opened.pop(), at
        elif token in ("(", "[", "|") and not SCRIPT.match("".join(tokens[at + 1 :])):
            opened.append(at)  # unlike the bar of f|_0, which opens nothing
