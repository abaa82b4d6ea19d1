"""scikit-learn's coordinate descent and its LARS. Both warn when they give up."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sklearn.linear_model import ElasticNet, LassoLars

from lassocert.conformance.adapters import versions
from lassocert.conformance.estimator import from_estimator
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver

TIGHT_MAX_ITER = 100_000


def descent() -> Solver:
    """ElasticNet, of which Lasso is the case l1_ratio = 1. A tighter tolerance gets more iterations."""
    usual, patient = from_estimator(ElasticNet()), from_estimator(ElasticNet(max_iter=TIGHT_MAX_ITER))
    default = usual.tolerances["default"]

    def fit(
        X: Any, y: Any, lam: float, *, tol: Any = default, predict_at: Any = None, **options: Any
    ) -> Answer:
        return (patient if tol < default else usual)(X, y, lam, tol=tol, predict_at=predict_at, **options)

    return replace(usual, name="sklearn", function=fit, versions=versions("scikit-learn"))


def lars() -> Solver:
    """It has no tolerance to set and claims the exact path, so the same call serves both tiers."""
    tolerances = {"default": None, "tight": None}
    return from_estimator(
        LassoLars(), name="sklearn-lars", tolerances=tolerances, versions=versions("scikit-learn")
    )
