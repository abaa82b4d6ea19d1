"""A run against a baseline: what got worse, what got better, and the baseline to keep."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from lassocert.conformance.baseline import Baseline, Entry
from lassocert.conformance.cases import SUITE_VERSION, select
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
    now = Entry.of(result)
    if before and abs(_gain(before, now)) <= _SAME_DIGITS and _is_on_the_line(before, result):
        return None
    kind = _change(before, now)
    return None if before and before.flaky and kind in ("fixed", "improved") else kind


def write_baseline(report: Report, path: str | os.PathLike[str], echoes: Iterable[Result] = ()) -> None:
    """Make `path` accept this run, and its `echoes`. Entries that still hold stay, and so do reasons."""
    if not any(result.judged for result in report.results):
        raise ValueError(f"the run judged nothing, so {path} was not written")
    old = require_updatable(path, report.solver)
    stale = set(stale_ids(old, report.solver))
    entries = {id: entry for id, entry in old.entries.items() if id not in stale}
    outcomes = defaultdict(list)
    for result in (*report.results, *echoes):
        outcomes[result.id].append(Entry.of(result))
    for id, seen in outcomes.items():
        if seen[0].verdict == "skipped":
            entries.pop(id, None)
        else:
            entries[id] = _updated(entries.get(id), seen)
    Baseline(report.solver.name, report.suite_version, entries).save(path)


def require_updatable(path: str | os.PathLike[str], solver: Solver) -> Baseline:
    """The baseline at `path`, or an empty one if there is no file."""
    old = Baseline.load(path) if Path(path).exists() else Baseline(solver.name, SUITE_VERSION, {})
    if old.solver != solver.name:
        raise ValueError(
            f"{path} is the baseline of {old.solver}, not of {solver.name};"
            ' choose another file, or edit its "solver" line'
        )
    return old


def _updated(before: Entry | None, seen: list[Entry]) -> Entry:
    digits = min((entry.digits for entry in seen if entry.digits is not None), default=None)
    worst = replace(max(seen, key=lambda entry: _GRAVITY[entry.verdict]), digits=digits)
    worst = replace(worst, flaky=any(_change(worst, entry) for entry in seen))
    if before is None:
        return worst
    kind = _change(before, worst)
    # A flaky entry stands if the user vouches for it, or if this run did not test how outcomes vary.
    stays_flaky = before.flaky and bool(before.reason or len(seen) == 1)
    if kind is None:
        return replace(before, flaky=before.flaky or worst.flaky)
    if stays_flaky and kind not in REGRESSIONS:
        return before
    return replace(worst, reason="" if kind == "fixed" else before.reason, flaky=worst.flaky or stays_flaky)


def _change(before: Entry | None, now: Entry) -> Kind | None:
    if before is None or before.verdict == "skipped":
        return "new failure" if now.failed else None
    if now.verdict == "skipped":
        return "stale" if before.failed else "worse verdict"  # Declining a case is no way to pass it.
    if now.failed != before.failed:
        return "new failure" if now.failed else "fixed"
    if worsening := _GRAVITY[now.verdict] - _GRAVITY[before.verdict]:
        return "worse verdict" if worsening > 0 else "improved"
    gain = _gain(before, now)
    return "lost digits" if gain <= -REAL_DIGITS else "improved" if gain >= REAL_DIGITS else None


def _gain(before: Entry, now: Entry) -> float:
    """In digits. NaN, which passes no comparison, unless both have them."""
    return math.nan if before.digits is None or now.digits is None else round(now.digits - before.digits, 1)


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
