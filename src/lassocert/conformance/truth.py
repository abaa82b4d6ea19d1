"""What is known about a problem before any solver is asked."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView, rationals
from lassocert.certificate.exact_products import objects
from lassocert.conformance.exchange import Request
from lassocert.problem import Problem
from lassocert.reference import Reference, solve_reference

DIGITS = 40
FLOOR_FACTOR = 16
POWERLESS_ABOVE = mpq(1, 1000)
"""The floor, over s_y, past which a wrong answer could pass for a rounded one."""

_ROOT_BITS, _THRESHOLD_BITS = 64, 192
_REMEMBERED = 2048


@dataclass(frozen=True)
class NoAnswer:
    """The input is invalid, or its solution overflows: only a refusal or a warning passes."""

    reason: str


@dataclass(frozen=True, eq=False)
class Truth:
    """A solution good to `DIGITS` digits, and the scales that the rules measure against, as rationals."""

    view: ExactView
    reference: Reference
    dtype: str

    @property
    def problem(self) -> Problem:
        return self.view.problem

    @property
    def unique(self) -> bool | None:
        return self.reference.unique

    @cached_property
    def exact_coef(self) -> np.ndarray:
        return rationals(self.reference.coef)

    @cached_property
    def exact_intercept(self) -> mpq:
        return surds.rational(self.reference.intercept)

    @cached_property
    def coef(self) -> np.ndarray:
        """Rounded to the nearest float64, as is `intercept`."""
        coef = self.reference.rounded()[0]
        coef.flags.writeable = False
        return coef

    @property
    def intercept(self) -> float:
        return self.reference.rounded()[1]

    @cached_property
    def residual(self) -> Any:
        return self.view.residual(self.exact_coef, self.exact_intercept)

    @cached_property
    def optimum(self) -> mpq:
        return surds.rational(self.reference.objective)

    @cached_property
    def null_objective(self) -> mpq:
        """P0, the objective at b = 0 with the best intercept."""
        return self.view.y_variance / 2

    @cached_property
    def y_scale(self) -> mpq:
        return root(self.view.y_variance)

    @cached_property
    def ridges(self) -> np.ndarray:
        return self.view.ridges()

    @cached_property
    def thresholds(self) -> np.ndarray:
        """Exact, or rounded down by 2^-192 of themselves where `standardize` makes them irrational."""
        return objects(surds.bracket(value, _THRESHOLD_BITS)[0] for value in self.view.thresholds())

    @cached_property
    def curvatures(self) -> np.ndarray:
        """s_j^2 + ridge_j. An elastic net is a Lasso on columns that the ridge term has lengthened."""
        return self.view.variances() + self.ridges

    @cached_property
    def scales(self) -> np.ndarray:
        return objects(map(root, self.curvatures))

    @cached_property
    def norms(self) -> np.ndarray:
        """Like `scales`, but not centred."""
        return objects(map(root, self.view.mean_squares() + self.ridges))

    @cached_property
    def floor(self) -> mpq:
        """16 times a bound on the RMS change in the fit from rounding y and the true solution.

        Rounding moves a number x by at most u |x| + e, where e is half of the smallest subnormal.
        """
        size = (
            root(self.view.y_mean_square) + abs(self.exact_intercept) + self.norms.dot(abs(self.exact_coef))
        )
        return FLOOR_FACTOR * roundoff(self.dtype)[0] * size + self._underflow_floor

    @cached_property
    def _underflow_floor(self) -> mpq:
        return FLOOR_FACTOR * roundoff(self.dtype)[1] * (1 + self.norms.sum())

    @property
    def powerless(self) -> bool:
        """A constant y is not: there the rules demand the constant fit, to rounding."""
        return 0 < POWERLESS_ABOVE * self.y_scale < self.floor

    @property
    def underflows(self) -> bool:
        """Whether the solution is too small for the solver's floats to hold its fit."""
        unit, least = roundoff(self.dtype)
        is_subnormal = any(0 < abs(value) * unit < least for value in self.exact_coef)
        return is_subnormal and self._underflow_floor > POWERLESS_ABOVE * self.y_scale


def truth_of(request: Request) -> Truth | NoAnswer:
    """Tiers, storage formats and solvers share the work, since it is remembered by the problem's numbers."""
    parts = (request.X, request.y, request.lam, *request.all_options.values())
    arrays = [None if part is None else np.asarray(part, dtype=float) for part in parts]
    contents = tuple(None if array is None else (array.shape, array.tobytes()) for array in arrays)
    return _truth(_Key((request.dtype, *contents), request))


@dataclass(frozen=True)
class _Key:
    contents: tuple[Any, ...]
    request: Request = field(compare=False)


@lru_cache(_REMEMBERED)
def _truth(key: _Key) -> Truth | NoAnswer:
    request = key.request
    try:
        # A copy, since the truth outlives the call and a Problem keeps X by reference.
        problem = Problem(request.X.copy(), request.y, request.lam, **request.options)
    except ValueError as error:
        return NoAnswer(f"the input is invalid ({error})")
    truth = Truth(ExactView(problem), solve_reference(problem, DIGITS), request.dtype)
    with np.errstate(over="ignore"):
        fits = np.isfinite(np.append(truth.coef, truth.intercept).astype(request.dtype)).all()
    return truth if fits else NoAnswer(f"the true solution is too large for {request.dtype}")


@lru_cache
def roundoff(dtype: str) -> tuple[mpq, mpq]:
    """The largest relative error of rounding, and the largest absolute one among subnormal numbers."""
    info = np.finfo(dtype)
    return mpq(float(info.eps)) / 2, mpq(float(info.smallest_subnormal)) / 2


def root(square: mpq) -> mpq:
    """The square root, rounded up by at most 2^-62 of itself."""
    if not square:
        return mpq(0)
    top, bottom = square.numerator, square.denominator
    shift = _ROOT_BITS - (top.bit_length() - bottom.bit_length()) // 2
    whole = (top << 2 * shift) // bottom if shift >= 0 else top // (bottom << -2 * shift)
    return (gmpy2.isqrt(whole) + 1) * surds.power_of_two(-shift)
