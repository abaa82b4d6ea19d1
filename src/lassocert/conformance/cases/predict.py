"""For a solver that predicts, its predictions must agree with its coefficients."""

from collections.abc import Iterator
from typing import Any

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import everyday, integers


def cases() -> Iterator[Case]:
    X, y, lam = everyday()
    fresh = integers("fresh", 9, 5, 4) + 4
    settings: dict[str, tuple[str, Any, dict[str, Any]]] = {
        "training-rows": ("standardising again in predict", X, {}),
        "new-rows": ("centring new rows on their own mean", fresh, {}),
        "one-row": ("scaling new rows by their own spread", fresh[:1], {}),
        "no-intercept": ("an intercept added though none was fitted", fresh, {"fit_intercept": False}),
        "standardized": ("coefficients and predictions in different units", fresh, {"standardize": True}),
        "weighted": ("centring on the unweighted mean", fresh, {"sample_weight": range(1, 17)}),
    }
    for name, (hunts, rows, options) in settings.items():
        yield case(f"predict/{name}", "core", hunts, X, y, lam, predict_at=rows, **options)
