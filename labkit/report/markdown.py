"""Write Markdown that GitHub, JupyterLab's preview and pandoc all read as its author saw it."""

import html
import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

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
CITATION = r"""(?<![A-Za-z0-9])[@＠](?P<cited>
    (?i:fig|figure|tbl|tab|table|eq|sec) [-:]     # @fig-, or a kind that will get a note
    (?: [\w-] | \.(?=\d) )* [^\W_]                # mine, rate0.1 or 对比
)"""
# What `portable` leaves in place of a citation, for numbering.py.
CITED = re.compile("\0(?P<sign>-?[@＠]|#(?=[a-z]))(?P<typed>[^\0\1]*)(?:\1(?P<words>[^\0]*))?\0")
UNSEEN = r"<!--(?s:.*?)--> | (?i:<(?P<hidden>script|style)\b (?s:.*?) </(?P=hidden)>)"

# The pieces of Markdown that need care, each named by its group. They are found in one pass, so
# nothing inside code or maths is taken for markup. Of two at one place, the earlier here wins.
PIECES = (
    FENCED,
    # "    x = 1", after a blank line
    r"(?P<indented> (?:\A|(?<=\n\n)) (?:[ ]{4}.*\n?)+ )",
    r"""(?:
        (?P<grid>
            ^[^ >\n].*\n                          # | a | b |
            (?=.*\|) \|?[ ]*:?-+:?[ ]*            # |:--
            (?:\|[ ]*:?-+:?[ ]*)* \|?[ ]*$        #     |--:|
            (?:\n(?!:[ ]).*\|.*)*                 # | 1 | 2 |
        )
      | (?P<table> <table\b (?s:.*?) </table> )
    )
    (?: \n\n? (?:Table)?:[ ] (?P<caption>.+) )?   # : Caption {#tbl-a}
    """,
    # `x`
    r"(?P<code> (?P<ticks>`+)(?!`) (?:.|\n(?!\n))+? (?<!`)(?P=ticks)(?!`) )",
    # $$x$$
    r"\$\$ (?P<display>(?s:(?!\$\$).)+?) \$\$[ ]*",
    # \begin{align} … \end{align}
    r"(?P<environment> \\begin\{(?P<name>\w+\*?)\} (?s:.*?) \\end\{(?P=name)\} )",
    r"""\$ (?!\))                             # $x$, but not Price ($)
    (?P<inline>
        (?: (?P<price>\d) | (?!\d) )
        (?: \\text\{ [^{}$\n]* (?:\$[^{}$\n]+\$[^{}$\n]*)+ \}    # \text{if $x$ is small}
          | \\. | [^$`\\\n] | \n(?!\n)
        )*?
    )
    (?<!(?<!\\)\$)                            # it is not empty
    (?: (?<=\S) \$ (?!\d)                     # $2x$, but not $5-$10
      | (?(price)(?!) | \$ (?![\w\\]))        # $ x $, but not $5 or $ 6
    )""",
    # \$, or a $ that opens no formula
    r"(?P<dollar> \\?\$ )",
    CITATION,
    # [@fig-a], [-@fig-a], [Fig. @fig-a] or [@fig-a; @tbl-b]
    r"""\[ (?P<bracketed>
        (?: (?i:fig|tab|tbl)[a-z]*\.?[ ] | [图表][ ]? )?
        (?: -?[@＠](?i:fig|tbl)-[\w.-]+ (?:[;,；，、][ ]*)? )+
    ) \](?!\()""",
    # \*
    r"(?P<escape> \\. )",
    # "## Title"
    r"^(?P<hashes> [ ]{0,3}\#{1,6} )(?=[ ])",
    # Title, over a line of === or ---
    r"(?:\A|(?<=\n\n)) (?P<title>\w.*) \n (?P<underline>=+|--+) [ ]*$",
    # **a `b` $c$**
    r"\*\* (?P<bold> (?![ *]) (?:[^*\n`$<\[] | `[^`\n]*` | \$[^$\n]*\$)+ ) (?<![ ])\*\*",
    r"""(?P<bang>!)?                                    # a link, or after ! a picture:
    \[ (?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\])*) \]      # [see [1]]
    \( (?P<target>(?:[^()\n]|\([^()\n]*\))+?)           # (a_(b).png
    (?:[ ]+"[^"\n]*")? \)                               #  "a title")
    (?(bang) (?:\{ (?P<attributes>(?:\#|[\w-]+=)[^{}\n]*) \})? )    # {#fig-a width=50%}
    """,
    # <img src="a.png">
    r"""<img\b[^<>]*?\bsrc=["'] (?P<src>[^"'<>]+) ["'][^<>]*>""",
    # <a href="b.html">words</a>
    r"""<a\b[^<>]*?\bhref=["'] (?P<href>[^"'<>]+) ["'][^<>]*> (?P<anchor>.*?) </a>""",
    # <figure> <img src="a.png"> <figcaption>Words</figcaption> </figure>
    r"(?P<figure> <figure\b[^<>]*> ) (?P<figured>(?s:.*?)) </figure>",
    # <h2>Title</h2>
    r"<h(?P<rank>[1-6])\b[^<>]*> (?P<heading>(?s:.*?)) </h(?P=rank)>",
    # <sub>2</sub>
    r"<(?P<style>b|strong|i|em|u|sub|sup|code)> (?P<styled>(?:.|\n(?!\n))*?) </(?P=style)>",
    # <div align="center">
    r"</? (?P<layout>div|p|center|details|summary|figcaption) (?:\s+\w+=[^<>]*|\s+open)? >",
    rf"""(?P<unseen>
        {UNSEEN}                                    # a comment, a script or a style sheet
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
    + rf"""
    | \$ (?!\)) (?P<inline>[^$<>]+) \$ (?!\d)     # $x$
    | (?P<dollar> \\?\$ )                         # $5
    | (?P<unseen> {UNSEEN} | </?(?:a|div|span|font|center|col|colgroup)\b[^<>]*> )
    | <(?P<tag>/?\w+) (?P<about>[^<>]*)>          # <td colspan="2">
    | <
    """,
    re.VERBOSE,
)
# Inside an HTML table, only the plainest tags are kept.
TABLE_TAGS = (
    "(?i)/?(table|caption|thead|tbody|tfoot|tr|th|td|b|strong|i|em|u|sub|sup|code|br|p|ul|ol|li)"
)

FIGCAPTION = re.compile(r"<figcaption\b[^<>]*>(.*?)</figcaption>", re.DOTALL)
IDENTIFIER = re.compile(r"""(?:#|\bid=["']?)((?:fig|tbl)-[^\s"'<>{}]+)""")  # #fig-a, id="fig-a"
# [1]: plot.png "a title"
DEFINITION = r"""[ ]{0,3}\[([^\[\]\n]+)\]:[ ]*(<[^<>\n]+>|\S+)(?:[ ]+["'(].*["')])?[ ]*(?:\n|\Z)"""
REFERENCE = re.compile(
    rf"(?P<definitions>(?:\A|(?<=\n\n))(?:{DEFINITION})+)"
    r"|\[(?P<words>[^\[\]\n]*)\](?:\[(?P<key>[^\[\]\n]*)\])?(?!\()"  # [plot][1], [1][] or [1]
)
VERBATIM = ("fenced", "indented", "code", "display", "environment", "inline", "escape")


class Caption(NamedTuple):
    words: str = ""  # as Markdown
    label: str = ""  # to cite it by


class Picture(NamedTuple):
    label: str  # its alt text
    target: str
    width: str = ""
    alone: bool = False  # whether it has a line to itself
    in_html: bool = False
    caption: Caption = Caption()

    def markdown(self) -> str:
        if not self.width and not self.in_html:
            label = plain(self.label).replace(DOLLAR, r"\$")  # alt text can hold no tag
            return f"![{label}]({self.target})"
        width = f' width="{self.width}"' if self.width else ""
        return f'<img src="{self.target}" alt="{html.escape(self.label)}"{width}>'


def pandoc_mark(name: str) -> str:
    """A tag that tells layout.lua what follows. No author can type one, as < is escaped."""
    return f"<labkit-{name}>"


def code_block(text: str, language: str = "text") -> str:
    """Fence text with more backticks than it holds."""
    text = CONTROL.sub("", text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence + language, text.strip("\n"), fence])


def portable(
    source: str,
    level: int,
    image: Callable[[Picture], str],
    legend: Callable[[Caption], str] = lambda caption: caption.words,
    folder: str = "notebooks/",
    *,
    for_pandoc: bool = False,
) -> str:
    """Rewrite a cell's Markdown so that it cannot vanish or affect the text after it.

    Its largest heading gets `level`, and its links were relative to `folder`. `image` gives a
    picture's Markdown, or nothing if it cannot be had, and `legend` the line above a table.
    A citation becomes a mark, as in CITED.
    """
    source = CONTROL.sub("", "\n".join(source.expandtabs(4).splitlines())).strip("\n")
    source = _with_inline_links(source)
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
        if match["bracketed"]:
            listed = re.sub(r"; *", ", ", rewrite(match["bracketed"]))
            return listed.replace("-\0@", "\0-@")
        if match["grid"] or match["table"]:
            return table(match)
        if depth := _heading_level(match):
            hashes = "#" * min(6, depth - top + level)
            if match["rank"]:
                return f"\n\n{hashes} {one_line(match['heading'])}\n\n"
            return f"{hashes} {one_line(match['title'])}" if match["title"] else hashes
        if match["bang"] or match["src"]:
            return shown(captioned(match)._replace(alone=not before and not after.strip()))
        if match["figure"]:
            return figure(match)
        if target := match["target"] or match["href"]:
            words = rewrite(match["label"] or match["anchor"] or "")
            if not target.startswith(("#fig-", "#tbl-")):
                return f"[{words}]({_from_root(target, folder)})"
            return words if "\0" in words else f"\0{CONTROL.sub('', unquote(target))}\1{words}\0"
        if match["style"]:
            return f"<{match['style']}>{rewrite(match['styled']).strip()}</{match['style']}>"
        if match["bold"]:
            inner = rewrite(match["bold"])
            # Markdown misses asterisks that are between a letter and a sign, as in **注意：**正则项
            around = before[-1:] + after[:1]
            stuck = re.search(r"\w", around) and not (around + inner).isascii()
            return f"<strong>{inner}</strong>" if stuck else f"**{inner}**"
        if match["layout"]:  # which must not break a heading, or a table's row
            return "" if re.match(r" *(#+ |\|)", before) else "\n\n"
        if match["unseen"] or (match["wrapped"] and not re.match(r" *#|.* \| ", before)):
            return ""  # but a heading, or a table's row, does end with its line
        if match["dollar"]:
            return DOLLAR
        return r"\<" if match["less_than"] else match[0]

    def one_line(text: str) -> str:
        return " ".join(rewrite(" ".join(text.split())).split())

    def captioned(match: re.Match[str]) -> Picture:
        picture = _picture(match)
        words = one_line(picture.label) if match["bang"] else plain(picture.label)
        label = _identifier(_attributes(match), "fig")
        return picture._replace(caption=Caption(words, label))

    def shown(picture: Picture) -> str:
        words = plain(picture.label) or _("picture")
        return image(picture) or f"[{words}](<{picture.target}>)"

    def figure(match: re.Match[str]) -> str:
        """One picture takes the caption. Anything else is shown in its order."""
        content = re.sub(r"\n +", "\n", match["figured"]).strip()
        tokens = list(TOKEN.finditer(FIGCAPTION.sub("", content)))
        pictures = [captioned(token) for token in tokens if token["bang"] or token["src"]]
        if len(pictures) != 1:
            return f"\n\n{rewrite(content)}\n\n"
        picture = pictures[0]
        words = one_line(" ".join(FIGCAPTION.findall(content))) or picture.caption.words
        label = _identifier(match["figure"], "fig") or picture.caption.label
        drawn = shown(picture._replace(alone=True, caption=Caption(words, label)))
        rest = TOKEN.sub(_unless_picture, FIGCAPTION.sub("", content))
        return f"\n\n{drawn}\n\n{rewrite(rest.strip())}\n\n"

    def table(match: re.Match[str]) -> str:
        typed, _brace, attributes = (match["caption"] or "").partition("{#")
        above = legend(Caption(one_line(typed), _identifier("#" + attributes, "tbl")))
        if match["grid"]:
            rows = "\n".join(map(rewrite, match["grid"].split("\n")))
        else:
            rows = re.sub(r"\n\s*", "\n", IN_TABLE.sub(in_table, match["table"]))
        return f"\n\n{above}\n\n{rows}\n\n"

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
            spans = re.findall(r"\b(colspan|rowspan)=\W?(\d{1,3})\b", match["about"])
            return "<" + tag + "".join(f' {name}="{value}"' for name, value in spans) + ">"
        return "" if match["unseen"] else html.escape(match[0])

    return GAP.sub(lambda match: match["fenced"] or "\n\n", rewrite(source)).rstrip().lstrip("\n")


def _with_inline_links(source: str) -> str:
    """Write `![plot][1]` as `![plot](plot.png)`, since another cell may define [1] too."""
    kept = [token.span() for token in TOKEN.finditer(source) if any(token.group(*VERBATIM))]

    def is_markup(match: re.Match[str]) -> bool:
        return not any(start <= match.start() < end for start, end in kept)

    targets: dict[str, str] = {}
    for match in filter(is_markup, REFERENCE.finditer(source)):
        for key, target in re.findall(DEFINITION, match["definitions"] or ""):
            targets.setdefault(key.casefold(), target)

    def inline(match: re.Match[str]) -> str:
        if not is_markup(match):
            return match[0]
        if match["definitions"]:
            return ""
        target = targets.get((match["key"] or match["words"]).casefold())
        return f"[{match['words']}]({target})" if target else match[0]

    return REFERENCE.sub(inline, source)


def _attributes(picture: re.Match[str]) -> str:
    return picture[0] if picture["src"] else picture["attributes"] or ""


def _picture(match: re.Match[str]) -> Picture:
    about = dict(re.findall(r"""\b(alt|width)=["']?([^"'<>]*)""", _attributes(match)))
    width = re.match(r"\d+(%|(?![\d.]|in|cm|mm|em))", about.get("width", ""))  # or in pixels
    label = match["label"] if match["bang"] else about.get("alt", "")
    is_file_name = re.search(r"\.[A-Za-z]{3,4}$", label)  # as pasting leaves it
    target = (match["target"] or match["src"]).strip("<> ")
    return Picture("" if is_file_name else label, target, width[0] if width else "")


def _unless_picture(token: re.Match[str]) -> str:
    return "" if token["bang"] or token["src"] else token[0]


def _identifier(attributes: str, kind: str) -> str:
    return next((label for label in IDENTIFIER.findall(attributes) if label.startswith(kind)), "")


def _heading_level(match: re.Match[str]) -> int:
    if match["rank"]:
        return int(match["rank"])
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
