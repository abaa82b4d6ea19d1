"""scikit-learn's coordinate descent and its LARS."""

from __future__ import annotations

from typing import Any

from lassocert.conformance.estimator import from_estimator
from lassocert.conformance.solver import Solver
from lassocert.support.extras import require


def descent() -> Solver:
    """ElasticNet, of which Lasso is the case l1_ratio = 1."""
    return from_estimator(_models().ElasticNet(), name="sklearn")


def lars() -> Solver:
    """It has no tolerance to set and claims the exact path, so the same call serves both tiers."""
    tolerances = {"default": None, "tight": None}
    return from_estimator(_models().LassoLars(), name="sklearn-lars", tolerances=tolerances)


def _models() -> Any:
    return require("sklearn.linear_model", "sklearn")
