"""A closed interval that provably holds a real number."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from mpmath import libmp, mp, mpf

DEFAULT_BITS = 128


@dataclass(frozen=True)
class Enclosure:
    """`lo <= value <= hi`. Sums, differences and products are exact. mpmath's precision is never read."""

    lo: mpf
    hi: mpf
    floats: ClassVar[Any] = None
    """The arguments of `between`, if that made it."""

    @classmethod
    def of(cls, value: Any, bits: int = DEFAULT_BITS) -> "Enclosure":
        """Around a float, int or mpf (exactly), or a rational (rounded outward to `bits`)."""
        if isinstance(value, float):
            return cls.between(value, value)
        if isinstance(value, mpf):
            return cls(value, value)
        top, bottom = int(value.numerator), int(value.denominator)
        if bottom & (bottom - 1) == 0:
            point = libmp.from_man_exp(top, 1 - bottom.bit_length())
            return _from_raw(point, point)
        return _from_raw(
            libmp.from_rational(top, bottom, bits, "f"), libmp.from_rational(top, bottom, bits, "c")
        )

    @classmethod
    def between(cls, lo: float, hi: float, exponent: int = 0) -> "Enclosure":
        """From `lo * 2**exponent` to `hi * 2**exponent`, exactly."""
        enclosure = object.__new__(cls)
        vars(enclosure)["floats"] = float(lo), float(hi), exponent
        return enclosure

    def __getattr__(self, name: str) -> Any:
        """The ends that `between` was given become mpmath numbers only when read, as most never are."""
        if name not in ("lo", "hi"):
            raise AttributeError(name)
        lo, hi, exponent = self.floats
        vars(self).update(lo=mp.make_mpf(_raw(lo, exponent)), hi=mp.make_mpf(_raw(hi, exponent)))
        return vars(self)[name]

    @property
    def _ends(self) -> tuple[Any, Any]:
        return self.lo._mpf_, self.hi._mpf_

    @property
    def mid(self) -> mpf:
        return mp.make_mpf(libmp.mpf_shift(libmp.mpf_add(*self._ends), -1))

    def __add__(self, other: "Enclosure") -> "Enclosure":
        return _from_raw(*libmp.mpi_add(self._ends, other._ends))

    def __sub__(self, other: "Enclosure") -> "Enclosure":
        return _from_raw(*libmp.mpi_sub(self._ends, other._ends))

    def __mul__(self, other: "Enclosure") -> "Enclosure":
        return _from_raw(*libmp.mpi_mul(self._ends, other._ends))

    def __neg__(self) -> "Enclosure":
        return _from_raw(*libmp.mpi_neg(self._ends))

    def __abs__(self) -> "Enclosure":
        return _from_raw(*libmp.mpi_abs(self._ends))

    def divided_by(self, other: "Enclosure", bits: int = DEFAULT_BITS) -> "Enclosure":
        return _from_raw(*libmp.mpi_div(self._ends, other._ends, bits))

    def sqrt(self, bits: int = DEFAULT_BITS) -> "Enclosure":
        """The root of a value known not to be negative."""
        return _from_raw(*libmp.mpi_sqrt(self.maximum(ZERO)._ends, bits))

    def maximum(self, other: "Enclosure") -> "Enclosure":
        return Enclosure(max(self.lo, other.lo), max(self.hi, other.hi))

    def intersection(self, other: "Enclosure") -> "Enclosure":
        """Combine two enclosures of the same value."""
        return Enclosure(max(self.lo, other.lo), min(self.hi, other.hi))

    def __contains__(self, value: Any) -> bool:
        """Exact for floats, mpf and rationals."""
        if isinstance(value, float | mpf):
            return bool(self.lo <= value <= self.hi)
        scaled = self * Enclosure.of(int(value.denominator))
        return bool(scaled.lo <= int(value.numerator) <= scaled.hi)

    def __float__(self) -> float:
        return libmp.to_float(self.mid._mpf_, rnd="n")

    def text(self, digits: int = 3) -> str:
        """Rounded outward, so that what is printed is still true."""
        return f"[{_decimal(self.lo, digits, upward=False)}, {_decimal(self.hi, digits, upward=True)}]"

    def __repr__(self) -> str:
        return self.text(17)


def _raw(value: float, exponent: int) -> Any:
    if not math.isfinite(value):
        return libmp.from_float(value)
    top, bottom = value.as_integer_ratio()
    return libmp.from_man_exp(top, exponent + 1 - bottom.bit_length())


def _from_raw(lo: Any, hi: Any) -> Enclosure:
    return Enclosure(mp.make_mpf(lo), mp.make_mpf(hi))


def _decimal(value: mpf, digits: int, *, upward: bool) -> str:
    import decimal

    if not value or not mp.isfinite(value):
        return str(value).removesuffix(".0").lstrip("+")
    rounding = decimal.ROUND_CEILING if upward else decimal.ROUND_FLOOR
    context = decimal.Context(digits, rounding, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    top, bottom = libmp.to_rational(value._mpf_)
    return format(context.divide(decimal.Decimal(int(top)), decimal.Decimal(int(bottom))), "g")


ZERO = Enclosure.of(0)
INFINITE = Enclosure.of(float("inf"))
