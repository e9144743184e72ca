"""Any damaged file gives columns or a one-line ValueError, whichever parser reads it."""

import random
from contextlib import suppress

import numpy as np
import pytest
from test_files import SAVED

from labkit.files import column_names, read_columns

SEEDS = [
    *(content.encode() if isinstance(content, str) else content for content in SAVED.values()),
    b"day,y\n27/02/2024 10:00,1\n28/02/2024 11:30,2\n",
    b"day,y\n2024-02-27 10:00:00,1\n2024-02-28 11:30:05,\n2024-02-29 00:00:00,3\n",
    b"t,y\n23:59:00,1\n00:00:30,2\n",
    b"id,x,y\n1,1,370\n2,2,-99.99\n3,3,374\n4,4,376\nMean,2.67,373.3\n",
]
PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t ,;|"#.:-0\0\xff\x1a\x0c'),
    *(b"NA", b"1e999", b"1e308", b"9" * 400, b"Mean", b"-999", b"----\n", "٣²\u3000".encode()),
]


def damage(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(content))
        stop = start + rng.choice([0, 0, 1, 3, 10, len(content)])
        piece = rng.choice([b"", content[start:stop] * 2, rng.randbytes(1), *PIECES])
        content = content[:start] + piece + content[stop:]
    return content


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_gives_columns_or_one_line(seed):
    rng = random.Random(seed)
    for _ in range(400):
        content = damage(rng.choice(SEEDS), rng)
        try:
            names = column_names(content)
            assert len(set(names)) == len(names), content
            columns = read_columns(content, *rng.choice([[], names[-2:], ["t", "v"]]))
        except ValueError as error:
            # A message of ours names a way out, after a semicolon.
            assert "\n" not in str(error) and ";" in str(error), content
        else:
            assert len(columns.x) == len(columns.y) == len(columns.lines) > 0, content
            assert np.isfinite([columns.x, columns.y]).all(), content


def outcome(content):
    with suppress(ValueError):
        found = read_columns(content)
        return found.x.tolist(), found.y.tolist(), found.lines.tolist(), found.notes


@pytest.mark.parametrize("seed", range(4))
def test_what_the_careful_parser_reads_numpy_reads_alike(seed, monkeypatch):
    rng = random.Random(seed)
    files = [damage(rng.choice(SEEDS), rng) for _ in range(400)]
    quick = {content: outcome(content) for content in files}
    monkeypatch.setattr("labkit.files.columns.load_plain", lambda *_: ([], None))
    careful = {content: found for content in files if (found := outcome(content))}
    assert len(careful) > 50 and careful == {content: quick[content] for content in careful}


@pytest.mark.parametrize("row", ["", ",", "7,NA", "7,"])
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_gaps_and_decimal_commas_do_not_need_the_slow_parser(row, marks, monkeypatch):
    monkeypatch.delattr("labkit.files.columns.collect")
    text = f"x,y\n1,2.5\n{row}\n3,4.5\n\n".translate(str.maketrans(",.", marks))
    assert outcome(text.encode())[:3] == ([1, 3], [2.5, 4.5], [2, 4])


@pytest.mark.parametrize("form", ["2024-01-0{}", "2024-01-0{}T06:00", "2024/1/{}", "2024年1月{}日"])
def test_dates_do_not_need_the_slow_parser(form, monkeypatch):
    monkeypatch.delattr("labkit.files.columns.collect")
    rows = [(3, 1), (3, 2), (1, ""), (2, 4), (5, 5), (2, 6)]
    text = "".join(f"{form.format(day)},{y}\n" for day, y in rows)
    assert outcome(text.encode())[:3] == ([1, 1, 0, 3, 0], [1, 2, 4, 5, 6], [1, 2, 4, 5, 6])
