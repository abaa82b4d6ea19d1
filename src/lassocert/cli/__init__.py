"""The `lassocert` command. Each subcommand is a module here with `configure(parser)` and `run(args)`."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from lassocert.support.extras import MissingExtra

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

# Listed here so that `--help` imports none of them.
COMMANDS = {
    "check": "judge a solver against proved ground truth",
    "solvers": "list the known solvers, and how to install the missing ones",
    "diagnose": "find out which convention a solver follows",
    "fuzz": "search for a small problem that a solver gets wrong",
    "vectors": "export the cases and their true solutions, for use without Python",
    "report": "show saved records as text, Markdown, JUnit XML, a badge or a page",
    "diff": "compare two saved records",
    "study": "measure the digits that solvers keep as a problem gets harder",
    "solve": "solve the Lasso on a data file, with proof",
    "certify": "prove that given coefficients are optimal, or that they are not",
    "reference": "compute the true solution to any number of digits",
    "path": "solve at a sequence of lambdas",
    "cv": "choose lambda by cross-validation",
    "verify": "recheck a saved certificate",
}


class _CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line: a command's usage is long enough to bury the message."""
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    args = _parser(words[0] if words else None).parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the terminal cannot show is no failure.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return args.run(args)
    except (ValueError, OSError, MissingExtra) as error:
        return _report(error, BAD_INPUT)
    except (ArithmeticError, RuntimeError) as error:
        return _report(error, FAILED)
    except MemoryError as error:
        return _report(MemoryError(f"out of memory. {error}".strip()), BAD_INPUT)
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lassocert",
        description="Tells you, with proof, whether a Lasso solver is right.",
        epilog="Exit status: 0 passed or optimal, 1 failed or not proved optimal, 2 bad usage or input.",
    )
    subparsers = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, parser_class=_CommandParser
    )
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name == chosen:
            command = import_module(f"lassocert.cli.{name}")
            subparser.description = command.__doc__
            subparser.set_defaults(run=command.run)
            command.configure(subparser)
    return parser


def _report(error: Exception, status: int) -> int:
    print(f"lassocert: {error}", file=sys.stderr)
    return status
