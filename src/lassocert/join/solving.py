"""Solving in float64, and with the reference where that cannot prove its answer."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lassocert import reference
from lassocert.certificate.enclosure import Enclosure
from lassocert.certificate.exact import ExactView
from lassocert.certificate.frame import Frame, KnownGram, OutOfReach
from lassocert.certificate.verdict import Certificate
from lassocert.join.certifying import DIGITS, against_reference, checked_tol
from lassocert.join.guessing import float_guess, point_of, resolvable_lam
from lassocert.problem import Problem, inputs
from lassocert.problem.streams import ExactLimitError
from lassocert.solvers.descent import Descent, Settings
from lassocert.solvers.fit import Fit, Trace


def solve(
    problem: Problem,
    method: str = "auto",
    tol: float = 1e-8,
    *,
    warm_start: Any = None,
    max_iter: int | None = None,
    trace: bool = False,
    selection: str = "cyclic",
    seed: int = 0,
) -> Fit:
    """A solution, with a proof that its objective is within `tol` (relative) of the least.

    `warm_start` is a `Fit` or coefficients. `selection` and `seed` order the columns for `method="cd"`.
    Raises ArithmeticError if the answer does not fit in float64, and RuntimeError if `tol` is not reached.
    """
    settings = Settings(method, checked_tol(tol), max_iter, trace, selection, seed)
    if warm_start is not None:
        warm_start = inputs.as_vector(
            getattr(warm_start, "coef", warm_start), "warm_start", problem.p, "column"
        )
    return _fit(problem, settings, _descent(problem, settings, warm_start))


def solve_each(
    problem: Problem,
    lams: Sequence[Any],
    method: str = "auto",
    tol: float = 1e-8,
    gram_of: Callable[[Frame], KnownGram | None] | None = None,
) -> Iterator[Fit]:
    """A fit at each lam, started from the one before. X must not change meanwhile."""
    settings = Settings(method, checked_tol(tol))
    descent = _descent(problem.with_lam(0.0), settings, lam_count=len(lams))
    if descent is not None and gram_of is not None:
        descent.frame.known_gram = gram_of(descent.frame)
    for lam in lams:
        fit = _fit(problem.with_lam(lam), settings, descent)
        if descent is not None and fit.beyond_float64:  # Its point and factors may be spoilt.
            descent = Descent(descent.frame, settings, len(lams))
        yield fit


def _descent(
    problem: Problem, settings: Settings, start: np.ndarray | None = None, lam_count: int = 1
) -> Descent | None:
    if settings.method == "cd":
        problem = problem.in_memory()
    try:
        return Descent(Frame(problem.by_columns(), start), settings, lam_count)
    except OutOfReach:
        return None if start is None else _descent(problem, settings)


def _fit(problem: Problem, settings: Settings, descent: Descent | None) -> Fit:
    certificate = None
    if descent is not None:
        with contextlib.suppress(OutOfReach):
            certificate = descent.solve(problem.lam)
    beyond_float64 = certificate is None
    if certificate is None:
        if descent and (
            settings.method != "auto" or resolvable_lam(descent.frame, problem.lam) == problem.lam
        ):
            guess = point_of(descent)
        else:
            guess = float_guess(problem)
        certificate = _refined(problem, settings, guess)
    history = descent.history if descent else []
    return Fit(
        certificate,
        problem.lam,
        descent.frame.spreads if descent else _exact_spreads(problem),
        problem.feature_names,
        descent.iterations if descent else 0,
        beyond_float64,
        Trace.of([*history, certificate] if beyond_float64 else history) if settings.trace else None,
    )


def _refined(problem: Problem, settings: Settings, guess: np.ndarray | None) -> Certificate:
    """`auto` answers with the rounded reference. Other methods get a sharper proof, not a better point."""
    try:
        truth = reference.solve_reference(problem, DIGITS[0], guess)
        if truth.overflows or truth.underflows:
            raise ArithmeticError(f"the solution {'over' if truth.overflows else 'under'}flows float64")
        coef, intercept = truth.rounded()
        if settings.method != "auto" and guess is not None:
            coef = guess
        certificate = against_reference(truth, problem, coef, intercept, settings.tol)
    except ExactLimitError as error:
        raise RuntimeError(f"tol = {settings.tol:g} needs more than float64, and {error}") from error
    if certificate.verdict != "optimal":
        raise RuntimeError(f"method {settings.method!r} cannot reach tol = {settings.tol:g} in float64")
    return certificate


def _exact_spreads(problem: Problem) -> np.ndarray:
    return np.array([float(Enclosure.of(variance).sqrt()) for variance in ExactView(problem).variances()])
