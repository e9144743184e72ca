"""Fit a polynomial to two columns of a file."""

import argparse
from pathlib import Path

from ..files import read_columns
from ..least_squares import ridge
from ..report.writing import write_all
from ..selection import auto_fit
from ..summary import summarise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, whitespace-separated text or .xlsx")
    add("--x", metavar="NAME", help="the column of x; needed if there are more than two")
    add("--y", metavar="NAME", help="the column of y")
    add("--degree", type=int, metavar="M", help="the degree (default: chosen from the data)")
    add("--lam", type=float, default=0.0, help="a ridge penalty; needs --degree")
    add("--plot", type=Path, metavar="OUT.png", help="draw the fit, its band and the residuals")
    add("--json", action="store_true", help="print JSON, with every digit")
    add("--encoding", help="the file's encoding, such as gbk or cp1252 (default: detected)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")


def run(arguments: argparse.Namespace) -> None:
    degree, lam, plot = arguments.degree, arguments.lam, arguments.plot
    if lam and degree is None:
        raise ValueError("--lam needs --degree; leave out both to have them chosen from the data")
    if plot and plot.suffix.lower() != ".png":
        raise ValueError(f"--plot writes a PNG, so its name must end in .png; got {plot}")
    options = {"encoding": arguments.encoding, "decimal": arguments.decimal}
    data = read_columns(arguments.file, arguments.x, arguments.y, **options)
    fit = auto_fit(data.x, data.y) if degree is None else ridge(data.x, data.y, degree, lam)
    summary = summarise(data, fit)
    print(summary.as_json() if arguments.json else summary)
    if plot:
        from ..plots import own_data

        x_name = f"{data.x_name} (days since {data.origin})" if data.origin else data.x_name
        write_all({plot: own_data(data.x, data.y, fit, x_name, data.y_name).png})
