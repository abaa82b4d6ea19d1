"""What every saved view says about a run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lassocert.conformance.comparison import Comparison
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result, tally, tally_text


def passed(report: Report, comparison: Comparison | None) -> bool:
    return (comparison or report).passed


def headline(report: Report, comparison: Comparison | None = None) -> str:
    outcome = "passed" if passed(report, comparison) else "failed"
    return f"{report.solver.name} {outcome}{' against its baseline' * bool(comparison)}"


def sentences(report: Report, comparison: Comparison | None = None) -> list[str]:
    """What stands under the headline."""
    total = score(report.results)
    lines = [
        f"{total} judged results pass. Verdicts: {counted(report.results)}."
        if total
        else "Nothing was judged."
    ]
    if comparison:
        lines.append(f"Against the baseline: {comparison.summary}.")
    if refined := sum(result.extra_precision for result in report.results):
        lines.append(f"The solver used more than float64 for {refined} of the results.")
    return [*lines, *report.notes]


def score(results: Iterable[Result]) -> str:
    """Such as "12/14", or nothing if none was judged."""
    judged = [result for result in results if result.judged]
    return f"{sum(not result.failed for result in judged)}/{len(judged)}" if judged else ""


def counted(results: Iterable[Result]) -> str:
    return tally_text(tally(result.verdict for result in results))


def by_family(report: Report) -> dict[str, list[Result]]:
    families = defaultdict(list)
    for result in report.results:
        families[result.family].append(result)
    return dict(families)


def facts(report: Report) -> dict[str, str]:
    """What was run, and on what."""
    solver, settings = report.solver, report.settings
    tolerances = {tier: "its own" if tol is None else f"{tol:g}" for tier, tol in solver.tolerances.items()}
    listed = {
        "Suite version": report.suite_version,
        "Highest level": settings.get("level"),
        "Cases": settings.get("cases"),
        "Tiers": settings.get("tiers"),
        "Tolerances": [f"{tier}: {tol}" for tier, tol in tolerances.items()],
        "Convention": solver.convention,
        "Versions": [f"{name} {number}" for name, number in {**solver.versions, **report.versions}.items()],
    }
    return {
        name: ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in listed.items()
        if value
    }


def labels(reports: Sequence[Report]) -> list[str]:
    """Solver names. Those that recur get their versions, and failing that their position."""
    names = [report.solver.name for report in reports]
    names = [
        " ".join([name, *report.solver.versions.values()]) if names.count(name) > 1 else name
        for name, report in zip(names, reports, strict=True)
    ]
    return [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]


def family_table(reports: Sequence[Report]) -> dict[str, list[list[Result]]]:
    """For each family, each report's results. The last row, "all", has every result."""
    grouped = [by_family(report) for report in reports]
    names = dict.fromkeys(name for families in grouped for name in families)
    rows = {name: [families.get(name, []) for families in grouped] for name in names}
    return {**rows, "all": [list(report.results) for report in reports]}
