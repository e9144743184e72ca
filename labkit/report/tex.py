"""Respell TeX, so that each reader of the report draws the formula that Jupyter drew."""

import re
from collections.abc import Container, Iterator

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
EDGE = r"\\(?:begin|end)\{[^{}]*\}"  # \end{cases}
OPTION = r"\\(?:sqrt|x[a-z]+arrow|\\)\[[^\]]*\]"  # \sqrt[3], or \\[2pt]
SIZED = r"\\(?:left|right|middle)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)"  # \left(
COMMAND = r"\\[A-Za-z]+|\\."  # \alpha, or \{
BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"  # {w_{j}}, with its content as a group
# The pieces of a formula. A bracket or a bar that belongs to a command is part of its piece.
TOKEN = re.compile("|".join([TEXT, COLUMNS, EDGE, OPTION, SIZED, COMMAND, "."]), re.DOTALL)
GROUP_START = re.compile(r"\{|\\(?:begin|left)(?![A-Za-z])")
GROUP_END = re.compile(r"\}|\\(?:end|right)(?![A-Za-z])")
DIVIDER = re.compile(r"&|\\\\|\\middle(?![A-Za-z])")  # between a group's cells, rows or halves
SCRIPT = re.compile(r"\s*[_^]")  # the start of a power or of an index
WANTS_ARGUMENT = re.compile(r"(?:[_^]|\\(?:hat|bar|tilde|vec|dot))\s*$")  # \hat, in \hat(x)
UNFINISHED = re.compile(r"(?:^|[-+*/=<>])\s*$")  # (), or (+): LibreOffice wants one more term
# Commands that pandoc knows, but only beside the right neighbour.
NEEDS_CONTEXT = re.compile(
    r"\\(?:begin|end|left|middle|right|[Bb]igg?[lmr]?|(?:no)?limits|hline|not|\\)"
)
FONTS = {
    r"\rm": r"\mathrm",
    r"\bf": r"\mathbf",
    r"\it": r"\mathit",
    r"\cal": r"\mathcal",
    r"\sf": r"\mathsf",
    r"\tt": r"\mathtt",
    r"\mit": r"\mathit",
    r"\scr": r"\mathscr",
    r"\frak": r"\mathfrak",
}
# Each stands between its two halves, as in {a \over b}: what to write before, between and after.
INFIXES = {
    r"\over": (r"\frac{", "}{", "}"),
    r"\choose": (r"\binom{", "}{", "}"),
    r"\atop": (r"\begin{matrix}", r"\\ ", r"\end{matrix}"),
}
# LibreOffice takes a bracket or a bar for an operator, which must have a mate.
WITHOUT_MATE = {
    "(": r"\text{(}",
    ")": r"\text{)}",
    "[": r"\text{[}",
    "]": r"\text{]}",
    "|": r"\text{|}",
}
# It also takes an underscore for the start of an index, and leaves out a wide space.
AS_TEXT = WITHOUT_MATE | {
    r"\_": r"\text{\_}",
    r"\quad": "\\text{\N{EM SPACE}}",
    r"\qquad": "\\text{\N{EM SPACE}\N{EM SPACE}}",
}
MARKUP = r"[<>*~]|\]\(|(?<=\W)_"  # an underscore can open emphasis only if it follows a sign
IN_TEXT = str.maketrans("<>*{}", "＜＞∗{}")

# Other names for what every reader knows. Some are MathJax's, and some come with a formula that
# was written in another editor, such as Typora or VS Code.
SYNONYMS = {
    r"\bold": r"\mathbf",
    r"\bm": r"\boldsymbol",
    r"\Bbb": r"\mathbb",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\mathnormal": r"\mathit",
    r"\hbox": r"\text",
    r"\textnormal": r"\text",
    r"\textup": r"\text",
    r"\cfrac": r"\dfrac",
    r"\dbinom": r"\binom",
    r"\tbinom": r"\binom",
    r"\cr": r"\\",
    r"\newline": r"\\",
    r"\space": r"\ ",
    r"\nobreakspace": r"\ ",
    r"\thinspace": r"\,",
    r"\negthinspace": r"\!",
    r"\negmedspace": r"\!",
    r"\negthickspace": r"\!",
    r"\part": r"\partial",
    r"\infin": r"\infty",
    r"\empty": r"\emptyset",
    r"\exist": r"\exists",
    r"\isin": r"\in",
    r"\sub": r"\subset",
    r"\sube": r"\subseteq",
    r"\plusmn": r"\pm",
    r"\sdot": r"\cdot",
    r"\lang": r"\langle",
    r"\rang": r"\rangle",
    r"\rarr": r"\rightarrow",
    r"\larr": r"\leftarrow",
    r"\uarr": r"\uparrow",
    r"\darr": r"\downarrow",
    r"\harr": r"\leftrightarrow",
    r"\lrarr": r"\leftrightarrow",
    r"\Rarr": r"\Rightarrow",
    r"\rArr": r"\Rightarrow",
    r"\Larr": r"\Leftarrow",
    r"\lArr": r"\Leftarrow",
    r"\Harr": r"\Leftrightarrow",
    r"\hArr": r"\Leftrightarrow",
    r"\Lrarr": r"\Leftrightarrow",
    r"\thicksim": r"\sim",
    r"\thickapprox": r"\approx",
    r"\centernot": r"\not",
    r"\And": r"\&",
    r"\degree": "°",
    r"\celsius": "℃",
    r"\R": r"{\mathbb{R}}",
    r"\Reals": r"{\mathbb{R}}",
}
NOT_BEING_DEFINED = r"(?<!command\{)(?<!command)(?<!def)"  # as \R is in \newcommand{\R} and \def\R
NAME_END = "(?![A-Za-z])"
SIZES = "[Tt]iny|small|(?:script|footnote|normal)size|[Ll]arge|LARGE|[Hh]uge"
LENGTH = r"-?[\d.]+ ?[a-z]{2}"  # 1.5em
SCRIPT_ARGUMENT = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\w)"  # {i=1}, \theta or i
STYLES = r"math(?:bf|rm|it|bb|cal|sf|scr)|boldsymbol|pmb"

# Each table holds patterns and their replacements, which are applied in order.
ONE_LINE = {
    r"(?<!\\)%.*\n": " ",  # a comment
    r"(?<!\\)%": r"\\%",
    r"\s+": " ",
    r"\\(begin|end|text\w*|tag\*?|label|hspace\*?) \{": r"\\\1{",
}
LAYOUT = {
    r"\\(tag|text(?:bf|rm|it|tt)?) (\w)|\\(tag)(\d)": r"\\\1\3{\2\4}",  # \textbf w
    r"\\tag\*\{([^{}]*)\}": r"\\qquad\\text{\1}",
    r"\\tag\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\(?:label|require)\{[^{}]*\}|\\nonumber|\\notag": "",
    # Colours, sizes and exact spaces are left to the report.
    r"\\(?:text)?color ?(?:\[\w+\])?\{[^{}]*\}|\\bbox(?:\[[^\]]*\])?": " ",
    r"\\colorbox\{[^{}]*\}": r"\\text",
    rf"(?:\\fbox|\\fcolorbox\{{\w*\}}\{{\w*\}}){BRACED}": r"\\boxed{\\text{\1}}",
    rf"(?<!\\)\\(?:{SIZES}|(?:math)?strut|smash|math[clr]lap){NAME_END}": " ",
    rf"\\vphantom{BRACED}": "{}",
    r"\\hphantom": r"\\phantom",
    r"\\hspace\*": r"\\hspace",
    rf"\\(?:m?kern|[hm]skip|mspace) ?(?:({LENGTH})|\{{({LENGTH})\}})": r"\\hspace{\1\2}",
    r"\\hspace\{-[^{}]*\}": r"\\!",
    r"\\hspace\{[\d.]+ ?(?:mu|ex|mm|px)\}": r"\\;",  # units that pandoc lacks
    # \limits belongs straight after its operator, but MathJax takes \sum_\limits{i}^\limits{n}.
    rf"([_^] ?{SCRIPT_ARGUMENT} ?)\\limits{NAME_END}": r"\1",
    rf"([_^]) ?\\limits{NAME_END} ?": r"\\limits\1",
    rf"(\\limits[_^]{SCRIPT_ARGUMENT} ?)\\limits": r"\1",
    rf"(\\(?:Sigma|Pi)) ?\\limits{NAME_END}": r"\\mathop{\1}\\limits",
    # An accent on a styled letter, as in \hat\mathbf w
    rf"(\\(?:hat|bar|tilde|vec|dot)) ?(\\(?:{STYLES}) ?{SCRIPT_ARGUMENT})": r"\1{\2}",
    rf"\\xlongequal{BRACED}": r"\\overset{\1}{=}",
    rf"\\x((?:Left|Right|Leftright|leftright)arrow){BRACED}": r"\\overset{\2}{\\\1}",
    rf"\\cancelto{BRACED}{BRACED}": r"\\cancel{\2}^{\1}",
    r"\\root ?(\w+) ?\\of": r"\\sqrt[\1]",
}
ENVIRONMENTS = {
    r"\\(?:begin|end)\{equation\*?\}": " ",
    r"(\\(?:begin|end)\{\w?matrix)\*\}(?:\[[lcr]\])?": r"\1}",
    r"\\(begin|end)\{dcases\}": r"\\\1{cases}",
    r"\\begin\{rcases\}": r"\\left.\\begin{array}{ll}",
    r"\\end\{rcases\}": r"\\end{array}\\right\\}",
    rf"\\(p?matrix|cases) ?{BRACED}": r"\\begin{\1}\2\\end{\1}",
    rf"\\displaylines ?{BRACED}": r"\\begin{gathered}\1\\end{gathered}",
    r"\\begin\{array\} ?\{\**([lcr| ]*)\**\}": r"\\begin{array}{\1}",  # MathJax skips the stars
    # TeX makes no row of what follows the last \\, and pandoc would.
    rf"(?:\\\\(?:\[{LENGTH}\])? ?)+(?:\\hline ?)?(?=\\end\{{|$)": "",
    r"^(?: ?\\\\)+": "",
}
# Only these forms may stand inside another environment.
NESTED = {
    r"\\(begin|end)\{(?:align|flalign|eqnarray)\*?\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(?:gather|multline)\*?\}": r"\\\1{gathered}",
}
OPERATORS = "[Tt]r|diag|rank|sign|sgn|[Vv]ar|[Cc]ov|cond"
MACROS = {
    # Macros that LaTeX's users take for granted. Each is left alone where it is being defined.
    r"\\DeclareMathOperator(\*?) ?\{?(\\\w+)\}?\{(.*?)\}(?!\})": (
        r"\\newcommand{\2}{\\operatorname\1{\3}}"
    ),
    rf"{NOT_BEING_DEFINED}\\arg(min|max)(?![A-Za-z])(?:\\limits)?": r"\\operatorname*{arg\\,\1}",
    rf"{NOT_BEING_DEFINED}(?<!\\)\\({OPERATORS})(?![A-Za-z])": r"\\operatorname{\1}",
    rf"{NOT_BEING_DEFINED}\\norm{BRACED}": r"\\lVert \1\\rVert ",
    rf"{NOT_BEING_DEFINED}\\abs{BRACED}": r"\\lvert \1\\rvert ",
    # Pandoc takes these bars for "is parallel to", and sets an exponent on top of them.
    r"(\\left|\\right|\\[Bb]igg?[lr]?)\\\|": r"\1\\Vert ",
    r"\\\|(.+?)\\\|": r"\\lVert \1\\rVert ",
    r"\\\|": r"\\Vert ",
}
FOR_MARKDOWN = {
    r"\\\\\[-?[\d.]+ ?[a-z]{2}\]": r"\\\\",  # \cr takes no extra space
    r"(\\(?:begin|end)\{(?:align|gather|eqnarray))\*": r"\1",
    r"\\operatorname\*(\{[^{}]*\})": r"\\mathop{\\mathrm\1}",
}
CELL_START = rf"^|(?<!\\)&|\\\\|{COLUMNS}|\\begin\{{(?:\w*matrix|cases|gather\w*)\}}"
CELL_END = r"$|&|\\\\|\\end\{"
SPACES = r"(?:\s|\\q?quad|\\[ ,;:!])*"
SIGN = (  # one that stands between two terms
    r"(?:[=<>+*/:]|\\(?:approx|[lgn]eq?|[lg]t|[lg]eqslant|ll|gg|equiv|sim|simeq|propto|in|cdot"
    rf"|times|div|to|iff|implies|(?:[Ll]ong)?(?:[Ll]eft|[Rr]ight)+arrow){NAME_END})"
)
ALIGNED = r"\{(?:aligned|align\*?|flalign\*?|split)\}"
FOR_WORD = {
    rf"\\\\(?:\[{LENGTH}\])?": r"\\\\ ",  # so that \\& is not taken for \&
    rf"\\[lr]?vert{NAME_END}": "|",
    r"\}\{=\}": r"}{\\text{=}}",  # \overset{def}{=}
    r"\\[Bb]igg?[lr]?(?![A-Za-z])": " ",
    # With only "rl", pandoc would write an equation array, whose & LibreOffice draws as ∧.
    rf"\\begin(?:{ALIGNED}|\{{align(?:ed)?at\*?\}}\{{\d\}})": r"\\begin{array}{rll}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{array}{rcl}",
    rf"\\end(?:{ALIGNED}|\{{(?:align(?:ed)?at|eqnarray)\*?\}})": r"\\end{array}",
    # LibreOffice needs something on each side of a sign, and in an empty cell.
    rf"({CELL_START})(?={SPACES}(?:{SIGN}|{CELL_END}))": r"\1\\text{ }",
    rf"((?<![\\^_])(?:{SIGN}|-))(?={SPACES}(?:{CELL_END}))": r"\1\\text{ }",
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
    tex = _respelled(tex, ONE_LINE)
    tex = re.sub(rf"{NOT_BEING_DEFINED}(?:{COMMAND})", lambda it: SYNONYMS.get(it[0], it[0]), tex)
    tex = _respelled(tex, LAYOUT)
    tex = _respelled(tex, ENVIRONMENTS)
    tex = _without_infixes(tex)
    tex = _without_font_switches(tex)
    return _gathered(_respelled(tex, MACROS))


def trials(tex: str) -> dict[str, str]:
    """Each command and environment in a formula, with a small formula that uses nothing else."""
    found = {}
    for name in re.findall(r"\\begin\{([^{}]*)\}", tex):
        argument = "{c}" if name == "array" else "{1}"
        found[rf"\begin{{{name}}}"] = rf"\begin{{{name}}}{argument}x\end{{{name}}}"
    for command in re.findall(COMMAND, tex):
        if not NEEDS_CONTEXT.fullmatch(command):
            found[command] = command + "{1em}{x}"
    return found


def _gathered(tex: str) -> str:
    r"""Put lines that are parted by a bare \\ in an environment, as only there do they break."""
    tokens = TOKEN.findall(tex)
    if not any(token.startswith(r"\\") for _, token in _in_group(tokens)):
        return tex
    return rf"\begin{{gathered}} {_respelled(tex, NESTED)} \end{{gathered}}"


def _in_group(tokens: list[str]) -> Iterator[tuple[int, str]]:
    """The places and tokens that are in no inner group, up to the one that ends their own."""
    depth = 0
    for at, token in enumerate(tokens):
        if GROUP_START.match(token):
            depth += 1
        elif depth == 0:
            yield at, token
            if GROUP_END.match(token):
                return
        elif GROUP_END.match(token):
            depth -= 1


def _reach(tokens: list[str], stops: Container[str] = ()) -> int:
    """How many tokens come before the end of their group or cell, or before one of `stops`."""
    for at, token in _in_group(tokens):
        if token in stops or GROUP_END.match(token) or DIVIDER.match(token):
            return at
    return len(tokens)


def _without_infixes(tex: str) -> str:
    r"""Write {a \over b} as {\frac{a}{b}}."""
    tokens = ["{", *TOKEN.findall(tex)]  # the whole formula is a group too
    spelled = ["", *tokens[1:]]
    for start, token in enumerate(tokens):
        if GROUP_START.match(token) or DIVIDER.match(token):
            cell = tokens[start + 1 :]
            cell = cell[: _reach(cell)]
            infix = _reach(cell, INFIXES)
            if infix < len(cell):
                before, between, after = INFIXES[cell[infix]]
                spelled[start] += before
                spelled[start + 1 + infix] = between
                spelled[start + len(cell)] += after
    return "".join(spelled)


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
            spelled[at + _reach(after, FONTS)] += "}"
    return "".join(spelled)


def for_word(tex: str) -> str:
    r"""Respell what LibreOffice would cut short, or mark with ¿, in a Word file.

    Brackets become text, which is always drawn. But a pair that bears a power or an index is
    joined with \left and \right, so that this is on all that they hold.
    """
    tokens = TOKEN.findall(_respelled(_with_even_rows(tex), FOR_WORD))
    spelled = [AS_TEXT.get(token, token) for token in tokens]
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


def _with_even_rows(tex: str) -> str:
    """Give each row of an environment as many cells as its longest."""
    tokens = TOKEN.findall(tex)
    spelled = tokens.copy()
    for start, opening in enumerate(tokens, 1):
        if not opening.startswith(r"\begin"):
            continue
        rows = {}  # how many & each row has, by the place of its end
        count = 0
        for at, token in _in_group(tokens[start:]):
            count += token == "&"
            if token.startswith((r"\\", r"\end{")):
                rows[start + at] = count
                count = 0
        for end, count in rows.items():
            spelled[end] = " &" * (max(rows.values()) - count) + tokens[end]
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
