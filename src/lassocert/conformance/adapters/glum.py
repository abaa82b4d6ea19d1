"""glum. It stops when the KKT violations on unit-variance columns sum to under tol, and warns otherwise."""

from __future__ import annotations

from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare


def glum() -> Solver:
    return declare(fit, name="glum", sparse=True, promise="kkt_sum", versions=versions("glum", "tabmat"))


def fit(
    X: Any,
    y: Any,
    lam: float,
    *,
    fit_intercept: bool = True,
    standardize: bool = False,
    l1_ratio: float = 1.0,
    sample_weight: Any = None,
    penalty_factor: Any = None,
    positive: bool = False,
    tol: float = 1e-4,
) -> Answer:
    if standardize and not fit_intercept:
        raise NotImplementedError("glum standardises only with an intercept")
    factors = {} if penalty_factor is None else {"P1": penalty_factor, "P2": penalty_factor}
    model = GeneralizedLinearRegressor(
        family="normal",
        alpha=lam,
        l1_ratio=l1_ratio,
        fit_intercept=fit_intercept,
        scale_predictors=standardize,
        lower_bounds=np.zeros(X.shape[1]) if positive else None,
        gradient_tol=tol,
        **factors,
    )
    model.fit(X, y, sample_weight=sample_weight)
    return Answer(model.coef_, model.intercept_)
