"""Write Markdown that GitHub and pandoc read as its author saw it in Jupyter."""

import re
import textwrap
from collections.abc import Callable

FENCED = (
    r"(?P<fenced>^(?P<indent>[ >]*)(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})"
    r"(?s:.*?)(?:(?P<closed>\n[ >]*(?P=fence)[`~]*[ ]*$)|\Z))"
)
GAP = re.compile(FENCED + r"|[ ]*\n(?:[ ]*\n)+", re.MULTILINE)
# One pass, leftmost match first, so that nothing inside code or maths is taken for markup.
TOKEN = re.compile(
    FENCED
    + r"""
    | (?P<indented>(?:\A|(?<=\n\n))(?:[ ]{4}.*\n?)+)
    | (?P<code>(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`))
    | \$\$(?P<display>(?s:(?!\$\$).)+?)\$\$[ ]*
    | (?P<environment>\\begin\{(?P<name>\w+\*?)\}(?s:.*?)\\end\{(?P=name)\})
    | (?P<escape>\\.)
    | \$(?P<inline>(?:(?P<price>\d)|(?!\d))(?:\\.|[^$`\\\n]|\n(?!\n))*?)(?<!(?<!\\)\$)
        (?:(?<=\S)\$(?!\d)|(?(price)(?!)|\$(?![\w\\])))
    | ^(?P<hashes>[ ]{0,3}\#{1,6})(?=[ ])
    | (?:\A|(?<=\n\n))(?P<title>\w.*)\n(?P<underline>=+|--+)[ ]*$
    | (?P<bang>!?)\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]
        \((?P<target>(?:[^()\n]|\([^()\n]*\))+?)(?:[ ]+"[^"\n]*")?\)
    | <img\b[^<>]*?\bsrc=["'](?P<src>[^"'<>]+)["'][^<>]*>
    | <a\b[^<>]*?\bhref=["'](?P<href>[^"'<>]+)["'][^<>]*>(?P<anchor>.*?)</a>
    | (?P<table><table\b(?s:.*?)</table>)
    | (?P<comment><!--(?s:.*?)-->)
    | <(?P<style>b|strong|i|em|u|sub|sup|code)>(?P<styled>(?:.|\n(?!\n))*?)</(?P=style)>
    | (?P<newline>^[ ]*<br[ ]*/?>[ ]*$)
    | (?P<kept><br[ ]*/?>|<https?://[^\s<>]+>)
    | (?P<layout></?(?P<tag>div|p|center|details|summary|span|font)(?:\s+\w+=[^<>]*|\s+open)?>)
    | (?P<stray>[<$])
    """,
    re.MULTILINE | re.VERBOSE,
)
LIST_ITEM = re.compile(r"^[ >]*(?:[-*+]|\d+[.)]) +", re.MULTILINE)
# GitHub applies Markdown's escapes and emphasis inside plain dollars, but not inside backticks.
FRAGILE = re.compile(r"\\[^A-Za-z ]|[*<]|\W_|\]\(")


def plain(text: str) -> str:
    """Escape text so that it stays text, on one line."""
    words = re.sub(r"[\x00-\x1f\x7f]", " ", text).split()
    return re.sub(r"[\\`*_\[\]<>$&|~#]", r"\\\g<0>", " ".join(words))


def code_block(text: str, language: str = "text") -> str:
    """Fence text with more backticks than it holds."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, text.strip("\n"), fence])


def portable(source: str, level: int, image: Callable[[str, str, bool], str]) -> str:
    """Rewrite a cell's Markdown so that it cannot vanish or affect the text after it.

    Its largest heading gets `level`. `image(label, target, alone)` gives a picture's Markdown,
    where `alone` means that the picture has a line to itself.
    """
    source = "\n".join(source.expandtabs(4).splitlines()).strip("\n")
    top = min(filter(None, map(_heading_level, TOKEN.finditer(source))), default=level)

    def rewrite(text: str) -> str:
        return TOKEN.sub(replace, text)

    def replace(match: re.Match[str]) -> str:
        before = match.string[: match.start()].rpartition("\n")[2]
        after = match.string[match.end() :].partition("\n")[0]
        if match["fenced"] and not match["closed"]:
            return f"{match[0]}\n{match['indent']}{match['fence']}"
        if match["indented"] and LIST_ITEM.search(match.string, 0, match.start()):
            # Under a list item, indented text is a paragraph and not code.
            return textwrap.indent(rewrite(textwrap.dedent(match[0]).lstrip(" ")), "    ")
        if tex := match["display"] or match["environment"] or match["inline"]:
            return _maths(tex, not match["inline"], before, after)
        if depth := _heading_level(match):
            hashes = "#" * min(6, depth - top + level)
            return f"{hashes} {rewrite(match['title'])}" if match["title"] else hashes
        if match["bang"] or match["src"]:
            target = (match["target"] or match["src"]).strip("<> ")
            return image(match["label"] or "", target, not before and not after.strip())
        if target := match["target"] or match["href"]:
            return f"[{rewrite(match['label'] or match['anchor'] or '')}]({_from_root(target)})"
        if match["style"]:
            return f"<{match['style']}>{rewrite(match['styled']).strip()}</{match['style']}>"
        if match["table"]:
            return "\n\n" + re.sub(r"\n\s*", "\n", match[0]) + "\n\n"
        if match["layout"]:
            return "" if match["tag"] in ("span", "font") else "\n\n"
        if match["comment"] or match["newline"]:
            return ""
        return "\\" + match[0] if match["stray"] else match[0]

    return GAP.sub(lambda match: match["fenced"] or "\n\n", rewrite(source)).rstrip().lstrip("\n")


def _heading_level(match: re.Match[str]) -> int:
    if match["underline"]:
        return 1 if "=" in match["underline"] else 2
    return (match["hashes"] or "").count("#")


def _from_root(target: str) -> str:
    """Make a link that was relative to the notebooks relative to the report."""
    target = target.strip("<> ").replace(" ", "%20")
    if re.match(r"[A-Za-z][\w+.-]*:|[#/]", target):
        return target
    return target[3:] if target.startswith("../") else f"notebooks/{target}"


def _maths(tex: str, display: bool, before: str, after: str) -> str:
    """Delimit a formula, given the text on either side of it in its line."""
    tex = _modern_tex(re.sub(r"\n[ >]*", "\n", tex) if ">" in before[:1] else tex)
    if not tex:
        return ""
    in_table = before.lstrip().startswith("|")
    if in_table:
        tex = tex.replace("|", r"\vert ").strip()
    if in_table or not display:
        apart = re.search(r"(^|[ (])$", before) and not re.match(r"\w", after)
        return f"${tex}$" if apart and not FRAGILE.search(tex) else f"$`{tex}`$"
    if r"\\" in tex and r"\begin" not in tex:  # pandoc breaks lines only in an environment
        tex = rf"\begin{{gathered}} {tex} \end{{gathered}}"
    # The block takes the margin of the list item or quotation that it interrupts.
    lead = LIST_ITEM.match(before) or re.match("[ >]*", before)
    margin = re.sub("[^>]", " ", lead[0]) if lead else ""
    fragile = FRAGILE.search(tex) or tex[0] in "+->#="
    lines = ["```math", tex, "```"] if fragile else ["$$", tex, "$$"]
    return f"\n{margin}".join(["", "", *lines, "", ""])


def _modern_tex(tex: str) -> str:
    """Put a formula on one line, and respell what MathJax knows and pandoc does not."""
    tex = " ".join(re.sub(r"(?<!\\)%.*\n", " ", tex).split())
    tex = re.sub(r"(?<!\\)%", r"\\%", tex)
    tex = re.sub(r"\\tag\*?\{([^{}]*)\}", r"\\qquad\\text{(\1)}", tex)
    tex = re.sub(r"\\label\{[^{}]*\}|\\nonumber|\\notag", "", tex)
    # Pandoc takes these bars for "is parallel to", and sets an exponent on top of them.
    tex = re.sub(r"(\\left|\\right|\\[Bb]igg?[lr]?)\\\|", r"\1\\Vert ", tex)
    tex = re.sub(r"(\\\||\|\|)(.+?)\1", r"\\lVert \2\\rVert ", tex)
    tex = tex.replace(r"\|", r"\Vert ").strip()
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
