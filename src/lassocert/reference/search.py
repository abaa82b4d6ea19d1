"""Looking for the solution's support and signs, on a working set of columns, at a chosen precision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gmpy2
import mpmath
import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.exact import rationals
from lassocert.certificate.exact_products import objects
from lassocert.reference import limits
from lassocert.reference.active_set import Quadratic, minimise
from lassocert.reference.factors import ball_inverse, dyadic
from lassocert.reference.floats import FloatView
from lassocert.reference.scaled import Scaled, nearest_floats, root_exponent

CANCELLED_BITS = 16
"""A mean this many bits above a column's spread is worth avoiding, where a tied column does as well."""
_WHOLE_PROBLEM = 24
"""With at most this many columns, all of them are the working set."""
_LEAST_BATCH = 16
_ROUNDS = 100
_LEAST_FLINT_INVERSE = 16


@dataclass(frozen=True)
class Point:
    """The non-zero coefficients, as `mpq`, in the order of their columns."""

    support: np.ndarray
    values: np.ndarray

    def signs(self, p: int) -> np.ndarray:
        signs = np.zeros(p, np.int8)
        signs[self.support] = np.where(self.values > 0, 1, -1)
        return signs


@dataclass(frozen=True)
class Arithmetic:
    bits: int
    convert: Callable[[np.ndarray], np.ndarray]
    """From an array of `mpq`."""
    invert: Callable[[np.ndarray], np.ndarray | None]

    @property
    def noise(self) -> mpq:
        return surds.power_of_two(-2 * self.bits // 3)


def _invert_floats(matrix: np.ndarray) -> np.ndarray | None:
    from scipy.linalg import lapack

    root, failed = lapack.dpotrf(matrix)
    if failed:
        return None
    upper = lapack.dpotri(root)[0]
    return upper + np.triu(upper, 1).T


FLOAT64 = Arithmetic(53, nearest_floats, _invert_floats)


def mpfr_arithmetic(bits: int) -> Arithmetic:
    """MPFR numbers round as mpmath's do, and are several times faster in arrays."""
    convert = np.frompyfunc(gmpy2.mpfr, 1, 1)

    def invert(matrix: np.ndarray) -> np.ndarray | None:
        if len(matrix) < _LEAST_FLINT_INVERSE:
            return None
        inverse = ball_inverse(rationals(matrix.ravel()).reshape(matrix.shape), bits)
        if inverse is None:
            return None
        return convert(objects(dyadic(entry.mid()) for entry in inverse.entries())).reshape(matrix.shape)

    return Arithmetic(bits, convert, invert)


def mpmath_arithmetic(bits: int) -> Arithmetic:
    context = mpmath.MPContext()
    context.prec = bits
    convert = np.frompyfunc(lambda value: context.mpf(int(value.numerator)) / int(value.denominator), 1, 1)
    return Arithmetic(bits, convert, lambda matrix: None)


def search(scaled: Scaled, floats: FloatView, start: Point, arithmetic: Arithmetic) -> Point:
    """A point that is optimal as far as this arithmetic can tell."""
    view = scaled.view
    with gmpy2.context(precision=arithmetic.bits), np.errstate(all="ignore"):
        if view.p <= _WHOLE_PROBLEM:
            return _minimise_on(np.arange(view.p), scaled, floats, start, arithmetic)
        point, columns, seen = start, start.support, set()
        for _ in range(_ROUNDS):
            point = _minimise_on(columns, scaled, floats, point, arithmetic)
            if (key := point.signs(view.p).tobytes()) in seen:
                break
            seen.add(key)
            if not len(violators := _violators(scaled, floats, point, arithmetic)):
                break
            columns = np.union1d(point.support, violators)
        return point


def _minimise_on(
    columns: np.ndarray, scaled: Scaled, floats: FloatView, start: Point, arithmetic: Arithmetic
) -> Point:
    view = scaled.view
    if not len(columns := columns[view.variances(columns) > 0]):
        return Point(columns, objects([]))
    if arithmetic is FLOAT64:
        limits.require_within(len(start.support), limits.SUPPORT, "non-zero coefficients")
        hessian = floats.hessian(columns)[0]
    else:
        limits.require_hard_support(len(start.support))
        hessian = arithmetic.convert(scaled.hessian(columns))
    ratios = scaled.units(columns) / scaled.y_unit
    divisors = scaled.units(columns) * scaled.y_unit
    # No |g_j| exceeds 1 in these units at a point that is better than 0, so a cap changes no solution.
    thresholds = np.minimum(_rational_thresholds(scaled, columns, arithmetic) / divisors, mpq(4))
    known = dict(zip(start.support.tolist(), start.values, strict=True))
    values = objects(known.get(column, mpq(0)) for column in columns.tolist()) * ratios
    # Of tied columns the first enters. One far from 0 raises the floor; a long one needs a small coefficient.
    offsets = np.fromiter(map(root_exponent, view.means(columns) ** 2), int) - scaled.exponents(columns)
    is_far = (offsets > CANCELLED_BITS) & (view.means(columns) != 0)
    order = np.lexsort((-scaled.exponents(columns), offsets * is_far))
    quadratic = Quadratic(
        hessian[order][:, order],
        arithmetic.convert(view.targets(columns) / divisors)[order],
        arithmetic.convert(thresholds)[order],
        view.problem.positive,
        arithmetic.convert(objects([arithmetic.noise]))[0],
    )
    values = np.where(abs(values) * arithmetic.noise < 1, values, mpq(0))
    found = minimise(quadratic, arithmetic.convert(values)[order], arithmetic.invert)[np.argsort(order)]
    if found.dtype != object and not np.isfinite(found).all():
        return start
    kept = np.flatnonzero(found > 0 if view.problem.positive else found)
    return Point(columns[kept], rationals(found[kept]) / ratios[kept])


def _violators(scaled: Scaled, floats: FloatView, point: Point, arithmetic: Arithmetic) -> np.ndarray:
    """A batch of the columns that most want to enter."""
    view = scaled.view
    residual = view.residual(point.values, 0, point.support)
    suspects = floats.suspects(residual, mpq(0))
    suspects = suspects[~np.isin(suspects, point.support)]
    noise = arithmetic.noise * (scaled.y_unit + abs(point.values * scaled.units(point.support)).sum())
    batch = max(len(point.support) // 2, _LEAST_BATCH)
    start, step = 0, batch if floats.screens else view.p
    while len(columns := suspects[start : start + step]):
        slopes = view.correlations(residual, columns)
        pulls = slopes if view.problem.positive else abs(slopes)
        excesses = (pulls - _rational_thresholds(scaled, columns, arithmetic)) / scaled.units(columns)
        if len(found := np.flatnonzero(excesses > noise)):
            return columns[found[np.argsort(-excesses[found], kind="stable")[:batch]]]
        start, step = start + step, 4 * step
    return columns


def _rational_thresholds(scaled: Scaled, columns: np.ndarray, arithmetic: Arithmetic) -> Any:
    thresholds = scaled.view.thresholds(columns)
    if not scaled.view.problem.standardize:
        return thresholds
    return objects(surds.bracket(threshold, arithmetic.bits)[0] for threshold in thresholds)
