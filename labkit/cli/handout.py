"""Copy your edited lab to a new folder for students, with your changes marked as the teacher's."""

import argparse
from pathlib import Path

from ..language import student_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="FOLDER", help="the new folder")
    parser.add_argument("--no-solutions", action="store_true", help="leave the solutions out")


def run(arguments: argparse.Namespace) -> None:
    from ..folder.handout import hand_out
    from ..report.pictures import shown_by

    folder = student_folder()
    pictures = shown_by(folder / "template.md")
    hand_out(folder, arguments.target, pictures, solutions=not arguments.no_solutions)
