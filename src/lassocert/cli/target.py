"""The flags that name a solver and say how to run it, for every command that takes one."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from lassocert.conformance.exchange import Answer, Request
    from lassocert.conformance.solver import Solver

DEFAULT_SOLVER = "builtin"
_FLAGS = ("python", "command", "answers", "timeout", "memory")


class Target(Protocol):
    @property
    def solver(self) -> "Solver": ...

    def ask(self, request: "Request") -> "Answer": ...


def configure(parser: argparse.ArgumentParser, *, answers: bool = False) -> None:
    group = parser.add_argument_group("the solver")
    add = group.add_argument
    add("solver", nargs="?", metavar="SOLVER", help="a known name, module:name or file.py:name (builtin)")
    add("--python", metavar="PATH", help="run SOLVER in this interpreter, which needs only NumPy besides")
    add("--command", metavar="TEXT", help="in place of SOLVER, a program that speaks the JSON-lines protocol")
    if answers:
        add("--answers", metavar="FILE", help="in place of SOLVER, a file of answers to the test vectors")
    add("--timeout", type=float, metavar="SECONDS", help="the time allowed for one case (60)")
    add("--memory", type=float, metavar="MIB", help="the memory allowed to the solver (4096)")
    add("--show-output", action="store_true", help="copy what the solver prints to stderr")


@contextmanager
def opened(args: argparse.Namespace) -> Iterator[Target]:
    from lassocert.conformance import adapters
    from lassocert.conformance.driver import Driver, python_worker, split_command
    from lassocert.conformance.process import Limits

    answers = getattr(args, "answers", None)
    named = {"SOLVER": args.solver, "--command": args.command, "--answers": answers}
    given = [name for name, value in named.items() if value is not None]
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} each name a solver; give only one")
    if args.python is not None and args.solver is None:
        raise ValueError("--python needs a SOLVER to run in that interpreter")
    if answers is not None:
        from lassocert.conformance.answers import read_answers

        yield read_answers(answers)
        return
    seconds = Limits.seconds if args.timeout is None else args.timeout
    megabytes = Limits.megabytes if args.memory is None else args.memory
    limits = Limits(seconds, megabytes, start_seconds=max(seconds, Limits.start_seconds))
    if args.command is None:
        spec = DEFAULT_SOLVER if args.solver is None else args.solver
        program = adapters.command(spec)
        if program and args.python is not None:
            raise ValueError(f"{spec} does not run in Python, so --python does not apply")
        command = program or python_worker(spec, args.python)
    else:
        command = split_command(args.command)
    with Driver(command, limits, echo=args.show_output) as driver:
        yield driver


def arguments(args: argparse.Namespace) -> list[str]:
    """The words that name the same solver again."""
    words = [] if args.solver is None else [args.solver]
    for flag in _FLAGS:
        if (value := getattr(args, flag, None)) is not None:
            words += [f"--{flag}", f"{value:g}" if isinstance(value, float) else value]
    return words
