"""A primal active-set method, in whatever arithmetic its arrays hold. Nothing here is trusted.

It minimises b'Hb/2 - c'b + sum_j t_j |b_j| and keeps the active columns independent. In exact arithmetic each
entry lowers the objective and ends at the minimum for some support and signs, so none recurs and it stops.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

_STEPS_PER_COLUMN = 12
_LEAST_TRIANGLE = 10
_NEAR_TIE = 1 - 2.0**-30


@dataclass(frozen=True)
class Quadratic:
    """Scaled so that the diagonal of `hessian`, and y, are near 1. What is below `noise` counts as zero."""

    hessian: np.ndarray
    targets: np.ndarray
    thresholds: np.ndarray
    positive: bool
    noise: Any


def minimise(
    quadratic: Quadratic, start: np.ndarray, invert: Callable[[np.ndarray], np.ndarray | None]
) -> np.ndarray:
    """The minimiser, as far as the arithmetic can tell. `invert` speeds up the start, and may decline."""
    state = _ActiveSet(quadratic, start, invert)
    lengths = np.sqrt(quadratic.hessian.diagonal().astype(float))
    stuck = lengths == 0
    slopes = state.slopes()
    for _ in range(_STEPS_PER_COLUMN * (len(start) + 2)):
        state.descend(slopes)
        slopes = state.slopes()
        violations = (slopes if quadratic.positive else abs(slopes)) - quadratic.thresholds
        violating = (violations > state.noise()) & ~stuck
        violating[state.active] = False
        if not len(candidates := np.flatnonzero(violating)):
            break
        # The largest normalised violation keeps nearly dependent columns out while others will do.
        scores = violations[candidates] / lengths[candidates]
        entering = int(candidates[np.argmax(scores >= scores.max() * _NEAR_TIE)])
        # Entering leaves the fit, and so the slopes, as they were.
        stuck[entering] = not state.enter(entering, 1 if slopes[entering] > 0 else -1)
    return np.where(abs(state.point) > state.noise() / 2, state.point, 0)


class _ActiveSet:
    def __init__(self, quadratic: Quadratic, start: np.ndarray, invert: Callable[[np.ndarray], Any]) -> None:
        self._quadratic, self._hessian = quadratic, quadratic.hessian
        self._signed = (quadratic.thresholds > 0) | quadratic.positive
        self._signs = np.where(start < 0, -1, 1)
        self.point = start.copy()
        self.active = np.flatnonzero(start)
        inverse = invert(self._hessian[self.active][:, self.active]) if len(self.active) else None
        if inverse is not None and inverse.diagonal().max() * quadratic.noise < 1:
            self._inverse = inverse
            return
        wanted = self.active[np.argsort(-abs(start[self.active]), kind="stable")]
        self.active, self._inverse = self.active[:0], self._hessian[:0, :0]
        for column in wanted.tolist():
            if not self._append(column, *self._project(column)):
                self.point[column] = 0

    def noise(self) -> Any:
        return self._quadratic.noise * (1 + abs(self.point[self.active]).sum())

    def slopes(self) -> np.ndarray:
        if self.point.dtype != object:
            return self._quadratic.targets - self._hessian @ self.point
        return self._quadratic.targets - self.point[self.active].dot(self._hessian[self.active])

    def descend(self, slopes: np.ndarray) -> None:
        """To a minimum for some signs. A coefficient that reaches zero crosses it or is dropped."""
        thresholds, active = self._quadratic.thresholds, self.active
        step = self._inverse.dot(slopes[active] - thresholds[active] * self._signs[active])
        crossings = 0 if self._quadratic.positive else len(active)  # Few, so that the descent ends.
        while True:
            length, place = self._first_zero(step)
            if place is None or length > 1:
                self.point[self.active] += step
                return
            self.point[self.active] += step * length
            step, column, row = step * (1 - length), self.active[place], self._inverse[place]
            sign = int(self._signs[column])
            crossed = step + row * (2 * sign * thresholds[column])
            if crossings and crossed[place] * sign < 0:
                self._signs[column], self.point[column], step, crossings = -sign, 0, crossed, crossings - 1
            else:
                step = np.delete(step - row * (step[place] / (row[place] or 1)), place)
                self._remove(place)

    def enter(self, column: int, sign: int) -> bool:
        """A column that depends on the active ones replaces one: the fit stays, and the penalty falls."""
        self._signs[column] = sign
        while not self._append(column, *(projected := self._project(column))):
            ray = projected[0] * -sign
            length, place = self._first_zero(np.where(abs(ray) > self._quadratic.noise, ray, 0))
            if place is None:
                self.point[column] = 0
                return False
            self.point[self.active] += ray * length
            self.point[column] += length * sign
            self._remove(place)
        return True

    def _first_zero(self, step: np.ndarray) -> tuple[Any, int | None]:
        shrinking = np.flatnonzero(self._signed[self.active] & (step * self._signs[self.active] < 0))
        if not len(shrinking):
            return None, None
        lengths = abs(self.point[self.active[shrinking]] / step[shrinking])
        first = np.argmin(lengths)
        return lengths[first], int(shrinking[first])

    def _project(self, column: int) -> tuple[np.ndarray, Any]:
        """The column in terms of the active ones, and the squared length of what is left."""
        border = self._hessian[column, self.active]
        shares = self._inverse.dot(border)
        if shares.dtype != object:  # Float64 has no digits to spare for an inverse that drifts.
            spread = np.zeros(len(self.point))
            spread[self.active] = shares
            shares += self._inverse @ (border - (self._hessian @ spread)[self.active])
        return shares, self._hessian[column, column] - border.dot(shares)

    def _append(self, column: int, shares: np.ndarray, rest: Any) -> bool:
        if not rest > self._quadratic.noise * (1 + shares.dot(shares)):
            return False
        size, edge = len(shares), shares / rest
        inverse = np.empty((size + 1, size + 1), dtype=self._hessian.dtype)
        inverse[:size, :size] = _plus_outer(self._inverse, edge, shares)
        inverse[size, :size] = inverse[:size, size] = -edge
        inverse[size, size] = 1 / rest
        self.active, self._inverse = np.append(self.active, column), inverse
        return True

    def _remove(self, place: int) -> None:
        kept = np.arange(len(self.active)) != place
        edge, corner = self._inverse[place, kept], self._inverse[place, place]
        if corner > 0:  # Only when precision has run out is it not.
            self._inverse = _plus_outer(self._inverse[kept][:, kept], edge / -corner, edge)
        else:
            self._inverse = self._inverse[kept][:, kept]
        self.point[self.active[place]] = 0
        self.active = self.active[kept]


def _plus_outer(matrix: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Add an outer product, where the result is symmetric: for slow numbers, one triangle is enough."""
    if matrix.dtype != object or len(matrix) < _LEAST_TRIANGLE:
        return matrix + left[:, None] * right
    rows, columns = np.nonzero(np.tri(len(matrix), dtype=bool))
    result = np.empty_like(matrix)
    result[rows, columns] = result[columns, rows] = matrix[rows, columns] + left[rows] * right[columns]
    return result
