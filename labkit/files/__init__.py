"""Read two columns of numbers from a text file or a workbook."""

from .columns import Columns, read_columns, read_xy

__all__ = ["Columns", "read_columns", "read_xy"]
