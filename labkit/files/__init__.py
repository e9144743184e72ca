"""Read columns of numbers from a text file or a workbook, and write files safely."""

from .columns import Columns, column_names, read_columns, read_xy
from .source import MAX_BYTES
