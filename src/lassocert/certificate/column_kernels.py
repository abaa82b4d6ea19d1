"""Bounds that take one step for each column. Every rounding is directed, or covered by a stated factor."""

import math

from numba.extending import register_jitable
from numpy import ndarray

from lassocert.certificate.rounding import SLACK, at_least_zero, down, product_down, product_up, up
from lassocert.support.jit import kernel
from lassocert.support.simd import fused_multiply_add

FIELDS = 7
SCALE, SHIFT, MEAN, UNIT, NORM, SPREAD_LO, SPREAD_HI = range(FIELDS)
"""NORM is at least |D_j|, and zero exactly for a constant column. SPREAD bounds the centred norm, s_j.
MEAN and UNIT, about 1 / s_j, are plain floats."""
L1_LO, L1_HI, L2_LO, L2_HI = range(4)

COMFORTABLE = 2.0**100
_LEAST_NORM = 2.0**-300  # A relative bound built on norms this large also covers every underflow.


@register_jitable
def sizes(mean: float, mean_square: float, rounding: float) -> tuple[float, float, float]:
    """From a vector's computed moments: a bound on its norm, and both bounds on its centred norm."""
    norm = math.sqrt(mean_square) * (1 + rounding) + _LEAST_NORM
    variance, error = mean_square - mean * mean, 4 * rounding * norm * norm * SLACK
    shortest = at_least_zero(down(math.sqrt(at_least_zero(down(variance - error)))))
    return norm, shortest, up(math.sqrt(up(variance + error)))


@kernel
def describe(sums: ndarray, total_weight: float, rounding: float, centred: bool, columns: ndarray) -> int:
    """Fill the fields from MEAN on. Returns the number of columns whose size is not comfortable."""
    awkward = 0
    for j in range(sums.shape[1]):
        if sums[3, j] == 0 and columns[SCALE, j] == 1:
            continue
        mean = sums[1, j] / total_weight if centred else 0.0
        mean_square = sums[2, j] / total_weight
        norm, columns[SPREAD_LO, j], columns[SPREAD_HI, j] = sizes(mean, mean_square, rounding)
        variance, least = mean_square - mean * mean, rounding * norm * norm
        columns[MEAN, j], columns[NORM, j] = mean, norm
        columns[UNIT, j] = 1 / math.sqrt(variance if variance > least else least)
        awkward += not (norm < COMFORTABLE and norm > 1 / COMFORTABLE)
    return awkward


@kernel
def bound_penalty(
    lam: float,
    l1_ratio: float,
    y_scale: float,
    standardize: bool,
    factors: ndarray,
    columns: ndarray,
    bounds: ndarray,
) -> None:
    """A single factor stands for all."""
    l1_lo, l1_hi = (
        product_down(product_down(lam, y_scale), l1_ratio),
        product_up(product_up(lam, y_scale), l1_ratio),
    )
    l2_lo = product_down(lam, at_least_zero(down(1 - l1_ratio)))
    l2_hi = 0.0 if l1_ratio == 1 else product_up(lam, up(1 - l1_ratio))
    low, high = (SPREAD_LO, SPREAD_HI) if standardize else (SCALE, SCALE)
    factor = small = large = -1.0
    l1_least = l1_most = l2_least = l2_most = 0.0
    for j in range(bounds.shape[1]):
        given = factors[j if len(factors) > 1 else 0]
        if given != factor or columns[low, j] != small or columns[high, j] != large:
            factor, small, large = given, columns[low, j], columns[high, j]
            l1_least = product_down(product_down(l1_lo, small), factor)
            l1_most = product_up(product_up(l1_hi, large), factor)
            l2_least = product_down(product_down(product_down(l2_lo, small), small), factor)
            l2_most = product_up(product_up(product_up(l2_hi, large), large), factor)
        bounds[L1_LO, j], bounds[L1_HI, j], bounds[L2_LO, j], bounds[L2_HI, j] = (
            l1_least,
            l1_most,
            l2_least,
            l2_most,
        )


@kernel
def measure_fit(coef: ndarray, columns: ndarray, support: ndarray) -> tuple[int, float, float, float]:
    """List the non-zeros in `support`. Returns their count, mean . coef, norm . |coef| and sum |coef|."""
    count, mean, size, magnitude = 0, 0.0, 0.0, 0.0
    for j in range(len(coef)):
        if coef[j] != 0:
            support[count], count, mean = j, count + 1, mean + columns[MEAN, j] * coef[j]
            size, magnitude = size + columns[NORM, j] * abs(coef[j]), magnitude + abs(coef[j])
    return count, mean, size, magnitude


@kernel
def shifted_intercept(
    intercept: float, y_shift: float, shift: ndarray, coef: ndarray, support: ndarray
) -> tuple[float, float]:
    """intercept - y_shift + shift . coef in doubled precision, and the sum of the terms' sizes.

    Algorithm Dot2 of Ogita, Rump and Oishi, "Accurate sum and dot product" (2005).
    """
    value, correction, size = intercept, 0.0, abs(intercept)
    for k in range(-1, len(support)):
        left, right = (y_shift, -1.0) if k < 0 else (shift[support[k]], coef[support[k]])
        product = left * right
        added = value + product
        part = added - value
        correction += (value - (added - part)) + (product - part) + fused_multiply_add(left, right, -product)
        value, size = added, size + abs(product)
    return value + correction, size


@kernel
def bound_point(
    coef: ndarray,
    slopes: ndarray,
    error: float,
    positive: bool,
    columns: ndarray,
    penalty: ndarray,
    found: ndarray,
) -> tuple[float, float, float, float, int]:
    """Bounds on the penalty at `coef` and on the largest KKT violation, and how many columns may have one.

    A row of `found` gets each one's number, the bounds on its violation, and its proximal step, roughly.
    """
    least = most = kkt_lo = kkt_hi = 0.0
    count = 0
    for j in range(len(coef)):
        size, radius = abs(coef[j]), columns[NORM, j] * error
        pull = slopes[j] if positive else abs(slopes[j])
        if size != 0:
            pull = -slopes[j] if coef[j] < 0 else slopes[j]
        elif pull + radius < penalty[L1_LO, j] or radius == 0:  # Rounding cannot pass a float, so < is safe.
            continue
        ridge_lo, ridge_hi = product_down(penalty[L2_LO, j], size), product_up(penalty[L2_HI, j], size)
        lo = down(down(pull - radius) - up(penalty[L1_HI, j] + ridge_hi))
        hi = up(up(pull + radius) - down(penalty[L1_LO, j] + ridge_lo))
        curvature = columns[SPREAD_HI, j] * columns[SPREAD_HI, j] + penalty[L2_LO, j]
        move = (lo + hi) / 2 / curvature
        if size != 0:
            least = down(least + down(size * down(penalty[L1_LO, j] + down(ridge_lo / 2))))
            most = up(most + up(size * up(penalty[L1_HI, j] + up(ridge_hi / 2))))
            if positive and coef[j] < 0:
                most = math.inf
            if move < -size:  # The step stops at zero, unless the pull is strong enough to change the sign.
                beyond = move + 2 * penalty[L1_LO, j] / curvature
                move = beyond if beyond < -size and not positive else -size
            lo, hi = (-hi, -lo) if hi < 0 else (lo, -lo if -lo > hi else hi)
        found[count, 0], found[count, 1], found[count, 2] = j, at_least_zero(lo), at_least_zero(hi)
        kkt_lo, kkt_hi = _larger(kkt_lo, lo), _larger(kkt_hi, hi)
        step = math.inf if radius == 0 else abs(move) * columns[SPREAD_HI, j]
        found[count, 3] = step if lo > 0 else -1.0
        count += 1
    return at_least_zero(least), most, kkt_lo, kkt_hi, count


@register_jitable
def _larger(left: float, right: float) -> float:
    """Keeps a NaN."""
    return right if right > left or right != right else left


@kernel
def bound_dual(
    coef: ndarray, slopes: ndarray, radii: ndarray, positive: bool, shrink_for_ridge: bool, penalty: ndarray
) -> tuple[float, float]:
    """A factor tau in [0, 1], and a lower bound on sum_j (tau U_j coef_j - h_j*(tau U_j)).

    It holds for all U_j within radii_j of slopes_j. h_j* is the conjugate of column j's penalty: zero up to
    the l1 threshold, and past it quadratic, or infinite if there is no ridge term.
    """
    tau = 1.0
    for j in range(len(coef)):
        pull, threshold = slopes[j] if positive else abs(slopes[j]), penalty[L1_LO, j]
        if pull + radii[j] < threshold:
            continue
        reach = pull if radii[j] == 0 else up(pull + radii[j])
        if reach > threshold and (penalty[L2_LO, j] == 0 or (shrink_for_ridge and threshold > 0)):
            ratio = at_least_zero(down(threshold / reach))
            tau = ratio if ratio < tau else tau
    total = 0.0
    for j in range(len(coef)):
        if coef[j] == 0 and (penalty[L2_LO, j] == 0 or abs(slopes[j]) + radii[j] < penalty[L1_LO, j]):
            continue
        least = math.inf  # The term is concave in U_j, so it is least at one end.
        for end in (down(tau * down(slopes[j] - radii[j])), up(tau * up(slopes[j] + radii[j]))):
            term = down(coef[j] * end) if coef[j] != 0 else 0.0
            past = up((end if positive else abs(end)) - penalty[L1_LO, j])
            if past > 0 and penalty[L2_LO, j] > 0:
                term = down(term - up(up(past / penalty[L2_LO, j]) * up(past / 2)))
            least = term if term < least or term != term else least
        total = down(total + least) if least != 0 else total
    return tau, total


@kernel
def bound_solution(
    objective: float, radii: ndarray, columns: ndarray, penalty: ndarray
) -> tuple[float, float]:
    """At least sum_j rms_j |b_j| over the columns with a radius, if b's penalty is at most `objective`.

    Also the sum of every column's RMS in its original units, to within SLACK.
    """
    steepest = ridged = total = 0.0
    for j in range(len(radii)):
        rms = abs(columns[SHIFT, j]) + columns[NORM, j]
        total += rms if columns[SCALE, j] == 1 else rms / columns[SCALE, j]
        if radii[j] == 0:
            continue
        if penalty[L2_LO, j] > 0 and penalty[L1_LO, j] < math.sqrt(penalty[L2_LO, j] * objective):
            ridged += up(rms * up(math.sqrt(up(2 * objective / penalty[L2_LO, j]))))
        else:
            ratio = rms / penalty[L1_LO, j]
            steepest = ratio if ratio > steepest else steepest
    return up(up(up(up(steepest) * objective) + ridged) * SLACK), total
