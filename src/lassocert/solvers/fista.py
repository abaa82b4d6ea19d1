"""FISTA (Beck and Teboulle, 2009), with backtracking and adaptive restart (O'Donoghue and Candes, 2015)."""

import math

import numpy as np

from lassocert.certificate.frame import Frame
from lassocert.solvers.survey import SCORE, Survey


class Fista:
    """The loss is quadratic, so the gradients at two points give the one at any point on their line."""

    def __init__(self, frame: Frame) -> None:
        self.positive = frame.problem.positive
        self.lipschitz, self.momentum = 1.0, 1.0
        self.previous: tuple[np.ndarray, np.ndarray] | None = None
        self.launch: tuple[np.ndarray, np.ndarray] | None = None
        """The point that the latest step left from, and its gradient."""

    def improve(self, survey: Survey) -> np.ndarray:
        x, gradient, threshold, ridge = survey.table[:SCORE]
        if self.launch is not None and self.previous is not None:
            step = x - self.launch[0]
            length, curvature = step @ step, step @ (self.launch[1] - gradient)
            if curvature > self.lipschitz * length * (1 + 1e-9) + survey.noise * np.abs(step).sum():
                self.lipschitz = max(1.5 * self.lipschitz, curvature / length)
                return self._step(*self.launch, threshold, ridge, survey.noise)
            if step @ (x - self.previous[0]) < 0:
                self.momentum = 1.0
        last_x, last_gradient = self.previous or (x, gradient)
        momentum = (1 + math.sqrt(1 + 4 * self.momentum**2)) / 2
        push, self.momentum, self.previous = (self.momentum - 1) / momentum, momentum, (x, gradient)
        self.launch = x + push * (x - last_x), gradient + push * (gradient - last_gradient)
        return self._step(*self.launch, threshold, ridge, survey.noise)

    def _step(
        self, x: np.ndarray, gradient: np.ndarray, threshold: np.ndarray, ridge: np.ndarray, noise: float
    ) -> np.ndarray:
        pull = self.lipschitz * x + gradient
        excess = (pull if self.positive else np.abs(pull)) - threshold
        return np.where(excess > noise, np.copysign(excess, pull) / (self.lipschitz + ridge), 0.0)
