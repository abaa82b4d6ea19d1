"""Compare two records saved by `lassocert check --json`, by the rules of a baseline.

Only the results that both records hold are compared. The exit status is 1 if NEW has a new failure, a worse
verdict or a real loss of digits.
"""

import argparse
from dataclasses import replace

from lassocert.cli import FAILED, outputs
from lassocert.conformance.baseline import Baseline
from lassocert.conformance.comparison import compare
from lassocert.conformance.record import Report
from lassocert.reports import changes, markdown, summary
from lassocert.support import atomic
from lassocert.support.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the record to compare with")
    parser.add_argument("new", metavar="NEW", help="the record to judge")
    parser.add_argument("--markdown", metavar="FILE", help="also write the differences as Markdown")


def run(args: argparse.Namespace) -> int:
    if args.markdown is not None:
        atomic.require_replaceable(args.markdown, outputs.refuse_json)
    old, new = Report.load(args.old), Report.load(args.new)
    shared = {result.id for result in old.results} & {result.id for result in new.results}
    before, after = (
        replace(report, results=tuple(result for result in report.results if result.id in shared))
        for report in (old, new)
    )
    if not summary.score([*before.results, *after.results]):
        raise ValueError(f"{args.old} and {args.new} have no judged result in common")
    comparison = compare(Baseline.of(before), after)
    outcome = "no worse" if comparison.passed else "WORSE"
    lines = _other_differences(old, new)
    for path, report in ((args.old, old), (args.new, new)):
        if alone := [result for result in report.results if result.id not in shared]:
            lines.append(f"Only in {path}, and not compared: {summary.counted(alone)}.")
    lines.append(f"{args.new} is {outcome} than {args.old} ({comparison.summary}).")
    if args.markdown is not None:
        blocks = [
            *map(markdown.text, reversed(lines)),
            *[markdown.changes(comparison)] * bool(comparison.changes),
        ]
        atomic.write_text(args.markdown, "\n\n".join(blocks) + "\n")
    print(*changes.listing(comparison), *map(printable, lines), sep="\n")
    return 0 if comparison.passed else FAILED


def _other_differences(old: Report, new: Report) -> list[str]:
    before, after = (
        {
            "Solver": report.solver.name,
            "Suite version": report.suite_version,
            **report.versions,
            **report.solver.versions,
        }
        for report in (old, new)
    )
    return [
        f"{name}: was {before.get(name, 'absent')}; now {after.get(name, 'absent')}."
        for name in before | after
        if before.get(name) != after.get(name)
    ]
