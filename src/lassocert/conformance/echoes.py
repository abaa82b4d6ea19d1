"""What a solver might answer on another machine.

An echo is a case restated so that its arithmetic rounds differently: the rows are rotated, and the data is
multiplied by a factor just under 1. Short numbers stay exact, so ties and duplicates stay what they were.
A stable solver does the same on every echo. Where rounding picks the answer, echoes show the other outcomes.
"""

from dataclasses import replace

import numpy as np

from lassocert.conformance.cases import select
from lassocert.conformance.cases.case import Case
from lassocert.conformance.exchange import Ask
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.conformance.runner import run_case
from lassocert.conformance.solver import Solver
from lassocert.support.progress import with_progress

ECHOES, MOST_ECHOES = 2, 10
"""Every answer gets the first number of them, and one that is not plainly right gets the second."""


def echoes_of(report: Report, ask: Ask | None = None) -> list[Result]:
    """Results with the ids of those in `report`. `ask` is as in `check`."""
    cases = {case.id: case for case in select(suite_version=report.suite_version)}
    results = with_progress(report.results, len(report.results), "varying the rounding")
    return [echo for result in results for echo in echo_case(report.solver, cases[result.case], result, ask)]


def echo_case(solver: Solver, case: Case, result: Result, ask: Ask | None = None) -> list[Result]:
    """Crashes and timeouts are as bad as it gets, and right refusals have nothing to round."""
    if result.verdict in ("skipped", "crashed", "timeout") or not (result.figures or result.findings):
        return []
    found: list[Result] = []
    for number in range(1, MOST_ECHOES + 1):
        if number > ECHOES and not any(seen.findings for seen in (result, *found)):
            break
        found.append(run_case(solver, _echo(case, number), result.tier, ask))
    return [echo for echo in found if echo.verdict != "skipped"]


def _echo(case: Case, number: int) -> Case:
    request, factor = case.request, 1 - number / 2**12
    options = dict(request.options)
    if options.get("sample_weight") is not None:
        options["sample_weight"] = np.roll(options["sample_weight"], number)
    X, y = (factor * np.roll(values, number, axis=0) for values in (request.X, request.y))
    lam = request.lam * factor * (1 if options.get("standardize") else factor)
    return replace(case, request=replace(request, X=X, y=y, lam=lam, options=options))
