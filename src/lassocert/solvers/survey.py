"""The problem as every solver sees it: columns of unit spread, and how far each is from optimal."""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from lassocert.certificate.column_kernels import L1_HI, L1_LO, L2_HI, L2_LO
from lassocert.certificate.frame import LIMIT, Frame, OutOfReach, Sweep
from lassocert.support.jit import kernel, subroutine

X, GRADIENT, THRESHOLD, RIDGE, SCORE = range(5)


class Survey(NamedTuple):
    table: ndarray
    """Rows: the coefficients, minus the loss's gradient, the penalty's two weights, and the score.
    A zero's score is its KKT violation, negative when it has slack; any other's is infinite."""
    worst: float
    """The largest KKT violation."""
    support: int
    has_ridge: bool
    objective: float
    noise: float
    """Violations this small can be rounding alone."""
    goal: float
    """The violation at which a certificate is likely to hold."""


def survey(frame: Frame, penalty: ndarray, sweep: Sweep, tol: float) -> Survey:
    table = np.empty((SCORE + 1, len(sweep.coef)))
    worst, support, size, cost = _fill(
        sweep.coef, sweep.slopes, frame.unit, penalty, frame.problem.positive, table
    )
    if not math.isfinite(cost):
        raise OutOfReach("the penalty is too large")
    objective, spread = cost + sweep.length[1] ** 2 / 2, frame.y_spread[1]
    goal = tol * (min(spread, objective / size) if size else spread)
    has_ridge = frame.problem.l1_ratio < 1 and bool(table[RIDGE].any())
    return Survey(table, worst, support, has_ridge, objective, 2.0**-50 * (spread + size), goal)


@subroutine
def violation(x: float, pull: float, threshold: float, positive: bool) -> float:
    """`pull` is minus the gradient of the loss and the ridge term. Slack counts as negative."""
    if x == 0:
        return (pull if positive else abs(pull)) - threshold
    return abs(pull - threshold if x > 0 else pull + threshold)


@kernel
def _fill(
    coef: ndarray, slopes: ndarray, unit: ndarray, penalty: ndarray, positive: bool, table: ndarray
) -> tuple[float, int, float, float]:
    worst = size = cost = 0.0
    support = 0
    for j in range(len(coef)):
        x, gradient = 0.0, slopes[j] * unit[j]
        threshold = (penalty[L1_LO, j] + penalty[L1_HI, j]) / 2 * unit[j]
        ridge = (penalty[L2_LO, j] + penalty[L2_HI, j]) / 2 * unit[j] * unit[j]
        if unit[j] == 0 or not threshold < LIMIT:
            threshold, ridge = LIMIT if unit[j] else 2 * LIMIT, 0.0
        elif not ridge < LIMIT:
            cost = math.inf
        if coef[j] != 0 and unit[j] != 0:
            x = coef[j] / unit[j]
            support, size, cost = support + 1, size + abs(x), cost + abs(x) * (threshold + ridge * abs(x) / 2)
        score = violation(x, gradient - ridge * x, threshold, positive)
        worst = score if score > worst else worst
        table[X, j], table[GRADIENT, j], table[THRESHOLD, j], table[RIDGE, j] = x, gradient, threshold, ridge
        table[SCORE, j] = score if x == 0 else math.inf
    return worst, support, size, cost
