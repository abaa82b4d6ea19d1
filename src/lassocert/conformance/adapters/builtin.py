"""`lassocert.solve`, by each of its methods."""

from __future__ import annotations

from functools import partial
from typing import Any

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import DEFAULT_OPTIONS, Answer
from lassocert.conformance.solver import Solver, declare
from lassocert.join import solve
from lassocert.problem import Problem


def _by(method: str, name: str) -> Solver:
    def fit(X: Any, y: Any, lam: float, *, tol: float = 1e-8, **options: Any) -> Answer:
        found = solve(Problem(X, y, lam, **options), method=method, tol=tol)
        return Answer(found.coef, found.intercept, converged=True, extra_precision=found.beyond_float64)

    return declare(fit, name=name, options=DEFAULT_OPTIONS, sparse=True, versions=versions("lassocert"))


auto = partial(_by, "auto", "builtin")
descent = partial(_by, "cd", "builtin-cd")
fista = partial(_by, "fista", "builtin-fista")
