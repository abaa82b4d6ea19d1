"""What the families are built from: exact numbers only, so that a case is the same on every machine.

Nothing here may change its output, since that would change the problems that published ids name.
"""

import hashlib
import math
from typing import Any

import numpy as np
from gmpy2 import mpq

TEXTBOOK = ([[1, 1], [1, -1], [-1, 1], [-1, -1]], [3, 1, -1, -3])
INTERCEPTS = {"": True, "-no-intercept": False}
"""The end of an id, and its `fit_intercept`."""


def exact(values: Any) -> np.ndarray:
    return np.array(values, dtype=object) * mpq(1)


def ten_to(power: int) -> mpq:
    return mpq(10) ** power


def integers(seed: str, bound: int, *shape: int) -> np.ndarray:
    """Whole numbers from -bound to bound (at most 127), fixed by `seed`."""
    stream = hashlib.shake_128(seed.encode()).digest(math.prod(shape))
    return exact([byte % (2 * bound + 1) - bound for byte in stream]).reshape(shape)


def hadamard(n: int) -> np.ndarray:
    """The n - 1 centred, orthogonal columns of signs; n is a power of two."""
    return exact([[(-1) ** (i & j).bit_count() for j in range(1, n)] for i in range(n)])


def regression(seed: str, n: int, p: int, carry: Any = 0) -> tuple[np.ndarray, np.ndarray]:
    """Uncentred columns of unequal spread, each with `carry` of the one before, and a sparse noisy signal."""
    X = integers(f"{seed} X", 16, n, p) / 8
    for j in range(1, p):
        X[:, j] += carry * X[:, j - 1]
    X = X * exact([mpq(2 + j % 3, 2) for j in range(p)]) + integers(f"{seed} means", 4, p) / 4
    signal = exact([[2, -1, 0, mpq(1, 2), 0, 0][j % 6] for j in range(p)])
    return X, X.dot(signal) + integers(f"{seed} noise", 16, n) / 16 + 1


def everyday() -> tuple[np.ndarray, np.ndarray, mpq]:
    """One easy problem for other families to distort. One coefficient of its solution is zero."""
    return *regression("everyday", 16, 4), mpq(1, 4)


def lambda_max(X: Any, y: Any, fit_intercept: bool = True) -> mpq:
    y = exact(y)
    return max(abs((y - y.sum() / len(y) * fit_intercept).dot(exact(X)))) / len(y)


def backwards(seed: str, coef: Any, correlations: Any) -> tuple[np.ndarray, np.ndarray]:
    """Centred, correlated X, and y, whose residual at `coef` has exactly the given correlations.

    X = H T with H'H = n I and T bidiagonal, so r = H z has X'r / n = T'z, which substitution solves.
    """
    p, signs = len(coef), hadamard(8)
    links = [mpq(1 if link > 0 else -1, 2) for link in integers(seed, 100, p)]
    X, z = signs[:, :p].copy(), exact(correlations)
    for j in range(1, p):
        X[:, j] += links[j] * signs[:, j - 1]
        z[j] -= links[j] * z[j - 1]
    return X, X.dot(exact(coef)) + signs[:, :p].dot(z) + signs[:, -1] / 2
