"""Judge a solver against proved ground truth.

examples:
  lassocert check                          the built-in solver
  lassocert check sklearn --level core
  lassocert check my_lasso.py:fit --case 'ties/*' --tier default
"""

import argparse
from dataclasses import replace

from lassocert.cli import outputs, target


def configure(parser: argparse.ArgumentParser) -> None:
    from lassocert.conformance.exchange import TIERS
    from lassocert.conformance.result import LEVELS
    from lassocert.problem.conventions import HELP

    target.configure(parser, answers=True)
    parser.add_argument("--convention", metavar="WORDS", help=HELP)
    add = parser.add_argument_group("the cases").add_argument
    add("--level", choices=LEVELS, default=LEVELS[-1], help="the highest level to run (extreme)")
    add("--case", action="append", metavar="GLOB", help="only this id, glob or family; may be repeated")
    add("--tier", choices=TIERS, help="only this tier (all that the solver has)")
    add("--suite-version", type=int, metavar="N", help="leave out cases added after this version")
    add("--list", action="store_true", help="list the cases and the fault that each hunts; run nothing")
    outputs.configure(parser)


def run(args: argparse.Namespace) -> int:
    from lassocert.conformance.cases import select
    from lassocert.conformance.runner import check

    pinned = outputs.prepare(args, [args.answers] if args.answers else [])
    version = pinned if args.suite_version is None else args.suite_version
    chosen = select(args.level, args.case, version)  # Before a slow solver starts.
    if args.list:
        width = max(len(case.id) for case in chosen)
        print("\n".join(f"{case.id:<{width}}  {case.level:<7}  {case.hunts}" for case in chosen))
        return 0
    with target.opened(args) as opened:
        report = check(
            opened.solver,
            ask=opened.ask,
            level=args.level,
            cases=args.case,
            tier=args.tier,
            suite_version=version,
            convention=args.convention,
        )
        echoes = [] if args.answers else outputs.echoes(args, report, opened.ask)
    arguments = target.arguments(args) + (["--convention", args.convention] if args.convention else [])
    report = replace(report, settings={**report.settings, "arguments": arguments})
    return outputs.finish(args, report, echoes)
