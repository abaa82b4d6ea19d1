"""Whether an answer could have come from a solver that stopped by the rule that it declares.

The solver's own iterates and dual point are unseen, so each test is a consequence of the rule: an answer that
fails it broke the promise. Only the test of `conic` is an estimate.
"""

from collections.abc import Callable

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact_products import objects
from lassocert.conformance.measures import Measures
from lassocert.conformance.solver import PROMISE_RULES, Promise
from lassocert.conformance.truth import root


def promised_tol(promise: Promise, tol: float | None) -> float:
    chosen = promise.tol if tol is None else tol
    if chosen is None:
        raise ValueError("a promise needs a tolerance, from the request or of its own")
    return promise.factor * chosen


def wording(promise: Promise, tol: float | None) -> str:
    return f"{PROMISE_RULES[promise.rule]}, with tol = {promised_tol(promise, tol):g}"


def keeps(promise: Promise, tol: float | None, found: Measures) -> bool:
    return bool(_TESTS[promise.rule](found, mpq(promised_tol(promise, tol))))


def _gap(found: Measures, tol: mpq) -> bool:
    """Every duality gap is at least the excess."""
    return found.excess <= tol * found.truth.null_objective + found.truth.floor**2 / 2


def _mixed_gap(found: Measures, tol: mpq) -> bool:
    return found.excess <= tol * max(1, found.truth.null_objective) + found.truth.floor**2 / 2


def _conic(found: Measures, tol: mpq) -> bool:
    """The gap bounds the excess only at feasible points. Each residual adds its size times a point's.

    The coefficients, the response and the thresholds stand for the sizes of the unseen points.
    """
    truth = found.truth
    response = root(mpq(truth.problem.n)) * (truth.y_scale + abs(truth.view.y_mean))
    points = abs(found.coef).sum() + abs(truth.exact_coef).sum()
    size = 1 + response + points + abs(found.intercept) + abs(truth.exact_intercept) + truth.thresholds.sum()
    return found.excess <= 4 * tol * size**2 + truth.floor**2 / 2


def _kkt(found: Measures, tol: mpq) -> bool:
    """A solver may use the uncentred gradient, which differs by the column's mean times the mean residual."""
    means = abs(found.truth.view.means())
    return _offset(found) <= tol and (_violations(found) <= tol + means * abs(found.mean_residual)).all()


def _kkt_sum(found: Measures, tol: mpq) -> bool:
    """Centred or not, a column's RMS is at most its norm. A solver may leave a small column unscaled."""
    pairs = zip(_violations(found), found.truth.norms, strict=True)
    return _offset(found) <= tol and sum(violation / max(norm, 1) for violation, norm in pairs) <= tol


def _step(found: Measures, tol: mpq) -> bool:
    """Each coordinate was optimal in its turn, and the rest of the sweep moved the fit by at most this."""
    return _within(
        found, tol * (int(found.truth.problem.fit_intercept) + found.truth.norms.sum()), centred=False
    )


def _scaled_step(found: Measures, tol: mpq) -> bool:
    return _within(found, len(found.coef) * root(tol) * found.truth.y_scale, centred=True)


def _within(found: Measures, moved: mpq, *, centred: bool) -> bool:
    """Moving the fit by an RMS of m changes a correlation by at most m times the column's RMS."""
    truth = found.truth
    # Uncentred, the gradient and the mean residual each contribute a norm.
    sizes = truth.scales if centred else 2 * truth.norms
    limits = moved * sizes + truth.floor * truth.scales
    return _offset(found) <= moved and (found.steps * truth.scales <= limits).all()


def _offset(found: Measures) -> mpq:
    return abs(found.mean_residual) - found.truth.floor


def _violations(found: Measures) -> np.ndarray:
    """Each slope's distance from the subdifferential of its penalty, less what rounding explains."""
    truth = found.truth

    def violation(value: mpq, slope: mpq, threshold: mpq, scale: mpq) -> mpq:
        if value:
            distance = abs(slope - threshold if value > 0 else slope + threshold)
        else:
            distance = (slope if truth.problem.positive else abs(slope)) - threshold
        return max(distance - truth.floor * scale, mpq(0))

    return objects(map(violation, found.coef, found.slopes, truth.thresholds, truth.scales))


_TESTS: dict[str, Callable[[Measures, mpq], bool]] = {
    "gap": _gap,
    "mixed_gap": _mixed_gap,
    "conic": _conic,
    "kkt": _kkt,
    "kkt_sum": _kkt_sum,
    "step": _step,
    "scaled_step": _scaled_step,
}
