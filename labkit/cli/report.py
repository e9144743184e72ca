"""Run the notebooks in this folder and write report.md, with HTML, PDF and Word if asked."""

import argparse

from ..report import COVER, FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("--seed", type=_seed, metavar="N", help="use N, such as a student number, as every SEED")
    for line in COVER:
        add(
            "--" + line.replace("_", "-"),
            metavar="TEXT",
            help="a line of the cover; it is remembered",
        )
    for kind in FORMATS:
        add(f"--{kind}", action="store_true", help=f"also write report.{kind}")
    add("--force", action="store_true", help="replace a report edited by hand, keeping a backup")


def run(arguments: argparse.Namespace) -> None:
    """Build the report in the student's folder."""
    from ..report.build import build
    from ..report.workspace import student_folder

    given = vars(arguments)
    build(
        student_folder(),
        seed=arguments.seed,
        cover={line: given[line] for line in COVER if given[line] is not None},
        formats=[kind for kind in FORMATS if given[kind]],
        force=arguments.force,
    )


def _seed(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number; use only its digits")
    return int(text)
