import io
import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from labkit.plots import fonts
from labkit.plots.fonts import families_for

UNASSIGNED = "\U00040000"  # only the Last Resort font claims it


def test_ordinary_text_needs_one_font():
    assert families_for("") == families_for("λ = 10⁻⁵\n\tσ₀\u200d\ufe0f") == ["DejaVu Sans"]


def test_matplotlib_draws_chinese_with_the_families():
    try:
        families = families_for("温度 (°C)")
    except ValueError:
        pytest.skip("no Chinese font is installed")
    figure = Figure()
    figure.text(0, 0, "温度 (°C)", fontfamily=families)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # matplotlib warns of each missing glyph
        figure.savefig(io.BytesIO())
    assert families[0] == "DejaVu Sans" and len(families) == 2


def test_a_character_with_no_font_is_refused():
    with pytest.raises(ValueError, match=r"U\+40000.*install"):
        families_for(f"x{UNASSIGNED}")


def test_the_first_three_characters_with_no_font_are_named():
    with pytest.raises(ValueError, match=r"U\+40003.*U\+40001.*U\+40002\); install"):
        families_for("\U00040003\U00040001\U00040002\U00040000")


def fresh_font(folder, characters):
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "new"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "new"))
    builder.setupGlyf(dict.fromkeys([".notdef", "new"], TTGlyphPen(None).glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "new"], (500, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Fresh", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(folder / "fresh.ttf")
    return str(folder / "fresh.ttf")


@pytest.fixture
def manager(monkeypatch):
    """matplotlib's list of fonts, which is put back afterwards."""
    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", list(manager.ttflist))
    return manager


def test_a_font_installed_after_matplotlib_made_its_cache_is_found(tmp_path, monkeypatch, manager):
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [fresh_font(tmp_path, UNASSIGNED)])
    assert families_for(UNASSIGNED) == ["DejaVu Sans", "Fresh"]


def test_a_chinese_font_with_no_minus_leaves_log_axes_whole(tmp_path, monkeypatch, manager, caplog):
    manager.addfont(fresh_font(tmp_path, "误差0123456789"))
    monkeypatch.setattr(fonts, "chinese", lambda: ["Fresh"])
    with rc_context({"font.family": "sans-serif"}), warnings.catch_warnings():
        warnings.simplefilter("error")
        fonts.teach_pyplot_chinese()
        figure = Figure()
        figure.add_subplot(title="误差 σ w₀ 10⁻⁵").semilogy([1e-5, 1])
        figure.savefig(io.BytesIO())
    assert "does not have a glyph" not in caplog.text
