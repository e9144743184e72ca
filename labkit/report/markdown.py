"""Write Markdown that GitHub, JupyterLab's preview and pandoc all read as its author saw it."""

import html
import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from ..language import _
from ..text import DOLLAR, plain
from .tex import modern, unmarked

HAN = "[\u3400-\u9fff]"
FULL_WIDTH = "[\u3001-\u303f\uff01-\uff60]"  # punctuation
WIDE = f"(?:{HAN}|{FULL_WIDTH}|[“”])"

# These are verbose patterns, in which a space is written [ ].
FENCED = r"""(?P<fenced>
    ^(?P<indent>[ >]*) (?P<fence>`{3,}(?=[^`\n]*$) | ~{3,})    # ```python
    (?s:.*?)
    (?: (?P<closed>\n[ >]*(?P=fence)[`~]*[ ]*$) | \Z )         # ```, or the end of the cell
)"""
CITATION = r"(?<![A-Za-z0-9])@(?P<cited>(?:fig|tbl)-[A-Za-z0-9_-]*[A-Za-z0-9])"  # @fig-mine

# The pieces of Markdown that need care, each named by its group. They are found in one pass, so
# nothing inside code or maths is taken for markup. Of two at one place, the earlier here wins.
PIECES = (
    FENCED,
    # "    x = 1", after a blank line
    r"(?P<indented> (?:\A|(?<=\n\n)) (?:[ ]{4}.*\n?)+ )",
    r"""(?P<grid>^(?=                         # the place just before a table:
        [^ >\n].*\n                           # | a | b |
        (?=.*\|) \|?[ ]*:?-+:?[ ]*            # |:--
        (?:\|[ ]*:?-+:?[ ]*)* \|?[ ]*$        #     |--:|
    ))""",
    # `x`
    r"(?P<code> (?P<ticks>`+)(?!`) (?:.|\n(?!\n))+? (?<!`)(?P=ticks)(?!`) )",
    # $$x$$
    r"\$\$ (?P<display>(?s:(?!\$\$).)+?) \$\$[ ]*",
    # \begin{align} … \end{align}
    r"(?P<environment> \\begin\{(?P<name>\w+\*?)\} (?s:.*?) \\end\{(?P=name)\} )",
    r"""\$ (?!\))                             # $x$, but not Price ($)
    (?P<inline>
        (?: (?P<price>\d) | (?!\d) )
        (?: \\. | [^$`\\\n] | \n(?!\n) )*?
    )
    (?<!(?<!\\)\$)                            # it is not empty
    (?: (?<=\S) \$ (?!\d)                     # $2x$, but not $5-$10
      | (?(price)(?!) | \$ (?![\w\\]))        # $ x $, but not $5 or $ 6
    )""",
    # \$, or a $ that opens no formula
    r"(?P<dollar> \\?\$ )",
    CITATION,
    # \*
    r"(?P<escape> \\. )",
    # "## Title"
    r"^(?P<hashes> [ ]{0,3}\#{1,6} )(?=[ ])",
    # Title, over a line of === or ---
    r"(?:\A|(?<=\n\n)) (?P<title>\w.*) \n (?P<underline>=+|--+) [ ]*$",
    # **a `b` $c$**
    r"\*\* (?P<bold> (?![ *]) (?:[^*\n`$<\[] | `[^`\n]*` | \$[^$\n]*\$)+ ) (?<![ ])\*\*",
    r"""(?P<bang>!?)                                    # a link, or after ! a picture:
    \[ (?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\])*) \]      # [see [1]]
    \( (?P<target>(?:[^()\n]|\([^()\n]*\))+?)           # (a_(b).png
    (?:[ ]+"[^"\n]*")? \)                               #  "a title")
    """,
    # <img src="a.png">
    r"""<img\b[^<>]*?\bsrc=["'] (?P<src>[^"'<>]+) ["'][^<>]*>""",
    # <a href="b.html">words</a>
    r"""<a\b[^<>]*?\bhref=["'] (?P<href>[^"'<>]+) ["'][^<>]*> (?P<anchor>.*?) </a>""",
    # <table> … </table>
    r"(?P<table> <table\b (?s:.*?) </table> )",
    # <sub>2</sub>
    r"<(?P<style>b|strong|i|em|u|sub|sup|code)> (?P<styled>(?:.|\n(?!\n))*?) </(?P=style)>",
    # <div align="center">
    r"</? (?P<layout>div|p|center|details|summary) (?:\s+\w+=[^<>]*|\s+open)? >",
    r"""(?P<unseen>
        <!--(?s:.*?)-->                             # <!-- a comment -->
      | </?(?:span|font) (?:\s+\w+=[^<>]*)? >       # <font color="red">
      | ^[ ]*<br[ ]*/?>[ ]*$                        # a line of just <br>
    )""",
    # <br> within a line, or <https://example.org>
    r"(?P<harmless> <br[ ]*/?> | <https?://[^\s<>]+> )",
    # The end of a line inside a Chinese paragraph, which Markdown would show as a space
    rf"""(?P<wrapped>
        (?<={WIDE}) [ ]?\n[ ]* (?={WIDE}|@)
      | (?<={FULL_WIDTH}) [ ]?\n[ ]* (?=[A-Za-z])
    )""",
    # a <b
    r"(?P<less_than> < )",
)
TOKEN = re.compile("|".join(PIECES), re.MULTILINE | re.VERBOSE)
GAP = re.compile(FENCED + r"|[ ]*\n(?:[ ]*\n)+", re.MULTILINE | re.VERBOSE)  # blank lines
LIST_ITEM = re.compile(r"^[ >]*(?:[-*+]|\d+[.)]) +", re.MULTILINE)
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
IN_TABLE = re.compile(
    CITATION
    + r"""
    | \$ (?!\)) (?P<inline>[^$<>]+) \$ (?!\d)     # $x$
    | (?P<dollar> \\?\$ )                         # $5
    | (?P<unseen> </?(?:a|div|span|font|center)\b[^<>]*> )   # <a href="b.html">
    | <(?P<tag>/?\w+) (?P<about>[^<>]*)>          # <td colspan="2">
    | <
    """,
    re.VERBOSE,
)
# Inside an HTML table, only the plainest tags are kept.
TABLE_TAGS = (
    "(?i)/?(table|caption|thead|tbody|tfoot|tr|th|td|b|strong|i|em|u|sub|sup|code|br|p|ul|ol|li)"
)


class Picture(NamedTuple):
    label: str
    target: str
    width: str = ""
    alone: bool = False  # whether it has a line to itself
    in_html: bool = False

    def markdown(self) -> str:
        if not self.width and not self.in_html:
            label = plain(self.label).replace(DOLLAR, r"\$")  # alt text can hold no tag
            return f"![{label}]({self.target})"
        width = f' width="{self.width}"' if self.width else ""
        return f'<img src="{self.target}" alt="{html.escape(self.label)}"{width}>'


def code_block(text: str, language: str = "text") -> str:
    """Fence text with more backticks than it holds."""
    text = CONTROL.sub("", text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, text.strip("\n"), fence])


def portable(
    source: str,
    level: int,
    image: Callable[[Picture], str],
    table_label: str = "",
    folder: str = "notebooks/",
    *,
    for_pandoc: bool = False,
) -> str:
    """Rewrite a cell's Markdown so that it cannot vanish or affect the text after it.

    Its largest heading gets `level`, and its links were relative to `folder`. `image` gives a
    picture's Markdown, or nothing if it cannot be had. A citation becomes a mark, for cells.py.
    """
    source = CONTROL.sub("", "\n".join(source.expandtabs(4).splitlines())).strip("\n")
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
            return _maths(tex, not match["inline"], before, after, for_pandoc)
        if match["cited"]:
            return f"\0{match[0]}\0"
        if match["grid"] is not None:
            return f"\n\n{table_label}\n\n"
        if depth := _heading_level(match):
            hashes = "#" * min(6, depth - top + level)
            return f"{hashes} {rewrite(match['title'])}" if match["title"] else hashes
        if match["bang"] or match["src"]:
            picture = _picture(match)._replace(alone=not before and not after.strip())
            words = plain(picture.label) or _("picture")
            return image(picture) or f"[{words}](<{picture.target}>)"
        if target := match["target"] or match["href"]:
            words = rewrite(match["label"] or match["anchor"] or "")
            if target.startswith(("#fig-", "#tbl-")) and "\0" not in words:
                return f"\0@{target[1:]}\1{words}\0"
            return f"[{words}]({_from_root(target, folder)})"
        if match["style"]:
            return f"<{match['style']}>{rewrite(match['styled']).strip()}</{match['style']}>"
        if match["table"]:
            table = re.sub(r"\n\s*", "\n", IN_TABLE.sub(in_table, match[0]))
            return f"\n\n{table_label}\n\n{table}\n\n"
        if match["bold"]:
            inner = rewrite(match["bold"])
            # Markdown misses asterisks that are between a letter and a sign, as in **注意：**正则项
            around = before[-1:] + after[:1]
            stuck = re.search(r"\w", around) and not (around + inner).isascii()
            return f"<strong>{inner}</strong>" if stuck else f"**{inner}**"
        if match["layout"]:
            return "\n\n"
        if match["unseen"] or (match["wrapped"] and not re.match(r" *#|.* \| ", before)):
            return ""  # but a heading, or a table's row, does end with its line
        if match["dollar"]:
            return DOLLAR
        return r"\<" if match["less_than"] else match[0]

    def in_table(match: re.Match[str]) -> str:
        if match["cited"]:
            return f"\0{match[0]}\0"
        if match["inline"]:
            tex = modern(html.unescape(match["inline"]))
            return f"${html.escape(tex if for_pandoc else unmarked(tex), quote=False)}$"
        if match["dollar"]:
            return "<span>&#36;</span>"  # HTML has no backslash escapes
        found = TOKEN.match(match[0])
        if found and found["src"]:
            picture = _picture(found)._replace(in_html=True)
            return image(picture) or html.escape(picture.label or picture.target)
        tag = match["tag"] or ""
        if re.fullmatch(TABLE_TAGS, tag):
            spans = re.findall(r"\b(colspan|rowspan)=\W?(\d\d?)\b", match["about"])
            return "<" + tag + "".join(f' {name}="{value}"' for name, value in spans) + ">"
        return "" if match["unseen"] else html.escape(match[0])

    return GAP.sub(lambda match: match["fenced"] or "\n\n", rewrite(source)).rstrip().lstrip("\n")


def _picture(match: re.Match[str]) -> Picture:
    if match["bang"]:
        return Picture(match["label"], match["target"].strip("<> "))
    about = dict(re.findall(r"""\b(alt|width)=["']?([^"'<>]*)""", match[0]))
    width = re.match(r"\d+%?", about.get("width", ""))
    return Picture(about.get("alt", ""), match["src"].strip(), width[0] if width else "")


def _heading_level(match: re.Match[str]) -> int:
    if match["underline"]:
        return 1 if "=" in match["underline"] else 2
    return (match["hashes"] or "").count("#")


def _from_root(target: str, folder: str) -> str:
    """Make a link that was relative to the notebooks relative to the report."""
    target = target.strip("<> ").replace(" ", "%20")
    if re.match(r"[A-Za-z][\w+.-]*:|[#/]", target):
        return target
    return target[3:] if folder and target.startswith("../") else folder + target


def _maths(tex: str, display: bool, before: str, after: str, for_pandoc: bool) -> str:
    """Delimit a formula, given the text on either side of it in its line."""
    tex = modern(re.sub(r"\n[ >]*", "\n", tex) if ">" in before[:1] else tex)
    if not tex:
        return ""
    in_table = before.lstrip().startswith("|")
    if in_table:
        tex = tex.replace("|", r"\vert ").strip()
    if display and r"\\" in tex and r"\begin" not in tex:  # lines break only in an environment
        tex = rf"\begin{{gathered}} {tex} \end{{gathered}}"
    if in_table or not display:
        if for_pandoc:
            return f"$`{tex}`$"
        # GitHub sees a formula only if it stands apart from words.
        left = "" if re.search(r"(^|[ (*])$", before) else " "
        right = " " if re.match(r"[\w$]", after) else ""
        return f"{left}${unmarked(tex)}${right}"
    # The block takes the margin of the list item or quotation that it interrupts.
    lead = LIST_ITEM.match(before) or re.match("[ >]*", before)
    margin = re.sub("[^>]", " ", lead[0]) if lead else ""
    guard = "{}" if re.match(r"[-+#=]|\d+[.)] ", tex) else ""  # or it would start a list
    lines = ["```math", tex, "```"] if for_pandoc else ["$$", guard + unmarked(tex), "$$"]
    return f"\n{margin}".join(["", "", *lines, "", ""])
