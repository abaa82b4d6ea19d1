"""Input that states no problem. Only a refusal or a warning passes."""

from collections.abc import Iterator
from math import inf, nan
from typing import Any

import numpy as np

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import everyday


def cases() -> Iterator[Case]:
    X, y, lam = everyday()
    weights, factors = np.ones(len(y)), np.ones(X.shape[1])
    changes: dict[str, dict[str, Any]] = {
        "nan-in-X": {"X": _spoilt(X, nan)},
        "inf-in-X": {"X": _spoilt(X, inf)},
        "nan-in-sparse-X": {"X": _spoilt(X, nan), "sparse": "csc"},
        "nan-in-X-no-intercept": {"X": _spoilt(X, nan), "fit_intercept": False},
        "nan-in-y": {"y": _spoilt(y, nan)},
        "inf-in-y": {"y": _spoilt(y, -inf)},
        "short-y": {"y": y[:-1]},
        "no-rows": {"X": X[:0], "y": y[:0]},
        "negative-lam": {"lam": -lam},
        "negative-lam-no-intercept": {"lam": -lam, "fit_intercept": False},
        "nan-lam": {"lam": nan},
        "l1-ratio-above-one": {"l1_ratio": 1.5},
        "l1-ratio-below-zero": {"l1_ratio": -0.5},
        "negative-weight": {"sample_weight": _spoilt(weights, -20)},
        "nan-weight": {"sample_weight": _spoilt(weights, nan)},
        "all-weights-zero": {"sample_weight": 0 * weights},
        "short-weights": {"sample_weight": weights[:-1]},
        "negative-factor": {"penalty_factor": _spoilt(factors, -1)},
        "short-factors": {"penalty_factor": factors[:-1]},
    }
    for name, change in changes.items():
        problem = {"X": X, "y": y, "lam": lam, **change}
        yield case(f"invalid/{name}", "extreme", "an answer to input that has none", **problem)


def _spoilt(values: np.ndarray, value: float) -> np.ndarray:
    spoilt = values.astype(float)
    spoilt.flat[2] = value
    return spoilt
