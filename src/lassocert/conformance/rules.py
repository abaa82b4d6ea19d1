"""The rules that every answer must meet. docs/judging.md gives the reasons."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from lassocert.conformance.measures import Measures, shown
from lassocert.conformance.result import Finding
from lassocert.conformance.truth import Truth


class Limits(NamedTuple):
    eps: mpq
    tau: mpq


TIER_LIMITS = {
    "default": Limits(eps=mpq(1, 10**3), tau=mpq(1, 10**3)),
    "tight": Limits(eps=mpq(1, 10**8), tau=mpq(1, 10**6)),
}


def allowed_excess(truth: Truth, tier: str) -> mpq:
    return TIER_LIMITS[tier].eps * truth.null_objective + truth.floor**2 / 2


def allowed_step(truth: Truth, tier: str) -> mpq:
    return TIER_LIMITS[tier].tau * truth.y_scale + truth.floor


def optimality(found: Measures, tier: str) -> Iterator[Finding]:
    """Both are needed: an n against n - 1 slip passes on the objective, and collinear errors pass on KKT."""
    truth = found.truth
    if found.excess > (allowed := allowed_excess(truth, tier)):
        yield Finding(
            "objective",
            f"The objective is {shown(found.excess)} above the optimum {shown(truth.optimum, 6)};"
            f" {shown(allowed)} is allowed.",
        )
    allowed, worst = allowed_step(truth, tier), int(np.argmax(found.steps))
    if found.steps[worst] > allowed:
        yield Finding(
            "kkt",
            f"Updating coefficient {worst} alone would move the fit by {shown(found.steps[worst])};"
            f" {shown(allowed)} is allowed.",
        )
    if abs(found.mean_residual) > allowed:
        yield Finding(
            "intercept",
            f"The residuals have mean {shown(found.mean_residual)}, not 0; {shown(allowed)} is allowed.",
        )


def constraints(found: Measures) -> Iterator[Finding]:
    """No tolerance loosens these, so they have the tight allowance at every tier."""
    truth, problem = found.truth, found.truth.problem
    allowed = allowed_step(truth, "tight")
    if not problem.fit_intercept and abs(found.intercept) > allowed:
        yield Finding("intercept", f"The intercept is {shown(found.intercept)}, though none was asked for.")
    if not (problem.positive or problem.standardize):
        return
    for j, (value, norm, scale) in enumerate(zip(found.coef, truth.norms, truth.scales, strict=True)):
        matters = not norm or abs(value) * norm > allowed
        if problem.positive and value < 0 and matters:
            yield Finding("positive", f"Coefficient {j} is {shown(value)}, though it must not be negative.")
            return
        if problem.standardize and value and not scale and matters:
            yield Finding(
                "constant", f"Coefficient {j} is {shown(value)}; a column with no spread must get 0."
            )
            return
