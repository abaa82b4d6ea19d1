"""Whether an exact solution is the only one. The argument is in reference/solution-sets.md.

Solutions share their fit and their ridge-penalised coefficients, so they differ by a linear dependence among
the other columns whose correlation is at its threshold.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import ExactView
from lassocert.reference.proof import Proof
from lassocert.reference.simplex import Row, Tableau

MOST_COLUMNS = 2_000


def is_unique(view: ExactView, signs: np.ndarray, proof: Proof) -> bool | None:
    """`signs` are those of the proved solution. None means too many ties to decide."""
    ties = proof.ties
    if not ties or proof.ties_are_spanned:  # The non-zeros can make room for any column in their span.
        return not (ties and movable(view, ties))
    directions = movable(view, dict.fromkeys(np.flatnonzero(signs).tolist(), 0) | dict(ties))
    free = {j for j, direction in directions.items() if not direction}
    if len(free) > view.n - view.problem.fit_intercept:
        return False
    if len(directions) > MOST_COLUMNS:
        return None
    rows = dependences(view, dict(sorted(directions.items(), key=lambda item: item[0] not in free)))
    if not free <= rows.keys():
        return False
    cone = Tableau(rows, dict.fromkeys(rows, mpq(0)), free)
    return cone.maximise(dict.fromkeys(directions.keys() - rows.keys(), mpq(1))) is None


def movable(view: ExactView, directions: Mapping[int, int]) -> dict[int, int]:
    """Leave out the columns that a ridge term pins, and those that `standardize` sets to 0."""
    columns = list(directions)
    kept = view.ridges(columns) == 0
    if view.problem.standardize:
        kept &= view.variances(columns) != 0
    return {int(j): int(directions[j]) for j, keep in zip(columns, kept, strict=True) if keep}


def dependences(view: ExactView, directions: Mapping[int, int]) -> dict[int, Row]:
    """Every change d of these coefficients that keeps the fit: d_i = sum_j rows[i][j] d_j, for any d_j.

    A column of direction -1 is negated first. The keys are the earliest columns that form a basis.
    """
    columns = list(directions)
    if not columns:
        return {}
    if len(columns) <= view.n:
        matrix = view.gram(columns, columns)
    else:
        matrix = (np.array([view.column(j) for j in columns]).T - view.means(columns))[view.weights > 0]
    rows = {}
    for equation in echelon(matrix * np.array([directions[j] or 1 for j in columns], dtype=object)):
        first, *rest = (k for k, entry in enumerate(equation) if entry)
        rows[columns[first]] = {columns[k]: -mpq(int(equation[k].p), int(equation[k].q)) for k in rest}
    return rows


def echelon(matrix: np.ndarray) -> list[list[Any]]:
    """The non-zero rows of the reduced row echelon form."""
    from flint import fmpq, fmpq_mat

    entries = [fmpq(int(entry.numerator), int(entry.denominator)) for entry in matrix.flat]
    reduced, rank = fmpq_mat(len(matrix), matrix.shape[1], entries).rref()
    return reduced.tolist()[:rank]
