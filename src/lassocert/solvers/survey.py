"""The problem as every solver sees it: columns of unit spread, and how far each is from optimal."""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from lassocert.certificate.column_kernels import L1_HI, L1_LO, L2_HI, L2_LO
from lassocert.certificate.frame import LIMIT, Frame, OutOfReach, Sweep
from lassocert.support.jit import kernel, subroutine
from lassocert.support.simd import LANES, load, magnitude, total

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

    @property
    def unsettled(self) -> int:
        """The number of columns that are non-zero or violate optimality."""
        return int(np.count_nonzero(self.table[SCORE] > self.noise))


def survey(frame: Frame, penalty: ndarray, sweep: Sweep, tol: float) -> Survey:
    table, has_ridge = np.empty((SCORE + 1, len(sweep.coef))), frame.problem.l1_ratio < 1
    worst, support, size, cost = _fill(
        sweep.coef, sweep.support, sweep.slopes, frame.unit, penalty, frame.problem.positive, has_ridge, table
    )
    if not math.isfinite(cost):
        raise OutOfReach("the penalty is too large")
    objective, spread = cost + sweep.length[1] ** 2 / 2, frame.y_spread[1]
    goal = tol * (min(spread, objective / size) if size else spread)
    has_ridge = has_ridge and bool(table[RIDGE].any())
    return Survey(table, worst, support, has_ridge, objective, 2.0**-50 * (spread + size), goal)


@subroutine
def violation(x: float, pull: float, threshold: float, positive: bool) -> float:
    """`pull` is minus the gradient of the loss and the ridge term. Slack counts as negative."""
    if x == 0:
        return (pull if positive else abs(pull)) - threshold
    return abs(pull - threshold if x > 0 else pull + threshold)


@kernel
def _fill(
    coef: ndarray,
    support: ndarray,
    slopes: ndarray,
    unit: ndarray,
    penalty: ndarray,
    positive: bool,
    has_ridge: bool,
    table: ndarray,
) -> tuple[float, int, float, float]:
    """The loops over all columns are short and have no branches, so that the compiler vectorises them."""
    x, gradient, threshold, ridge, score = (
        table[X],
        table[GRADIENT],
        table[THRESHOLD],
        table[RIDGE],
        table[SCORE],
    )
    low, high = penalty[L1_LO], penalty[L1_HI]
    for j in range(len(x)):
        middle = (low[j] + high[j]) / 2 * unit[j]
        threshold[j] = 2 * LIMIT if unit[j] == 0 else middle if middle < LIMIT else LIMIT
    low, high, overflows = penalty[L2_LO], penalty[L2_HI], 0
    for j in range(len(x)):
        x[j] = ridge[j] = 0.0
    for j in range(len(x) if has_ridge else 0):
        middle = (low[j] + high[j]) / 2 * unit[j] * unit[j]
        ridge[j] = middle if threshold[j] < LIMIT else 0.0
        overflows += not ridge[j] < LIMIT
    for j in range(len(x)):
        gradient[j] = slope = slopes[j] * unit[j]
        score[j] = violation(0.0, slope, threshold[j], positive)
    count, size, cost = 0, 0.0, math.inf if overflows else 0.0
    for j in support:
        if unit[j] != 0:
            x[j] = coef[j] / unit[j]
            count, size = count + 1, size + abs(x[j])
            cost += abs(x[j]) * (threshold[j] + ridge[j] * abs(x[j]) / 2)
            score[j] = violation(x[j], gradient[j] - ridge[j] * x[j], threshold[j], positive)
    worst = 0.0
    for j in range(0, len(x), LANES):  # Few columns violate, so most groups are passed over at once.
        group = load(score, j, len(x) - j)
        if total(group + magnitude(group)) != 0:
            for k in range(j, min(j + LANES, len(x))):
                worst = score[k] if score[k] > worst else worst
    for j in support:
        score[j] = score[j] if x[j] == 0 else math.inf
    return worst, count, size, cost
