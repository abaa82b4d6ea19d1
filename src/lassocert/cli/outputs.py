"""The flags that save a run, show it, and hold it against a baseline."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from lassocert.cli import FAILED
from lassocert.conformance.baseline import Baseline
from lassocert.conformance.comparison import Comparison, compare, require_updatable, write_baseline
from lassocert.conformance.echoes import echoes_of
from lassocert.conformance.exchange import Ask
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.reports import changes, summary, terminal
from lassocert.support import atomic

# flag: the module in `reports` that renders it, and its help
VIEWS = {
    "html": ("page", "one self-contained page"),
    "markdown": ("markdown", "Markdown, fit for a GitHub job summary"),
    "junit": ("junit", "JUnit XML"),
    "badge": ("badge", "an SVG badge"),
}


def configure(parser: argparse.ArgumentParser, new_run: bool = True) -> None:
    files = parser.add_argument_group("files to write")
    if new_run:
        files.add_argument("--json", metavar="FILE", help="the record, which `report` and `diff` read")
    for flag, (_, what) in VIEWS.items():
        files.add_argument(f"--{flag}", metavar="FILE", help=what)
    group = parser.add_argument_group("baseline")
    group.add_argument("--baseline", metavar="FILE", help="fail only on what is worse than FILE says")
    group.add_argument("--update-baseline", action="store_true", help="make FILE accept this run")
    group.add_argument("--strict", action="store_true", help="fail on fixed and stale entries too")
    parser.set_defaults(json=None)


def prepare(args: argparse.Namespace, inputs: Sequence[str] = ()) -> int | None:
    """Refuse, before any work, what could not be saved. Returns the suite version that the baseline pins."""
    if args.baseline is None and (args.update_baseline or args.strict):
        raise ValueError("--update-baseline and --strict need --baseline FILE")
    written = [getattr(args, flag) for flag in ("json", *VIEWS)]
    require_apart([*written, args.baseline], inputs)
    if args.json is not None:
        atomic.require_replaceable(args.json, Report.load)
    for flag in VIEWS:
        if getattr(args, flag) is not None:
            atomic.require_replaceable(getattr(args, flag), refuse_json)
    if args.baseline is None:
        return None
    if Path(args.baseline).exists():
        return Baseline.load(args.baseline).suite_version
    if not args.update_baseline:
        raise FileNotFoundError(f"there is no baseline {args.baseline}; add --update-baseline to write it")
    atomic.require_replaceable(args.baseline, Baseline.load)
    return None


def echoes(args: argparse.Namespace, report: Report, ask: Ask) -> list[Result]:
    """For `finish`, from a solver that is still running. Only a baseline's update needs them."""
    if not args.update_baseline:
        return []
    require_updatable(args.baseline, report.solver)
    return echoes_of(report, ask)


def finish(args: argparse.Namespace, report: Report, echoed: Sequence[Result] = ()) -> int:
    """Write the files, print the outcome, and return the exit status."""
    if args.json is not None:
        report.save(args.json)
    accepted = None
    if args.update_baseline:
        accepted = compare(Baseline.load(args.baseline), report) if Path(args.baseline).exists() else None
        write_baseline(report, args.baseline, echoed)
    comparison = None if args.baseline is None else compare(Baseline.load(args.baseline), report, args.strict)
    for flag, (module, _) in VIEWS.items():
        if getattr(args, flag) is not None:
            view = import_module(f"lassocert.reports.{module}")
            atomic.write_text(getattr(args, flag), view.render(report, comparison))
    _show(args, report, comparison, accepted)
    return 0 if summary.passed(report, comparison) else FAILED


def _show(
    args: argparse.Namespace, report: Report, comparison: Comparison | None, accepted: Comparison | None
) -> None:
    if comparison is None:
        terminal.show(report)
    elif args.update_baseline:
        listed = changes.listing(accepted) if accepted else []
        print(*listed, f"Wrote {args.baseline}. Known failures: {len(comparison.known)}.", sep="\n")
    else:
        print(changes.render(comparison))


def require_apart(written: Sequence[str | None], read: Sequence[str] = ()) -> None:
    """No file may be written twice, or both read and written."""
    taken = {Path(path).resolve() for path in read}
    for path in filter(None, written):
        if Path(path).resolve() in taken:
            raise ValueError(f"{path} is named twice; give each output its own file")
        taken.add(Path(path).resolve())


def refuse_json(path: str) -> None:
    """No view is JSON, so a file that starts like JSON is a record, a baseline or someone's data."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        if file.read(1024).lstrip().startswith("{"):
            raise ValueError(f"{path} holds JSON, and may be a record or a baseline")
