"""What a convention does to the penalty of one problem, in exact arithmetic."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from lassocert.problem.conventions import Convention
from lassocert.problem.model import Problem

ROOT_BITS = 256
ROOT_ERROR = Fraction(1, 2**ROOT_BITS)


class Reading:
    """One problem under any convention. Each sum over its data is taken once, and only when it is needed.

    Under a convention the penalty is `sum_j f_j (l1 s_j |b_j| + l2 s_j^2 b_j^2 / 2)`, where s_j is 1 without
    standardisation. Standard deviations here divide by n; the n - 1 of a convention goes into l1 and l2.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._y_spreads: dict[bool, Fraction] = {}

    def effective(self, convention: Convention) -> Convention:
        """`convention` without the words that change nothing here."""
        problem = self.problem
        scales_x = self.standardizes(convention)
        has_l2 = problem.l1_ratio < 1
        scales_y = has_l2 and ("scaled-y" in convention or "scaled-centred-y" in convention)
        matters = {
            "standardize": not problem.standardize,
            "n-1": scales_x or scales_y,
            "centred-sd": scales_x and not problem.fit_intercept,
            "penalized-intercept": problem.fit_intercept,
            "scaled-y": has_l2,
            "scaled-centred-y": has_l2,
            "rescaled-factors": problem.penalty_factor is not None,
        }
        return Convention(frozenset(word for word in convention if matters.get(word, True)))

    def standardizes(self, convention: Convention) -> bool:
        return self.problem.standardize or "standardize" in convention

    def multipliers(self, convention: Convention) -> tuple[Fraction, Fraction, Fraction]:
        """l1 / (lam a), l2 / (lam (1 - a)), and a bound on their relative error from square roots."""
        convention = self.effective(convention)
        shared = Fraction(1, 2) if "rss/n" in convention or "rss" in convention else Fraction(1)
        if "rss/2" in convention or "rss" in convention:
            shared /= self.total_weight
        if "rescaled-factors" in convention:
            shared /= self._mean_factor
        correction = self._bessel if "n-1" in convention else Fraction(1)
        l1_squared = correction if self.standardizes(convention) else Fraction(1)
        l2_squared = l1_squared**2
        if "scaled-y" in convention or "scaled-centred-y" in convention:
            centred = self.problem.fit_intercept or "scaled-centred-y" in convention
            l2_squared /= correction * self._y_spread(centred) or self._y_spread(False) or 1
        l1, l2 = root(l1_squared), root(l2_squared)
        exact = l1 * l1 == l1_squared and l2 * l2 == l2_squared
        return shared * l1, shared * l2, Fraction(0) if exact else ROOT_ERROR

    def strengths(self, convention: Convention) -> tuple[Fraction, Fraction, Fraction]:
        """l1, l2 and a bound on their relative error."""
        l1, l2, error = self.multipliers(convention)
        lam, ratio = Fraction(self.problem.lam), Fraction(self.problem.l1_ratio)
        return lam * ratio * l1, lam * (1 - ratio) * l2, error

    def intercept_variance(self, convention: Convention) -> Fraction:
        """The s^2 that leaves a penalised intercept unscaled, by undoing the n - 1 that is in l1 and l2."""
        return 1 / self._bessel if "n-1" in convention and self.standardizes(convention) else Fraction(1)

    @cached_property
    def column_variances(self) -> list[Fraction]:
        X = self.problem.X
        if not self.problem.is_sparse:
            return [self._spread(column, slice(None), centred=True) for column in X.T]
        X = X.tocsc()
        spans = [slice(*X.indptr[j : j + 2]) for j in range(self.problem.p)]
        return [self._spread(X.data[span], X.indices[span], centred=True) for span in spans]

    def _y_spread(self, centred: bool) -> Fraction:
        if centred not in self._y_spreads:
            self._y_spreads[centred] = self._spread(self.problem.y, slice(None), centred=centred)
        return self._y_spreads[centred]

    def _spread(self, values: np.ndarray, rows: Any, *, centred: bool) -> Fraction:
        """The weighted mean square of a vector that holds `values` at `rows` and is zero elsewhere."""
        integers, unit = _integers(values)
        weights, weight_unit = self._weights
        weighted = integers if self.problem.sample_weight is None else weights[rows] * integers
        share = weight_unit / self.total_weight
        mean = share * weighted.sum() if centred else 0
        return (share * weighted.dot(integers) - mean * mean) * unit * unit

    @cached_property
    def _weights(self) -> tuple[np.ndarray, Fraction]:
        weights = self.problem.sample_weight
        return (np.ones(self.problem.n, object), Fraction(1)) if weights is None else _integers(weights)

    @cached_property
    def total_weight(self) -> Fraction:
        if self.problem.sample_weight is None:
            return Fraction(self.problem.n)
        weights, unit = self._weights
        return weights.sum() * unit

    @cached_property
    def _bessel(self) -> Fraction:
        """n / (n - 1), or with weights 1 / (1 - sum v^2)."""
        weights, _ = self._weights
        total, squares = weights.sum(), weights.dot(weights)
        if total * total == squares:
            raise ValueError("the n-1 convention needs at least two rows with weight")
        return Fraction(total * total, total * total - squares)

    @cached_property
    def _mean_factor(self) -> Fraction:
        factors, unit = _integers(self.problem.penalty_factor)
        if not factors.any():
            raise ValueError("every penalty_factor is zero, so they cannot be rescaled to average 1")
        return factors.sum() * unit / self.problem.p


def root(square: Fraction) -> Fraction:
    """Exact when the root is rational; otherwise too small by a relative error under ROOT_ERROR."""
    top, bottom = square.as_integer_ratio()
    return Fraction(math.isqrt(top * bottom << 2 * ROOT_BITS + 2), bottom << ROOT_BITS + 1)


def _integers(values: np.ndarray) -> tuple[np.ndarray, Fraction]:
    """Python integers and one unit whose products are exactly `values`."""
    if values.dtype == object:
        denominator = math.lcm(*(value.denominator for value in values))
        return np.array([int(value * denominator) for value in values], object), Fraction(1, denominator)
    mantissas, exponents = np.frexp(values.astype(float))
    lowest = int(exponents.min(initial=0))
    integers = np.ldexp(mantissas, 53).astype(np.int64).astype(object) << (exponents - lowest).astype(object)
    return integers, Fraction(2) ** (lowest - 53)
