"""Ordinary data: correlated, uncentred columns of unequal spread."""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, integers, lambda_max, regression

_DESIGNS = {"weak": (24, 6, mpq(1, 4)), "strong": (32, 6, mpq(3, 4)), "opposed": (32, 12, mpq(-1, 2))}


def cases() -> Iterator[Case]:
    for end, intercept in INTERCEPTS.items():
        for name, hunts, X, y, divisors in _problems():
            top = lambda_max(X, y, intercept)
            for divisor in divisors:
                id = f"correlated/{name}-lam-over-{divisor}{end}"
                yield case(id, "core", hunts, X, y, top / divisor, fit_intercept=intercept)
    for name, (n, p, carry) in _DESIGNS.items():
        X, y = regression(name, n, p, carry)
        yield case(f"correlated/{name}-lam-zero", "robust", "a division by lam", X, y, 0)
        hunts = "a duality gap that cannot close at a tiny lam"
        yield case(f"correlated/{name}-lam-tiny", "robust", hunts, X, y, 1e-9)


def _problems() -> Iterator[tuple]:
    for name, (n, p, carry) in _DESIGNS.items():
        hunts = "stopping before the KKT conditions hold"
        yield name, hunts, *regression(name, n, p, carry), (2, 10, 100)
    X, y = regression("uncentred", 24, 4)
    yield "uncentred", "an intercept fitted apart from the coefficients", X + 3, y - 5, (4, 50)

    u, v, w = integers("hidden", 8, 3, 32)
    hunts = "screening out for good a column that matters only once another is in"
    yield "suppressor", hunts, np.column_stack([u + v, v, w]), u, (8, 50)
    hunts = "never dropping a column that entered early"
    X = np.column_stack([u, v, (u + v) * 3 / 4 + w / 2])
    yield "decoy", hunts, X, u + v - w / 8, (3, 20, 200)
    X = integers("block", 8, 32, 6) + u[:, None]
    hunts = "simultaneous updates, which diverge on a block of correlated columns"
    yield "block", hunts, X, X[:, :4].sum(axis=1) + v, (4, 50)
