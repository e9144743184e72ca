"""Write template.md, to change or translate the report's title, headings and fixed text."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> None:
    from ..files.writing import write_all
    from ..report.assemble import TEMPLATE
    from ..report.workspace import student_folder

    path = student_folder() / "template.md"
    if path.exists():
        raise ValueError("template.md exists already; to start again, move it aside")
    write_all({path: TEMPLATE.read_bytes()})
    print(f"Wrote {path}; `labkit report` now uses it")
