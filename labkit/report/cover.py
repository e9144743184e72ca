"""The lines of a report's cover: the usual four, keyed as COVER, and any more, by their labels."""

import re
from collections.abc import Iterable, Mapping

from ..language import _
from ..text import plain
from . import COVER
from .markdown import pandoc_mark

LINE = re.compile(r"\s*(?P<label>[^=＝:：]*?)\s*[=＝:：]\s*(?P<text>.*?)\s*")  # Class=2103101


def read_lines(lines: Iterable[str]) -> dict[str, str]:
    """Lines as they are typed. One that has the label of a usual line is that line.

    Examples
    --------
    >>> read_lines(["Class=2103101", "Teacher: Dr Li", "name = Ada"])
    {'Class': '2103101', 'Teacher': 'Dr Li', 'name': 'Ada'}
    """
    keys = {label.casefold(): key for key, label in COVER.items()}
    cover = {}
    for line in filter(str.strip, lines):
        found = LINE.fullmatch(line)
        if not found or not found["label"]:
            raise ValueError(
                _("write a line of the cover as Class=2103101, not as {line}", line=line.strip())
            )
        cover[keys.get(found["label"].casefold(), found["label"])] = found["text"]
    return cover


def further_lines(cover: Mapping[str, str]) -> dict[str, str]:
    return {label: text for label, text in cover.items() if text and label not in COVER}


def as_markdown(cover: Mapping[str, str], labels: str, for_pandoc: bool = False) -> str:
    """A template may give its own `labels` for the usual lines, with commas between them."""
    own = dict(zip(COVER, filter(None, map(str.strip, re.split("[,，]", labels)))))
    further = {label: plain(label) for label in further_lines(cover)}
    return "\n".join(
        _line(label, text, for_pandoc)
        for key, label in (COVER | own | further).items()
        if (text := plain(cover.get(key, "")))
    )


def _line(label: str, text: str, for_pandoc: bool) -> str:
    if for_pandoc:
        return f"- {pandoc_mark('name')}{label}{pandoc_mark('value')}{text}"
    return _("- **{label}:** {text}", label=label, text=text)
