"""Check every known solver, confirm each `wrong`, and write the scoreboard and the baselines.

python -m reports.scoreboard --adelie ENV/bin/python
python -m reports.scoreboard --only sklearn glmnet      keep the other rows as they are
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from joblib import Parallel, delayed

from lassocert.conformance import adapters
from lassocert.conformance.comparison import write_baseline
from lassocert.conformance.driver import Driver, python_worker
from lassocert.conformance.echoes import echoes_of
from lassocert.conformance.process import Limits
from lassocert.conformance.record import read_versioned
from lassocert.conformance.runner import check
from lassocert.support import atomic
from reports.scoreboard import pages, rows
from reports.scoreboard.confirming import repeat_wrongs

ROOT = Path(__file__).resolve().parents[2]
FORMAT, VERSION = "lassocert-scoreboard", 1
# Spark's second route runs a job for every iteration, which is too slow for the whole suite.
SOLVERS = [name for name in adapters.KNOWN if name != "spark-lbfgs"]
_SLOWEST = ("spark", "skglm", "celer", "statsmodels")
_SECONDS_TO_ECHO = 0.2
# The JVM rounds alike everywhere, and an echo of a quick case can take skglm all its epochs.
_WITHOUT_ECHOES = ("spark", "skglm")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--adelie", metavar="PYTHON", help="an interpreter that has adelie")
    parser.add_argument("--only", nargs="+", choices=SOLVERS, default=SOLVERS, metavar="SOLVER")
    parser.add_argument("--jobs", type=int, default=2, help="how many solvers run at once (2)")
    parser.add_argument(
        "--no-echoes",
        action="store_true",
        help="much faster, but new baseline entries may hold on this CPU only",
    )
    parser.add_argument("--root", type=Path, default=ROOT, help="where reports/ and solvers/ are written")
    args = parser.parse_args(argv)
    if "adelie" in args.only and not args.adelie:
        parser.error("adelie needs its own environment: give --adelie, or leave it out with --only")
    for folder in ("reports/scoreboard", "solvers/baselines"):
        (args.root / folder).mkdir(parents=True, exist_ok=True)
    names = sorted(args.only, key=lambda name: name not in _SLOWEST)
    pythons = {name: args.adelie if name == "adelie" else sys.executable for name in names}
    tasks = (delayed(_measure)(name, pythons[name], args.root, not args.no_echoes) for name in names)
    for row in Parallel(args.jobs, return_as="generator_unordered")(tasks):
        print(row["name"], row["counts"], flush=True)
        _publish(row, args.root / "reports")


def _measure(name: str, python: str, root: Path, with_echoes: bool) -> rows.Row:
    with Driver(adapters.command(name) or python_worker(name, python), Limits(pages.SECONDS)) as driver:
        report = check(driver.solver, ask=driver.ask, progress=False)
        # Echoes let a baseline hold on other CPUs, at up to ten more calls each.
        quick = tuple(result for result in report.results if result.seconds < _SECONDS_TO_ECHO)
        varies = with_echoes and name not in _WITHOUT_ECHOES
        echoes = echoes_of(replace(report, results=quick), driver.ask) if varies else []
    repeats = repeat_wrongs(report, python)
    if doubtful := [repeat for repeat in repeats if not repeat.confirmed]:
        first = doubtful[0]
        raise RuntimeError(
            f"{name}: a direct call does not confirm {len(doubtful)} results, so nothing of it is published."
            f" The first is {first.result!r}\n\n{first.script}\n{first.printed}"
        )
    write_baseline(report, root / "solvers" / "baselines" / f"{name}.json", echoes)
    return rows.row(report, repeats)


def _publish(row: rows.Row, folder: Path) -> None:
    path = folder / "scoreboard" / "rows.json"
    known = read_versioned(path, FORMAT, VERSION)["rows"] if path.exists() else []
    by_name = {each["name"]: each for each in [*known, row]}
    listed = [by_name[name] for name in SOLVERS if name in by_name]
    lines = ",\n".join(json.dumps(each) for each in listed)
    atomic.write_text(path, f'{{"format": "{FORMAT}", "version": {VERSION}, "rows": [\n{lines}\n]}}\n')
    atomic.write_text(folder / "scoreboard.md", pages.scoreboard(listed))
    atomic.write_text(folder / "faults.md", pages.faults(listed))


if __name__ == "__main__":
    main()
