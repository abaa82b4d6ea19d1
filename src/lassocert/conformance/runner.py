"""Putting the cases to a solver."""

import platform
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any

import numpy as np

from lassocert.conformance import diagnosis, translation
from lassocert.conformance.calling import call
from lassocert.conformance.cases import SUITE_VERSION, select
from lassocert.conformance.cases.case import Case
from lassocert.conformance.exchange import DEFAULT_OPTIONS, TIERS, Answer, Ask, Request
from lassocert.conformance.judge import judge
from lassocert.conformance.loading import as_solver
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.conformance.solver import Solver
from lassocert.support.progress import with_progress


def check(
    solver: Any = "builtin",
    *,
    level: str = "extreme",
    cases: str | Iterable[str] | None = None,
    tier: str | None = None,
    suite_version: int | None = None,
    convention: str | None = None,
    ask: Ask | None = None,
    progress: bool | None = None,
) -> Report:
    """Judge a solver against proved ground truth.

    `solver` is a function `(X, y, lam, **options) -> (coef, intercept)`, an estimator, a declared `Solver`, a
    known name, `module:name` or `file.py:name`. `level` is the highest level to run, `cases` selects by id,
    glob or family, and `tier` picks one of the solver's tiers. `suite_version` keeps later cases out.
    With `ask`, that function answers the requests, and `solver` only describes who is behind it.
    """
    patterns = None if cases is None else [cases] if isinstance(cases, str) else list(cases)
    chosen = select(level, patterns, suite_version)
    described = as_solver(solver)
    if convention is not None:
        described = replace(described, convention=convention)
    tiers = tiers_of(described, tier)
    runs = with_progress(product(chosen, tiers), len(chosen) * len(tiers), described.name, progress)
    results = tuple(run_case(described, case, name, ask) for case, name in runs)
    arguments = (
        [solver, *(["--convention", convention] if convention else [])] if isinstance(solver, str) else None
    )
    fails_core = any(result.failed and result.level == "core" for result in results)
    advice = diagnosis.advice(described, ask) if fails_core else None
    return Report(
        solver=described,
        results=results,
        suite_version=suite_version or SUITE_VERSION,
        settings={"level": level, "tiers": tiers, "cases": patterns, "arguments": arguments},
        versions={
            "lassocert": version("lassocert"),
            "numpy": np.__version__,
            "python": platform.python_version(),
        },
        notes=tuple(filter(None, [advice, translation.note(described)])),
        explained=advice is not None,
    )


def tiers_of(solver: Solver, tier: str | None = None) -> list[str]:
    offered = [name for name in TIERS if name in solver.tolerances]
    if tier is None:
        return offered
    if tier not in offered:
        raise ValueError(
            f"{solver.name} has no tier {tier!r}, only {' and '.join(offered)};"
            " a solver gets the tight tier by taking `tol`"
        )
    return [tier]


def run_case(solver: Solver, case: Case, tier: str = "default", ask: Ask | None = None) -> Result:
    request = pose(solver, case, tier)
    try:
        if reason := lacking(solver, case.request):
            raise NotImplementedError(reason)
        translated = translation.translate(request, solver)
    except NotImplementedError as error:
        return judge(case, Answer(status="unsupported", message=str(error)), request)
    answer = (ask or partial(call, solver))(translated.asked)
    return judge(case, translated.answer(answer), translated.judged, solver.promise)


def lacking(solver: Solver, request: Request) -> str | None:
    """Why the solver cannot be asked this, if it cannot."""
    for name, value in request.all_options.items():
        own = solver.fixed.get(name, DEFAULT_OPTIONS[name])
        if name not in solver.options and not np.array_equal(value, own):
            return f"It does not take {name}."
    if request.sparse and not solver.sparse:
        return "It does not take sparse X."
    if solver.float32 and not all(
        map(_in_float32_range, (request.X, request.y, request.lam, *request.options.values()))
    ):
        return "The data is outside the range of float32."
    return None


def pose(solver: Solver, case: Case, tier: str) -> Request:
    """A float32 solver gets the case rounded to float32, and is judged on the problem that it got."""
    request = replace(case.request, tier=tier, tol=solver.tolerances[tier])
    if not solver.float32:
        return request
    numbers = {name: _to_float32(getattr(request, name)) for name in ("X", "y", "lam", "predict_at")}
    options = {name: _to_float32(value) for name, value in request.options.items()}
    return replace(request, dtype="float32", options=options, **numbers)


def _to_float32(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return value
    with np.errstate(over="ignore"):
        rounded = np.asarray(value).astype(np.float32).astype(float)
    return rounded if rounded.ndim else float(rounded)


def _in_float32_range(value: Any) -> bool:
    """No number may become zero or infinite."""
    if value is None:
        return True
    rounded = _to_float32(value)
    return np.array_equal(np.isinf(rounded), np.isinf(value)) and np.array_equal(rounded == 0, value == 0)
