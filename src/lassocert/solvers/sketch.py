"""On very tall data, finding the support with the Gram matrix of a sample of the rows.

Each round has the true gradient, so the error shrinks by about sqrt(support / sample) for one pass over X
(Pilanci and Wainwright, 2016). The exact Gram matrix is then needed for few columns.
"""

import math

import numpy as np

from lassocert.certificate.blocks import DenseBlock
from lassocert.certificate.frame import Frame
from lassocert.certificate.gram import affine_of
from lassocert.solvers.survey import GRADIENT, SCORE, THRESHOLD, Survey, X
from lassocert.solvers.working_set import WorkingSet

_WIDTHS = range(100, 1001)
_ROWS_PER_COLUMN, _LEAST_SAVING, _RUN = 30, 3, 128
_MOST_FALL = 300  # From the first violation to the threshold. Past this, nearly every column is needed.
_DAMPING = 1e-5  # Covers float32's rounding.


class Sketch(WorkingSet):
    def __init__(self, frame: Frame) -> None:
        super().__init__(frame, lam_count=1)
        self.batch = frame.problem.p
        self._worst = self._objective = math.inf

    @staticmethod
    def suits(frame: Frame) -> bool:
        problem = frame.problem
        is_tall = problem.p in _WIDTHS and problem.n >= _LEAST_SAVING * _ROWS_PER_COLUMN * problem.p
        return is_tall and frame.unit.any() and not (problem.is_sparse or problem.is_streamed)

    def pays(self, survey: Survey) -> bool:
        """Whether one more round is likely to spare the exact solver more than it costs."""
        threshold = float(np.median(survey.table[THRESHOLD, self.frame.unit != 0]))
        is_gaining = survey.worst < self._worst / 2 and survey.objective < self._objective
        self._worst, self._objective = survey.worst, survey.objective
        return is_gaining and threshold < survey.worst < _MOST_FALL * threshold

    def promising(self, survey: Survey) -> np.ndarray:
        """The columns that the remaining error in the gradient could bring into the support."""
        x, gradient, threshold = survey.table[X], survey.table[GRADIENT], survey.table[THRESHOLD]
        misses = np.abs(np.abs(gradient) - threshold)[x != 0]
        margin = float(np.median(misses)) if len(misses) else 0.0
        return np.flatnonzero((survey.table[SCORE] > -margin) & (self.frame.unit != 0))

    def start(self, columns: np.ndarray) -> None:
        frame, (n, p) = self.frame, self.frame.problem.X.shape
        affine, tops = affine_of(frame, columns), range(0, n - _RUN, n * _RUN // (_ROWS_PER_COLUMN * p))
        sample, weight = np.empty((len(columns), len(tops), _RUN), np.float32), 0.0
        for number, top in enumerate(tops):
            rows = slice(top, top + _RUN)
            root_w = frame.root_weights[rows]
            sample[:, number] = DenseBlock(frame.problem.X, rows).gather(columns, affine, root_w).T
            weight += float(root_w @ root_w)
        flat = sample.reshape(len(columns), -1)
        self.columns, self._matrix = columns, (flat @ flat.T).astype(np.float64) / (weight or 1)
        # The true diagonal is one. A column whose few large values the sample missed must not look flat.
        diagonal = self._matrix.diagonal()
        np.fill_diagonal(self._matrix, np.where(diagonal < 0.75, 1, diagonal) * (1 + _DAMPING))
