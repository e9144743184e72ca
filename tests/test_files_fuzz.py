"""Any damaged file gives columns or a one-line ValueError."""

import random

import numpy as np
import pytest
from test_files import SAVED

from labkit.files import column_names, read_columns

SEEDS = [
    *(content.encode() if isinstance(content, str) else content for content in SAVED.values()),
    b"day,y\n27/02/2024 10:00,1\n28/02/2024 11:30,2\n",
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
