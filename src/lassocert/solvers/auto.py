"""Choosing, each round, between the active-set solver, Newton on the dual and coordinate descent."""

import math

import numpy as np

from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.solvers.coordinate import AcceleratedDescent
from lassocert.solvers.dual_newton import DualNewton
from lassocert.solvers.sketch import Sketch
from lassocert.solvers.survey import Survey
from lassocert.solvers.working_set import WorkingSet

_ALWAYS_AFFORDABLE_ORDER = 2500
_SMALL_SUPPORT = 200
_AFTER_SKETCH = 64
_MOST_STREAMED_SUPPORT = 5000


class Auto:
    def __init__(self, frame: Frame, lam_count: int) -> None:
        self.frame = frame
        self.working_set = WorkingSet(frame, lam_count)
        self.descent, self.newton = AcceleratedDescent(frame), DualNewton(frame)
        self.sketch = Sketch(frame) if lam_count == 1 and Sketch.suits(frame) else None
        self.is_exact = False
        """Whether the latest round solved its working set exactly."""

    def begin(self, lam: float) -> None:
        self.descent.work = 0
        self.working_set.begin(lam)

    def improve(self, survey: Survey) -> np.ndarray:
        problem = self.frame.problem
        if self.sketch is not None:
            if self.sketch.pays(survey):
                return self.sketch.improve(survey)
            if survey.support:
                self.working_set.start(self.sketch.promising(survey))
                self.working_set.batch = _AFTER_SKETCH
            self.sketch = None
        if problem.is_streamed:  # The other methods hold whole columns.
            if survey.support > _MOST_STREAMED_SUPPORT:
                raise OutOfReach("the support is too large for a Gram matrix")
            self.is_exact = True
            return self.working_set.improve(survey)
        support = problem.p if problem.l1_ratio == 0 and survey.has_ridge else survey.support
        is_dual = survey.has_ridge and support > max(1.5 * problem.n, _SMALL_SUPPORT)
        order = problem.n if is_dual else survey.support
        self.is_exact = order <= max(_ALWAYS_AFFORDABLE_ORDER, math.isqrt(problem.X.size))
        if self.frame.design.is_sparse and self.working_set.batch < problem.p:
            # A pass over sparse columns is so cheap that descent goes first, until it has cost as much.
            self.is_exact &= self.descent.work > order**2 * support / 50 + 4 * problem.X.size
        if not self.is_exact:
            return self.descent.improve(survey)
        return (self.newton if is_dual else self.working_set).improve(survey)
