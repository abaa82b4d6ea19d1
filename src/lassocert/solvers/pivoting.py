"""A primal active-set method. It ends at the exact solution, up to rounding.

R is upper triangular, and R'R is the Gram matrix of the active columns, ridge included. A dependent column
gets a tiny pivot, so the Newton step runs along the dependence until a coefficient reaches zero, as in the
simplex method. Row j of M is column j itself if `explicit`, and otherwise row j of the Gram matrix.
"""

import math

from numpy import ndarray

from lassocert.solvers.survey import GRADIENT, RIDGE, THRESHOLD, X, violation
from lassocert.solvers.vectors import dot, subtract_multiple
from lassocert.support.jit import kernel, subroutine
from lassocert.support.simd import LANES, load, multiply_add, splat, store

SOLVED, PAUSED, FULL = range(3)
SCRATCH_ROWS = 6
_LEAST_PIVOT, DEPENDENT_PIVOT = 2.0**-44, 2.0**-20
_WORK_BETWEEN_PAUSES = 2 * 10**8  # Python then gets to see Ctrl-C.
_REFINEMENTS = 2


@kernel
def pivot(
    M: ndarray,
    explicit: bool,
    table: ndarray,
    positive: bool,
    R: ndarray,
    active: ndarray,
    count: int,
    tolerance: float,
    noise: float,
    scratch: ndarray,
    waiting: ndarray,
) -> tuple[int, int]:
    """Improve the table's X and GRADIENT. Returns the new count of `active` columns, and why it stopped."""
    size, stride = table.shape[1], M.shape[1]
    width = stride if explicit else size
    solved, vector, signs, scores, before = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    pending = scratch[5]  # The true gradient of column j is the table's plus M[j] . pending.
    work = refinements = 0
    while work < _WORK_BETWEEN_PAUSES:
        work += (count + 500) * (size + 500)
        for j in range(size):
            before[j] = x = table[X, j]
            scores[j] = (
                violation(0.0, table[GRADIENT, j], table[THRESHOLD, j], positive) if x == 0 else math.inf
            )
        worst = 0.0
        for k in range(count):
            j = active[k]
            scores[j], signs[k] = 0.0, 1.0 if table[X, j] > 0 else -1.0
            solved[k] = table[GRADIENT, j] - table[RIDGE, j] * table[X, j] - signs[k] * table[THRESHOLD, j]
            worst = abs(solved[k]) if abs(solved[k]) > worst else worst
        _solve_transposed(R, solved, count)
        queued = 0
        for j in range(size):
            waiting[queued], scores[queued] = j, scores[j]
            queued += scores[j] > tolerance

        trials, status = 4 + count // 8, SOLVED
        while True:
            is_last = trials == 0 or queued == 0 or count == len(R)
            if not is_last:
                best = 0
                for other in range(queued):
                    best = other if scores[other] > scores[best] else best
                j, queued = waiting[best], queued - 1
                waiting[best], scores[best] = waiting[queued], scores[queued]
                x, slope = table[X, j], table[GRADIENT, j] + dot(M, j * stride, pending, 0, width)
                sign = 1.0 if (slope if x == 0 else x) > 0 else -1.0
                pull = slope - table[RIDGE, j] * x - sign * table[THRESHOLD, j]
                if x == 0 and violation(x, slope, table[THRESHOLD, j], positive) <= tolerance:
                    continue
                trials -= x == 0
                active[count] = j
                for k in range(count + 1):
                    vector[k] = (
                        dot(M, j * stride, M, active[k] * stride, width) if explicit else M[j, active[k]]
                    )
                _solve_transposed(R, vector, count)
                work += count * count
                pull -= dot(vector, 0, solved, 0, count)
                square = vector[count] + table[RIDGE, j] - dot(vector, 0, vector, 0, count)
                is_dependent = square < DEPENDENT_PIVOT
                if x == 0 and sign * pull <= tolerance + is_dependent * 256 * noise:
                    continue  # The columns just admitted do its work.
                vector[count] = math.sqrt(square if square > _LEAST_PIVOT else _LEAST_PIVOT)
                for k in range(count + 1):
                    R[k, count] = vector[k]
                signs[count], solved[count] = sign, pull / vector[count]
                count, status, refinements = count + 1, PAUSED, 0
                if not is_dependent:
                    continue
            elif queued and count == len(R):
                status = FULL
            elif status == SOLVED:
                refinements += 1
                if worst <= noise or refinements > _REFINEMENTS:
                    return count, SOLVED

            count = _descend(table, positive, R, active, count, noise, solved, vector, signs)
            for j in range(size):
                move, before[j] = table[X, j] - before[j], table[X, j]
                if move != 0 and explicit:
                    subtract_multiple(move, M, j * stride, pending, 0, width)
                elif move != 0:
                    pending[j] -= move
            if is_last:
                break
        for j in range(size):
            if explicit:
                table[GRADIENT, j] += dot(M, j * stride, pending, 0, width)
            elif pending[j] != 0:
                subtract_multiple(-pending[j], M, j * stride, table, GRADIENT * size, size)
        for j in range(width):
            pending[j] = 0.0
        if status == FULL:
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
    while True:
        length, blocking = 1.0, -1
        for k in range(count - 1, -1, -1):
            step[k] = (solved[k] - dot(R, k * len(R) + k + 1, step, k + 1, count - k - 1)) / R[k, k]
            j = active[k]
            end = (
                signs[k] * (table[X, j] + step[k])
                if positive or table[THRESHOLD, j] > 0
                else abs(table[X, j] + step[k])
            )
            if end <= noise:
                reached = -table[X, j] / step[k] if end < 0 else 1.0
                if reached < length or blocking < 0:
                    length, blocking = reached, k
                if length == 0:
                    break
        if length > 0:
            for k in range(count):
                table[X, active[k]] += length * step[k]
                solved[k] *= 1 - length
        if blocking < 0:
            return count
        table[X, active[blocking]] = 0.0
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
