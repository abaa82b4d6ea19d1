"""statsmodels. It stops when a sweep moves no coefficient by tol. It never warns, and only OLS has a flag."""

from __future__ import annotations

from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS, WLS

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare

DEFAULT_TOL, DEFAULT_SWEEPS, TIGHT_SWEEPS = 1e-10, 50, 300


def statsmodels() -> Solver:
    return declare(fit, name="statsmodels", promise="step", versions=versions("statsmodels"))


def fit(
    X: Any,
    y: Any,
    lam: float,
    *,
    fit_intercept: bool = True,
    l1_ratio: float = 1.0,
    sample_weight: Any = None,
    penalty_factor: Any = None,
    tol: float = DEFAULT_TOL,
) -> Answer:
    alpha: Any = lam if penalty_factor is None else lam * penalty_factor
    if fit_intercept:  # A column of ones with no penalty, first, as `add_constant` puts it.
        alpha = np.append(0.0, alpha if np.ndim(alpha) else np.full(X.shape[1], alpha))
        X = np.column_stack([np.ones(len(X)), X])
    model = OLS(y, X) if sample_weight is None else WLS(y, X, weights=sample_weight)
    sweeps = TIGHT_SWEEPS if tol < DEFAULT_TOL else DEFAULT_SWEEPS
    result = model.fit_regularized(alpha=alpha, L1_wt=l1_ratio, cnvrg_tol=tol, maxiter=sweeps)
    intercept = result.params[0] if fit_intercept else 0.0
    return Answer(
        result.params[int(fit_intercept) :], intercept, converged=getattr(result, "converged", None)
    )
