"""The built-in designs. Each returns X and the coefficients that make y = X b, with no noise.

The penalty leaves a residual anyway. Noise would be amplified by the condition number, and the Lasso would
answer by dropping the very columns that make the problem hard.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

Made = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Design:
    make: Callable[..., Made]
    """Of a random generator, `rows`, and one value of each axis."""
    axes: Mapping[str, Sequence[float]]
    """The axes that shape it, with their default values."""


def spectrum(rng: Generator, rows: int, columns: int, condition: float) -> Made:
    """Two thirds of the columns carry the signal, with singular values from 1 down to 1/condition.

    The signs of the coefficients are the first right singular vector, so the penalty pulls along the
    best-determined direction and all those columns stay in the solution. The others are independent decoys.
    """
    used = columns - columns // 3
    if rows <= used:
        raise ValueError(f"the spectrum design needs more than {used} samples for {columns} columns")
    coef = _signal(rng, used)
    left = _orthonormal_after(np.ones(rows), used, rng)[:, 1:]
    right = _orthonormal_after(np.sign(coef), used - 1, rng)
    carrying = np.sqrt(rows) * (left * np.geomspace(1, 1 / condition, used)) @ right.T
    decoys = rng.standard_normal((rows, columns - used)) / np.sqrt(used)
    return np.hstack([carrying, decoys]), np.pad(coef, (0, columns - used))


def near_duplicates(rng: Generator, rows: int, columns: int, condition: float) -> Made:
    """Independent columns, except that the first two differ by about 2/condition and share a sign."""
    X = rng.standard_normal((rows, columns))
    X[:, 1] = X[:, 0] + 2 / condition * X[:, 1]
    coef = np.pad(_signal(rng, columns - columns // 3), (0, columns // 3))
    coef[1] = np.copysign(coef[1], coef[0])
    return X, coef


def autoregressive(rng: Generator, rows: int, columns: int, correlation: float) -> Made:
    """Gaussian columns, where columns j and k have correlation `correlation`^|j - k|."""
    X = rng.standard_normal((rows, columns))
    for j in range(1, columns):
        X[:, j] = correlation * X[:, j - 1] + np.sqrt((1 - correlation) * (1 + correlation)) * X[:, j]
    return X, _every_other(rng, columns)


def hilbert(rng: Generator, rows: int, columns: int) -> Made:
    return 1 / (1 + np.add.outer(np.arange(rows), np.arange(columns))), _every_other(rng, columns)


def vandermonde(rng: Generator, rows: int, columns: int) -> Made:
    """The powers 1 to `columns` of evenly spaced points in [0, 1]."""
    return np.linspace(0, 1, rows)[:, None] ** np.arange(1, columns + 1), _every_other(rng, columns)


def _signal(rng: Generator, count: int) -> np.ndarray:
    return rng.choice([-1.0, 1.0], count) * rng.uniform(1, 2, count)


def _every_other(rng: Generator, count: int) -> np.ndarray:
    return np.abs(_signal(rng, count)) * (np.arange(count) % 2 == 0)


def _orthonormal_after(first: np.ndarray, more: int, rng: Generator) -> np.ndarray:
    return np.linalg.qr(np.column_stack([first, rng.standard_normal((len(first), more))]))[0]


_CONDITIONS = tuple(float(f"1e{power}") for power in range(17))
DESIGNS = {
    "spectrum": Design(spectrum, {"columns": (12,), "condition": _CONDITIONS}),
    "near-duplicates": Design(near_duplicates, {"columns": (12,), "condition": _CONDITIONS}),
    "ar1": Design(
        autoregressive,
        {"columns": (12,), "correlation": (0, 0.5, *(float(f"0.{'9' * k}") for k in range(1, 9)))},
    ),
    "hilbert": Design(hilbert, {"columns": range(2, 17, 2)}),
    "vandermonde": Design(vandermonde, {"columns": range(2, 25, 2)}),
}
