"""Semismooth Newton on the dual, for a ridge term and more non-zeros than rows: its systems are n by n.

A proximal term stands in for a ridge that is too weak, and shrinks each round (Li, Sun and Toh, 2018).
"""

from collections.abc import Callable, Iterator

import numpy as np

from lassocert.certificate.frame import Frame
from lassocert.certificate.gram import dense_columns
from lassocert.solvers.survey import SCORE, Survey

_STEPS, _HALVINGS = 30, 30
_FIRST_CURVATURE, _LEAST_CURVATURE = 1e-2, 1e-9
_ENTRIES_AT_ONCE = 2**19


class DualNewton:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.least_curvature = frame, _FIRST_CURVATURE

    def improve(self, survey: Survey) -> np.ndarray:
        chosen = np.flatnonzero(survey.table[SCORE] > -survey.worst / 2)
        x, gradient, threshold, ridge = survey.table[:SCORE, chosen]
        curvature = np.maximum(ridge, self.least_curvature)
        self.least_curvature = max(self.least_curvature / 30, _LEAST_CURVATURE)

        def moves(pull: np.ndarray) -> np.ndarray:
            """The change in x that is optimal if the gradient less the ridge term is `pull`."""
            down = -x if self.frame.problem.positive else np.minimum(-x, (pull + threshold) / curvature)
            return np.maximum((pull - threshold) / curvature, down)

        pull, change = gradient - ridge * x, np.zeros(self.frame.problem.n)  # `change` is the residual's.
        move, has_kink = moves(pull), (threshold > 0) | self.frame.problem.positive
        for _ in range(_STEPS):
            step = self._newton_step(chosen, move, (x + move != 0) / curvature, change)
            response = np.concatenate([columns @ step for _, columns in self._in_parts(chosen)])

            def slope(length: float) -> float:
                """Of the dual along the step. It only grows."""
                return (change + length * step) @ step + moves(pull + length * response) @ response  # noqa: B023

            length, signs = _root(slope), np.sign(x + move)
            pull, change = pull + length * response, change + length * step
            move = moves(pull)
            if length == 0 or (length == 1 and not (has_kink & (signs != np.sign(x + move))).any()):
                break
        solution = np.zeros(self.frame.problem.p)
        solution[chosen] = x + move
        return solution

    def _newton_step(
        self, chosen: np.ndarray, move: np.ndarray, gains: np.ndarray, change: np.ndarray
    ) -> np.ndarray:
        hessian, slope = np.eye(len(change)), change.copy()
        involved = np.flatnonzero((gains != 0) | (move != 0))
        for part, columns in self._in_parts(chosen[involved]):
            slope += move[involved[part]] @ columns
            columns *= np.sqrt(gains[involved[part], None])
            hessian += columns.T @ columns
        return -np.linalg.solve(hessian, slope)

    def _in_parts(self, chosen: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        size = max(_ENTRIES_AT_ONCE // self.frame.problem.n, 256)
        for first in range(0, len(chosen), size):
            yield slice(first, first + size), dense_columns(self.frame, chosen[first : first + size])


def _root(slope: Callable[[float], float]) -> float:
    """A length in [0, 1] where the slope has nearly reached zero."""
    start = slope(0.0)
    if slope(1.0) <= -1e-3 * start:
        return 1.0
    short, long = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (short + long) / 2
        value = slope(middle)
        short, long = (middle, long) if value <= 0 else (short, middle)
        if start / 16 <= value <= 0:
            break
    return short
