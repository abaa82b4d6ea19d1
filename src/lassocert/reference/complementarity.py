"""The exact minimum of a convex quadratic over z >= 0, by symmetric principal pivoting (Dantzig; van de Panne
and Whinston). The matrix is rational; the linear term may hold square roots.
"""

import numpy as np

from lassocert.certificate.exact_products import objects
from lassocert.reference.simplex import Tableau


def minimise(matrix: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """A z >= 0 with w = matrix @ z + linear >= 0 and w.z = 0, whose non-zeros have independent columns.

    `matrix` is symmetric and positive semi-definite, and the minimum must exist. Each round raises one z_k
    until w_k = 0. That lowers the quadratic, so no basis comes twice.
    """
    size = len(linear)  # Variable k is w_k, and variable size + k is z_k.
    rows = {k: {size + j: entry for j, entry in enumerate(matrix[k]) if entry} for k in range(size)}
    tableau = Tableau(rows, dict(enumerate(linear)), ())
    while (k := min(range(size), key=tableau.value, default=None)) is not None and tableau.value(k) < 0:
        while k in rows:
            rates = {i: row.get(size + k, 0) for i, row in rows.items()}
            blocking = [i for i, rate in rates.items() if (rate > 0 if i == k else i >= size and rate < 0)]
            _, leaving = min((tableau.value(i) / -rates[i], i) for i in blocking)
            tableau.pivot((leaving + size) % (2 * size), leaving)
    return objects(tableau.value(size + k) for k in range(size))
