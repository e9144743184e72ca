"""Choose installed fonts that draw a text, so that no character comes out as an empty box."""

import contextlib
import unicodedata
from collections.abc import Mapping
from functools import cache

from fontTools.ttLib import TTFont, TTLibError
from matplotlib import font_manager, rcParams

from ..language import _

Face = tuple[str, int]  # a font file, and the index of a face in it

DEFAULT = "DejaVu Sans"  # ships with matplotlib
MOST_NAMED = 3  # of the characters that no font draws
# Tried before the rest. Japanese and Korean fonts hold many of the same characters in other shapes.
PREFERRED = (
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "WenQuanYi Micro Hei",
    "SimHei",
    "Noto Sans CJK JP",  # before 3.11, matplotlib sees only this face in Noto's file
    "STIXGeneral",
)
# These claim characters and draw something else: a labelled box, or a glyph in TeX's own encoding.
IMPOSTORS = ("Last Resort", "LastResort", ".", "Adobe Blank", "cm", "D050000L", "Standard Symbols")


def families_for(text: str) -> list[str]:
    """Name the font families that together draw `text`, as a matplotlib `fontfamily` list.

    Raises ValueError, saying what to install, if no font has one of the characters.

    Examples
    --------
    >>> families_for("σ² × ‖w‖")
    ['DejaVu Sans']
    """
    try:
        return choose(text, _matplotlib_faces())
    except ValueError:
        _register_new_fonts()
        return choose(text, _matplotlib_faces())


@cache
def chinese() -> list[str]:
    """A family that draws Chinese, in a list; or an empty list, if none is installed."""
    try:
        return families_for("误差")[1:]
    except ValueError:
        return []


def teach_pyplot_chinese() -> None:
    """Add a Chinese font to a student's own plots.

    Text with $maths$ in it tries only the first font, so the Chinese one goes first. But a log
    axis is labelled in maths too, so a font that has no minus sign goes second.
    """
    if chinese() and rcParams["font.family"] == ["sans-serif"]:
        family = chinese()[0]
        has_minus = ord("−") in _code_points(_matplotlib_faces()[family])
        rcParams["font.family"] = [family, "sans-serif"] if has_minus else ["sans-serif", family]


def choose(text: str, faces: Mapping[str, Face]) -> list[str]:
    """Pick, from the families in `faces`, the default and the fallbacks that `text` needs."""
    missing = set(filter(_is_drawn, text))
    chosen = [DEFAULT]
    for family in [DEFAULT, *PREFERRED, *sorted(faces)]:
        if not missing or family not in faces or family.startswith(IMPOSTORS):
            continue
        codes = _code_points(faces[family])
        drawn = {character for character in missing if ord(character) in codes}
        if drawn and family != DEFAULT:
            chosen.append(family)
        missing -= drawn
    if missing:
        first = sorted(missing, key=text.index)[:MOST_NAMED]
        named = _(", ").join(f"{character!r} (U+{ord(character):04X})" for character in first)
        raise ValueError(
            _(
                "no installed font can draw {characters}; install one that can and try again: for "
                "Chinese, Japanese or Korean, Noto Sans CJK (Debian and Ubuntu: apt install "
                "fonts-noto-cjk), and for other scripts or emoji, their Noto font (apt install "
                "fonts-noto)",
                characters=named,
            )
        )
    return chosen


def _is_drawn(character: str) -> bool:
    """Whether a character needs a glyph, unlike line ends, joiners and variation selectors."""
    invisible = unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp")
    return not invisible and not "\ufe00" <= character <= "\ufe0f"


@cache
def _code_points(face: Face) -> frozenset[int]:
    path, index = face
    try:
        with TTFont(path, fontNumber=index, lazy=True) as font:
            font.setGlyphOrder([])  # reading the glyphs' names is slow, and they are not needed
            return frozenset(font.getBestCmap() or ())
    except (OSError, KeyError, TTLibError):  # uninstalled since it was listed, or damaged
        return frozenset()


def _matplotlib_faces() -> dict[str, Face]:
    """Each family's face that is nearest to regular, since that one draws plain text."""
    entries = sorted(
        font_manager.fontManager.ttflist,
        key=lambda entry: (entry.style != "normal", entry.weight not in (400, "normal")),
    )
    faces: dict[str, Face] = {}
    for entry in entries:
        faces.setdefault(entry.name, (entry.fname, getattr(entry, "index", 0)))
    return faces


def _register_new_fonts() -> None:
    """Tell matplotlib of fonts installed since it cached its list, which it never refreshes."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # bitmap or damaged fonts
            font_manager.fontManager.addfont(path)
