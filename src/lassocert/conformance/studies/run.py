"""Running a study."""

import os
import threading
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from lassocert.conformance.exchange import Answer
from lassocert.conformance.process import Limits
from lassocert.conformance.solver import Solver
from lassocert.conformance.studies import accuracy, entrants, plan, table
from lassocert.conformance.studies.entrants import Entrant
from lassocert.conformance.studies.journal import Journal, Rows
from lassocert.conformance.studies.table import Study
from lassocert.conformance.truth import Truth
from lassocert.problem import Problem
from lassocert.support.progress import with_progress

DEFAULT_SOLVERS = ("builtin", "sklearn", "sklearn-lars")
DEFAULT_SAMPLES, DEFAULT_REPEATS, DEFAULT_LAM = 40, 3, 1e-3
DEFAULT_OWN_LAMS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
"""A user's own data has nothing else to sweep."""

# Warnings are caught for a whole process, so under a backend of threads one solver's could go to another.
_ONE_AT_A_TIME = threading.Lock()

Values = float | Iterable[float]


def study(
    solvers: Any = DEFAULT_SOLVERS,
    *,
    design: Any = "spectrum",
    condition: Values | None = None,
    correlation: Values | None = None,
    columns: Values | None = None,
    scale: Values = 1.0,
    offset: Values = 0.0,
    lam: Values | None = None,
    tol: float | str | Iterable[float | str] = "tight",
    dtype: Any = "float64",
    samples: int | None = None,
    repeats: int | None = None,
    seed: int = 0,
    csv: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    timeout: float = Limits.seconds,
    progress: bool | None = None,
) -> Study:
    """Measure solvers against the reference at every combination of the axes, `design` to `dtype`.

    `solvers` is one solver as `check` takes it, a list of them, or a dict by name; within a list or dict, a
    list of words is a command that speaks the protocol. `design` is one or more built-in names, a pair `(X,
    y)`, or a `Problem`, whose own lam is ignored. `lam` is a fraction of lambda_max. `scale` multiplies X,
    after `offset` standard deviations are added to each column. `tol` is "default", "tight" or a number for
    the solver itself.

    With `csv` the table is saved there, and the same call resumes an interrupted study. `n_jobs` is joblib's.
    """
    source = _source(design, samples, seed)
    repeats = _whole("repeats", (1 if source.own else DEFAULT_REPEATS) if repeats is None else repeats, 1)
    if lam is None:
        lam = DEFAULT_OWN_LAMS if source.own else DEFAULT_LAM
    shaping = {"design": design, "condition": condition, "correlation": correlation, "columns": columns}
    points = plan.points_of(
        shaping | {"scale": scale, "offset": offset, "lam": lam, "dtype": dtype}, repeats, source
    )
    tols = plan.values_of("tol", tol)
    for point in points:  # One that cannot be built must not stop the study halfway.
        if point.repeat == 0:
            source.data(point)
    if csv is not None:
        table.require_own_csv(csv)
    parallel = joblib.Parallel(n_jobs, return_as="generator_unordered")
    try:
        field, described = _enter(solvers, timeout)
        code = [(entrant.source(), described[name].to_json()) for name, entrant in field.items()]
        journal = (
            None
            if csv is None
            else Journal(Path(csv), joblib.hash([source, repr([points, tols, list(field), code])]))
        )
        finished = journal.finished() if journal else {}
        tasks = [
            joblib.delayed(_task)(index, point, source, tols, field)
            for index, point in enumerate(points)
            if index not in finished
        ]
        for index, measured in with_progress(parallel(tasks), len(tasks), "study", progress):
            finished[index] = measured
            if journal:
                journal.add(index, measured)
    finally:
        entrants.close_all()
    result = Study(
        tuple(_completed(row, source, described) for index in sorted(finished) for row in finished[index])
    )
    if csv is not None and journal:
        result.save(csv)
        journal.remove()
    return result


def _source(design: Any, samples: int | None, seed: int) -> plan.Source:
    seed = _whole("seed", seed, 0)
    if isinstance(design, tuple | list) and len(design) == 2 and not isinstance(design[0], str):
        design = Problem(design[0], design[1], 0.0)
    if not isinstance(design, Problem):
        return plan.Source(_whole("samples", DEFAULT_SAMPLES if samples is None else samples, 2), seed)
    if samples is not None:
        raise ValueError("samples applies only to the built-in designs")
    return plan.Source(design.n, seed, design)


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} is {value!r}; it must be a whole number, at least {least}")
    return int(value)


def _enter(solvers: Any, timeout: float) -> tuple[dict[str, Entrant], dict[str, Solver]]:
    """The entrants and their descriptions, by name. A solver that cannot start stops the study here."""
    is_named = isinstance(solvers, Mapping)
    specs = (
        list(solvers.values()) if is_named else solvers if isinstance(solvers, list | tuple) else [solvers]
    )
    if not specs:
        raise ValueError("a study needs at least one solver")
    this_study = uuid.uuid4().hex
    entered = [Entrant(spec, timeout, this_study, position) for position, spec in enumerate(specs)]
    described = [entrant.describe() for entrant in entered]
    names = list(map(str, solvers)) if is_named else [solver.name for solver in described]
    names = [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
    return dict(zip(names, entered, strict=True)), dict(zip(names, described, strict=True))


def _task(index: int, *arguments: Any) -> tuple[int, Rows]:
    with _ONE_AT_A_TIME:
        return index, _measure(*arguments)


def _measure(
    point: plan.Point, source: plan.Source, tols: Sequence[float | str], field: Mapping[str, Entrant]
) -> Rows:
    request = source.request(point)
    truth = accuracy.true_solution(request)
    difficulty = accuracy.difficulty(request, truth, np.random.default_rng([source.seed, point.repeat, 1]))
    shared = {**asdict(point), "absolute_lam": request.lam, **difficulty}
    rows = []
    for tol, (name, entrant) in product(tols, field.items()):
        own_tol, answer = entrant.ask(request, tol)
        rows.append({"solver": name, **shared, "tol": tol, "solver_tol": own_tol, **_outcome(answer, truth)})
    return rows


def _outcome(answer: Answer, truth: Truth) -> dict[str, Any]:
    """An answer that is not finite has no correct digits. Where there is no answer, nothing is measured."""
    if answer.status == "unsupported":
        return {"status": "skipped", "message": answer.message}
    outcome = {
        "status": answer.status,
        "warned": bool(answer.warnings) or answer.converged is False,
        "beyond_float64": answer.extra_precision,
        "message": answer.message or next(iter(answer.warnings), None),
        "seconds": float(f"{answer.seconds:.3g}"),
    }
    if answer.status != "answered":
        return outcome
    if np.shape(answer.coef) != (truth.problem.p,):
        return outcome | {
            "status": "malformed",
            "message": f"the coefficients have shape {np.shape(answer.coef)}",
        }
    intercept = answer.intercept or 0.0
    if not np.isfinite([*answer.coef, intercept]).all():
        return (
            outcome
            | {"status": "not finite"}
            | dict.fromkeys(("coef_digits", "fit_digits", "objective_digits"), 0.0)
        )
    return outcome | accuracy.accuracy(truth, answer.coef, intercept)


def _completed(
    row: Mapping[str, Any], source: plan.Source, described: Mapping[str, Solver]
) -> dict[str, Any]:
    versions = "; ".join(f"{name} {number}" for name, number in described[row["solver"]].versions.items())
    common = {
        "samples": source.rows,
        "seed": source.seed,
        "versions": versions,
        "lassocert_study_version": table.VERSION,
    }
    return dict.fromkeys(table.COLUMNS) | dict(row) | common
