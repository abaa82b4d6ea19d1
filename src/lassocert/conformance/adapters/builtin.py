"""`lassocert.solve`."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from lassocert.conformance.exchange import DEFAULT_OPTIONS, Answer
from lassocert.conformance.solver import Solver, declare


def builtin() -> Solver:
    from lassocert.join import solve
    from lassocert.problem import Problem

    def fit(X: Any, y: Any, lam: float, *, tol: float = 1e-8, **options: Any) -> Answer:
        found = solve(Problem(X, y, lam, **options), tol=tol)
        return Answer(found.coef, found.intercept, converged=True)

    versions = {"lassocert": version("lassocert")}
    return declare(fit, name="builtin", options=DEFAULT_OPTIONS, sparse=True, versions=versions)
