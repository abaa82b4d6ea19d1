"""Columns that are exactly dependent, so that the solution is often not unique."""

from collections.abc import Iterator

import numpy as np

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, everyday, exact, integers


def cases() -> Iterator[Case]:
    X, y, lam = everyday()
    first, second, idle = X[:, 0], X[:, 1], X[:, 2]
    added = {
        "duplicate": ("a singular active set", [first]),
        "triplicate": ("a copy counted more than once", [first, first]),
        "duplicate-idle": ("copies of a column outside the support", [idle]),
        "negated": ("copies whose coefficients must have opposite signs", [-first]),
        "doubled": ("keeping the dearer of two parallel columns", [2 * first]),
        "averaged": ("a column tied with two others along the whole path", [(first - second) / 2]),
        "summed": ("keeping two columns when their sum is cheaper", [first - second]),
    }
    designs = {name: (hunts, np.column_stack([X, *more]), y) for name, (hunts, more) in added.items()}
    groups = np.eye(4)[np.arange(16) % 4]
    effects = exact(groups).dot([3, 1, -1, -4]) + integers("groups", 4, 16) / 8
    hunts = "indicator columns that sum to the intercept's"
    designs["one-hot"] = hunts, groups, effects
    designs["two-one-hots"] = hunts, np.hstack([groups, np.eye(2)[np.arange(16) // 8]]), effects + y / 2
    for name, (hunts, design, target) in designs.items():
        for end, intercept in INTERCEPTS.items():
            yield case(f"dependent/{name}{end}", "core", hunts, design, target, lam, fit_intercept=intercept)
    for name in ("duplicate", "negated", "one-hot"):
        problem = designs[name][1:]
        hunts = "an unequal split between copies, which a ridge term forbids"
        yield case(f"dependent/{name}-elastic", "core", hunts, *problem, 2 * lam, l1_ratio=0.5)
        hunts = "a singular active set under a sign constraint"
        yield case(f"dependent/{name}-positive", "core", hunts, *problem, lam, positive=True)
        yield case(f"dependent/{name}-lam-zero", "robust", "singular least squares", *problem, 0)
