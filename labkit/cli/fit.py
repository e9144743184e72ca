"""Fit a polynomial to two columns of a file."""

import argparse
from pathlib import Path
from typing import Any

from ..files import line_numbers, read_columns
from ..files.writing import write_all
from ..language import _
from ..measurements import KINDS, AutoFit
from ..summary import fit_columns, summarise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a table, as text or in a workbook")
    add("--x", metavar="NAME", help="the column of x; needed if there are more than two")
    add("--y", metavar="NAME", help="the column of y")
    add("--sigma", metavar="NAME", help="a column of error bars: each y's standard deviation")
    add("--noise", choices=KINDS, help="the same for every y, or a share of it (default: detected)")
    add("--degree", type=int, metavar="M", help="the degree (default: chosen from the data)")
    add("--lam", type=float, default=0.0, help="a penalty, on x scaled to [-1, 1]; needs --degree")
    add("--at", nargs="+", default=[], metavar="X", help="predict y at these x, dates or times")
    add("--plot", type=Path, metavar="OUT.png", help="draw the fit, its interval and the residuals")
    add("--json", action="store_true", help="print JSON, with every digit")
    add("--encoding", help="the file's encoding, such as gbk or cp1252 (default: detected)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the first with data)")
    add("--missing", nargs="+", type=number, metavar="VALUE", help="codes for no value, or none")
    lines: Any = {"nargs": "+", "action": "extend", "default": [], "metavar": "LINE"}
    add("--drop", **lines, help="leave out these lines of the file, such as 14 or 26-40")
    add("--keep", **lines, help="read these lines as data, whatever their labels")


def number(text: str) -> float | None:
    """A code for a missing value. argparse's refusal quotes this function's name."""
    return None if text.lower() == "none" else float(text)


def run(arguments: argparse.Namespace) -> None:
    degree = arguments.degree
    lam = arguments.lam
    plot = arguments.plot
    if lam and degree is None:
        raise ValueError(
            _("--lam needs --degree; leave out both to have them chosen from the data")
        )
    if plot and plot.suffix.lower() != ".png":
        raise ValueError(
            _("--plot writes a PNG, so its name must end in .png; got {plot}", plot=plot)
        )
    if arguments.missing:
        arguments.missing = [code for code in arguments.missing if code is not None]
    data = read_columns(
        arguments.file,
        arguments.x,
        arguments.y,
        sigma=arguments.sigma,
        encoding=arguments.encoding,
        decimal=arguments.decimal,
        sheet=arguments.sheet,
        missing=arguments.missing,
        drop=line_numbers(" ".join(arguments.drop)),
        keep=line_numbers(" ".join(arguments.keep)),
    )
    fit = fit_columns(data, degree, lam, arguments.noise)
    if isinstance(fit, AutoFit) and fit.undecided:
        raise ValueError(_("{note}; choose a degree, with --degree 1 or --degree 2", note=fit.note))
    at = [data.place(text) for text in arguments.at]
    summary = summarise(data, fit, at, chosen=degree is None, noise=arguments.noise)
    print(summary.as_json() if arguments.json else summary)
    if plot:
        from ..plots import own_data

        picture = own_data(data.x, data.y, fit, data.x_label, data.y_name, data.sigma)
        write_all({plot: picture.png})
