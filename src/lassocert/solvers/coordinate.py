"""Coordinate descent with residual updates, on the columns that are non-zero or violate optimality."""

from typing import Any

import numpy as np
from numpy import ndarray

from lassocert.certificate.blocks import unsigned
from lassocert.certificate.frame import Frame
from lassocert.certificate.gram import dense_columns, sparse_columns
from lassocert.solvers.survey import GRADIENT, RIDGE, SCORE, THRESHOLD, Survey, X
from lassocert.solvers.vectors import dot, subtract_multiple
from lassocert.support.jit import kernel, subroutine

_TEXTBOOK_PASSES = 10
_HISTORY, _MOST_EXTRAPOLATIONS = 5, 20
_FEWEST_NEW_COLUMNS = 500


class Columns:
    """Unit columns, and the change in the residual since the survey. Sparse ones are centred implicitly."""

    def __init__(self, frame: Frame, survey: Survey, chosen: ndarray) -> None:
        self.chosen, self.p, self.noise = chosen, frame.problem.p, survey.noise
        self.positive, self.is_sparse = frame.problem.positive, frame.design.is_sparse
        self.table = survey.table[:SCORE].take(chosen, axis=1)
        self.change = np.zeros(frame.problem.n + 1)
        """The last entry is the mean that is still to be taken from the others."""
        if self.is_sparse:
            stored, means = sparse_columns(frame, chosen)
            self.data: Any = (
                stored.data,
                unsigned(stored.indices),
                unsigned(stored.indptr),
                means,
            )
        else:
            self.data = (dense_columns(frame, chosen),)

    def visit(self, order: ndarray) -> float:
        """Minimise over each column in turn. Returns the largest violation met."""
        run = _visit_sparse if self.is_sparse else _visit_dense
        return run(*self.data, order, self.table, self.positive, self.noise, self.change)

    def solution(self) -> ndarray:
        x = np.zeros(self.p)
        x[self.chosen] = self.table[X]
        return x


class TextbookDescent:
    def __init__(self, frame: Frame, generator: np.random.Generator | None) -> None:
        self.frame, self.generator = frame, generator

    def improve(self, survey: Survey) -> ndarray:
        columns = Columns(self.frame, survey, np.flatnonzero(survey.table[SCORE] > 0))
        order = np.arange(len(columns.chosen))
        for _ in range(_TEXTBOOK_PASSES):
            if not columns.visit(order if self.generator is None else self.generator.permutation(order)):
                break
        return columns.solution()


class AcceleratedDescent:
    """With Anderson extrapolation (Bertrand and Massias, 2021), on a working set that at most doubles."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.work = 0
        """Entries of X visited so far."""

    def improve(self, survey: Survey) -> ndarray:
        scores = survey.table[SCORE]
        wanted = int(np.count_nonzero(scores > 0))
        most = survey.support + max(survey.support, _FEWEST_NEW_COLUMNS)
        count = min(most, wanted + wanted // 8, len(scores))
        chosen = np.sort(np.argpartition(scores, -count)[-count:])
        columns = Columns(self.frame, survey, chosen[self.frame.unit[chosen] > 0])
        is_moving = wanted > survey.support * 1.02
        final = max(survey.goal / 2, survey.noise)
        rough = max(survey.worst / 8 if is_moving else 0.0, final)
        # With every violator in hand, a pass over X can be saved by spending as much on going further.
        budget = self.work + self.frame.problem.X.size * (wanted <= count)
        order = np.arange(len(columns.chosen))
        points, changes = np.empty((_HISTORY + 1, len(order))), np.empty((_HISTORY + 1, len(columns.change)))
        for _ in range(_MOST_EXTRAPOLATIONS):
            for step in range(_HISTORY + 1):
                self.work += columns.data[0].size
                if columns.visit(order) <= (final if self.work < budget else rough):
                    return columns.solution()
                points[step], changes[step] = columns.table[X], columns.change
            _extrapolate(columns, points, changes)
        columns.visit(order)  # Extrapolation blurs zeros.
        return columns.solution()


def _extrapolate(columns: Columns, points: ndarray, changes: ndarray) -> None:
    """Move to the mix of the latest points that their steps suggest, if the objective is lower there."""
    steps = np.diff(points, axis=0)
    products = steps @ steps.T
    with np.errstate(all="ignore"):
        weights = np.linalg.solve(products / products.trace() + 1e-13 * np.eye(_HISTORY), np.ones(_HISTORY))
        weights /= weights.sum()
    x, gradient, threshold, ridge = columns.table
    move, shift = weights @ (points[1:] - x), weights @ (changes[1:] - columns.change)
    middle = columns.change + shift / 2
    gain = (gradient - ridge * (x + move / 2)) @ move - threshold @ (np.abs(x + move) - np.abs(x))
    gain -= middle[:-1] @ shift[:-1] - middle[-1] * shift[-1]
    if gain > 0 and not (columns.positive and (x + move).min() < 0):
        x += move
        columns.change += shift


@subroutine
def minimise_one(table: ndarray, j: int, correction: float, positive: bool, noise: float) -> float:
    """Soft-threshold coefficient j, and return its move."""
    old = table[X, j]
    pull = old + table[GRADIENT, j] + correction
    excess = (pull if positive else abs(pull)) - table[THRESHOLD, j]
    table[X, j] = (excess if pull > 0 else -excess) / (1 + table[RIDGE, j]) if excess > noise else 0.0
    return table[X, j] - old


@kernel
def _visit_dense(
    values: ndarray, order: ndarray, table: ndarray, positive: bool, noise: float, change: ndarray
) -> float:
    worst, n = 0.0, values.shape[1]
    for j in order:
        move = minimise_one(table, j, dot(values[j], 0, change, 0, n), positive, noise)
        if move != 0:
            subtract_multiple(move, values[j], 0, change, 0, n)
            worst = max(worst, abs(move) * (1 + table[RIDGE, j]))
    return worst


@kernel
def _visit_sparse(
    values: ndarray,
    rows: ndarray,
    starts: ndarray,
    means: ndarray,
    order: ndarray,
    table: ndarray,
    positive: bool,
    noise: float,
    change: ndarray,
) -> float:
    worst, mean = 0.0, change[-1]
    for j in order:
        correction = -means[j] * mean
        for at in range(starts[j], starts[j + 1]):
            correction += values[at] * change[rows[at]]
        move = minimise_one(table, j, correction, positive, noise)
        if move != 0:
            for at in range(starts[j], starts[j + 1]):
                change[rows[at]] -= move * values[at]
            mean -= move * means[j]
            worst = max(worst, abs(move) * (1 + table[RIDGE, j]))
    change[-1] = mean
    return worst
