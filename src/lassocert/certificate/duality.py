"""Certificates in float64: the objective of a point from both sides, and the optimum from below.

For any centred vector theta, with U_j = <D_j, theta>, R the centred residual and h_j column j's penalty,

    P* >= |R|^2 / 2 - |R - theta|^2 / 2 + sum_j (U_j b_j - h_j*(U_j)).

reference/certificate.md gives the argument.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lassocert.certificate import column_kernels
from lassocert.certificate.column_kernels import L1_LO, L2_LO
from lassocert.certificate.enclosure import Enclosure
from lassocert.certificate.frame import Frame, OutOfReach, Sweep
from lassocert.certificate.gram import least_singular_value
from lassocert.certificate.rounding import SLACK, UNIT, at_least_zero, down, gamma, product_up, up
from lassocert.certificate.verdict import WORST_COLUMNS, Certificate, PointBounds, Violation

_MOST_PINNED = 6000


class _Dual(NamedTuple):
    """A centred vector within `distance` of the sweep's t, whose U_j are within `radii` of `slopes`."""

    slopes: np.ndarray
    radii: np.ndarray
    distance: float = 0.0
    pinned_gain: float = 0.0
    """sum_j rms_j |b_j| over the pinned columns is at most this times the norm of their fit."""


def certificates(
    frame: Frame, penalty: np.ndarray, sweep: Sweep, intercept: float, tol: float
) -> Iterator[Certificate]:
    """Certificates for one point. Only the first is cheap; the others may be sharper."""
    coef = frame.original(sweep.coef)
    coef.flags.writeable = False
    shortest = at_least_zero(down(sweep.length[0] - sweep.drift))
    least_loss = at_least_zero(down(down(shortest * shortest) / 2))
    point, objective = _point_bounds(frame, penalty, sweep, intercept, least_loss)
    for dual in _duals(frame, penalty, sweep, math.sqrt(2 * tol * objective)):
        optimum = _least_optimum(frame, penalty, sweep, dual, least_loss)
        yield Certificate(
            coef,
            intercept,
            tol,
            point,
            Enclosure.between(optimum, objective, -2 * frame.y_exponent),
            _floor(frame, penalty, dual, objective),
            "a dual point, in float64 with every rounding error bounded",
        )


def best_intercept(frame: Frame, sweep: Sweep) -> float:
    if not frame.problem.fit_intercept:
        return 0.0
    negated, size = column_kernels.shifted_intercept(
        -sweep.level, frame.y_shift, frame.shift, sweep.coef, sweep.support
    )
    is_centred = abs(negated) <= 4 * UNIT * size
    return 0.0 if is_centred else -negated / frame.y_scale


def _point_bounds(
    frame: Frame, penalty: np.ndarray, sweep: Sweep, intercept: float, least_loss: float
) -> tuple[PointBounds, float]:
    """Also the objective's upper bound in the frame's units."""
    problem = frame.problem
    found, error = np.empty((problem.p, 4)), (sweep.slope_error + sweep.drift) * SLACK
    least, most, kkt_lo, kkt_hi, count = column_kernels.bound_point(
        sweep.coef, sweep.slopes, error, problem.positive, frame.columns, penalty, found
    )
    found = found[:count]
    bias_lo, bias_hi = _mean_residual(frame, sweep, intercept) if problem.fit_intercept else (0.0, 0.0)
    longest = up(sweep.length[1] + sweep.drift)
    least = at_least_zero(down(down(least + least_loss) + down(down(bias_lo * bias_lo) / 2)))
    most = up(most + up(up(up(longest * longest) + up(bias_hi * bias_hi)) / 2))
    if not math.isfinite(least + most + kkt_lo + kkt_hi):
        raise OutOfReach("the objective overflows, or the point is infeasible")

    def violation(row: int) -> Violation:
        column, lo, hi, _ = found[row].tolist()
        exponent = frame.y_exponent + int(frame.exponents[int(column)]) if frame.is_rescaled else 0
        return Violation(int(column), problem.column_name(int(column)), Enclosure.between(lo, hi, -exponent))

    if frame.is_rescaled:  # Columns then differ in units, and their violations may not fit in a float.
        kkt = Enclosure.between(bias_lo, bias_hi, -frame.y_exponent)
        for row in range(count):
            kkt = kkt.maximum(violation(row).size)
    else:
        kkt = Enclosure.between(max(kkt_lo, bias_lo), max(kkt_hi, bias_hi))
    ranked = np.argsort(-found[:, 3], kind="stable")[:WORST_COLUMNS] if kkt_lo else ()
    worst = tuple(violation(row) for row in ranked if found[row, 1] > 0)
    return PointBounds(Enclosure.between(least, most, -2 * frame.y_exponent), kkt, worst), most


def _mean_residual(frame: Frame, sweep: Sweep, intercept: float) -> tuple[float, float]:
    """Bounds on its absolute value."""
    shifted, size = column_kernels.shifted_intercept(
        intercept * frame.y_scale, frame.y_shift, frame.shift, sweep.coef, sweep.support
    )
    bias, sums = abs(sweep.level - shifted), gamma(len(sweep.coef) + 2)
    error = (sweep.level_error + 2 * UNIT * (abs(shifted) + bias) + 2 * sums * sums * size) * SLACK
    return at_least_zero(down(bias - error)), up(bias + error)


def _least_optimum(frame: Frame, penalty: np.ndarray, sweep: Sweep, dual: _Dual, least_loss: float) -> float:
    problem, best = frame.problem, 0.0
    for shrink_for_ridge in (False, True) if 0 < problem.l1_ratio < 1 else (False,):
        tau, terms = column_kernels.bound_dual(
            sweep.coef, dual.slopes, dual.radii, problem.positive, shrink_for_ridge, penalty
        )
        distance = up(up(sweep.drift + dual.distance) + up(up(1 - tau) * sweep.length[1]))
        bound = down(down(least_loss + terms) - up(up(distance * distance) / 2))
        if bound > best:  # False for NaN.
            best = bound
    return best


def _duals(frame: Frame, penalty: np.ndarray, sweep: Sweep, affordable: float) -> Iterator[_Dual]:
    """The residual itself, then corrections of it that give chosen columns exactly the slope they need.

    Shrinking cannot bring an unpenalised column's slope to zero, and costs too much when lam is tiny.
    A correction longer than `affordable` could not acquit, so it is not tried.
    """
    radii = frame.norm * (sweep.slope_error * SLACK)
    yield _Dual(sweep.slopes, radii)
    threshold, ridge, coef = penalty[L1_LO], penalty[L2_LO], sweep.coef
    pull = sweep.slopes if frame.problem.positive else np.abs(sweep.slopes)
    tight = (frame.norm > 0) & ((coef != 0) | (pull + 2**12 * radii > threshold))
    free = tight & (threshold == 0) & (ridge == 0)
    with np.errstate(all="ignore"):
        wanted = np.where(coef == 0, np.sign(sweep.slopes) * np.minimum(np.abs(sweep.slopes), threshold), 0.0)
        wanted += np.sign(coef) * threshold + ridge * coef
        changes = (np.abs(sweep.slopes - wanted) + radii) * frame.unit
    for chosen in (free, tight) if (free != tight).any() else (free,):
        pinned = np.flatnonzero(chosen)
        if 0 < len(pinned) <= min(frame.problem.n, _MOST_PINNED) and changes[pinned].max() < affordable:
            yield from _pinned_dual(frame, sweep, pinned, wanted[pinned], changes[pinned])


def _pinned_dual(
    frame: Frame, sweep: Sweep, pinned: np.ndarray, wanted: np.ndarray, changes: np.ndarray
) -> Iterator[_Dual]:
    """Independent columns can be given any slopes, by a step no longer than the change over sigma."""
    sigma, unit = least_singular_value(frame, pinned), frame.unit[pinned]
    if sigma:
        distance = float(np.linalg.norm(changes)) / sigma * SLACK
        slopes, widened = sweep.slopes.copy(), frame.norm * ((sweep.slope_error + distance) * SLACK)
        slopes[pinned], widened[pinned] = wanted, 0.0
        rms = np.abs(frame.shift[pinned]) + frame.norm[pinned]
        yield _Dual(slopes, widened, distance, float(rms @ unit) / sigma * SLACK)


def _floor(frame: Frame, penalty: np.ndarray, dual: _Dual, objective: float) -> Enclosure:
    """The rounding floor depends on the true solution, whose size the objective bounds."""
    size, total_rms = column_kernels.bound_solution(objective, dual.radii, frame.columns, penalty)
    if dual.pinned_gain:
        size += dual.pinned_gain * (frame.y_norm + math.sqrt(2 * objective) + size)
    y_mean = at_least_zero(abs(frame.y_shift + frame.y_mean) / SLACK - frame.rounding * frame.y_norm * SLACK)
    least = 16 * UNIT * math.hypot(y_mean, frame.y_spread[0]) / SLACK
    underflow = product_up(product_up((1 + total_rms) * SLACK, 2.0**-1071), frame.y_scale)
    most = (32 * UNIT * (abs(frame.y_shift) + frame.y_norm + size) + underflow) * SLACK
    return Enclosure.between(least, most, -frame.y_exponent)
