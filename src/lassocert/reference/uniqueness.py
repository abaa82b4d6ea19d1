"""Whether an exact solution is the only one. The argument is in reference/solution-sets.md.

Solutions share their fit and their ridge-penalised coefficients, so they differ by a linear dependence among
the other columns whose correlation is at its threshold.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import ExactLimitError, ExactView
from lassocert.reference import linear
from lassocert.reference.simplex import Row, Tableau

MOST_COLUMNS = 2_000


def is_unique(view: ExactView, support: Sequence[int], tied: Mapping[int, int]) -> bool:
    """`support` lists the non-zeros of one solution. `tied` maps each of its zeros whose correlation is exactly
    at the threshold to the direction in which it may move: 1, -1, or 0 for either.
    """
    directions = movable(view, dict.fromkeys(support, 0) | dict(tied))
    free = {j for j, direction in directions.items() if not direction}
    if len(free) > view.n - view.problem.fit_intercept:
        return False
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
    if len(columns) > MOST_COLUMNS:
        raise ExactLimitError(
            f"{len(columns):,} columns are at their thresholds; solution sets are limited to {MOST_COLUMNS:,}"
        )
    if len(columns) <= view.n:
        matrix = view.gram(columns, columns) if columns else np.empty((0, 0), dtype=object)
    else:
        matrix = (np.array([view.column(j) for j in columns]).T - view.means(columns))[view.weights > 0]
    rows = {}
    for equation in linear.echelon(matrix * np.array([directions[j] or 1 for j in columns], dtype=object)):
        first, *rest = np.flatnonzero(equation)
        rows[columns[first]] = {columns[k]: -equation[k] for k in rest}
    return rows
