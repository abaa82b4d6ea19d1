"""Several runs in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from lassocert.conformance.record import Report
from lassocert.reports import summary
from lassocert.support.text import printable


def show(reports: Sequence[Report]) -> None:
    """One row a run, so that any number of them fits."""
    table = Table("solver", "verdict", "pass", "families with failures", box=None, pad_edge=False)
    for label, report in zip(summary.labels(reports), reports, strict=True):
        failing = dict.fromkeys(result.family for result in report.results if result.failed)
        cells = (
            label,
            "passed" if report.passed else "FAILED",
            summary.score(report.results),
            ", ".join(failing),
        )
        table.add_row(*map(printable, cells))
    Console(markup=False, emoji=False, highlight=False).print(table)
