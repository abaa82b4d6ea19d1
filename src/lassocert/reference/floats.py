"""Float64 passes over X with a priori error bounds. What they cannot vouch for is left to exact arithmetic.

A sum of m rounded products errs by at most about m 2^-53 times the sum of their sizes, in any order and with
or without FMA. The bounds here use twice that, which also covers their own rounding and, within the ranges
that are checked, underflow. reference/ground-truth.md has the argument.
"""

from functools import cached_property

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import rationals
from lassocert.certificate.exact_products import RationalVector
from lassocert.certificate.surds import power_of_two, rational
from lassocert.reference import limits
from lassocert.reference.scaled import Scaled, nearest_float, nearest_floats, root_exponent

EPSILON = 2.0**-52
_LEAST_WEIGHT = 2.0**-200
_SAFE_RANGE = (2.0**-600, 2.0**600)
_BLOCK_ENTRIES = 2**22
_LARGEST_ERROR = 2.0**-8


class FloatView:
    """Bounds on every column at the cost of a matrix product. NaN marks a column that has none."""

    def __init__(self, scaled: Scaled) -> None:
        self._scaled, self._view = scaled, scaled.view
        self._problem = scaled.view.problem
        self._error = (self._view.n + 16) * EPSILON
        self._latest: tuple[bytes | None, tuple[np.ndarray, float]] = (None, (np.empty(0), 0.0))

    @cached_property
    def _is_usable(self) -> bool:
        if self._problem.X.dtype == object:
            return False
        weights = self._problem.sample_weight
        return weights is None or bool(self._weights[weights > 0].min() >= _LEAST_WEIGHT)

    @property
    def screens(self) -> bool:
        return not self._view.is_small and self._is_usable

    def suspects(self, residual: RationalVector, distance: mpq) -> np.ndarray:
        """Every column that may have |g_j| >= its threshold, for a fit within `distance` (RMS) of this one.

        The likeliest violators come first.
        """
        view = self._view
        if not self.screens:
            return np.arange(view.p)
        size = max(view.mean_square(view.centred(residual)), distance**2)
        if not size:
            return np.arange(view.p)
        unit = power_of_two(root_exponent(size))
        dual = view.dual(residual)
        direction = nearest_floats(dual.numerators * (1 / (unit * dual.denominator)))
        with np.errstate(all="ignore"):
            pull = self._problem.X.T @ direction
            rms = np.sqrt(self._mean_squares)
            slack = rms * (self._error + 2 * nearest_float(distance / unit))
            excess = (pull if self._problem.positive else abs(pull)) + slack - self._least_thresholds(unit)
            suspects = np.flatnonzero(~(excess < 0))
            return suspects[np.argsort(-excess[suspects] / rms[suspects], kind="stable")]

    def rms_total(self) -> tuple[mpq, mpq, np.ndarray]:
        """Bounds on the sum of most columns' RMS, and the columns left out of it."""
        if not self.screens:
            return mpq(0), mpq(0), np.arange(self._view.p)
        unknown = np.isnan(self._mean_squares)
        total = rational(float(np.sqrt(self._mean_squares[~unknown]).sum()))
        error = rational(self._error + self._view.p * EPSILON)
        return total * (1 - error), total * (1 + error), np.flatnonzero(unknown)

    def hessian(self, columns: np.ndarray) -> tuple[np.ndarray, float]:
        """`Scaled.hessian` in floats, and a bound on the spectral norm of its error."""
        if columns.tobytes() != self._latest[0]:
            matrix, error = self._product(columns) if self._is_usable else (np.empty(0), np.inf)
            if not error < _LARGEST_ERROR:
                limits.require_hard_support(len(columns))
                matrix = nearest_floats(self._scaled.hessian(columns))
                error = EPSILON * float(matrix.trace())
            self._latest = (columns.tobytes(), (matrix, error))
        return self._latest[1]

    def _product(self, columns: np.ndarray) -> tuple[np.ndarray, float]:
        view, units, exponents = self._view, self._scaled.units(columns), self._scaled.exponents(columns)
        means = view.means(columns) / units
        centres = nearest_floats(means)
        matrix = np.diag(nearest_floats(view.ridges(columns) / units**2))
        if not np.isfinite(centres).all():
            return matrix, np.inf
        chosen = self._problem.X[:, columns]
        chosen = chosen.tocsr() if self._problem.is_sparse else chosen
        step = _BLOCK_ENTRIES // (len(columns) + 1) + 1
        with np.errstate(all="ignore"):
            for start in range(0, view.n, step):
                rows = chosen[start : start + step]
                rows = np.ldexp(rows.toarray() if self._problem.is_sparse else rows, -exponents, dtype=float)
                rows -= centres
                rows *= np.sqrt(self._weights[start : start + step, None])
                matrix += rows.T @ rows
            # Centring on a rounded mean adds the outer product of the roundings.
            off_centre = nearest_float(((means - rationals(centres)) ** 2).sum() + mpq(0))
            return matrix, self._error * float(matrix.trace()) + 2 * off_centre

    @cached_property
    def _weights(self) -> np.ndarray:
        if self._problem.sample_weight is None:
            return np.full(self._view.n, 1 / self._view.n)
        return nearest_floats(self._view.weights)

    @cached_property
    def _mean_squares(self) -> np.ndarray:
        X = self._problem.X
        with np.errstate(all="ignore"):
            if self._problem.is_sparse:
                squares = type(X)((np.square(X.data, dtype=float), X.indices, X.indptr), shape=X.shape)
                return _in_safe_range(squares.T @ self._weights)
            if self._problem.sample_weight is None:
                return _in_safe_range(np.einsum("ij,ij->j", X, X, dtype=float) / self._view.n)
            return _in_safe_range(np.einsum("ij,ij,i->j", X, X, self._weights, dtype=float))

    @cached_property
    def _least_multipliers(self) -> np.ndarray:
        """Lower bounds, but for a few roundings, on threshold_j / (lam l1_ratio)."""
        problem = self._problem
        factors = np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor
        factors = nearest_floats(factors) if factors.dtype == object else factors
        if not problem.standardize:
            return _in_safe_range(factors)
        means = problem.X.T @ self._weights if problem.fit_intercept else 0.0
        variances = self._mean_squares * (1 - 4 * self._error) - means**2
        return _in_safe_range(factors) * np.sqrt(_in_safe_range(variances))

    def _least_thresholds(self, unit: mpq) -> np.ndarray:
        view = self._view
        strength = min(nearest_float(view.lam * rational(self._problem.l1_ratio) / unit), 2.0**1000)
        if strength < 2.0**-1000:
            return np.zeros(view.p)
        return np.nan_to_num(self._least_multipliers * strength) * (1 - 16 * EPSILON)


def _in_safe_range(values: np.ndarray) -> np.ndarray:
    return np.where((values >= _SAFE_RANGE[0]) & (values <= _SAFE_RANGE[1]), values, np.nan)
