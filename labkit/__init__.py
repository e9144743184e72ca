"""The polynomial curve-fitting lab."""
