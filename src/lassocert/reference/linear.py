"""Exact products of rational matrices, and solutions of positive semidefinite rational systems."""

from typing import Any

import numpy as np
from gmpy2 import mpq, mpz

from lassocert.certificate.exact_products import RationalVector, objects

_LARGEST_ELIMINATION = 16
_LEAST_FLINT_PRODUCT = 1_000


def solve_exactly(matrix: np.ndarray, rhs: np.ndarray, *, plain: bool = False) -> np.ndarray | None:
    """`matrix^-1 rhs` for 2-D arrays of `mpq`, or None if the matrix is singular. `plain` keeps FLINT out."""
    if not rhs.size:
        return rhs
    rows = [RationalVector.of(row) for row in matrix]
    row_factors = objects(row.denominator for row in rows)
    columns = [RationalVector.of(column * row_factors) for column in rhs.T]
    solve = _eliminate if plain or len(rows) <= _LARGEST_ELIMINATION else _lift
    solved = solve(np.array([row.numerators for row in rows]), np.array([c.numerators for c in columns]).T)
    if solved is None:
        return None
    numerators, denominator = solved
    return numerators * objects(mpq(1, denominator * column.denominator) for column in columns)


def solve_independent(gram: np.ndarray, rhs: np.ndarray) -> np.ndarray:
    """The same, for the Gram matrix of columns that are known to be independent."""
    solution = solve_exactly(gram, rhs)
    assert solution is not None
    return solution


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right` for 2-D arrays of `mpq`, with one gcd for each result and not for each term."""
    if left.size < _LEAST_FLINT_PRODUCT or not right.size:
        return left @ right
    rows, columns = ([RationalVector.of(line) for line in part] for part in (left, right.T))
    first, second = (_flint(np.array([line.numerators for line in part])) for part in (rows, columns))
    scales = [objects(mpq(1, line.denominator) for line in part) for part in (rows, columns)]
    return _integers(first * second.transpose()) * np.outer(*scales)


def _eliminate(matrix: np.ndarray, rhs: np.ndarray) -> tuple[np.ndarray, mpz] | None:
    """Bareiss's method, whose divisions are exact. A semidefinite matrix with a zero pivot is singular."""
    size = len(matrix)
    table, determinant = np.hstack([matrix, rhs]), mpz(1)
    for k in range(size):
        if not (pivot := table[k, k]):
            return None
        rest = table[k + 1 :, k + 1 :]
        rest[:] = (rest * pivot - table[k + 1 :, k, None] * table[k, k + 1 :]) // determinant
        determinant = pivot
    solution = table[:, size:] * determinant
    for k in reversed(range(size)):
        solution[k] = (solution[k] - table[k, k + 1 : size].dot(solution[k + 1 :])) // table[k, k]
    return solution, determinant


def _lift(matrix: np.ndarray, rhs: np.ndarray) -> tuple[np.ndarray, mpz] | None:
    try:
        numerators, denominator = _flint(matrix).solve(_flint(rhs)).numer_denom()
    except ZeroDivisionError:
        return None
    return _integers(numerators), mpz(int(denominator))


def _flint(integers: np.ndarray) -> Any:
    from flint import fmpz_mat

    return fmpz_mat([list(map(int, row)) for row in integers])


def _integers(matrix: Any) -> np.ndarray:
    return objects(mpz(int(entry)) for entry in matrix.entries()).reshape(matrix.nrows(), matrix.ncols())
