"""The characters that a Chinese input method types where Python needs ASCII."""

import re
import unicodedata
from typing import Any

from ..language import _

WIDE_SPACE = "\u3000"
FULL_WIDTH = map(chr, range(0xFF01, 0xFF5F))  # a copy of each visible ASCII character
TWINS = {
    # Python reads a full-width letter as the ordinary one.
    **{wide: unicodedata.normalize("NFKC", wide) for wide in FULL_WIDTH if not wide.isalpha()},
    WIDE_SPACE: " ",
    "。": ".",
    "、": ",",
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
    "【": "[",
    "】": "]",
    "《": "<",
    "》": ">",
    "—": "-",
    "−": "-",
    "×": "*",
}

# Where any character may stand. The leftmost wins, so none is found inside another.
COMMENT = r"#[^\n]*"
LONG_STRING = r'""".*?"""' + r"|'''.*?'''"
STRING = r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'"
MISQUOTED = r"""(?P<open>["'“‘])[^\n]*?(?P<close>["'”’])"""  # “text”, or "text”
NOT_CODE = re.compile(f"{COMMENT}|{LONG_STRING}|{STRING}|{MISQUOTED}", re.DOTALL)


def as_ascii(text: str) -> str:
    """The text with each such character replaced by its twin.

    Examples
    --------
    >>> as_ascii("（０。５，１）")
    '(0.5,1)'
    """
    return text.translate(str.maketrans(TWINS))


def _code_only(source: str) -> str:
    """The same lines without their comments and strings, but with any mistyped quotes."""

    def blank(match: re.Match[str]) -> str:
        if match["open"]:
            return match["open"] + match["close"]
        return "\n" * match[0].count("\n")

    return NOT_CODE.sub(blank, source)


def _swap(typed: str) -> str:
    if typed == WIDE_SPACE:
        return _("the full-width space with an ordinary one")
    return _("{typed} with {twin}", typed=typed, twin=TWINS[typed])


def punctuation_hint(source: str) -> str:
    """What to retype on the first line whose code has such characters; or else nothing."""
    for number, line in enumerate(_code_only(source).split("\n"), 1):
        mistyped = dict.fromkeys(character for character in line if character in TWINS)
        if mistyped:
            swaps = _(" and ").join(map(_swap, mistyped))
            return _(
                "Line {line} has characters that Python cannot read. "
                "Switch your input method to English, and replace {swaps}",
                line=number,
                swaps=swaps,
            )
    return ""


def _hint_after(result: Any) -> None:
    if result is None or not isinstance(result.error_before_exec, SyntaxError):
        return
    hint = punctuation_hint(result.info.raw_cell)
    if hint:
        print(hint)


def watch_punctuation() -> None:
    """From now on in this kernel, put the hint under a cell that Python cannot read."""
    from IPython import get_ipython

    shell = get_ipython()
    if shell and _hint_after not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _hint_after)
