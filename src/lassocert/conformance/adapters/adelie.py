"""adelie. It stops when every step is small beside the variance of y. On failure it logs and sets `error`."""

from __future__ import annotations

from typing import Any

import adelie as ad
import numpy as np

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare

# Its tolerance bounds a squared step, so the tight tier's is squared too.
TOLERANCES = {"default": 1e-7, "tight": 1e-20}


def adelie() -> Solver:
    return declare(
        fit,
        name="adelie",
        tolerances=TOLERANCES,
        sparse=True,
        promise="scaled_step",
        versions=versions("adelie", "numpy"),
    )


def fit(
    X: Any,
    y: Any,
    lam: float,
    *,
    fit_intercept: bool = True,
    l1_ratio: float = 1.0,
    sample_weight: Any = None,
    penalty_factor: Any = None,
    positive: bool = False,
    tol: float = TOLERANCES["default"],
) -> Answer:
    # It warns about any other layout, and that warning must not excuse a wrong answer.
    matrix = np.asfortranarray(X) if isinstance(X, np.ndarray) else ad.matrix.sparse(X.tocsc())
    state = ad.grpnet(
        matrix,
        ad.glm.gaussian(y, weights=sample_weight),
        constraints=[ad.constraint.lower(np.zeros(1)) for _ in range(X.shape[1])] if positive else None,
        alpha=l1_ratio,
        penalty=penalty_factor,
        lmda_path=[lam],
        tol=tol,
        early_exit=False,
        intercept=fit_intercept,
        progress_bar=False,
    )
    if not len(state.lmdas):
        return Answer(status="refused", message=state.error or "it returned no solution")
    said = [state.error] if state.error else []
    return Answer(state.betas[-1], state.intercepts[-1], warnings=said, lam=state.lmdas[-1])
