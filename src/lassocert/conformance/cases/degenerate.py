"""Constant columns, a constant target, and the smallest and widest shapes."""

from collections.abc import Iterator

import numpy as np

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, everyday, hadamard, lambda_max, regression


def cases() -> Iterator[Case]:
    for end, intercept in INTERCEPTS.items():
        for name, level, hunts, X, y, lam in _problems(intercept):
            yield case(f"degenerate/{name}{end}", level, hunts, X, y, lam, fit_intercept=intercept)
    X, y, lam = everyday()
    for name, value in (("zero", 0), ("constant", 0.1)):
        hunts = "standardising a column whose spread is zero, or only rounding error"
        design = np.insert(X[:15], 1, value, axis=1)
        yield case(
            f"degenerate/{name}-column-standardized", "core", hunts, design, y[:15], lam, standardize=True
        )


def _problems(intercept: bool) -> Iterator[tuple]:
    X, y, lam = everyday()
    hunts = "a division by a column's zero variance, or dropping a column that stands in for the intercept"
    for name, value in (("zero", 0), ("ones", 1), ("tenths", 0.1)):
        yield f"{name}-column", "core", hunts, np.insert(X[:15], 1, value, axis=1), y[:15] + 2, lam
    yield "only-constant-columns", "robust", hunts, np.full((4, 2), [1, 2]), [1, 2, 3, 6], lam
    yield "zero-X", "robust", "a lambda_max of zero", np.zeros((4, 2)), [1, 2, 3, 6], lam
    for name, value in (("zero", 0), ("constant", 3)):
        yield f"{name}-y", "robust", "a division by the spread of y", X, [value] * len(y), lam
    signs = hadamard(8)
    yield "uncorrelated-y", "core", "a lambda_max of zero", signs[:, :3], signs[:, 3], lam
    yield "exact-fit", "core", "a residual that vanishes with lam", X, X.dot([1, -2, 0, 1]), lam
    yield "one-row", "robust", "a variance with divisor n - 1", [[1, -3, 2]], [4], lam
    yield "one-entry", "robust", "an array squeezed to a scalar", [[2]], [3], lam
    yield "two-rows", "core", "columns that centring makes parallel", [[1, 0, 3], [-1, 1, 0]], [2, -1], lam
    yield "one-column", "core", "a matrix squeezed to a vector", X[:, :1], y, lam
    yield "square", "robust", "X taken for its transpose", *regression("square", 6, 6), lam
    for n, p in ((4, 9), (12, 40)):
        X, y = regression("wide", n, p)
        top = lambda_max(X, y, intercept)
        yield f"wide-{n}x{p}", "core", "a singular Gram matrix", X, y, top / 3
        yield f"wide-{n}x{p}-saturated", "robust", "a support that outgrows the rank", X, y, top / 1000
