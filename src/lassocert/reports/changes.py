"""A comparison with a baseline as plain text."""

from lassocert.conformance.comparison import KINDS, OUTDATED, REGRESSIONS, Comparison
from lassocert.reports import summary
from lassocert.support.text import printable

_MOST_EXPLAINED = 3


def render(comparison: Comparison) -> str:
    """The verdict comes last, where a CI log ends."""
    report = comparison.report
    lines = [*listing(comparison), *summary.sentences(report, comparison)]
    if comparison.baseline.solver != report.solver.name:
        lines.append(f"The baseline was recorded for {comparison.baseline.solver}.")
    if any(change.kind in (*REGRESSIONS, *OUTDATED) for change in comparison.changes):
        lines.append("To accept these changes, add --update-baseline.")
    return printable("\n".join([*lines, f"{summary.headline(report, comparison)}."]))


def listing(comparison: Comparison) -> list[str]:
    """Every change by name, and for the first few regressions of a kind the cause and the rerun command."""
    lines = []
    for kind in KINDS:
        changes = [change for change in comparison.changes if change.kind == kind]
        if not changes:
            continue
        lines.append(f"{kind.capitalize()} ({len(changes)})")
        for at, change in enumerate(changes):
            lines.append(f"  {change.id}: {change.summary}")
            if change.before and change.before.reason:
                lines.append(f"      The baseline's reason: {change.before.reason}")
            if change.result and kind in REGRESSIONS and at < _MOST_EXPLAINED:
                explained = (change.result.reason, comparison.report.rerun(change.result))
                lines += [f"      {line}" for line in explained if line]
        lines.append("")
    return list(map(printable, lines))
