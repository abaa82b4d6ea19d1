"""Proof by enclosure: refine on one factorisation with exact residuals, and bound the error that is left.

With mu at most the least eigenvalue of the support's scaled Hessian, and rho the scaled residual of the
optimality equations, the scaled error is at most |rho| / mu and the fit's at most |rho| / sqrt(mu).
"""

from enum import Enum

import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.surds import power_of_two
from lassocert.reference.factors import Factor, factorise
from lassocert.reference.floats import FloatView
from lassocert.reference.proof import Interval, Proof, find_ties, is_signed, rounds_to_one_float
from lassocert.reference.relations import relate
from lassocert.reference.scaled import Scaled, root_exponent

_EXTRA_BITS = (24, 256, 2400)
_CHEAP_EXACT_SUPPORT = 64


class Failure(Enum):
    WRONG_SIGNS = "no solution has these signs"
    UNDECIDED = "only exact arithmetic can tell"


def prove_by_enclosure(scaled: Scaled, floats: FloatView, signs: np.ndarray, bits: int) -> Proof | Failure:
    support = np.flatnonzero(signs)
    factor = factorise(scaled, floats, support)
    if factor is None:
        return Failure.UNDECIDED
    refinement = _Refinement(scaled, floats, factor, support, signs[support].astype(object))
    for extra in _EXTRA_BITS[: 2 if len(support) <= _CHEAP_EXACT_SUPPORT else None]:
        if not refinement.refine(bits + extra):
            break
        if (outcome := refinement.conclude(bits)) is not Failure.UNDECIDED:
            return outcome
    return Failure.UNDECIDED


class _Refinement:
    def __init__(
        self, scaled: Scaled, floats: FloatView, factor: Factor, support: np.ndarray, signs: np.ndarray
    ) -> None:
        self._scaled, self._view, self._floats, self._factor = scaled, scaled.view, floats, factor
        self._support, self._signs, self._units = support, signs, scaled.units(support)
        self._ridges = scaled.view.ridges(support)
        zeros = np.full(len(support), mpq(0), dtype=object)
        # rhs - H point = residual, exactly; the true right-hand side is within `doubt` of rhs.
        self._point = self._rhs = self._residual = self._doubt = zeros
        self._amplification = power_of_two(root_exponent(1 / factor.least_eigenvalue**2))

    def refine(self, bits: int) -> bool:
        """Until the scaled error is below 2^-bits of y. False if progress stops."""
        view, support, units = self._view, self._support, self._units
        precision = bits + self._amplification.numerator.bit_length() + 16
        lo, hi = np.array([surds.bracket(threshold, precision) for threshold in view.thresholds(support)]).T
        rhs = view.targets(support) - lo * self._signs
        self._rhs, self._residual, self._doubt = rhs, self._residual + (rhs - self._rhs), hi - lo
        goal = self._scaled.y_unit * power_of_two(-bits) / self._amplification
        sizes: list[mpq] = []
        while (size := abs(residual := self._residual / units).sum()) > goal:
            # The first step of an ill-conditioned system may trade a small error for a larger residual.
            if len(sizes) > 2 and size > sizes[-3] / 8:
                return False
            sizes.append(size)
            step = self._factor.solve(residual) / units
            change = view.correlations(view.combination(step, support), support) + self._ridges * step
            self._point, self._residual = self._point + step, self._residual - change
        return True

    def conclude(self, bits: int) -> Proof | Failure:
        view, support, point = self._view, self._support, self._point
        size = ((abs(self._residual) + self._doubt) / self._units).sum()
        size = power_of_two(root_exponent(size**2)) if size else size
        radii = size * self._amplification / self._units
        distance = size * power_of_two(root_exponent(self._amplification))
        if (is_signed(view, support) & (point * self._signs + radii < 0)).any():
            return Failure.WRONG_SIGNS
        if (close := self._close_columns(distance)) is None:
            return Failure.WRONG_SIGNS
        coef = list(zip(point - radii, point + radii, strict=True))
        means = view.means(support)
        intercept = _around(view.y_mean - means.dot(point), abs(means).dot(radii))
        value = (view.y_variance - point.dot(self._rhs + self._residual)) / 2
        objective = _around(value, abs(point).dot(self._doubt) + distance**2)
        if self._interpolates():
            objective = (mpq(0), mpq(0))
        if not (
            (abs(point) > radii).all()
            and all(_is_narrow(interval, bits) for interval in (*coef, intercept, objective))
            and all(map(rounds_to_one_float, (*coef, intercept)))
        ):
            return Failure.UNDECIDED
        relations, slopes = None, [mpq(0)] * len(close)
        if not self._interpolates():
            if (relations := relate(self._scaled, self._factor, support, close)) is None:
                return Failure.UNDECIDED
            # A column sum_k a_k x_k, over active ones without ridge, has g = sum_k a_k t_k sign_k.
            pushes = dict(zip(support.tolist(), view.thresholds(support) * self._signs, strict=True))
            slopes = [surds.total(pushes[k] * a for k, a in relations[j].items()) for j in close.tolist()]
        if (ties := find_ties(view, close, slopes)) is None:
            return Failure.WRONG_SIGNS
        method = f"enclosure, refined on {self._factor.name}"
        return Proof(support, coef, intercept, objective, ties, method, True, relations)

    def _interpolates(self) -> bool:
        """Independent, unpenalised columns that are as many as the rows' dimension leave no residual."""
        view = self._view
        dimension = np.count_nonzero(view.weights) - view.problem.fit_intercept
        return len(self._support) == dimension and not (
            self._ridges.any() or view.thresholds(self._support).any()
        )

    def _close_columns(self, distance: mpq) -> np.ndarray | None:
        """The zeros that may be at their thresholds. None if one is surely past it."""
        view, support = self._view, self._support
        if self._interpolates():
            return np.setdiff1d(np.arange(view.p), support)
        residual = view.residual(self._point, 0, support)
        suspects = np.setdiff1d(self._floats.suspects(residual, distance), support)
        pulls = view.correlations(residual, suspects)
        pulls = pulls if view.problem.positive else abs(pulls)
        thresholds, errors = view.thresholds(suspects), self._scaled.units(suspects) * distance
        return None if (thresholds < pulls - errors).any() else suspects[thresholds <= pulls + errors]


def _around(centre: mpq, radius: mpq) -> Interval:
    return centre - radius, centre + radius


def _is_narrow(interval: Interval, bits: int) -> bool:
    lo, hi = interval
    return (hi - lo) * (1 << bits) <= max(lo, -hi)
