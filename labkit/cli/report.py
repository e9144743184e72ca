"""Run the notebooks in this folder and write report.md, with HTML, PDF and Word if asked."""

import argparse

from ..language import student_folder
from ..report import COVER, FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("--seed", type=str.strip, help="a number or text, such as a student number, for every SEED")
    for line in COVER:
        add(
            "--" + line.replace("_", "-"),
            metavar="TEXT",
            help="a line of the cover; it is remembered",
        )
    add(
        "--cover",
        action="append",
        default=[],
        metavar="LABEL=TEXT",
        help="another line of the cover, such as Class=2103101; repeat it for more; remembered",
    )
    for kind in FORMATS:
        add(f"--{kind}", action="store_true", help=f"also write report.{kind}")
    add("--worked", action="store_true", help="add labkit's explanations, even with a --name")
    add("--force", action="store_true", help="replace a report edited by hand, keeping a backup")


def run(arguments: argparse.Namespace) -> None:
    """Build the report in the student's folder."""
    from ..report.build import build
    from ..report.cover import read_lines

    given = vars(arguments)
    build(
        student_folder(),
        seed=arguments.seed,
        cover={line: given[line] for line in COVER if given[line] is not None}
        | read_lines(arguments.cover),
        formats=[kind for kind in FORMATS if given[kind]],
        worked=arguments.worked,
        force=arguments.force,
    )
