"""The active-set solver on a working set of columns, whose data and factor last from round to round."""

import math

import numpy as np

from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.certificate.gram import dense_columns, gram
from lassocert.problem import Problem
from lassocert.solvers import pivoting
from lassocert.solvers.survey import GRADIENT, RIDGE, SCORE, THRESHOLD, Survey, X
from lassocert.support.jit import kernel

_MOST_PAUSES = 2000
_WORTH_LAPACK, _WIDEST_AT_ONCE = 100, 2500
_SHORT_COLUMN = 300
COLUMNS_PER_PASS = 30  # A Gram product costs about one pass over X for this many columns.
_CACHED_ENTRIES = 2**17
_FEW_ROWS, _STAGE, _UNPENALISED = 32, 5, 2.0**40


class WorkingSet:
    """Short columns are kept as they are, which costs less than their Gram matrix. Long ones are not kept."""

    def __init__(self, frame: Frame, lam_count: int) -> None:
        self.frame = frame
        n, p = frame.problem.n, frame.problem.p
        self.varying = int(np.count_nonzero(frame.unit))
        self.explicit = n <= _SHORT_COLUMN and not (frame.design.is_sparse or frame.problem.is_streamed)
        if self.explicit:
            self.batch = _CACHED_ENTRIES // (n + 64)
        elif n > 2 * p and p <= _widest_full_gram(frame.problem, lam_count):
            self.batch = p
        else:  # The Gram matrix of this many columns costs about as much as one more round.
            self.batch = int(math.sqrt(max(3e6 / n, 4 * p)))
        self.columns = np.empty(0, np.intp)
        self._matrix = self._factor = np.empty((0, 0))
        self._active, self._count = np.empty(0, np.intp), 0
        self._ridges = np.empty(0)
        self.inflation = math.inf
        """What the l1 penalty was multiplied by in the latest round."""
        self._lam = math.inf
        self._was_passed_over = np.zeros(p, bool)

    def begin(self, lam: float) -> None:
        problem = self.frame.problem
        self.inflation, self._lam = 1 if self._lam < _STAGE * lam else math.inf, lam
        if (
            lam * problem.l1_ratio == 0
            and problem.p <= min(problem.n, _WIDEST_AT_ONCE)
            and not problem.is_sparse
        ):
            self.batch = problem.p  # With no l1 term every column is needed.

    @property
    def full_gram(self) -> np.ndarray | None:
        """The Gram matrix of `columns`, once they are all that vary."""
        size = len(self.columns)
        return self._matrix[:size, :size] if size == self.varying and not self.explicit else None

    def improve(self, survey: Survey) -> np.ndarray:
        has_ridge = survey.has_ridge
        if self._count:  # The factor is void if lam has changed the ridge, or another method the support.
            held = self.columns[self._active[: self._count]]
            if not survey.table[X, held].all() or (
                has_ridge and (survey.table[RIDGE, held] != self._ridges).any()
            ):
                self._count = 0
        has_all_violators = len(self.columns) == self.varying or self._admit(survey)
        table = survey.table[:SCORE].take(self.columns, axis=1)
        if self.inflation > 1:
            self._inflate(table)
        if not self._count and len(self.columns) >= _WORTH_LAPACK:
            self._factor_at_once(table)
        tolerance = survey.noise if has_all_violators else max(survey.noise, survey.worst / 16)
        self._pivot(table, tolerance, survey.noise)
        if has_ridge:
            self._ridges = table[RIDGE, self._active[: self._count]]
        x = np.zeros(self.frame.problem.p)
        x[self.columns] = table[X]
        return x

    def _inflate(self, table: np.ndarray) -> None:
        """Near n non-zeros each pivot is a swap, and far fewer are needed if lam falls by stages."""
        problem, threshold = self.frame.problem, table[THRESHOLD]
        if problem.p < problem.n or problem.n < _FEW_ROWS:
            self.inflation = 1
            return
        pull = table[GRADIENT] if problem.positive else np.abs(table[GRADIENT])
        pressure = (pull / (threshold + _UNPENALISED * (threshold < 1 / _UNPENALISED))).max()
        self.inflation = min(self.inflation / 2, pressure / _STAGE)
        if self.inflation > 1.5:
            threshold *= self.inflation
        else:
            self.inflation = 1

    def _factor_at_once(self, table: np.ndarray) -> None:
        """Factor the columns that are sure to be active, unless they are nearly dependent."""
        is_free = (table[THRESHOLD] == 0) & (not self.frame.problem.positive)
        held = np.flatnonzero((table[X] != 0) | is_free)
        if len(held) < _WORTH_LAPACK or (len(held) > self.frame.problem.n and not table[RIDGE].any()):
            return
        rows = self._matrix[held]
        matrix = rows @ rows.T if self.explicit else rows.take(held, axis=1)
        matrix.flat[:: len(held) + 1] += table[RIDGE, held]
        try:
            factor = np.linalg.cholesky(matrix.T).T
        except np.linalg.LinAlgError:
            return
        if factor.diagonal().min() ** 2 >= pivoting.DEPENDENT_PIVOT:
            self._count = len(held)
            if self._count >= len(self._factor):
                self._grow_factor(min(self._count * 5 // 4, len(self.columns)))
            self._factor[: self._count, : self._count], self._active[: self._count] = factor, held

    def _grow_factor(self, least: int) -> None:
        # An odd multiple of eight keeps rows aligned without mapping them to the same cache sets.
        capacity = least // 16 * 16 + 24
        self._factor = _enlarged(self._factor, capacity, capacity)
        self._active = np.concatenate([self._active, np.zeros(capacity - len(self._active), np.intp)])

    def _pivot(self, table: np.ndarray, tolerance: float, noise: float) -> None:
        size, positive = len(self.columns), self.frame.problem.positive
        scratch = np.zeros((pivoting.SCRATCH_ROWS, max(size + 1, self._matrix.shape[1])))
        waiting = np.empty(size, np.intp)
        status = pivoting.PAUSED if len(self._factor) else pivoting.FULL
        for _ in range(_MOST_PAUSES if size > 100 else 8):
            if status == pivoting.FULL:
                self._grow_factor(max(min(size, 128), len(self._factor) * 3 // 2))
            self._count, status = pivoting.pivot(
                self._matrix,
                self.explicit,
                table,
                positive,
                self._factor,
                self._active,
                self._count,
                tolerance,
                noise,
                scratch,
                waiting,
            )
            if status == pivoting.SOLVED:
                return
        raise OutOfReach("the active set does not settle")

    def _admit(self, survey: Survey) -> bool:
        """Swap the least promising columns for the most. Returns whether no violator is left out."""
        size = len(self.columns)
        room = max(self.batch, 2 * size if survey.support > 0.8 * size else survey.support // 2)
        if not size and room >= self.varying * 2 // 3:
            self.start(self.frame.unit.nonzero()[0])
            return True
        inside = survey.table[SCORE].take(self.columns)
        violators = survey.unsettled - int(np.count_nonzero(inside > survey.noise))
        if not violators:
            return True
        scores = survey.table[SCORE].copy()
        scores[self.columns] = -np.inf
        unseen_support = survey.support - int(np.count_nonzero(inside == np.inf))
        count = min(room + unseen_support, 2 * violators + room // 8, self.varying - size)
        new = _highest(scores, count)  # Constant columns score lowest of all.
        if violators > count and not survey.has_ridge and len(np.unique(scores[new])) < 0.8 * count:
            self._pass_over_copies(scores)
            new = _highest(scores, count)
        surplus = min(count, size + count - survey.support - room * 3 // 2)
        if not size:
            self.start(new)
        else:
            self._place(new, np.argpartition(inside, surplus - 1)[:surplus] if surplus > 0 else new[:0])
        return violators <= count

    def _pass_over_copies(self, scores: np.ndarray) -> None:
        """Equal violations mostly mean equal columns, of which one is enough. Where they do not, the others
        lose their place for one round only."""
        suspects = np.flatnonzero((scores > 0) & (scores < np.inf) & ~self._was_passed_over)
        copies = np.delete(suspects, np.unique(scores[suspects], return_index=True)[1])
        scores[copies], self._was_passed_over[copies] = 0, True

    def start(self, columns: np.ndarray) -> None:
        self.columns = columns
        self._matrix = dense_columns(self.frame, columns) if self.explicit else gram(self.frame, columns)

    def _place(self, new: np.ndarray, freed: np.ndarray) -> None:
        size = len(self.columns)
        grown = size + len(new) - len(freed)
        slots = np.concatenate([freed, np.arange(size, grown)])
        self.columns = np.concatenate([self.columns, new[len(freed) :]])
        self.columns[slots] = new
        if grown > len(self._matrix):
            rows = min(self.varying, grown * 5 // 4)
            self._matrix = _enlarged(self._matrix, rows, self._matrix.shape[1] if self.explicit else rows)
        if self.explicit:
            self._matrix[slots] = dense_columns(self.frame, new)
            return
        order = np.concatenate([np.delete(np.arange(size), freed), slots])
        _scatter(gram(self.frame, self.columns[order], grown - len(new)), order, slots, self._matrix)


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.sort(np.argpartition(scores, -count)[-count:])


def _widest_full_gram(problem: Problem, lam_count: int) -> float:
    """The width up to which one Gram product of all columns beats a pass for each round and each lam."""
    if problem.is_streamed:
        return max(2000, COLUMNS_PER_PASS * lam_count)
    if problem.is_sparse and problem.X.size > 10**5:
        return COLUMNS_PER_PASS * lam_count * min(1, 4 * problem.X.size / (problem.n * problem.p))
    return max(400, COLUMNS_PER_PASS * lam_count)


def _enlarged(matrix: np.ndarray, rows: int, columns: int) -> np.ndarray:
    larger = np.empty((rows, columns))
    larger[: matrix.shape[0], : matrix.shape[1]] = matrix
    return larger


@kernel
def _scatter(block: np.ndarray, rows: np.ndarray, columns: np.ndarray, symmetric: np.ndarray) -> None:
    for top in range(0, len(rows), 8):
        for k in range(len(columns)):
            for i in range(top, top + 8 if top + 8 < len(rows) else len(rows)):
                symmetric[rows[i], columns[k]] = symmetric[columns[k], rows[i]] = block[i, k]
