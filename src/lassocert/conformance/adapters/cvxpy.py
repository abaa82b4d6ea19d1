"""CVXPY with Clarabel, on the objective as it is written. It reports through `status`."""

from __future__ import annotations

from typing import Any

import cvxpy as cp
import numpy as np

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare


def cvxpy() -> Solver:
    return declare(fit, name="cvxpy", sparse=True, promise="conic", versions=versions("cvxpy", "clarabel"))


def fit(
    X: Any,
    y: Any,
    lam: float,
    *,
    fit_intercept: bool = True,
    l1_ratio: float = 1.0,
    sample_weight: Any = None,
    penalty_factor: Any = None,
    positive: bool = False,
    tol: float = 1e-8,
) -> Answer:
    n, p = X.shape
    weights = np.ones(n) if sample_weight is None else sample_weight
    weights = weights / weights.max()  # So that their sum cannot overflow.
    factors = np.ones(p) if penalty_factor is None else penalty_factor
    coef, intercept = cp.Variable(p, nonneg=positive), cp.Variable() if fit_intercept else cp.Constant(0.0)
    objective = weights / (2 * weights.sum()) @ cp.square(y - intercept - X @ coef)
    if l1_ratio != 0:
        objective += lam * l1_ratio * factors @ cp.abs(coef)
    if l1_ratio != 1:
        objective += lam * (1 - l1_ratio) / 2 * factors @ cp.square(coef)
    problem = cp.Problem(cp.Minimize(objective))
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol)
    if coef.value is None:
        return Answer(status="refused", message=f"the status is {problem.status}")
    found: Any = intercept.value
    return Answer(coef.value, found, converged=problem.status == cp.OPTIMAL)
