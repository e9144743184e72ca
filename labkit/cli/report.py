"""Run the notebooks in this folder and write report.md, with HTML and PDF if asked."""

import argparse
from pathlib import Path

COVER = {"school": "School", "course": "Course", "name": "Name", "student_id": "Student ID"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "--seed", type=_seed, metavar="N", help="use N, such as a student number, as every SEED"
    )
    for option, label in COVER.items():
        flag = "--" + option.replace("_", "-")
        parser.add_argument(flag, default="", metavar="TEXT", help=f"the cover's {label} line")
    parser.add_argument("--html", action="store_true", help="also write report.html")
    parser.add_argument("--pdf", action="store_true", help="also write report.pdf")
    parser.add_argument(
        "--force", action="store_true", help="replace a report.md edited by hand, keeping a backup"
    )


def run(arguments: argparse.Namespace) -> None:
    """Build the report in the current folder."""
    from ..report.build import build

    build(
        Path.cwd(),
        seed=arguments.seed,
        cover={label: getattr(arguments, option) for option, label in COVER.items()},
        formats=[name for name in ("html", "pdf") if getattr(arguments, name)],
        force=arguments.force,
    )


def _seed(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number; use only its digits")
    return int(text)
