"""The public calls that use both sides: float64 first, and the reference when that is not enough."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from lassocert import reference
from lassocert.certificate.column_kernels import L1_HI, L1_LO
from lassocert.certificate.convention import certify_under
from lassocert.certificate.duality import certificates
from lassocert.certificate.enclosure import INFINITE, Enclosure
from lassocert.certificate.exact import SMALL_ENTRIES, ExactView, exact_bounds
from lassocert.certificate.frame import Frame, KnownGram, OutOfReach
from lassocert.certificate.rounding import LARGEST
from lassocert.certificate.verdict import WORST_COLUMNS, Certificate, PointBounds, Violation
from lassocert.problem import Problem, inputs
from lassocert.problem.conventions import Convention
from lassocert.problem.streams import ExactLimitError
from lassocert.reference import Reference
from lassocert.solvers.descent import Descent, Settings
from lassocert.solvers.fit import Fit, Trace

_DIGITS = (50, 200)  # The floor is at least 1e-15 rms y, so only a near tie needs the second.
_GUESS = Settings(tol=1e-10)
_RIDGE_AS_L1_RATIO = 1e-3
_LEAST_THRESHOLD = 1e-8  # Beside the spread of y.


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
    settings = Settings(method, _checked_tol(tol), max_iter, trace, selection, seed)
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
    settings = Settings(method, _checked_tol(tol))
    descent = _descent(problem.with_lam(0.0), settings, lam_count=len(lams))
    if descent is not None and gram_of is not None:
        descent.frame.known_gram = gram_of(descent.frame)
    for lam in lams:
        fit = _fit(problem.with_lam(lam), settings, descent)
        if descent is not None and fit.beyond_float64:  # Its point and factors may be spoilt.
            descent = Descent(descent.frame, settings, len(lams))
        yield fit


def certify(
    problem: Problem, coef: Any, intercept: Any = 0.0, tol: float = 1e-8, *, convention: Any = None
) -> Certificate:
    """Prove that the objective at this point is within `tol` (relative) of the least, or that it is not.

    `convention`, such as "glmnet" or "rss/2", says how lam and the options were meant.
    """
    coef, tol = inputs.as_vector(coef, "coef", problem.p, "column"), _checked_tol(tol)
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


def solve_reference(problem: Problem, digits: int = 50) -> Reference:
    """The true solution, with `digits` significant digits proved."""
    reference.check_limits(problem, digits)
    is_small = problem.n * problem.p <= SMALL_ENTRIES
    return reference.solve_reference(problem, digits, None if is_small else _guess(problem))


def lambda_max(problem: Problem) -> float:
    """The least lam at which every penalised coefficient is zero.

    A pure ridge penalty has none, so it gets the value for l1_ratio = 0.001.
    """
    try:
        frame = Frame(_in_floats(problem.with_lam(0.0), l1_ratio=1.0))
    except OutOfReach as error:
        raise ArithmeticError(f"cannot find lambda_max, so give the lambdas: {error}") from error
    descent, penalty = Descent(frame, _GUESS), frame.penalty(1.0)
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


def _checked_tol(tol: Any) -> float:
    value = float(inputs.as_scalar(tol, "tol"))
    if value < 0:
        raise ValueError(f"tol is {value}; it must not be negative")
    return value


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
            settings.method != "auto" or _resolvable_lam(descent.frame, problem.lam) == problem.lam
        ):
            guess = _point_of(descent)
        else:
            guess = _guess(problem)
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
        truth = reference.solve_reference(problem, _DIGITS[0], guess)
        if truth.overflows or truth.underflows:
            raise ArithmeticError(f"the solution {'over' if truth.overflows else 'under'}flows float64")
        coef, intercept = truth.rounded()
        if settings.method != "auto" and guess is not None:
            coef = guess
        certificate = _against(truth, problem, coef, intercept, settings.tol)
    except ExactLimitError as error:
        raise RuntimeError(f"tol = {settings.tol:g} needs more than float64, and {error}") from error
    if certificate.verdict != "optimal":
        raise RuntimeError(f"method {settings.method!r} cannot reach tol = {settings.tol:g} in float64")
    return certificate


def _exact_spreads(problem: Problem) -> np.ndarray:
    return np.array([float(Enclosure.of(variance).sqrt()) for variance in ExactView(problem).variances()])


def _ever_sharper(problem: Problem, coef: np.ndarray, intercept: Any, tol: float) -> Iterator[Certificate]:
    """From the point alone; then beside a better point; then beside the reference."""
    with contextlib.suppress(OutOfReach):
        if isinstance(intercept, float):
            yield from _in_float64(problem, coef, intercept, tol)
    for digits in _DIGITS:
        yield _against(solve_reference(problem, digits), problem, coef, intercept, tol)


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
    descent = Descent(frame, _GUESS)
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


def _against(truth: Reference, problem: Problem, coef: np.ndarray, intercept: Any, tol: float) -> Certificate:
    point = exact_bounds(problem, coef, intercept, 4 * truth.digits)
    proof = f"exact arithmetic, beside the reference solution ({truth.proof})"
    return Certificate(coef, intercept, tol, point, truth.objective_bounds, truth.floor, proof)


def _guess(problem: Problem) -> np.ndarray | None:
    try:
        descent = Descent(Frame((problem if problem.is_float else _in_floats(problem)).by_columns()), _GUESS)
    except (OutOfReach, OverflowError):
        return None
    with contextlib.suppress(OutOfReach):
        descent.solve(_resolvable_lam(descent.frame, descent.frame.problem.lam))
    return _point_of(descent)


def _resolvable_lam(frame: Frame, lam: Any) -> Any:
    """On wide data a tiny lam still picks the support, but rounding hides it. A larger lam mostly agrees."""
    problem = frame.problem
    if problem.p < problem.n or not isinstance(lam, float) or not lam or problem.l1_ratio < 1:
        return lam
    with np.errstate(all="ignore"):
        share = float(np.median(frame.penalty(lam)[L1_HI] * frame.unit) / frame.y_spread[1])
    return min(lam * (_LEAST_THRESHOLD / share), LARGEST) if 0 < share < _LEAST_THRESHOLD else lam


def _point_of(descent: Descent) -> np.ndarray | None:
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
