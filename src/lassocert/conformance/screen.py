"""A cheap, unproved measure of which conventions an answer could be optimal under."""

from functools import cache
from typing import Any

import numpy as np

from lassocert.problem import Problem
from lassocert.problem.conventions import Convention
from lassocert.problem.reading import Reading


class Screen:
    """How far one answer is from optimal under each convention: in floats, after one look at the data."""

    def __init__(self, problem: Problem, coef: Any, intercept: Any) -> None:
        self.reading = Reading(problem)
        self._violation = cache(self._measure)
        X = problem.X.astype(float) if problem.X.dtype == object else problem.X
        y, weights = problem.y.astype(float), _floats(problem.sample_weight, problem.n)
        self.coef, self.intercept = np.asarray(coef, float).ravel(), float(intercept)
        with np.errstate(all="ignore"):
            weights = weights / weights.sum()
            residual = weights * (y - self.intercept - X @ self.coef)
            self._slopes, self._mean_residual, self._means = X.T @ residual, residual.sum(), X.T @ weights
            self._variances = column_variances(X, weights, self._means)
            self._y_scale = np.sqrt(weights @ (y - problem.fit_intercept * (weights @ y)) ** 2)

    def violation(self, convention: Convention) -> float:
        """The longest step that minimising over one coordinate takes, relative to the spread of y."""
        return self._violation(self.reading.effective(convention))

    def _measure(self, convention: Convention) -> float:
        problem = self.reading.problem
        try:
            l1, l2 = map(float, self.reading.strengths(convention)[:2])
        except (ValueError, OverflowError):
            return np.inf
        free_intercept = problem.fit_intercept and "penalized-intercept" not in convention
        with np.errstate(all="ignore"):
            mean_squares = self._variances + self._means**2
            centred = problem.fit_intercept or "centred-sd" in convention
            squares = self._variances if centred else mean_squares
            squares = squares if self.reading.standardizes(convention) else np.ones(problem.p)
            factors = _floats(problem.penalty_factor, problem.p)
            steps = _steps(
                self.coef,
                self._slopes - free_intercept * self._means * self._mean_residual,
                self._variances if free_intercept else mean_squares,
                l1 * factors * np.sqrt(squares),
                l2 * factors * squares,
                problem.positive,
            )
            if not problem.fit_intercept:
                last = self.intercept
            elif free_intercept:
                last = self._mean_residual
            else:
                square = float(self.reading.intercept_variance(convention))
                penalties = l1 * square**0.5, l2 * square
                last = _steps(self.intercept, self._mean_residual, 1.0, *penalties, problem.positive)
            worst = np.abs(np.append(steps, last)).max() / self._y_scale
        return float(worst) if np.isfinite(worst) else np.inf


def _steps(coef: Any, slopes: Any, curvatures: Any, l1: Any, l2: Any, positive: bool) -> Any:
    """Each coordinate's distance from its own minimum, in the norm of the objective's curvature."""
    pulls = curvatures * coef + slopes
    shrunk = np.maximum(pulls - l1, 0) if positive else np.sign(pulls) * np.maximum(np.abs(pulls) - l1, 0)
    stiffness = curvatures + l2
    return np.where(stiffness > 0, (stiffness * coef - shrunk) / np.sqrt(stiffness), 0.0)


def column_variances(X: Any, weights: np.ndarray, means: np.ndarray) -> Any:
    if not isinstance(X, np.ndarray):
        return np.maximum(X.multiply(X).T @ weights - means**2, 0)
    rows = max(1, 2**20 // X.shape[1])
    return sum(weights[i : i + rows] @ (X[i : i + rows] - means) ** 2 for i in range(0, len(X), rows))


def _floats(values: np.ndarray | None, length: int) -> np.ndarray:
    return np.ones(length) if values is None else values.astype(float)
