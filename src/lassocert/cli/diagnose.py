"""Find out how a solver reads lam and the options, from its answers to a few small problems.

Exit status: 0 if a convention fits, 1 if none does.

examples:
  lassocert diagnose my_lasso.py:fit
  lassocert diagnose --command "node my_lasso.mjs"
"""

import argparse
import shlex

from lassocert.cli import FAILED, target


def configure(parser: argparse.ArgumentParser) -> None:
    target.configure(parser)


def run(args: argparse.Namespace) -> int:
    from lassocert.conformance.diagnosis import diagnose

    with target.opened(args) as opened:
        diagnosis = diagnose(opened.solver, opened.ask)
    check = ["lassocert", "check", *target.arguments(args)]
    print(diagnosis.sentence)
    if diagnosis.convention is None:
        print(f"To see what it gets wrong: {shlex.join(check)}")
        return FAILED
    if not diagnosis.as_stated:
        check += ["--convention", str(diagnosis.convention)]
    print(f"That is inferred from easy problems. To test it: {shlex.join(check)}")
    return 0
