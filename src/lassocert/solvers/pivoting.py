"""A primal active-set method on a Gram matrix G. It ends at the exact solution, up to rounding.

R is upper triangular, with R'R = G + ridge on the active columns. A dependent column gets a tiny pivot, so the
Newton step runs along the dependence until a coefficient reaches zero, as a simplex step would.
"""

import math

from numpy import ndarray

from lassocert.solvers.survey import GRADIENT, RIDGE, THRESHOLD, X, violation
from lassocert.solvers.vectors import dot, subtract_multiple
from lassocert.support.jit import kernel, subroutine
from lassocert.support.simd import LANES, load, multiply_add, splat, store

LEAST_PIVOT = 2.0**-44
SOLVED, PAUSED, FULL = range(3)
SCRATCH_ROWS = 5
_WORK_BETWEEN_PAUSES = 2 * 10**8  # Python then gets to see Ctrl-C.
_REFINEMENTS = 2


@kernel
def pivot(
    G: ndarray,
    table: ndarray,
    positive: bool,
    R: ndarray,
    active: ndarray,
    count: int,
    tolerance: float,
    noise: float,
    scratch: ndarray,
) -> tuple[int, int]:
    """Improve the table's X and GRADIENT. Returns the new count of `active` columns, and why it stopped."""
    x, gradient, threshold, ridge = table[X], table[GRADIENT], table[THRESHOLD], table[RIDGE]
    solved, vector, signs, scores, before = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    size, work, refinements = len(x), 0, 0
    while work < _WORK_BETWEEN_PAUSES:
        work += (count + 500) * (size + 500)
        for j in range(size):
            before[j] = x[j]
            scores[j] = violation(0.0, gradient[j], threshold[j], positive) if x[j] == 0 else math.inf
        worst = 0.0
        for k in range(count):
            j = active[k]
            scores[j], signs[k] = 0.0, 1.0 if x[j] > 0 else -1.0
            solved[k] = gradient[j] - ridge[j] * x[j] - signs[k] * threshold[j]
            worst = abs(solved[k]) if abs(solved[k]) > worst else worst
        _solve_transposed(R, solved, count)

        trials, admitted, has_room = 4 + count // 8, False, True
        while trials and has_room:
            j = 0
            for other in range(size):
                j = other if scores[other] > scores[j] else j
            if not scores[j] > tolerance:
                break
            has_room = count < len(R)
            if has_room:
                scores[j], trials = 0.0, trials - (x[j] == 0)
                sign = 1.0 if (gradient[j] if x[j] == 0 else x[j]) > 0 else -1.0
                for k in range(count):
                    vector[k] = G[j, active[k]]
                _solve_transposed(R, vector, count)
                work += count * count // 2
                pull = gradient[j] - ridge[j] * x[j] - sign * threshold[j] - dot(vector, 0, solved, 0, count)
                if x[j] != 0 or sign * pull > tolerance:  # Otherwise the columns just admitted do its work.
                    square = G[j, j] + ridge[j] - dot(vector, 0, vector, 0, count)
                    vector[count] = math.sqrt(square if square > LEAST_PIVOT else LEAST_PIVOT)
                    for k in range(count + 1):
                        R[k, count] = vector[k]
                    active[count], signs[count], solved[count] = j, sign, pull / vector[count]
                    count, admitted = count + 1, True
        if not admitted:
            refinements += 1
            if has_room and (worst <= noise or refinements > _REFINEMENTS):
                return count, SOLVED
        else:
            refinements = 0

        if has_room:
            count = _descend(table, positive, R, active, count, noise, solved, vector, signs)
            for j in range(size):
                if x[j] != before[j]:
                    subtract_multiple(x[j] - before[j], G[j], 0, gradient, 0, size)
        else:
            while count and x[active[count - 1]] == 0:
                count -= 1
            return count, FULL
    return count, PAUSED


@subroutine
def _descend(
    table: ndarray,
    positive: bool,
    R: ndarray,
    active: ndarray,
    count: int,
    noise: float,
    solved: ndarray,
    step: ndarray,
    signs: ndarray,
) -> int:
    """Go to the minimum over the active columns, dropping each one that reaches zero on the way."""
    x, threshold = table[X], table[THRESHOLD]
    while True:
        length, blocking = 1.0, -1
        for k in range(count - 1, -1, -1):
            step[k] = (solved[k] - dot(R[k], k + 1, step, k + 1, count - k - 1)) / R[k, k]
            j = active[k]
            end = signs[k] * (x[j] + step[k]) if positive or threshold[j] > 0 else abs(x[j] + step[k])
            if end <= noise:
                reached = -x[j] / step[k] if end < 0 else 1.0
                if reached < length or blocking < 0:
                    length, blocking = reached, k
                if length == 0:
                    break
        if length > 0:
            for k in range(count):
                x[active[k]] += length * step[k]
                solved[k] *= 1 - length
        if blocking < 0:
            return count
        x[active[blocking]] = 0.0
        count -= 1
        for k in range(blocking, count):
            active[k], signs[k] = active[k + 1], signs[k + 1]
        _remove_column(R, blocking, count, solved)


@kernel
def _solve_transposed(R: ndarray, vector: ndarray, count: int) -> None:
    """Four rows at a time, which saves most of the loads and stores of `vector`."""
    stride = R.shape[1]
    for top in range(0, count, 4):
        bottom = top + 4 if top + 4 < count else count
        for k in range(top, bottom):
            vector[k] /= R[k, k]
            for later in range(k + 1, bottom):
                vector[later] -= vector[k] * R[k, later]
        for i in range(bottom, count, LANES):
            values = load(vector, i, count - i)
            for k in range(4):
                values = multiply_add(
                    load(R, (top + k) * stride + i, count - i), splat(-vector[top + k]), values
                )
            store(vector, i, count - i, values)


@kernel
def _remove_column(R: ndarray, column: int, count: int, solved: ndarray) -> None:
    """Close the gap, leaving `count` columns, and rotate the rows and `solved` back to triangular form."""
    stride = R.shape[1]
    for k in range(column + 1):
        for i in range(column, count, LANES):
            store(R, k * stride + i, count - i, load(R, k * stride + i + 1, count - i))
    for k in range(column, count):
        radius = math.sqrt(R[k, k] * R[k, k] + R[k + 1, k + 1] * R[k + 1, k + 1])
        cosine, sine = R[k, k] / radius, R[k + 1, k + 1] / radius
        solved[k], solved[k + 1] = (
            cosine * solved[k] + sine * solved[k + 1],
            cosine * solved[k + 1] - sine * solved[k],
        )
        for i in range(k, count, LANES):
            at, left = k * stride + i, count - i
            upper, lower = load(R, at, left), load(R, at + stride + 1, left)
            store(R, at, left, multiply_add(upper, splat(cosine), lower * splat(sine)))
            store(R, at + stride, left, multiply_add(upper, splat(-sine), lower * splat(cosine)))
