"""Seeded problems and answers that are hard on error bounds."""

import math
from functools import partial

import numpy as np
from scipy import sparse

import lassocert as lc
from lassocert.problem.streams import Part, Stream


def design(rng):
    n, p = rng.integers(1, 20) if rng.random() < 0.997 else rng.integers(1000, 9000), rng.integers(1, 11)
    X = rng.integers(-2, 3, (n, p)).astype(float) if rng.random() < 0.5 else rng.standard_normal((n, p))
    for _ in range(rng.integers(3)):
        j, k, m = rng.integers(p, size=3)
        nearly = X[:, k] + 10.0 ** -rng.integers(1, 15) * rng.standard_normal(n)
        offset = X[:, j] + 10.0 ** rng.integers(12)
        X[:, j] = [X[:, k], -X[:, k], (X[:, k] + X[:, m]) / 2, rng.integers(3), nearly, offset][
            rng.integers(6)
        ]
    y = rng.integers(-3, 4, n).astype(float) if rng.random() < 0.5 else rng.standard_normal(n)
    return X, y * rng.choice([1, 1, 1, 1e-6, 0]) + X @ (rng.integers(-1, 2, p) * rng.integers(2))


def options(rng, n, p):
    def factors(size):
        span = rng.choice([60, 60, 200])
        uneven = rng.random(size) * 2.0 ** rng.integers(-span, span, size)
        values = [rng.integers(3, size=size), rng.random(size) * (rng.random(size) < 0.8), uneven]
        return values[rng.integers(3)].astype(float) if rng.random() < 0.35 else None

    weights = factors(n)
    if weights is not None:
        weights[rng.integers(n)] = 1
        weights *= 2.0 ** rng.choice([0, 0, -1000, 800])
    return {
        "fit_intercept": rng.random() < 0.6,
        "standardize": rng.random() < 0.25,
        "positive": rng.random() < 0.2,
        "l1_ratio": rng.choice([1, 1, 1, 1, 0.5, 0, rng.random(), 1 - 2.0**-53]),
        "sample_weight": weights,
        "penalty_factor": factors(p),
    }


def generate(rng):
    """A problem whose X is in memory."""
    X, y = design(rng)
    chosen = options(rng, *X.shape)
    lam = rng.choice([0, 0.25, 0.5, 1, rng.random(), rng.random() / 10, 10 ** -rng.uniform(0, 20)])
    if rng.random() < 0.15:
        X = X.astype(np.float32)
    elif rng.random() < 0.4:
        x_power, y_power = (int(power) for power in rng.integers(-1000, 1001, 2) // rng.choice([1, 1, 8]))
        spread = rng.choice([0, 0, 30, 300])
        powers = (x_power + rng.integers(-spread, spread + 1, X.shape[1])).clip(-1070, 1000)
        X = np.ldexp(X, np.minimum(powers, 1020 - np.frexp(np.abs(X).max(axis=0))[1]))
        y = np.ldexp(y, min(y_power, 1020 - math.frexp(np.abs(y).max())[1]))
        lam = math.ldexp(lam, max(-1070, min(1020, y_power + (0 if chosen["standardize"] else x_power))))
    if chosen["sample_weight"] is not None and rng.random() < 0.3:
        for values in (X, y)[: rng.integers(1, 3)]:
            ignored = chosen["sample_weight"] == 0
            huge = float(np.finfo(values.dtype).max) ** rng.choice([0.1, 0.5, 1])
            values[ignored] = huge * rng.uniform(-1, 1, values[ignored].shape)
    stores = [np.asarray, np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array, untidy_sparse]
    store = stores[rng.integers(len(stores))]
    return lc.Problem(store(X, rng) if store is untidy_sparse else store(X), y, lam, **chosen)


def untidy_sparse(X, rng):
    """With stored zeros, duplicates, unsorted indices and 64-bit indices."""
    kind, lines = (sparse.csr_array, X) if rng.random() < 0.5 else (sparse.csc_array, X.T)
    parts = np.hstack([lines / 2, lines - lines / 2])[:, ::-1]
    kept = (parts != 0) | (rng.random(parts.shape) < 0.3)
    indices = lines.shape[1] - 1 - kept.nonzero()[1] % lines.shape[1]
    return kind((parts[kept], indices, np.append(0, kept.sum(axis=1).cumsum())), shape=X.shape)


def streamed(X, heights):
    """Parts of these heights, each read in two chunks, one in each memory order."""

    def part(rows):
        top, bottom = np.array_split(rows, 2)
        chunks = [np.ascontiguousarray(top), np.asfortranarray(bottom)]
        return Part(len(rows), partial(list, [chunk for chunk in chunks if len(chunk)]))

    return Stream([part(rows) for rows in np.split(X, np.cumsum(heights)[:-1])], X.shape[1])


@np.errstate(all="ignore")
def candidate(rng, coef, intercept):
    """From the rounded solution, which is given, to a wild answer."""
    kind, size, p = rng.integers(8), 10 ** -rng.uniform(0, 16), len(coef)
    if kind in (2, 3, 4):
        coef = coef * (1 + size * rng.standard_normal(p))
    elif kind == 5:
        coef[rng.integers(p)] += size * rng.standard_normal() * (np.abs(coef).max() or 1)
    elif kind == 6:
        coef, intercept = coef * rng.integers(2, size=p), intercept * (1 + size)
    elif kind == 7:
        coef = coef + rng.integers(-1, 2, p) * 2.0 ** rng.choice([0, 60, -1074, 1000])
    return np.nan_to_num(coef), float(np.nan_to_num(intercept))
