"""A proved solution, as users see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import gmpy2
import mpmath
import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.enclosure import ZERO, Enclosure
from lassocert.certificate.exact import ExactView
from lassocert.reference.floats import FloatView
from lassocert.reference.proof import Interval, Proof
from lassocert.reference.scaled import nearest_float
from lassocert.reference.simplex import Row

_SHOWN_DIGITS = 20
_SHOWN_COEFFICIENTS = 10


def bits_for(digits: int) -> int:
    """Enough that the midpoint of an enclosure is off by under a tenth of a unit in the last digit."""
    return max(digits * 3322 // 1000 + 6, 64)


@dataclass(frozen=True, eq=False, repr=False)
class Reference:
    """One exact solution, every number proved to `digits` significant digits. Zeros are exact.

    The mpmath numbers hold all their digits whatever `mp.dps` is; `mpmath.nstr(x, digits)` shows them.
    """

    digits: int
    unique: bool | None
    """None if that could not be decided."""
    signs: np.ndarray
    """Of each coefficient. The columns of the non-zero ones are independent, or have a ridge term."""
    feature_names: Sequence[str] | None
    _proof: Proof
    _floor: Interval

    @property
    def proof(self) -> str:
        return self._proof.method

    @property
    def ties(self) -> dict[int, int]:
        """Each zero whose correlation is exactly at its threshold, and the sign it could take (0: any)."""
        return dict(sorted(self._proof.ties.items()))

    @property
    def relations(self) -> dict[int, Row] | None:
        """Each tie as a combination of the non-zero columns, centred, if the proof found that."""
        known = self._proof.relations
        return None if known is None else {j: dict(known[j]) for j in self.ties}

    @cached_property
    def coef_bounds(self) -> tuple[Enclosure, ...]:
        return self._spread(list(map(self._enclose, self._proof.coef)), ZERO)

    @cached_property
    def intercept_bounds(self) -> Enclosure:
        return self._enclose(self._proof.intercept)

    @cached_property
    def objective_bounds(self) -> Enclosure:
        return self._enclose(self._proof.objective)

    @cached_property
    def floor(self) -> Enclosure:
        """The error in the fit that rounding this solution to float64 can explain."""
        return self._enclose(self._floor)

    @cached_property
    def coef(self) -> tuple[mpmath.mpf, ...]:
        return self._spread([self.coef_bounds[j].mid for j in self._proof.support.tolist()], ZERO.lo)

    @property
    def intercept(self) -> mpmath.mpf:
        return self.intercept_bounds.mid

    @property
    def objective(self) -> mpmath.mpf:
        return self.objective_bounds.mid

    @cached_property
    def exact_coef(self) -> tuple[Fraction, ...] | None:
        """The coefficients as fractions, if the proof found them so."""
        values = list(map(_fraction, self._proof.coef))
        return None if None in values else self._spread(values, Fraction(0))

    @property
    def exact_intercept(self) -> Fraction | None:
        return _fraction(self._proof.intercept)

    @property
    def exact_objective(self) -> Fraction | None:
        return _fraction(self._proof.objective)

    def rounded(self) -> tuple[np.ndarray, float]:
        """The nearest float64 to each coefficient and to the intercept; infinite where that overflows."""
        coef = np.zeros(len(self.signs))
        coef[self._proof.support] = self._floats[:-1]
        return coef, self._floats[-1]

    @property
    def overflows(self) -> bool:
        """Whether a coefficient or the intercept rounds to infinity."""
        return np.inf in map(abs, self._floats)

    @property
    def underflows(self) -> bool:
        """Whether a coefficient or an intercept that is not zero rounds to zero."""
        return 0 in self._floats[: None if self._proof.intercept[0] else -1]

    @cached_property
    def _floats(self) -> list[float]:
        return [nearest_float(lo) for lo, _ in (*self._proof.coef, self._proof.intercept)]

    def _enclose(self, interval: Interval) -> Enclosure:
        return surds.enclose_between(*interval, bits_for(self.digits) + 3)

    def _spread(self, values: list, zero: object) -> tuple:
        spread = [zero] * len(self.signs)
        for column, value in zip(self._proof.support.tolist(), values, strict=True):
            spread[column] = value
        return tuple(spread)

    def __repr__(self) -> str:
        support = self._proof.support.tolist()
        numbers = [("objective", self.objective), ("intercept", self.intercept)]
        for j in support[:_SHOWN_COEFFICIENTS]:
            numbers.append((self.feature_names[j] if self.feature_names else f"coef[{j}]", self.coef[j]))
        rows = [(label, mpmath.nstr(value, min(self.digits, _SHOWN_DIGITS))) for label, value in numbers]
        rows += [("non-zeros", f"{len(support)} of {len(self.signs)}"), ("proof", self.proof)]
        kind = {True: "the only solution", False: "one of many solutions", None: "a solution"}[self.unique]
        width = max(len(label) for label, _ in rows) + 3
        return "\n".join([f"{kind}, to {self.digits} digits", *(f"  {a:<{width}}{b}" for a, b in rows)])


def rounding_floor(view: ExactView, floats: FloatView, proof: Proof, bits: int) -> Interval:
    """16 (2^-53 (rms y + |b0| + sum_j rms(x_j) |b_j|) + 2^-1075 (1 + sum_j rms(x_j))).

    Every term is positive, so rounding each operation one way gives a bound on that side.
    """
    *totals, others = floats.rms_total()
    squares = [mpq(1), view.y_mean_square, *view.mean_squares(proof.support)]
    sizes = [sorted(map(abs, interval)) for interval in (proof.intercept, (mpq(1), mpq(1)), *proof.coef)]
    other_squares, ends = view.mean_squares(others), []
    for side, rounding in enumerate((gmpy2.RoundDown, gmpy2.RoundUp)):
        with gmpy2.context(precision=bits, round=rounding):
            fit = sum(
                gmpy2.sqrt(gmpy2.mpfr(s)) * gmpy2.mpfr(size[side])
                for s, size in zip(squares, sizes, strict=True)
            )
            tiny = sum(
                (gmpy2.sqrt(gmpy2.mpfr(square)) for square in other_squares), gmpy2.mpfr(1 + totals[side])
            )
            ends.append(mpq(gmpy2.div_2exp(fit, 49) + gmpy2.div_2exp(tiny, 1071)))
    return ends[0], ends[1]


def _fraction(interval: Interval) -> Fraction | None:
    lo, hi = interval
    return Fraction(int(lo.numerator), int(lo.denominator)) if lo == hi else None
