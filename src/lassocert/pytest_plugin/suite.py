"""The cases as tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from lassocert.conformance.baseline import Baseline
from lassocert.conformance.cases import SUITE_VERSION, select
from lassocert.conformance.cases.case import Case
from lassocert.conformance.comparison import OUTDATED, Change, change_of, fails, stale_ids, write_baseline
from lassocert.conformance.echoes import echo_case
from lassocert.conformance.loading import as_solver
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result, result_id
from lassocert.conformance.runner import run_case, tiers_of
from lassocert.conformance.solver import Solver
from lassocert.pytest_plugin import UPDATE
from lassocert.reports import reproduction
from lassocert.support.text import printable

Outcome = dict[str, Any]
"""What a test leaves for the end of the run, as JSON data."""


@dataclass(frozen=True)
class _Suite:
    solver: Solver
    version: int
    path: Path | None
    baseline: Baseline | None
    """None while the file is being updated, when every outcome is accepted."""
    strict: bool

    def run(self, case: Case, tier: str, outcome: Outcome) -> None:
        result = run_case(self.solver, case, tier)
        outcome["judged"] = result.judged
        if self.baseline:
            before = self.baseline.entries.get(result.id)
            if kind := change_of(before, result):
                self.note(Change(result.id, kind, before, result), outcome)
            if result.failed and before:
                pytest.xfail(printable(f"known failure: {before.reason or result.reason}"))
        elif self.path:
            outcome |= {
                "path": str(self.path),
                "version": self.version,
                "solver": self.solver.to_json(),
                "results": [
                    replace(seen, evidence=None).to_json()
                    for seen in (result, *echo_case(self.solver, case, result))
                ],
            }
            if result.failed:
                pytest.xfail(printable(result.reason))
        elif result.failed:
            _fail(f"{result.id}: {result.verdict}", result)
        if not result.judged:
            pytest.skip(printable(result.reason) or result.verdict)

    def note(self, change: Change, outcome: Outcome) -> None:
        if fails(change.kind, self.strict):
            _fail(str(change), change.result)
        if change.kind in OUTDATED:
            outcome["outdated"] = str(change)
        if change.result is None:
            pytest.skip(printable(str(change)))


def collect(
    folder: Path,
    updating: bool,
    *,
    solver: Any,
    level: str,
    cases: list[str] | None,
    tier: str | None,
    suite_version: int | None,
    baseline: Any,
    strict: bool,
) -> dict[str, Callable[[Outcome], None]]:
    """The tests, by id."""
    path = None if baseline is None else folder / baseline
    try:
        if path and not path.exists() and not updating:
            raise FileNotFoundError(f"there is no baseline {path}; run pytest {UPDATE} to write it")
        known = Baseline.load(path) if path and path.exists() else None
        if suite_version is None:
            suite_version = known.suite_version if known else SUITE_VERSION
        suite = _Suite(as_solver(solver), suite_version, path, None if updating else known, strict)
        tiers = tiers_of(suite.solver, tier)
        chosen = select(level, cases, suite_version)
    except (ValueError, OSError) as error:
        raise pytest.Collector.CollectError(printable(f"lassocert: {error}")) from error
    tests = {result_id(case.id, name): partial(suite.run, case, name) for case in chosen for name in tiers}
    if suite.baseline:
        for id in stale_ids(suite.baseline, suite.solver):
            tests[id] = partial(suite.note, Change(id, "stale", suite.baseline.entries[id], None))
    return {**tests}


def conclude(outcomes: list[Outcome], updating: bool) -> tuple[bool, list[str]]:
    """Whether one set of tests passes as a whole, and the lines that it adds to the summary."""
    ran = [outcome for outcome in outcomes if "judged" in outcome]
    if ran and not any(outcome["judged"] for outcome in ran):
        return False, ["FAILED: nothing was judged; every case was skipped or inconclusive"]
    if not updating:
        return True, [printable(outcome["outdated"]) for outcome in outcomes if "outdated" in outcome]
    first = outcomes[0]
    if "path" not in first:
        return True, ["has no baseline= to update"]
    seen = [list(map(Result.from_json, outcome["results"])) for outcome in outcomes]
    report = Report(
        Solver.from_json(first["solver"]), tuple(results[0] for results in seen), first["version"]
    )
    try:
        write_baseline(report, first["path"], [echo for results in seen for echo in results[1:]])
    except (ValueError, OSError) as error:
        return False, [printable(f"FAILED: {error}")]
    return True, [f"wrote {first['path']}"]


def _fail(headline: str, result: Result | None) -> None:
    lines = [headline]
    if result:
        lines += [*(finding.message for finding in result.findings), f"The case hunts: {result.hunts}"]
    if result and result.evidence:
        evidence = result.evidence
        lines += [
            f"expected {_answer(evidence.coef, evidence.intercept)}",
            f"returned {_answer(evidence.answer.coef, evidence.answer.intercept)}",
            reproduction.problem_source(evidence.request),
        ]
    pytest.fail(printable("\n".join(lines)), pytrace=False)


def _answer(coef: Any, intercept: float | None) -> str:
    return "no answer" if coef is None else f"coef = {coef.tolist()}, intercept = {intercept or 0.0}"
