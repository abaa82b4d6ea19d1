"""How far one finite answer is from the truth, in rational arithmetic on the floats that came back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gmpy2 import mpq
from mpmath import nstr

from lassocert.certificate import surds
from lassocert.certificate.enclosure import Enclosure
from lassocert.certificate.exact import rationals
from lassocert.certificate.exact_products import objects
from lassocert.conformance.truth import Truth, root
from lassocert.reference.scaled import nearest_float


@dataclass(frozen=True, eq=False)
class Measures:
    truth: Truth
    coef: np.ndarray
    intercept: mpq
    excess: mpq
    """P - P*. The constraint of `positive` has a rule of its own."""
    mean_residual: mpq
    """Zero when there is no intercept."""
    slopes: np.ndarray
    """g_j, less the ridge term."""
    steps: np.ndarray
    """Each column's move to its best value with the others fixed, times its scale: a change in the fit."""
    errors: np.ndarray
    """Each coefficient's distance from the reference's, times its scale."""
    fit_error: mpq
    """The RMS distance from the true fit, which all solutions share."""

    @property
    def figures(self) -> dict[str, float]:
        """Without units. A constant y has no spread, so its size stands in for s_y."""
        truth = self.truth
        unit = truth.y_scale or abs(truth.view.y_mean) or mpq(1)
        figures = {
            "excess": 2 * self.excess / unit**2,
            "kkt": max(abs(self.mean_residual), *self.steps) / unit,
            "floor": truth.floor / unit,
            "fit_error": self.fit_error / unit,
        }
        if truth.unique:
            figures["coef_error"] = max(self.errors) / max(unit, *(truth.scales * abs(truth.exact_coef)))
        return {name: nearest_float(value) for name, value in figures.items()}


def measure(truth: Truth, coef: Any, intercept: float) -> Measures:
    view, point = truth.view, rationals(coef)
    residual = view.residual(point, intercept)
    penalty = (truth.thresholds * abs(point) + truth.ridges * point**2 / 2).sum()
    slopes = view.correlations(residual) - truth.ridges * point
    kept = truth.curvatures * point
    shrunk = objects(
        _shrink(pull, threshold, truth.problem.positive)
        for pull, threshold in zip(kept + slopes, truth.thresholds, strict=True)
    )
    return Measures(
        truth=truth,
        coef=point,
        intercept=surds.rational(intercept),
        excess=max(view.mean_square(residual) / 2 + penalty - truth.optimum, mpq(0)),
        mean_residual=view.mean(residual) if truth.problem.fit_intercept else mpq(0),
        slopes=slopes,
        # A column of scale 0 has no correlation either, so its move is 0.
        steps=objects(
            move and move / scale for move, scale in zip(abs(kept - shrunk), truth.scales, strict=True)
        ),
        errors=abs(point - truth.exact_coef) * truth.scales,
        fit_error=root(view.mean_square(residual - truth.residual)),
    )


def shown(value: Any, digits: int = 3) -> str:
    """A number for a message. Objectives can lie far outside the range of floats."""
    return (
        nstr(Enclosure.of(value).mid, digits, min_fixed=-4, max_fixed=6)
        .replace(".0e", "e")
        .removesuffix(".0")
    )


def _shrink(pull: mpq, threshold: mpq, positive: bool) -> mpq:
    if pull > threshold:
        return pull - threshold
    return mpq(0) if positive else min(pull + threshold, mpq(0))
