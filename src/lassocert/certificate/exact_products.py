"""Exact products with columns of X.

Small or rational data is held as integers. Large float data is cut into limbs of so few bits that every
partial sum of a product of limbs is an integer below 2^53: BLAS then makes no rounding error, in any order.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz

from lassocert.certificate.surds import power_of_two
from lassocert.problem.inputs import is_sparse

_BLOCK_ENTRIES = 2**17
_LEAST_BLOCK_COLUMNS = 16
_CACHED_BYTES = 2**28


def objects(values: Any) -> np.ndarray:
    return np.fromiter(values, dtype=object)


@dataclass(frozen=True)
class RationalVector:
    """Integers over one positive denominator, which spares a gcd for each entry."""

    numerators: np.ndarray
    denominator: mpz

    @classmethod
    def of(cls, values: np.ndarray) -> "RationalVector":
        ratios = [value.as_integer_ratio() for value in values.tolist()]
        common = gmpy2.lcm(1, *{bottom for _, bottom in ratios})
        return cls(objects([top * (common // bottom) for top, bottom in ratios]), common)

    def values(self) -> np.ndarray:
        return self.numerators * mpq(1, self.denominator)

    def __sub__(self, other: "RationalVector") -> "RationalVector":
        common = gmpy2.lcm(self.denominator, other.denominator)
        left, right = common // self.denominator, common // other.denominator
        return RationalVector(self.numerators * left - other.numerators * right, common)

    def __mul__(self, other: "RationalVector") -> "RationalVector":
        return RationalVector(self.numerators * other.numerators, self.denominator * other.denominator)

    def minus(self, value: mpq) -> "RationalVector":
        return self - RationalVector(objects([value.numerator]), value.denominator) if value else self

    def dot(self, other: "RationalVector") -> mpq:
        return mpq(self.numerators.dot(other.numerators), self.denominator * other.denominator)


@dataclass(frozen=True)
class IntegerColumns:
    """Column j is `integers[j] * scales[j]`."""

    integers: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, X: Any) -> "IntegerColumns":
        columns = [RationalVector.of(column) for column in (X.toarray() if is_sparse(X) else X).T]
        return cls(
            np.array([column.numerators for column in columns]),
            objects(mpq(1, column.denominator) for column in columns),
        )

    def select(self, columns: np.ndarray) -> "IntegerColumns":
        return IntegerColumns(self.integers[columns], self.scales[columns])

    def times(self, coef: np.ndarray) -> RationalVector:
        scaled = RationalVector.of(coef * self.scales)
        return RationalVector(scaled.numerators.dot(self.integers), scaled.denominator)

    def dots(self, vector: RationalVector) -> np.ndarray:
        return self.integers.dot(vector.numerators) * self.scales / vector.denominator

    def squares(self, weights: RationalVector) -> np.ndarray:
        return (self.integers**2).dot(weights.numerators) * (self.scales**2 / weights.denominator)

    def gram(self, other: Any, weights: RationalVector) -> np.ndarray:
        sums = self.integers.dot((other.integers * weights.numerators).T)
        return sums * np.outer(self.scales / weights.denominator, other.scales)


@dataclass(frozen=True)
class _Block:
    """Some columns: entry (i, j) is `2**exponents[j] * sum_k limbs[k][i, j] * 2**(-width * (k + 1))`."""

    place: slice
    limbs: list[np.ndarray]
    pattern: Any
    """For sparse data, the CSC matrix whose stored entries the limbs follow."""

    def matrix(self, limb: np.ndarray) -> Any:
        limb = limb.astype(np.float64, copy=False)
        if self.pattern is None:
            return limb
        return type(self.pattern)((limb, self.pattern.indices, self.pattern.indptr), shape=self.pattern.shape)

    def by_entry(self, by_row: np.ndarray) -> np.ndarray:
        return by_row[:, None] if self.pattern is None else by_row[self.pattern.indices]


class LimbColumns:
    """The same operations as `IntegerColumns`, on dense or CSC floats, a block of columns at a time."""

    def __init__(self, X: Any, columns: np.ndarray) -> None:
        self._X, self._columns = X, columns
        # At least 2^9 terms, so that a sum over pairs of limbs (under 2^8 each) is exact as well.
        self._width = (53 - max(*X.shape, 2**8).bit_length()) // 2
        per_column = X.nnz // X.shape[1] + 1 if is_sparse(X) else X.shape[0]
        step = max(_BLOCK_ENTRIES // per_column, _LEAST_BLOCK_COLUMNS)
        self._places = [slice(start, start + step) for start in range(0, len(columns), step)]
        self._cached: list[_Block] = []
        self._cached_bytes = 0

    def select(self, columns: np.ndarray) -> "LimbColumns":
        return LimbColumns(self._X, self._columns[columns])

    def times(self, coef: np.ndarray) -> RationalVector:
        scaled = RationalVector.of(coef * self._scales)
        limbs = self._split_integers(scaled.numerators)
        sums: dict[int, Any] = {0: np.zeros(self._X.shape[0], np.int64)}
        for block in self._blocks():
            for k, limb in enumerate(block.limbs):
                _add_diagonals(sums, k, (block.matrix(limb) @ limbs[:, block.place].T).T)
        integers, depth = self._join(sums)
        return RationalVector(integers, scaled.denominator << self._width * max(depth + 1 - len(limbs), 0))

    def dots(self, vector: RationalVector) -> np.ndarray:
        limbs = self._split_integers(vector.numerators)
        parts = []
        for block in self._blocks():
            sums: dict[int, Any] = {}
            for k, limb in enumerate(block.limbs):
                _add_diagonals(sums, k, (block.matrix(limb).T @ limbs.T).T)
            parts.append(self._value(sums, len(limbs) - 1, vector.denominator))
        return np.concatenate([objects([]), *parts]) * self._scales

    def squares(self, weights: RationalVector) -> np.ndarray:
        limbs = self._split_integers(weights.numerators)
        parts = []
        for block in self._blocks():
            sums: dict[int, Any] = {}
            for k, limb in enumerate(self._multiply(block.limbs, block.limbs)):
                _add_diagonals(sums, k, (block.matrix(limb).T @ limbs.T).T)
            parts.append(self._value(sums, len(limbs) - 1, weights.denominator))
        return np.concatenate([objects([]), *parts]) * self._scales**2

    def gram(self, other: Any, weights: RationalVector) -> np.ndarray:
        weight_limbs = self._split_integers(weights.numerators)
        result = np.empty((len(self._columns), len(other._columns)), dtype=object)
        for right in other._blocks():
            weighted = self._multiply(right.limbs, [right.by_entry(limb) for limb in weight_limbs])
            matrices = [right.matrix(limb) for limb in weighted]
            for left in self._blocks():
                sums: dict[int, Any] = {}
                for k, limb in enumerate(map(left.matrix, left.limbs)):
                    products = (limb.T @ matrix for matrix in matrices)
                    _add_diagonals(sums, k, [p.toarray() if is_sparse(p) else p for p in products])
                result[left.place, right.place] = self._value(
                    sums, len(weight_limbs) - 1, weights.denominator
                )
        return result * np.outer(self._scales, other._scales)

    @cached_property
    def exponents(self) -> np.ndarray:
        """Every entry of column j is below `2**exponents[j]` in size."""
        largest = [np.zeros(0)]
        for place in self._places:
            tops = abs(self._X[:, self._columns[place]]).max(axis=0)
            largest.append(tops.toarray().ravel() if is_sparse(tops) else tops)
        return np.frexp(np.concatenate(largest))[1]

    @cached_property
    def _scales(self) -> np.ndarray:
        return objects(map(power_of_two, self.exponents.tolist()))

    def _blocks(self) -> Iterator[_Block]:
        for index, place in enumerate(self._places):
            block = self._cached[index] if index < len(self._cached) else self._split_floats(place)
            if index == len(self._cached) and self._cached_bytes < _CACHED_BYTES:
                self._cached.append(block)
                self._cached_bytes += sum(limb.nbytes for limb in block.limbs)
            yield block

    def _split_floats(self, place: slice) -> _Block:
        """Scaling by a power of two rounds only a result below 2^-1022, which truncates to 0 either way."""
        part, shift = self._X[:, self._columns[place]], -self.exponents[place]
        pattern = part if is_sparse(part) else None
        if pattern is not None:
            part, shift = part.data, np.repeat(shift, np.diff(part.indptr))
        rest = part.astype(np.float64)
        limbs: list[np.ndarray] = []
        with np.errstate(under="ignore"):
            while not limbs or rest.any():
                shift = shift + self._width
                limb = np.trunc(np.ldexp(rest, shift))
                limbs.append(limb.astype(np.float32))  # A limb has at most 22 bits.
                rest -= np.ldexp(limb, -shift, out=limb)
        return _Block(place, limbs, pattern)

    def _split_integers(self, integers: np.ndarray) -> np.ndarray:
        """Rows of signed limbs, the most significant first."""
        sizes = [abs(integer) for integer in integers.tolist()]
        count = max(-(-max(sizes, default=0).bit_length() // self._width), 1)
        length = count * self._width // 8 + 8
        raw = b"".join([int(size).to_bytes(length, "little") for size in sizes])
        starts = self._width * np.arange(count - 1, -1, -1)
        octets = np.frombuffer(raw, np.uint8).reshape(len(sizes), length)
        words = np.ascontiguousarray(octets[:, starts[:, None] // 8 + np.arange(4)]).view("<u4")[:, :, 0]
        limbs = (words >> starts % 8) & (2**self._width - 1)
        return limbs.T * np.where(integers < 0, -1.0, 1.0)

    def _multiply(self, left: list[np.ndarray], right: list[np.ndarray]) -> list[np.ndarray]:
        """Long multiplication, entry by entry, of fractions given as limbs."""
        limbs, carry, base = [], np.zeros(left[0].shape), 2.0**self._width
        for k in range(len(left) + len(right) - 2, -1, -1):
            for i in range(max(k + 1 - len(right), 0), min(k + 1, len(left))):
                carry = carry + np.multiply(left[i], right[k - i], dtype=np.float64)
            high = np.trunc(carry / base)
            limbs.append(carry - high * base)
            carry = high
        return [carry, *reversed(limbs)]

    def _join(self, sums: dict[int, Any]) -> tuple[np.ndarray, int]:
        """The integers whose digits, the most significant first, are `sums`; and the number of digits."""
        integers = sums[0].astype(object)
        for k in range(1, len(sums)):
            integers = (integers << self._width) + sums[k].astype(object)
        return integers, len(sums)

    def _value(self, sums: dict[int, Any], whole_digits: int, denominator: mpz) -> np.ndarray:
        """`sum_k sums[k] * 2**(width * (whole_digits - k - 1)) / denominator`."""
        integers, depth = self._join(sums)
        return integers * (power_of_two(self._width * (whole_digits - depth)) / denominator)


def _add_diagonals(sums: dict[int, Any], first: int, products: Any) -> None:
    """Fewer than 2^10 integers below 2^53 meet in one sum, so int64 holds it."""
    for k, product in enumerate(products, first):
        sums[k] = sums.get(k, 0) + product.astype(np.int64)
