"""A run against a baseline: what got worse, what got better, and the baseline to keep."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from lassocert.conformance.baseline import Baseline, Entry
from lassocert.conformance.cases import select
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result, result_id
from lassocert.conformance.rules import TIER_LIMITS
from lassocert.conformance.solver import Solver

Kind = Literal["new failure", "worse verdict", "lost digits", "fixed", "stale", "improved"]
KINDS: tuple[Kind, ...] = get_args(Kind)
REGRESSIONS, OUTDATED = KINDS[:3], ("fixed", "stale")

REAL_DIGITS = 3.0
"""A smaller change can come from rounding, or from one sweep more or fewer."""
_SAME_DIGITS, _NARROW_FACTOR = 0.3, 2
_GRAVITY = {
    "right": 0,
    "inconclusive": 0,
    "loose": 1,
    "warned": 2,
    "refused": 2,
    "wrong": 3,
    "timeout": 4,
    "crashed": 4,
}


@dataclass(frozen=True)
class Change:
    id: str
    kind: Kind
    before: Entry | None
    result: Result | None

    @property
    def summary(self) -> str:
        now = Entry.of(self.result) if self.result else "not run"
        return f"was {self.before or 'not listed'}; now {now}"

    def __str__(self) -> str:
        return f"{self.id}: {self.kind} ({self.summary})"


@dataclass(frozen=True, repr=False)
class Comparison:
    baseline: Baseline
    report: Report
    changes: tuple[Change, ...]
    """The gravest first."""
    strict: bool = False
    """Whether fixed and stale entries fail too."""

    @property
    def passed(self) -> bool:
        return not self.failures and any(result.judged for result in self.report.results)

    @cached_property
    def failures(self) -> dict[str, Change]:
        return {change.id: change for change in self.changes if fails(change.kind, self.strict)}

    @cached_property
    def known(self) -> dict[str, Entry]:
        """The failed results that the baseline excuses."""
        failed = (result.id for result in self.report.results if result.failed)
        return {id: self.baseline.entries[id] for id in failed if id not in self.failures}

    @property
    def summary(self) -> str:
        counts = Counter(change.kind for change in self.changes)
        parts = [f"{kind}: {counts[kind]}" for kind in KINDS if counts[kind]] or ["no change"]
        return ", ".join([*parts, f"known failures: {len(self.known)}"])

    def __repr__(self) -> str:
        head = f"{'passed' if self.passed else 'FAILED'} against the baseline ({self.summary})"
        return "\n  ".join([head, *map(str, self.changes)])


def compare(baseline: Baseline, report: Report, strict: bool = False) -> Comparison:
    """Entries that the run's own selection of cases and tiers left out are not counted."""
    results = {result.id: result for result in (*report.failures, *report.results)}
    changes = [
        Change(id, kind, baseline.entries.get(id), result)
        for id, result in results.items()
        if (kind := change_of(baseline.entries.get(id), result))
    ]
    changes += [
        Change(id, "stale", baseline.entries[id], None)
        for id in stale_ids(baseline, report.solver)
        if id not in results
    ]
    changes.sort(key=lambda change: KINDS.index(change.kind))
    return Comparison(baseline, report, tuple(changes), strict)


def fails(kind: Kind, strict: bool) -> bool:
    return kind in REGRESSIONS or (strict and kind in OUTDATED)


def stale_ids(baseline: Baseline, solver: Solver) -> list[str]:
    """Entries that no run of this solver can meet: the suite lacks the case, or the solver lacks the tier."""
    possible = {result_id(case.id, tier) for case in select() for tier in solver.tolerances}
    return sorted(baseline.entries.keys() - possible)


def change_of(before: Entry | None, result: Result) -> Kind | None:
    if before is None or before.verdict == "skipped":
        return "new failure" if result.failed else None
    if before.flaky:
        return None
    if result.verdict == "skipped":
        return "stale" if before.failed else "worse verdict"  # Declining a case is no way to pass it.
    now = Entry.of(result)
    gain = None if now.digits is None or before.digits is None else now.digits - before.digits
    if gain is not None and abs(gain) <= _SAME_DIGITS and _is_on_the_line(before, result):
        return None
    if now.failed and not before.failed:
        return "new failure"
    if _GRAVITY[now.verdict] > _GRAVITY[before.verdict]:
        return "worse verdict"
    if before.failed and not now.failed:
        return "fixed"
    if _GRAVITY[now.verdict] < _GRAVITY[before.verdict]:
        return "improved"
    if gain is None or abs(gain) < REAL_DIGITS:
        return None
    return "lost digits" if gain < 0 else "improved"


def write_baseline(report: Report, path: str | os.PathLike[str]) -> None:
    """Make `path` accept this run. Entries that still hold are left as they are, and reasons are kept."""
    if not any(result.judged for result in report.results):
        raise ValueError(f"the run judged nothing, so {path} was not written")
    fresh = Baseline.of(report)
    old = Baseline.load(path) if Path(path).exists() else fresh
    if old.solver != fresh.solver:
        raise ValueError(
            f"{path} is the baseline of {old.solver}, not of {fresh.solver};"
            ' choose another file, or edit its "solver" line'
        )
    entries = {**fresh.entries, **old.entries}
    for change in compare(old, report).changes:
        if change.id in fresh.entries:
            reason = change.before.reason if change.before and change.kind != "fixed" else ""
            entries[change.id] = replace(fresh.entries[change.id], reason=reason)
        else:
            del entries[change.id]
    replace(fresh, entries=entries).save(path)


def _is_on_the_line(before: Entry, result: Result) -> bool:
    """Whether the verdict turns on a figure so near its limit that rounding decides the side."""
    if "right" not in (before.verdict, result.verdict) or result.tier not in TIER_LIMITS:
        return False
    if any(finding.rule not in ("objective", "kkt", "intercept") for finding in result.findings):
        return False
    eps, tau = map(float, TIER_LIMITS[result.tier])
    excess, kkt, floor = (result.figures.get(name, 0.0) for name in ("excess", "kkt", "floor"))
    share = max(excess / (eps + floor * floor), kkt / (tau + floor))
    return 1 / _NARROW_FACTOR <= share <= _NARROW_FACTOR
