"""Exact sums of square roots of rationals, which is what `standardize` makes of the thresholds.

Roots of integers whose pairwise products are not squares are linearly independent over the rationals
(Besicovitch, 1940). So once like roots are gathered, a sum is zero only if it has no terms, and otherwise
enough precision shows its sign.
"""

from collections.abc import Iterable
from typing import Any

import gmpy2
from gmpy2 import mpq, mpz
from mpmath import libmp, mp

from lassocert.certificate.enclosure import DEFAULT_BITS, Enclosure

Exact = Any
"""An `mpq` or a `Surd`."""

_GUARD_BITS = 16


def rational(value: Any) -> mpq:
    """The exact value of a float, int, rational or mpf."""
    if isinstance(value, mpq):
        return value
    if hasattr(value, "_mpf_"):
        return mpq(*libmp.to_rational(value._mpf_))
    return mpq(*value.as_integer_ratio()) if hasattr(value, "as_integer_ratio") else mpq(int(value))


def power_of_two(exponent: int) -> mpq:
    return mpq(mpz(1) << exponent) if exponent >= 0 else mpq(1, mpz(1) << -exponent)


class Surd:
    """The sum of `coefficient * sqrt(radicand)` over `terms`, with positive integer radicands."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Any, mpq]) -> None:
        self.terms = terms

    def __add__(self, other: Exact) -> Exact:
        return total([self, other]) if _is_number(other) else NotImplemented

    def __sub__(self, other: Exact) -> Exact:
        return self + -other

    def __rsub__(self, other: Exact) -> Exact:
        return -self + other

    def __neg__(self) -> "Surd":
        return Surd({radicand: -factor for radicand, factor in self.terms.items()})

    def __mul__(self, other: Exact) -> Exact:
        if not _is_number(other):
            return NotImplemented
        return collect(
            (r * s // (common := gmpy2.gcd(r, s)) ** 2, a * b * common)
            for s, b in terms_of(other).items()
            for r, a in self.terms.items()
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Exact:
        return self * (1 / rational(other))

    def __abs__(self) -> "Surd":
        return -self if sign(self) < 0 else self

    def __bool__(self) -> bool:
        return sign(self) != 0

    def __eq__(self, other: object) -> bool:
        return sign(self - other) == 0 if _is_number(other) else NotImplemented

    def __lt__(self, other: Exact) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Exact) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Exact) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Exact) -> bool:
        return sign(self - other) >= 0

    def __float__(self) -> float:
        return float(enclose(self))

    def __repr__(self) -> str:
        return " + ".join(str(a) if r == 1 else f"{a}*sqrt({r})" for r, a in self.terms.items())


def sqrt(value: Any) -> Exact:
    """The root of a rational that is not negative."""
    square = rational(value)
    radicand = square.numerator * square.denominator
    if gmpy2.is_square(radicand):
        return mpq(gmpy2.isqrt(radicand), square.denominator)
    return Surd({radicand: mpq(1, square.denominator)})


def terms_of(value: Exact) -> dict[Any, mpq]:
    """Radicand to coefficient. A rational has the one radicand 1."""
    return value.terms if isinstance(value, Surd) else {1: rational(value)}


def total(values: Iterable[Exact]) -> Exact:
    """Like `sum`, in time linear in the number of terms."""
    return collect(term for value in values for term in terms_of(value).items())


def simplified(value: Exact) -> Exact:
    """The same number with like roots gathered: an `mpq` exactly when it is rational."""
    if not isinstance(value, Surd):
        return value
    classes = {1: mpq(0)}
    for radicand, factor in value.terms.items():
        like = next((known for known in classes if gmpy2.is_square(known * radicand)), None)
        if like is None:
            classes[radicand] = factor
        else:
            classes[like] += factor * gmpy2.isqrt(like * radicand) / like
    return collect(classes.items())


def sign(value: Exact) -> int:
    if isinstance(value, Surd):
        value = bracket(value, 1)[0]
    return (value > 0) - (value < 0)


def bracket(value: Exact, bits: int) -> tuple[mpq, mpq]:
    """Rationals `lo <= value <= hi` with `hi - lo <= 2**-bits * min(|lo|, |hi|)`."""
    precision, gathered = bits + 4 * _GUARD_BITS, False
    while isinstance(value, Surd):
        lo, hi = _bracket_terms(value, precision)
        if (hi - lo) * (1 << bits) <= max(lo, -hi):
            return lo, hi
        if gathered:
            precision *= 2
        else:
            value, gathered = simplified(value), True
    return value, value


def enclose(value: Exact, bits: int = DEFAULT_BITS) -> Enclosure:
    """An enclosure of relative width at most `2**-bits`. Zero and short binary fractions come out exact."""
    return enclose_between(*bracket(value, bits + 2), bits + 3)


def enclose_between(lo: mpq, hi: mpq, bits: int) -> Enclosure:
    """The rational interval, rounded outward to `bits`."""
    return Enclosure(_rounded(lo, bits, "f"), _rounded(hi, bits, "c"))


def _rounded(value: mpq, bits: int, direction: str) -> Any:
    return mp.make_mpf(libmp.from_rational(int(value.numerator), int(value.denominator), bits, direction))


def _bracket_terms(value: Surd, precision: int) -> tuple[mpq, mpq]:
    """Each term is +-sqrt(a^2 r); an integer root of it in a common unit is short by less than one unit."""
    squares = [(a > 0, a.numerator**2 * r, a.denominator**2) for r, a in value.terms.items()]
    shift = precision - max(top.bit_length() - bottom.bit_length() for _, top, bottom in squares) // 2
    lo = mpz(0)
    for is_positive, top, bottom in squares:
        root = gmpy2.isqrt((top << 2 * shift) // bottom if shift >= 0 else top // (bottom << -2 * shift))
        lo += root if is_positive else -root - 1
    unit = power_of_two(-shift)
    return lo * unit, (lo + len(squares)) * unit


def collect(terms: Iterable[tuple[Any, mpq]]) -> Exact:
    sums: dict[Any, mpq] = {}
    for radicand, factor in terms:
        sums[radicand] = sums[radicand] + factor if radicand in sums else factor
    sums = {radicand: factor for radicand, factor in sums.items() if factor}
    return Surd(sums) if sums.keys() - {1} else sums.get(1, mpq(0))


def _is_number(value: object) -> bool:
    return isinstance(value, Surd | float) or hasattr(value, "denominator")
