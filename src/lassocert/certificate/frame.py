"""A problem rescaled and shifted so that float64 can carry it, and passes over it with bounded errors.

Column j becomes D_j = scale_j x_j - shift_j and the target E = y_scale y - y_shift. Scales are powers of two,
and the shift is one row of the data, so a large offset cancels exactly. Norms and means are weighted, and
"centred" means centred when there is an intercept. reference/certificate.md derives every bound.
"""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from lassocert.certificate import column_kernels
from lassocert.certificate.blocks import Block
from lassocert.certificate.column_kernels import COMFORTABLE, NORM, SHIFT, SPREAD_HI, SPREAD_LO, sizes
from lassocert.certificate.dense_kernels import RUN, weigh
from lassocert.certificate.design import design_of
from lassocert.certificate.rounding import SLACK, UNIT, gamma, require_standard_arithmetic
from lassocert.problem import Problem
from lassocert.support.simd import LANES

LIMIT = 2.0**400
"""No weight, coefficient or mean square passes this in the frame, so no product of two overflows."""
_RESCALINGS = 4
_STRETCH = 64 * RUN


class OutOfReach(Exception):
    """float64 cannot carry this problem or point. Higher precision can."""


class Point(NamedTuple):
    """Coefficients of the frame."""

    coef: np.ndarray
    support: np.ndarray
    level: float
    """About the mean of E - D coef."""
    fit_size: float
    """At least sum_j |D_j| |coef_j|, once a tiny absolute term is added."""


class Sweep(NamedTuple):
    """What is known about the residual R = E - D coef, through a nearby centred vector t."""

    coef: np.ndarray
    support: np.ndarray
    slopes: np.ndarray
    slope_error: float
    """|slopes_j - <D_j, t>| <= |D_j| slope_error."""
    length: tuple[float, float]
    """Bounds on |t|."""
    drift: float
    """At least the distance from t to the centred R."""
    level: float
    level_error: float
    """At least the distance from `level` to the mean of R."""


class KnownGram(NamedTuple):
    """What `gram` gives for all columns, and what `entry_error` gives."""

    matrix: np.ndarray
    error: float


class Frame:
    """Built afresh for each proof, since X is held by reference and may have changed."""

    known_gram: KnownGram | None = None

    def __init__(self, problem: Problem, coef: np.ndarray | None = None) -> None:
        """Measure the columns. The same pass gives `first`, the sweep at `coef`, or at zero."""
        require_standard_arithmetic()
        if not problem.is_float or (coef is not None and coef.dtype == object):
            raise OutOfReach("the input holds numbers that are not float64")
        self.problem, self.design = problem, design_of(problem.X)
        self.rounding = gamma(2 * max(self.design.depth, _moments_depth(problem.n)) + 24)
        """g: a computed weighted mean of products a b is within g |a| |b| of the true one."""
        self.weights, pivot = _scaled_weights(problem)
        self.columns = np.zeros((column_kernels.FIELDS, problem.p))
        """One row for each field named in `column_kernels`."""
        self.scale, self.shift, self.mean, self.unit, self.norm = self.columns[: NORM + 1]
        self.scale[:] = 1
        if problem.fit_intercept:
            self.shift[:] = self.design.shifts(pivot, self.weights)
        self._measure_target(pivot)
        self.is_rescaled = self.y_scale != 1
        carried = np.zeros(problem.p) if coef is None or self.is_rescaled else np.array(coef)
        totals = self._measure_columns(carried)
        if coef is not None and self.is_rescaled:
            self.first = self.sweep(self.scaled(coef))
        else:
            self.first = self._summary(self.point(carried), 0.0, totals)

    def sweep(self, coef: np.ndarray) -> Sweep:
        """One pass over X, at coefficients of the frame."""
        point = self.point(coef)
        return self._summary(point, point.level, self._pass(coef, point.support, point.level, 1))

    def point(self, coef: np.ndarray) -> Point:
        support = np.empty(len(coef), np.intp)
        count, mean, size, magnitude = column_kernels.measure_fit(coef, self.columns, support)
        if not magnitude <= LIMIT:
            raise OutOfReach("a coefficient is too large")
        return Point(coef, support[:count], self.y_mean - mean, size * SLACK)

    def scaled(self, coef: np.ndarray) -> np.ndarray:
        return self._exactly_shifted(coef, 1)

    def original(self, coef: np.ndarray) -> np.ndarray:
        return self._exactly_shifted(coef, -1)

    def penalty(self, lam: float) -> np.ndarray:
        """Rows: lower and upper bounds on what multiplies |b_j|, then on what multiplies b_j^2 / 2."""
        problem = self.problem
        if not isinstance(lam, float):
            raise OutOfReach("lam is not a float64")
        factors = np.ones(1) if problem.penalty_factor is None else problem.penalty_factor.copy()
        bounds = np.empty((4, problem.p))
        column_kernels.bound_penalty(
            lam, problem.l1_ratio, self.y_scale, problem.standardize, factors, self.columns, bounds
        )
        return bounds

    @cached_property
    def exponents(self) -> np.ndarray:
        return np.frexp(self.scale)[1] - 1

    @cached_property
    def spreads(self) -> np.ndarray:
        """About s_j, in the original units."""
        return (self.columns[SPREAD_LO] + self.columns[SPREAD_HI]) / 2 / self.scale

    @cached_property
    def root_weights(self) -> np.ndarray:
        if self.problem.sample_weight is None:
            return np.full(self.problem.n, math.sqrt(1 / self.total_weight))
        return np.sqrt(self.weights / self.total_weight)

    def _measure_target(self, pivot: int) -> None:
        y = self.problem.y
        largest = float(np.abs(y).max())
        is_comfortable = largest == 0 or 1 / COMFORTABLE < largest < COMFORTABLE
        self.y_exponent = 0 if is_comfortable else min(-math.frexp(largest)[1], 1000)
        self.y_scale = 2.0**self.y_exponent
        self.y_shift = float(y[pivot]) * self.y_scale if self.problem.fit_intercept else 0.0
        self.target = y * self.y_scale - self.y_shift
        self.total_weight, first, second = _moments(self.weights, self.target)
        self.y_mean = first / self.total_weight if self.problem.fit_intercept else 0.0
        self.y_norm, *self.y_spread = sizes(self.y_mean, second / self.total_weight, self.rounding)

    def _measure_columns(self, coef: np.ndarray) -> np.ndarray:
        """Rescale the columns that need it. If any does, `coef` is zeroed, since its units have changed."""
        problem, row = self.problem, None
        for _ in range(_RESCALINGS):
            totals = self._pass(coef, (coef != 0).nonzero()[0], 0.0, 4)
            sums = totals[2:].reshape(4, -1)
            if not column_kernels.describe(
                sums, self.total_weight, self.rounding, problem.fit_intercept, self.columns
            ):
                return totals
            row = self.shift.copy() if row is None else row
            awkward = ~((self.norm < COMFORTABLE) & (self.norm > 1 / COMFORTABLE)) & (self.norm != 0)
            steps = np.where(
                np.isfinite(sums[3]), math.frexp(self.total_weight)[1] - np.frexp(sums[3])[1], -500
            )
            self.scale[:] = np.ldexp(1.0, (np.frexp(self.scale)[1] - 1 + steps * awkward).clip(-1020, 1000))
            with np.errstate(all="ignore"):
                self.shift[:] = row * self.scale
            self.is_rescaled, coef[:] = True, 0
        raise OutOfReach("a column's values span too wide a range")

    def _pass(self, coef: np.ndarray, support: np.ndarray, offset: float, kinds: int) -> np.ndarray:
        task = partial(_block_sums, self.columns[: SHIFT + 1], coef, support, offset, kinds)
        return self.design.sum_over_blocks(task, self.weights, self.target)

    def _summary(self, point: Point, offset: float, totals: np.ndarray) -> Sweep:
        g, (first, second) = self.rounding, totals[:2].tolist()
        mean = first / self.total_weight if self.problem.fit_intercept else 0.0
        if not second / self.total_weight <= LIMIT:
            raise OutOfReach("the residual is too large")
        norm, shortest, longest = sizes(mean, second / self.total_weight, g)
        reach = self.y_norm + abs(offset) + point.fit_size
        drift = gamma(len(point.support) + 8) * reach * SLACK
        slopes = totals[2 : 2 + len(point.coef)] / self.total_weight
        if mean:
            slopes -= mean * self.mean
        level = offset + mean
        level_error = (drift + g * norm + UNIT * abs(level)) * SLACK
        return Sweep(
            point.coef,
            point.support,
            slopes,
            4 * g * norm * SLACK,
            (shortest, longest),
            drift,
            level,
            level_error,
        )

    def _exactly_shifted(self, coef: np.ndarray, direction: int) -> np.ndarray:
        if not self.is_rescaled:
            return coef.copy()
        exponents = direction * (self.y_exponent - self.exponents)
        with np.errstate(all="ignore"):
            shifted = np.ldexp(coef, exponents)
            if not np.array_equal(np.ldexp(shifted, -exponents), coef):
                raise OutOfReach("a coefficient overflows or underflows")
        return shifted


def _block_sums(
    affine: np.ndarray,
    coef: np.ndarray,
    support: np.ndarray,
    offset: float,
    kinds: int,
    block: Block,
    w: np.ndarray,
    target: np.ndarray,
) -> np.ndarray:
    """sum(w t) and sum(w t^2) for t = target - offset - D coef, then `kinds` sums for each column."""
    require_standard_arithmetic()  # This may be another thread, or another machine.
    scale, shift = affine
    residual, weighted = target - offset, np.empty(len(w))
    block.subtract_fit(scale, shift, coef, support, residual)
    totals = np.zeros(2 + kinds * len(coef))
    _, totals[0], totals[1] = weigh(w, residual, weighted)
    block.add_sums(scale, shift, w, weighted, totals[2:].reshape(kinds, -1))
    return totals


def _moments(w: np.ndarray, values: np.ndarray) -> Iterator[float]:
    """sum(w), sum(w values) and sum(w values^2) over all rows, with errors that do not grow with n."""
    stretches = [slice(top, top + _STRETCH) for top in range(0, len(w), _STRETCH)]
    weighted = np.empty(min(len(w), _STRETCH))
    return map(math.fsum, zip(*[weigh(w[rows], values[rows], weighted) for rows in stretches], strict=True))


def _moments_depth(n: int) -> int:
    """The most additions that a term passes through in `_moments`: in its lane, then between runs."""
    return min(n, RUN) // LANES + min(n, _STRETCH) // RUN + 6


def _scaled_weights(problem: Problem) -> tuple[np.ndarray, int]:
    """Weights whose least positive one is in [1, 2), so that weighing never underflows; the heaviest row."""
    weights = problem.sample_weight
    if weights is None:
        return np.ones(problem.n), 0
    pivot, lightest = int(weights.argmax()), float(weights[weights > 0].min())
    if not float(weights[pivot]) / lightest < LIMIT / 2:
        raise OutOfReach("the weights span too wide a range")
    return np.ldexp(weights, 1 - math.frexp(lightest)[1]), pivot
