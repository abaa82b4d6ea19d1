"""How many digits of an answer are right, and how many the problem itself lets through."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import ExactView
from lassocert.conformance.baseline import correct_digits
from lassocert.conformance.exchange import Request
from lassocert.conformance.measures import measure
from lassocert.conformance.truth import DIGITS, Truth, root
from lassocert.join import solve_reference
from lassocert.problem import Problem
from lassocert.reference.scaled import nearest_float

NUDGES = 3


def true_solution(request: Request) -> Truth:
    """Unlike the suite's truths this is not remembered, since a user's design can be large."""
    problem = Problem(request.X, request.y, request.lam, **request.options)
    return Truth(ExactView(problem), solve_reference(problem, DIGITS), request.dtype)


def accuracy(truth: Truth, coef: np.ndarray, intercept: float) -> dict[str, Any]:
    """Coefficients and support are measured only where the solution is proved unique."""
    found = measure(truth, coef, intercept)
    figures: dict[str, Any] = {
        "fit_digits": _digits(found.fit_error, truth.y_scale),
        "objective_digits": _digits(found.excess, truth.optimum or truth.null_objective),
        "kkt": min(found.figures["kkt"], sys.float_info.max),
    }
    if truth.unique:
        error, used = _coef_error(truth, found.coef), truth.exact_coef != 0
        figures |= {
            "coef_error": error,
            "coef_digits": round(correct_digits(error), 2),
            "false_nonzeros": int(np.count_nonzero((coef != 0) & ~used)),
            "missed_nonzeros": int(np.count_nonzero((coef == 0) & used)),
        }
    return figures


def difficulty(request: Request, truth: Truth, rng: np.random.Generator) -> dict[str, Any]:
    """The limits are the digits of the true solution that survive moving all the data by one ulp.

    A backward stable solver returns the exact solution of some such problem, so it can be held to no more.
    """
    nudged = [
        true_solution(
            replace(
                request, X=_nudged(request.X, request.dtype, rng), y=_nudged(request.y, request.dtype, rng)
            )
        )
        for _ in range(NUDGES)
    ]
    moves = (
        truth.view.residual(other.exact_coef, other.exact_intercept) - truth.residual for other in nudged
    )
    figures: dict[str, Any] = {
        "unique": truth.unique,
        "measured_condition": _condition(request),
        "fit_limit": _digits(root(max(map(truth.view.mean_square, moves))), truth.y_scale),
        "objective_limit": _digits(
            max(abs(other.optimum - truth.optimum) for other in nudged), truth.optimum or truth.null_objective
        ),
    }
    if truth.unique:
        figures["nonzeros"] = int(np.count_nonzero(truth.exact_coef != 0))
        figures["coef_limit"] = round(
            correct_digits(max(_coef_error(truth, other.exact_coef) for other in nudged)), 2
        )
    return figures


def _coef_error(truth: Truth, coef: np.ndarray) -> float:
    """The largest error over the largest true coefficient, each times its column's RMS, so units cancel."""
    size = max(abs(truth.exact_coef) * truth.scales) or truth.y_scale
    return _relative(max(abs(coef - truth.exact_coef) * truth.scales), size)


def _relative(error: mpq, size: mpq) -> float:
    return min(nearest_float(error / size), sys.float_info.max) if size else float(error != 0)


def _digits(error: mpq, size: mpq) -> float:
    return round(correct_digits(_relative(error, size)), 2)


def _nudged(values: np.ndarray, dtype: str, rng: np.random.Generator) -> np.ndarray:
    """Each entry moves to a neighbouring float. Zeros are exact, and stay."""
    largest = np.finfo(dtype).max
    towards = rng.choice([-largest, largest], values.shape).astype(dtype)
    return np.where(values == 0, 0.0, np.nextafter(values.astype(dtype), towards)).astype(float)


def _condition(request: Request) -> float | None:
    """Of the centred columns, by a float64 SVD, and so only a rough guide from 1e15 on."""
    X = request.X / (np.abs(request.X).max() or 1.0)
    condition = np.linalg.cond(X - X.mean(axis=0) if request.all_options["fit_intercept"] else X)
    return float(f"{condition:.3g}") if np.isfinite(condition) else None
