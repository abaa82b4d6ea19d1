"""Search for a problem that a solver gets wrong, shrink it, and write a bug report in Markdown.

The report goes to stdout, or to --out. Exit status: 0 if no fault was found, 1 if one was.

examples:
  lassocert fuzz sklearn-lars --out bug.md
  lassocert fuzz my_lasso.py:fit --seed 7 --examples 50000 --seconds 600
"""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from lassocert.cli import FAILED, target
from lassocert.conformance import fuzzing
from lassocert.conformance.driver import Driver
from lassocert.conformance.exchange import TIERS
from lassocert.problem.conventions import HELP
from lassocert.reports import bug_report
from lassocert.reports.standalone import Origin
from lassocert.support import atomic
from lassocert.support.extras import require
from lassocert.support.text import printable

_SETTINGS = ("convention", "level", "tier", "examples", "seconds", "seed")


def configure(parser: argparse.ArgumentParser) -> None:
    target.configure(parser)
    parser.add_argument("--convention", metavar="WORDS", help=HELP)
    parser.add_argument("--out", metavar="FILE", help="write the report here")
    add = parser.add_argument_group("the search").add_argument
    add("--level", choices=fuzzing.LEVELS, help="robust, the default, adds units and offsets")
    add("--tier", choices=TIERS, help="only this tier (all that the solver has)")
    add("--examples", type=int, metavar="N", help=f"the most problems to draw ({fuzzing.EXAMPLES})")
    add("--seconds", type=float, help=f"start no problem after this long ({fuzzing.SECONDS:g})")
    add("--seed", type=int, help="another seed tries other problems (0)")


def run(args: argparse.Namespace) -> int:
    configuration = require("hypothesis.configuration", "fuzz")
    if args.out is not None:
        atomic.require_replaceable(args.out, _require_a_report)
    settings = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
    with target.opened(args) as driver, tempfile.TemporaryDirectory() as scratch:
        assert isinstance(driver, Driver)
        configuration.set_hypothesis_home_dir(scratch)  # Or it leaves a cache in the user's folder.
        try:
            search = fuzzing.fuzz(driver.solver, ask=driver.ask, **settings)
        finally:
            configuration.set_hypothesis_home_dir(None)
    print(printable(repr(search)), file=sys.stderr)
    if search.result is None:
        return 0 if search.passed else FAILED
    origin = Origin(command=driver.command)
    if args.command is None:
        facts = {name: driver.greeting.get(name) for name in ("estimator", "runtime")}
        origin = Origin(args.solver or target.DEFAULT_SOLVER, driver.command, **facts)
    flags = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
    report = bug_report.render(
        search, origin, shlex.join(["lassocert", "fuzz", *target.arguments(args), *flags])
    )
    if args.out is None:
        print(report, end="")
    else:
        atomic.write_text(args.out, report)
        print(f"Wrote {args.out}.", file=sys.stderr)
    return FAILED


def _require_a_report(path: str) -> None:
    if bug_report.FOOTER.encode() not in Path(path).read_bytes():
        raise ValueError(f"{path} is not a report of lassocert fuzz")
