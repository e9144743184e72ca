"""Read columns of numbers from a text file or a workbook, and write files safely."""

from .body import line_numbers
from .columns import Columns, NoChoice, choices, column_names, read_columns, read_xy
from .source import MAX_BYTES
