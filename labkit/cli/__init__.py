"""The `labkit` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from . import fit, handout, lab, report, template

# argparse takes -1e3 and -5. for options, unless they start with a blank, which float() ignores.
UNUSUAL_NEGATIVE = r"-[\d.]+(\.|[eE][-+]?\d+)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and turn a refusal into one line and a non-zero exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a legacy code page cannot spell every name
            stream.reconfigure(errors="backslashreplace")
    parser = _Parser(prog="labkit", description="The polynomial curve-fitting lab.")
    parser.add_argument("--version", action="version", version=f"labkit {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (lab, report, fit, template, handout):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    words = sys.argv[1:] if argv is None else argv
    words = [f" {word}" if re.fullmatch(UNUSUAL_NEGATIVE, word) else word for word in words]
    arguments = parser.parse_args(words)
    try:
        return arguments.run(arguments) or 0
    except (ValueError, OSError) as error:
        print(f"labkit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("labkit: interrupted", file=sys.stderr)
        return 130
