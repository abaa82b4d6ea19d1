"""A scikit-learn style estimator as a solver."""

from __future__ import annotations

import copy
import sys
import warnings
from dataclasses import replace
from typing import Any

from lassocert.conformance.exchange import DEFAULT_OPTIONS, Answer
from lassocert.conformance.solver import Promise, Solver, keywords_of, tiers_from

_STRENGTH_NAMES = ("alpha", "lam")


def from_estimator(estimator: Any, **described: Any) -> Solver:
    """Each case fits a copy, with the case's options set on it and every other setting kept.

    `described` overrides fields of the `Solver`.
    """
    estimator = estimator() if isinstance(estimator, type) else estimator
    settings, strength, fit_keywords = interface_of(estimator)
    descends = _is_coordinate_descent(estimator)

    def fit(X: Any, y: Any, lam: float, *, predict_at: Any = None, **options: Any) -> Answer:
        model = copy.deepcopy(estimator)
        for_fit = {name: options.pop(name) for name in fit_keywords if name in options}
        options[strength] = lam
        if hasattr(model, "set_params"):
            model.set_params(**options)
        else:
            vars(model).update(options)
        with warnings.catch_warnings(record=True) as caught:
            model.fit(X, y, **for_fit)
        for item in caught:
            warnings.warn(item.message, stacklevel=1)
        gave_up = any(item.category.__name__ == "ConvergenceWarning" for item in caught)
        predicts = predict_at is not None and hasattr(model, "predict")
        return Answer(
            model.coef_,
            getattr(model, "intercept_", None),
            converged=False if gave_up else None,
            gap=getattr(model, "dual_gap_", None) if descends else None,
            predictions=model.predict(predict_at) if predicts else None,
        )

    package = type(estimator).__module__.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    float32 = described.get("float32", False)
    solver = Solver(
        name=type(estimator).__name__,
        options=tuple(name for name in DEFAULT_OPTIONS if name in settings or name in fit_keywords),
        tolerances=tiers_from(settings["tol"], float32) if "tol" in settings else {"default": None},
        sparse=_takes_sparse(estimator),
        promise=Promise("gap", factor=2.0) if descends else None,
        versions={package: str(version)} if version else {},
        function=fit,
    )
    return replace(solver, **described)


def interface_of(estimator: Any) -> tuple[dict[str, Any], str, list[str]]:
    """Its settings, the name of the one that is lam, and the options that go to `fit`."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else vars(estimator)
    strength = next((name for name in _STRENGTH_NAMES if name in settings), None)
    if strength is None:
        raise ValueError(f"{type(estimator).__name__} has no `alpha` or `lam`; wrap it in a function")
    return settings, strength, [name for name in DEFAULT_OPTIONS if name in keywords_of(estimator.fit)]


def _is_coordinate_descent(estimator: Any) -> bool:
    """scikit-learn's ElasticNet and its heirs stop at a gap of tol ||y||^2 / n, reported in `dual_gap_`."""
    module = sys.modules.get("sklearn.linear_model")
    return module is not None and isinstance(estimator, module.ElasticNet)


def _takes_sparse(estimator: Any) -> bool:
    try:
        return bool(estimator.__sklearn_tags__().input_tags.sparse)
    except AttributeError:
        return False
