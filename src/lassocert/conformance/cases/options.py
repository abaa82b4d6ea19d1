"""Options together, where each may work alone."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, exact, integers, regression, ten_to

_WEIGHTS = [1, 5, 1, 2, 1, 9, 3, 1, 4, 1, 1, 7, 2, 1, 6, 1]
_FACTORS = [1, 4, 0.25, 0.5, 2]
_RATIOS = {"lasso": 1, "elastic": 0.5, "ridge": 0}
_LAM = 0.375


def cases() -> Iterator[Case]:
    X, _ = regression("options", 16, 5)
    X[integers("holes", 1, 16, 5) == 0] = 0
    y = X.dot(exact([2, -1, 0, 1, 0])) + integers("options noise", 8, 16) / 4 + 3
    storage = {"sparse": {"sparse": "csc"}}
    weights = {"weighted": {"sample_weight": _WEIGHTS}}
    positive = {"positive": {"positive": True}}
    standardized = {"standardized": {"standardize": True}}
    factors = {"factors": {"penalty_factor": _FACTORS}}
    mixes = [
        *_mixes({}, storage | weights | positive, _RATIOS),
        *_mixes(standardized, weights, ["lasso", "elastic"]),
        *_mixes(factors, positive, ["lasso", "elastic"]),
        *_mixes(storage | standardized, {}, ["lasso"]),
        *_mixes(storage | weights | positive | standardized | factors, {}, ["elastic"]),
    ]
    for name, options in mixes:
        hunts = "an option that is ignored or misread in this combination"
        yield case(f"options/{name}", "core", hunts, X, y, _LAM, **options)
    for name, level, hunts, options in _edges():
        yield case(f"options/{name}", level, hunts, X, y, _LAM, **options)
    for end, intercept in INTERCEPTS.items():
        signs: dict[str, Any] = {"positive": True, "fit_intercept": intercept}
        hunts = "a sign constraint that binds on every column"
        yield case(
            f"options/positive-all-bound{end}", "core", hunts, abs(X), -abs(X).sum(axis=1), _LAM, **signs
        )
        hunts = "a path that ends at the last breakpoint of the constrained problem"
        yield case(f"options/positive-small-lam{end}", "core", hunts, X, y, 1 / 64, **signs)
    hunts = "a sparse column with no stored entry"
    yield case(
        "options/sparse-empty-column", "core", hunts, np.insert(X, 2, 0, axis=1), y, _LAM, sparse="csc"
    )
    hunts = "an n against n - 1 slip in the standard deviation"
    yield case("options/standardized-few-rows", "core", hunts, X[:4, :2], y[:4], _LAM, standardize=True)


def _mixes(always: dict[str, Any], sometimes: dict[str, Any], penalties: Any) -> Iterator[tuple[str, Any]]:
    for penalty, end, *switches in product(penalties, INTERCEPTS, *[(False, True)] * len(sometimes)):
        chosen = always | {name: sometimes[name] for name, on in zip(sometimes, switches, strict=True) if on}
        options = {key: value for part in chosen.values() for key, value in part.items()}
        name = "-".join([penalty, *chosen]) + end
        yield name, {**options, "l1_ratio": _RATIOS[penalty], "fit_intercept": INTERCEPTS[end]}


def _edges() -> Iterator[tuple]:
    weights = exact(_WEIGHTS)
    yield "sparse-rows", "core", "CSR indices read as CSC", {"sparse": "csr"}
    yield "weights-equal", "core", "weights that are not normalised", {"sample_weight": [3] * 16}
    yield "weights-sum-to-one", "core", "weights divided by n", {"sample_weight": weights / weights.sum()}
    yield "weights-with-zeros", "core", "counting rows of weight zero", {"sample_weight": weights - 1}
    for power in (-12, 12):
        hunts = "an absolute threshold on the weights"
        yield f"weights-1e{power}", "robust", hunts, {"sample_weight": weights * ten_to(power)}
    uneven = [ten_to(row % 8) for row in range(16)]
    yield "weights-uneven", "robust", "a few rows that swamp the rest", {"sample_weight": uneven}
    yield "factors-equal", "core", "penalty factors rescaled to sum to p", {"penalty_factor": [3] * 5}
    yield "factors-one-zero", "core", "an unpenalised column", {"penalty_factor": [1, 1, 0, 1, 1]}
    yield "factors-all-zero", "robust", "a division by the factors' sum", {"penalty_factor": [0] * 5}
    yield "factors-uneven", "robust", "one huge factor", {"penalty_factor": [1e12, 1, 1e-12, 1, 1]}
    yield "nearly-ridge", "robust", "a division by l1_ratio", {"l1_ratio": 1e-9}
    yield "nearly-lasso", "core", "a ridge term that all but vanishes", {"l1_ratio": 1 - 2**-30}
