"""Rules on the coefficients themselves. They apply only where a good fit pins the coefficients down."""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.conformance.measures import Measures, shown
from lassocert.conformance.result import Finding
from lassocert.conformance.rules import TIER_LIMITS
from lassocert.conformance.truth import DIGITS, Truth, root
from lassocert.reference.scaled import nearest_float
from lassocert.reference.solution_set import SolutionSet
from lassocert.reference.uniqueness import echelon

MARGIN = mpq(1, 20)
_TIED = mpq(1, 10 ** (DIGITS - 10))


def allowed_error(truth: Truth, tier: str) -> mpq:
    """The most that s_j |b_j - b*_j| may be, where there is a margin."""
    return root(TIER_LIMITS[tier].eps) * truth.y_scale + truth.floor / MARGIN


def closeness(found: Measures, tier: str) -> Iterator[Finding]:
    truth = found.truth
    allowed, worst = allowed_error(truth, tier), int(np.argmax(found.errors))
    if found.errors[worst] <= allowed or not has_margin(truth):
        return
    if not truth.unique:
        yield from _near_the_set(found, allowed)
        return
    value, true = found.coef[worst], truth.exact_coef[worst]
    yield Finding(
        "coefficients" if value * true > 0 else "support",
        f"Coefficient {worst} is {shown(value, 6)}, and the only solution has {shown(true, 6)};"
        f" an error of {shown(allowed / truth.scales[worst])} is allowed.",
    )


def has_margin(truth: Truth) -> bool:
    """Whether every way to leave the solution set costs a fair share of the objective.

    Columns whose correlation is well under its threshold pay in penalty. The others must pay in fit, by being
    well conditioned; or, along an exact dependence, by being exactly tied at a threshold that is 0 or large.
    """
    view, margins = truth.view, MARGIN * truth.y_scale * truth.scales
    slopes = view.correlations(truth.residual) - truth.ridges * truth.exact_coef
    slacks = truth.thresholds - (slopes if truth.problem.positive else abs(slopes))
    near = np.flatnonzero((slacks <= margins) & (truth.scales > 0))
    gram, scales = view.gram(near, near) + np.diag(truth.ridges[near]), truth.scales[near]
    spectrum = np.linalg.eigvalsh((gram / np.outer(scales, scales)).astype(float))
    strong = np.count_nonzero(spectrum >= float(MARGIN))
    if truth.unique is not False:
        return bool(truth.unique) and strong == len(near)
    thresholds, margins = truth.thresholds[near], margins[near]
    tied = (slacks[near] <= _TIED * margins) & ((thresholds == 0) | (thresholds >= margins))
    return bool(tied.all()) and strong == len(echelon(gram))


def _near_the_set(found: Measures, allowed: mpq) -> Iterator[Finding]:
    """Both limits follow if some solution has every s_j |b_j - b*_j| within `allowed`."""
    truth = found.truth
    varies = truth.scales > 0
    room, weights = allowed / truth.scales[varies], truth.thresholds[varies]
    norm, true_norm = (weights.dot(abs(coef[varies])) for coef in (found.coef, truth.exact_coef))
    if abs(norm - true_norm) > weights.dot(room):
        yield Finding(
            "l1_norm",
            f"The l1 penalty is {shown(norm, 6)}, and every solution has {shown(true_norm, 6)};"
            f" an error of {shown(weights.dot(room))} is allowed.",
        )
        return
    point = [nearest_float(value) for value in np.where(varies, found.coef, truth.exact_coef)]
    distance = surds.rational(SolutionSet.around(truth.problem, truth.reference).distance(point).lo)
    if distance > (limit := root(room.dot(room))):
        yield Finding(
            "distance",
            f"The coefficients are {shown(distance)} from the nearest solution; {shown(limit)} is allowed.",
        )
