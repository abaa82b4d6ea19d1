"""The active-set solver on a working set of columns, whose Gram matrix and factor last from round to round."""

import math

import numpy as np

from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.certificate.gram import gram
from lassocert.solvers import pivoting
from lassocert.solvers.survey import RIDGE, SCORE, Survey, X
from lassocert.support.jit import kernel

_MOST_PAUSES = 2000


class WorkingSet:
    def __init__(self, frame: Frame, expects_many_lams: bool) -> None:
        self.frame = frame
        n, p = frame.problem.n, frame.problem.p
        self.varying = int(np.count_nonzero(frame.unit))
        # The Gram matrix of this many columns costs about as much as one more round.
        self.batch = p if expects_many_lams and n > 2 * p else int(math.sqrt(max(3e6 / (n + 200), 8 * p)))
        self.columns = np.empty(0, np.intp)
        self._gram = self._factor = np.empty((0, 0))
        self._active, self._count = np.empty(0, np.intp), 0
        self._ridges = np.empty(0)

    @property
    def gram(self) -> np.ndarray:
        return self._gram[: len(self.columns), : len(self.columns)]

    @property
    def is_complete(self) -> bool:
        return len(self.columns) == self.varying

    def improve(self, survey: Survey) -> np.ndarray:
        has_all_violators = self.is_complete or self._admit(survey)
        table = survey.table[:SCORE].take(self.columns, axis=1)
        active = self._active[: self._count]
        if self._count and not (table[X, active].all() and (table[RIDGE, active] == self._ridges).all()):
            self._count = 0
        tolerance = survey.noise if has_all_violators else max(survey.noise, survey.worst / 16)
        self._pivot(table, tolerance, survey.noise)
        self._ridges = table[RIDGE, self._active[: self._count]]
        x = np.zeros(self.frame.problem.p)
        x[self.columns] = table[X]
        return x

    def _pivot(self, table: np.ndarray, tolerance: float, noise: float) -> None:
        size, positive = len(self.columns), self.frame.problem.positive
        scratch = np.empty((pivoting.SCRATCH_ROWS, size + 1))
        status = pivoting.PAUSED if len(self._factor) else pivoting.FULL
        for _ in range(_MOST_PAUSES if size > 100 else 8):
            if status == pivoting.FULL:
                capacity = max(min(size, 128), len(self._factor) * 3 // 2 + 1)
                self._factor = _enlarged(self._factor, capacity)
                self._active = np.concatenate([self._active, np.zeros(capacity - len(self._active), np.intp)])
            self._count, status = pivoting.pivot(
                self._gram,
                table,
                positive,
                self._factor,
                self._active,
                self._count,
                tolerance,
                noise,
                scratch,
            )
            if status == pivoting.SOLVED:
                return
        raise OutOfReach("the active set does not settle")

    def _admit(self, survey: Survey) -> bool:
        """Take in the most promising columns, in the place of the least. Returns whether no violator is left out."""
        size, room = len(self.columns), max(self.batch, survey.support // 2)
        if not size and room >= self.varying * 2 // 3:
            self.columns = self.frame.unit.nonzero()[0]
            self._gram = gram(self.frame, self.columns)
            return True
        scores = survey.table[SCORE].copy()
        inside, scores[self.columns] = scores[self.columns], -np.inf
        violators = int(np.count_nonzero(scores > survey.noise))
        if not violators:
            return True
        unseen_support = survey.support - int(np.count_nonzero(inside == np.inf))
        count = min(room + unseen_support, 2 * violators + room // 8, self.varying - size)
        scores[self.frame.unit == 0] = -np.inf
        new = np.sort(np.argpartition(scores, -count)[-count:])
        surplus = min(count, size + count - survey.support - 2 * room)
        freed = np.argpartition(inside, surplus - 1)[:surplus] if surplus > 0 else np.empty(0, np.intp)
        self._place(new, freed)
        return violators <= count

    def _place(self, new: np.ndarray, freed: np.ndarray) -> None:
        size = len(self.columns)
        kept = np.delete(np.arange(size), freed)
        slots = np.concatenate([freed, np.arange(size, len(kept) + len(new))])
        order = np.concatenate([kept, slots])
        columns = np.concatenate([self.columns[kept], new])
        block = gram(self.frame, columns, len(kept))
        self.columns = np.empty_like(columns)
        self.columns[order] = columns
        if not size:
            self._gram = block
            return
        if len(order) > len(self._gram):
            self._gram = _enlarged(self.gram, min(self.varying, len(order) * 5 // 4))
        _scatter(block, order, slots, self._gram)


def _enlarged(matrix: np.ndarray, size: int) -> np.ndarray:
    larger = np.empty((size, size))
    larger[: len(matrix), : len(matrix)] = matrix
    return larger


@kernel
def _scatter(block: np.ndarray, rows: np.ndarray, columns: np.ndarray, symmetric: np.ndarray) -> None:
    for top in range(0, len(rows), 8):
        for k in range(len(columns)):
            for i in range(top, top + 8 if top + 8 < len(rows) else len(rows)):
                symmetric[rows[i], columns[k]] = symmetric[columns[k], rows[i]] = block[i, k]
