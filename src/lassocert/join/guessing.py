"""Float64 estimates: the guess that the reference starts from, and lambda_max."""

import contextlib
import dataclasses
from fractions import Fraction
from typing import Any

import numpy as np

from lassocert import reference
from lassocert.certificate.column_kernels import L1_HI, L1_LO
from lassocert.certificate.exact import SMALL_ENTRIES
from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.certificate.rounding import LARGEST
from lassocert.problem import Problem
from lassocert.reference import Reference
from lassocert.solvers.descent import Descent, Settings

GUESSING = Settings(tol=1e-10)
_RIDGE_AS_L1_RATIO = 1e-3
_LEAST_THRESHOLD = 1e-8  # Beside the spread of y.


def solve_reference(problem: Problem, digits: int = 50) -> Reference:
    """The true solution, with `digits` significant digits proved."""
    reference.check_limits(problem, digits)
    is_small = problem.n * problem.p <= SMALL_ENTRIES
    return reference.solve_reference(problem, digits, None if is_small else float_guess(problem))


def lambda_max(problem: Problem) -> float:
    """The least lam at which every penalised coefficient is zero.

    A pure ridge penalty has none, so it gets the value for l1_ratio = 0.001.
    """
    try:
        frame = Frame(_in_floats(problem.with_lam(0.0), l1_ratio=1.0))
    except OutOfReach as error:
        raise ArithmeticError(f"cannot find lambda_max, so give the lambdas: {error}") from error
    descent, penalty = Descent(frame, GUESSING), frame.penalty(1.0)
    if problem.penalty_factor is not None and not problem.penalty_factor.all():
        with contextlib.suppress(OutOfReach):
            descent.solve(LARGEST)
    slopes, penalised = descent.sweep.slopes, penalty[L1_HI] > 0
    pulls = (slopes if problem.positive else np.abs(slopes))[penalised]
    with np.errstate(all="ignore"):
        largest = (2 * pulls / (penalty[L1_LO] + penalty[L1_HI])[penalised]).max(initial=0.0)
        lam = float(largest / float(problem.l1_ratio or _RIDGE_AS_L1_RATIO))
    if not np.isfinite(lam) or (lam == 0 and pulls.max(initial=0.0) > 0):
        raise ArithmeticError("lambda_max does not fit in float64")
    return lam


def float_guess(problem: Problem) -> np.ndarray | None:
    try:
        descent = Descent(
            Frame((problem if problem.is_float else _in_floats(problem)).by_columns()), GUESSING
        )
    except (OutOfReach, OverflowError):
        return None
    with contextlib.suppress(OutOfReach):
        descent.solve(resolvable_lam(descent.frame, descent.frame.problem.lam))
    return point_of(descent)


def resolvable_lam(frame: Frame, lam: Any) -> Any:
    """On wide data a tiny lam still picks the support, but rounding hides it. A larger lam mostly agrees."""
    problem = frame.problem
    if problem.p < problem.n or not isinstance(lam, float) or not lam or problem.l1_ratio < 1:
        return lam
    with np.errstate(all="ignore"):
        share = float(np.median(frame.penalty(lam)[L1_HI] * frame.unit) / frame.y_spread[1])
    return min(lam * (_LEAST_THRESHOLD / share), LARGEST) if 0 < share < _LEAST_THRESHOLD else lam


def point_of(descent: Descent) -> np.ndarray | None:
    try:
        return descent.frame.original(descent.sweep.coef)
    except OutOfReach:
        return None


def _in_floats(problem: Problem, **changes: Any) -> Problem:
    """The nearest problem that holds only floats."""
    exact: dict[str, Any] = {
        name: np.asarray(value, float)
        for name, value in vars(problem).items()
        if isinstance(value, Fraction) or (isinstance(value, np.ndarray) and value.dtype == object)
    }
    return dataclasses.replace(problem, **exact | changes)
