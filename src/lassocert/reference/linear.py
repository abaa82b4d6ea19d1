"""Exact linear algebra on object arrays of rationals, done by FLINT."""

import numpy as np
from flint import fmpq, fmpq_mat
from gmpy2 import mpq

from lassocert.certificate.exact_products import objects


def solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`inverse(matrix) @ right`, for an invertible matrix and a 2-D `right`."""
    return _from_flint(_to_flint(matrix).solve(_to_flint(right))) if right.size else right


def echelon(matrix: np.ndarray) -> np.ndarray:
    """The non-zero rows of the reduced row echelon form."""
    reduced, rank = _to_flint(matrix).rref()
    return _from_flint(reduced)[:rank]


def _to_flint(matrix: np.ndarray) -> fmpq_mat:
    return fmpq_mat(*matrix.shape, [fmpq(int(q.numerator), int(q.denominator)) for q in matrix.flat])


def _from_flint(matrix: fmpq_mat) -> np.ndarray:
    entries = objects(mpq(int(q.p), int(q.q)) for q in matrix.entries())
    return entries.reshape(matrix.nrows(), matrix.ncols())
