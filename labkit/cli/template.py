"""Write template.md, to change or translate the report's title, headings and fixed text."""

import argparse

from ..language import _, student_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> None:
    from ..files.writing import write_all
    from ..report.assemble import TEMPLATE

    path = student_folder() / "template.md"
    if path.exists():
        raise ValueError(_("template.md exists already; to start again, move it aside"))
    write_all({path: TEMPLATE.read_bytes()})
    print(_("Wrote {path}; `labkit report` now uses it", path=path))
