"""Ever sharper proofs about a given answer, until one decides."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from lassocert.certificate.convention import certify_under
from lassocert.certificate.duality import certificates
from lassocert.certificate.enclosure import INFINITE
from lassocert.certificate.exact import exact_bounds
from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.certificate.verdict import WORST_COLUMNS, Certificate, PointBounds, Violation
from lassocert.join.guessing import GUESSING, solve_reference
from lassocert.problem import Problem, inputs
from lassocert.problem.conventions import Convention
from lassocert.problem.streams import ExactLimitError
from lassocert.reference import Reference
from lassocert.solvers.descent import Descent, Settings

DIGITS = (50, 200)  # The floor is at least 1e-15 rms y, so only a near tie needs the second.


def certify(
    problem: Problem, coef: Any, intercept: Any = 0.0, tol: float = 1e-8, *, convention: Any = None
) -> Certificate:
    """Prove that the objective at this point is within `tol` (relative) of the least, or that it is not.

    `convention`, such as "glmnet" or "rss/2", says how lam and the options were meant.
    """
    coef, tol = inputs.as_vector(coef, "coef", problem.p, "column"), checked_tol(tol)
    intercept = inputs.as_scalar(
        np.ravel(intercept)[0] if np.shape(intercept) == (1,) else intercept, "intercept"
    )
    if intercept and not problem.fit_intercept:
        raise ValueError(f"intercept is {intercept}, but the problem has fit_intercept=False")
    if convention is not None and (stated := Convention.parse(convention)):
        return certify_under(stated, certify, problem, coef, intercept, tol)
    latest = None
    try:
        for latest in _ever_sharper(problem, coef, intercept, tol):
            if latest.verdict != "undecided":
                break
    except ExactLimitError:
        if latest is None:
            raise
    assert latest is not None
    return latest


def checked_tol(tol: Any) -> float:
    value = float(inputs.as_scalar(tol, "tol"))
    if value < 0:
        raise ValueError(f"tol is {value}; it must not be negative")
    return value


def against_reference(
    truth: Reference, problem: Problem, coef: np.ndarray, intercept: Any, tol: float
) -> Certificate:
    point = exact_bounds(problem, coef, intercept, 4 * truth.digits)
    proof = f"exact arithmetic, beside the reference solution ({truth.proof})"
    return Certificate(coef, intercept, tol, point, truth.objective_bounds, truth.floor, proof)


def _ever_sharper(problem: Problem, coef: np.ndarray, intercept: Any, tol: float) -> Iterator[Certificate]:
    """From the point alone; then beside a better point; then beside the reference."""
    with contextlib.suppress(OutOfReach):
        if isinstance(intercept, float):
            yield from _in_float64(problem, coef, intercept, tol)
    for digits in DIGITS:
        yield against_reference(solve_reference(problem, digits), problem, coef, intercept, tol)


def _in_float64(problem: Problem, coef: np.ndarray, intercept: float, tol: float) -> Iterator[Certificate]:
    for frame in _ever_tighter_frames(problem, coef):
        if problem.positive and coef.min() < 0:
            negative = np.argsort(coef)[: min(WORST_COLUMNS, np.count_nonzero(coef < 0))].tolist()
            worst = tuple(Violation(j, problem.column_name(j), INFINITE) for j in negative)
            point = PointBounds(INFINITE, INFINITE, worst)
        else:
            certificate = next(certificates(frame, frame.penalty(problem.lam), frame.first, intercept, tol))
            yield certificate
            point = certificate.point
    descent = Descent(frame, GUESSING)
    for closeness in (min(tol, 1e-6), tol / 1000):
        descent.settings = Settings(tol=max(closeness, 1e-10))
        witness = descent.solve(problem.lam)
        proof = "a better point and its dual, in float64 with every rounding error bounded"
        yield Certificate(coef, intercept, tol, point, witness.optimum, witness.floor, proof)


def _ever_tighter_frames(problem: Problem, coef: np.ndarray) -> Iterator[Frame]:
    yield (frame := Frame(problem, coef))
    if (by_columns := problem.by_columns()) is not problem:
        yield (frame := Frame(by_columns, coef))
    # The first pass cannot centre the residual, and its error bounds grow with the mean that is left.
    if abs(frame.first.level) > 2 * frame.first.length[1]:
        frame.first = frame.sweep(frame.first.coef)
        yield frame
