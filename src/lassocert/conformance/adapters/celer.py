"""celer. It stops at a duality gap of tol ||y||^2 / n, and warns when it gives up."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from celer import ElasticNet

from lassocert.conformance.adapters import versions
from lassocert.conformance.estimator import from_estimator
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver


def celer() -> Solver:
    """Its Lasso makes the same call as its ElasticNet at l1_ratio = 1."""

    def fit(
        X: Any,
        y: Any,
        lam: float,
        *,
        l1_ratio: float = 1.0,
        penalty_factor: Any = None,
        predict_at: Any = None,
        **options: Any,
    ) -> Answer:
        if penalty_factor is not None and (penalty_factor == 0).any():
            raise NotImplementedError("celer takes no penalty factor of 0")
        model = ElasticNet(l1_ratio=l1_ratio, weights=penalty_factor)  # It declines l1_ratio = 0 itself.
        return from_estimator(model)(X, y, lam, predict_at=predict_at, **options)

    described = from_estimator(ElasticNet(), name="celer", versions=versions("celer", "scikit-learn"))
    return replace(described, options=(*described.options, "penalty_factor"), function=fit)
