"""Small integers, on which correlations tie exactly. Continuous data hides these faults."""

from collections.abc import Iterator

import numpy as np

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, exact, hadamard, integers, lambda_max

_DRAWS = 8


def cases() -> Iterator[Case]:
    hunts = "a path that admits one of several tied columns and oversteps"
    for size in (2, 4):
        X, y = np.eye(size), np.ones(size)
        yield case(f"ties/identity-{size}", "core", hunts, X, y, 0.5 / size, fit_intercept=False)
    signs = hadamard(8)[:, :4]
    patterns = {"first": [2, 2, 1, 0], "later": [3, 1, 1, 0], "opposite": [2, -2, 1, -1], "all": [1, 1, 1, 1]}
    for end, intercept in INTERCEPTS.items():
        for name, slopes in patterns.items():
            y = signs.dot(exact(slopes))
            yield case(f"ties/orthogonal-{name}{end}", "core", hunts, signs, y, 0.5, fit_intercept=intercept)
        for n, p in ((4, 3), (8, 5)):
            for draw in range(_DRAWS):
                X, y = _tied(f"{n} {p} {draw} {intercept}", n, p, intercept)
                id, lam = f"ties/integers-{n}x{p}-{'abcdefgh'[draw]}{end}", lambda_max(X, y, intercept) / 8
                yield case(id, "core", "cycling or a wrong step at a tie", X, y, lam, fit_intercept=intercept)


def _tied(seed: str, n: int, p: int, intercept: bool) -> tuple[np.ndarray, np.ndarray]:
    """The first draw on which no column is constant and two tie for the largest correlation."""
    while True:
        seed += "'"
        X, y = integers(f"{seed} X", 1, n, p), integers(f"{seed} y", 2, n)
        *_, second, first = sorted(abs((n * y - y.sum() * intercept).dot(X)))
        if first == second > 0 and (X[0] != X).any(axis=0).all():
            return X, y
