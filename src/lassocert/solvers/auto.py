"""Choosing, each round, between the exact active-set solver and coordinate descent."""

import math

import numpy as np

from lassocert.certificate.frame import Frame
from lassocert.solvers.coordinate import AcceleratedDescent
from lassocert.solvers.survey import Survey
from lassocert.solvers.working_set import WorkingSet

_ALWAYS_AFFORDABLE_SUPPORT = 2500


class Auto:
    def __init__(self, frame: Frame, expects_many_lams: bool) -> None:
        self.frame = frame
        self.working_set = WorkingSet(frame, expects_many_lams)
        self.descent = AcceleratedDescent(frame)
        self.is_exact = False
        """Whether the latest round solved its working set exactly."""

    def improve(self, survey: Survey) -> np.ndarray:
        largest = max(_ALWAYS_AFFORDABLE_SUPPORT, math.isqrt(self.frame.problem.X.size))
        # A pass over sparse columns is so cheap that descent goes first, until it has cost what pivoting would.
        pivoting_pays = (
            not self.frame.design.is_sparse
            or self.working_set.batch >= self.frame.problem.p
            or self.descent.work > survey.support**3 / 50 + 10**6
        )
        self.is_exact = pivoting_pays and survey.support <= largest
        return (self.working_set if self.is_exact else self.descent).improve(survey)
