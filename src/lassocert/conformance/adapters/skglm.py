"""skglm. It stops when no KKT violation is over tol. At its iteration limit only `stop_crit_` tells."""

from __future__ import annotations

from typing import Any

from skglm import ElasticNet, Lasso, WeightedLasso

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare

# Many problems never reach the tight tolerance, and its own 50,000 epochs then take a quarter of a minute.
DEFAULT_TOL, TIGHT_MAX_EPOCHS = 1e-4, 5000


def skglm() -> Solver:
    return declare(fit, name="skglm", sparse=True, promise="kkt", versions=versions("skglm"))


def fit(
    X: Any,
    y: Any,
    lam: float,
    *,
    fit_intercept: bool = True,
    l1_ratio: float = 1.0,
    penalty_factor: Any = None,
    positive: bool = False,
    tol: float = DEFAULT_TOL,
) -> Answer:
    settings = {"alpha": lam, "fit_intercept": fit_intercept, "positive": positive, "tol": tol}
    if tol < DEFAULT_TOL:
        settings["max_epochs"] = TIGHT_MAX_EPOCHS
    if penalty_factor is None:
        model = Lasso(**settings) if l1_ratio == 1 else ElasticNet(l1_ratio=l1_ratio, **settings)
    elif l1_ratio == 1:
        model = WeightedLasso(weights=penalty_factor, **settings)
    else:
        raise NotImplementedError("skglm has no estimator with both penalty factors and an L2 term")
    model.fit(X, y)
    return Answer(model.coef_, model.intercept_, converged=model.stop_crit_ <= tol)
