"""All that the pages say about one solver, as plain data."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from lassocert.conformance.record import Report
from lassocert.conformance.result import LEVELS, Result
from lassocert.reports import summary
from lassocert.reports.reproduction import literal
from reports.scoreboard.causes import cause_of, causes_of
from reports.scoreboard.confirming import Repeat

Row = dict[str, Any]

# Each sweep's case ids, which end in a power of ten.
SWEEPS = {
    "Units of y": "scale/y-",
    "Units of X": "scale/X-",
    "Units of both": "scale/both-",
    "Offset of X": "offset/X-",
    "Offset of sparse X": "offset/sparse-X-",
    "Offset of y": "offset/y-",
}


def row(report: Report, repeats: Sequence[Repeat]) -> Row:
    return {
        "name": report.solver.name,
        "versions": dict(report.solver.versions),
        "suite_version": report.suite_version,
        "counts": report.counts,
        "extra_precision": sum(result.extra_precision for result in report.results),
        "confirmed": sum(repeat.confirmed for repeat in repeats),
        "tiers": {tier: _tier(report, tier) for tier in report.solver.tolerances},
        "faults": _faults(report.solver.name, repeats),
    }


def _tier(report: Report, tier: str) -> dict[str, Any]:
    results = [result for result in report.results if result.tier == tier]
    return {
        "tol": report.solver.tolerances[tier],
        "counts": Counter(result.verdict for result in results),
        "levels": {level: summary.score(each for each in results if each.level == level) for level in LEVELS},
        "families": {
            family: summary.score(each for each in members if each.tier == tier)
            for family, members in summary.by_family(report).items()
        },
        "ranges": {title: trusted_powers(results, prefix) for title, prefix in SWEEPS.items()},
    }


def trusted_powers(results: Sequence[Result], prefix: str) -> tuple[int, int] | None:
    """How far each way from 10^0 every answer is `right`. None if the solver ran no such case."""
    verdicts = {
        int(found[1]): result.verdict
        for result in results
        if result.judged and (found := re.fullmatch(rf"{prefix}1e(-?\d+)", result.case))
    }
    if not verdicts:
        return None
    missed = [power for power, verdict in verdicts.items() if verdict != "right"]
    inside = [p for p in verdicts if not any(0 < miss <= p or p <= miss < 0 for miss in missed)]
    return min([0, *inside]), max([0, *inside])


def _faults(solver: str, repeats: Sequence[Repeat]) -> list[dict[str, Any]]:
    """For each cause: its cases, and the smallest at the lowest level."""
    groups = defaultdict(list)
    for repeat in repeats:
        groups[cause_of(solver, repeat.result.case)].append(repeat)
    faults = []
    for cause in filter(groups.__contains__, causes_of(solver)):
        result, script, printed, _ = min(groups[cause], key=_simplest_first)
        evidence = result.evidence
        assert evidence is not None
        expected = "a refusal or a warning"
        if evidence.coef is not None:
            expected = f"coef {literal(evidence.coef)}, intercept {literal(evidence.intercept)}"
            expected += " (one solution of many)" * (not evidence.unique)
        faults.append(
            {
                "id": result.id,
                "case": result.case,
                "level": result.level,
                "cases": sorted({repeat.result.case for repeat in groups[cause]}),
                "reason": result.reason,
                "expected": expected,
                "script": script,
                "printed": printed,
            }
        )
    return sorted(faults, key=lambda fault: LEVELS.index(fault["level"]))


def _simplest_first(repeat: Repeat) -> tuple[int, bool, int]:
    return LEVELS.index(repeat.result.level), repeat.result.tier != "default", len(repeat.script)
