"""Columns as exact combinations of a solution's non-zero columns. Floats only suggest which to try."""

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import ExactView
from lassocert.certificate.surds import power_of_two
from lassocert.reference.factors import Factor
from lassocert.reference.linear import solve_exactly
from lassocert.reference.scaled import Scaled
from lassocert.reference.simplex import Row

_BATCH = 128
_NEGLIGIBLE_SHARE = power_of_two(-20)


def relate(scaled: Scaled, factor: Factor, support: np.ndarray, columns: np.ndarray) -> dict[int, Row] | None:
    """For each of `columns`, the a_k with x = sum_k a_k x_k, centred, over support columns without ridge.

    None if a column is no such combination, or if one exact solve on the whole support would be cheaper.
    """
    view = scaled.view
    if not len(columns):
        return {}
    parents = support[view.ridges(support) == 0]
    relations: dict[int, Row] = {j: {} for j in columns[view.variances(columns) == 0].tolist()}
    relations |= _copies(view, parents, np.setdiff1d(columns, list(relations)))
    others, budget = np.setdiff1d(columns, list(relations)), len(support) ** 3
    variances, units = view.variances(support), scaled.units(support)
    for start in range(0, len(others), _BATCH):
        batch = others[start : start + _BATCH]
        for j, border, variance in zip(
            batch.tolist(), view.gram(batch, support), view.variances(batch), strict=True
        ):
            if len(places := np.flatnonzero(border**2 == variances * variance)[:1]):
                gram = variances[places, None]
            else:
                sizes = abs(factor.solve(border / units))
                places = np.flatnonzero(sizes > sizes.max() * _NEGLIGIBLE_SHARE)
                if not len(places) or (budget := budget - len(places) ** 3) <= 0:
                    return None
                gram = view.gram(support[places], support[places])
            if view.ridges(support[places]).any():
                return None
            shares = solve_exactly(gram, border[places, None])
            if shares is None or shares[:, 0].dot(border[places]) != variance:
                return None
            relations[j] = {k: a for k, a in zip(support[places].tolist(), shares[:, 0], strict=True) if a}
    return relations


def _copies(view: ExactView, parents: np.ndarray, columns: np.ndarray) -> dict[int, Row]:
    """The columns that equal a parent entry by entry, which takes no product to show."""

    def fingerprints(chosen: np.ndarray) -> list[tuple[mpq, mpq]]:
        return list(zip(view.targets(chosen), view.mean_squares(chosen), strict=True))

    known = dict(zip(fingerprints(parents), parents.tolist(), strict=True))
    pairs = [
        (j, known[f]) for j, f in zip(columns.tolist(), fingerprints(columns), strict=True) if f in known
    ]
    if not pairs:
        return {}
    left, right = (view.problem.X[:, side] for side in np.array(pairs).T)
    differences = np.ravel((left != right).sum(axis=0))
    return {j: {k: mpq(1)} for (j, k), count in zip(pairs, differences, strict=True) if not count}
