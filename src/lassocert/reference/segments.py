"""Following the path from one breakpoint to the next. The argument is in reference/exact-path.md.

The path is followed in mu = 1 / lam, with coefficients and correlations divided by lam. The thresholds then
stand still and every direction is rational, so the roots of `standardize` are only added and compared.
"""

from collections.abc import Iterator
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView
from lassocert.certificate.exact_products import RationalVector, objects
from lassocert.certificate.surds import Exact
from lassocert.reference import complementarity
from lassocert.reference.floats import FloatView
from lassocert.reference.linear import product, solve_independent
from lassocert.reference.scaled import Scaled

_SCREEN_BITS = 64
_LEAST_BATCH = 4
_FAR_AHEAD = 16


class Segment(NamedTuple):
    """From 1 / lam = `start` on, b_j = offsets[j] + lam * slopes[j]. The columns not listed are 0."""

    start: Exact
    offsets: dict[int, mpq]
    slopes: dict[int, Exact]


def follow(view: ExactView, lam_min: mpq) -> Iterator[Segment]:
    floats, gram = FloatView(Scaled(view)), _Gram(view)
    signs = (1,) if view.problem.positive else (1, -1)
    mu: Exact = mpq(0)
    scaled: dict[int, Exact] = {}  # The non-zeros of b / lam.
    # The correlation g / lam of each column that is at a threshold.
    pulls: dict[int, Exact] = dict.fromkeys(np.flatnonzero(view.thresholds() == 0).tolist(), mpq(0))
    while mu * lam_min < 1:
        zeros = sorted(pulls.keys() - scaled)
        thresholds = dict(zip(zeros, view.thresholds(zeros), strict=True))
        tied = [(j, s) for s in signs for j in zeros if pulls[j] == s * thresholds[j]]
        direction = _direction(view, gram, list(scaled), tied)
        segment = Segment(mu, direction, {j: scaled.get(j, 0) - mu * d for j, d in direction.items()})
        yield segment
        if (end := _End(view, floats, gram, segment, pulls).find()) is None:
            return
        mu, pulls = end
        scaled = {j: b for j, d in direction.items() if (b := segment.slopes[j] + mu * d)}


class _End:
    """Where a segment stops. Each correlation is affine along it, so one that is strictly within its
    threshold at some mu has not reached it before. Floats clear most columns that way; the rest are exact.
    """

    def __init__(
        self, view: ExactView, floats: FloatView, gram: "_Gram", segment: Segment, pulls: dict[int, Exact]
    ) -> None:
        self._view, self._floats, self._gram, self._segment = view, floats, gram, segment
        self._active = list(segment.offsets)
        self._offsets, self._slopes = (objects(part.values()) for part in (segment.offsets, segment.slopes))
        self._before, self._pulls = pulls, {j: pulls[j] for j in self._active}
        self._unseen = np.ones(view.p, dtype=bool)
        self._unseen[self._active] = False
        self._first: Exact | None = None
        self._arrivals: dict[int, Exact] = {}

    def find(self) -> tuple[Exact, dict[int, Exact]] | None:
        """The next mu and the correlations that are at a threshold there; None on the last segment."""
        view = self._view
        for j, offset, slope in zip(self._active, self._offsets, self._slopes, strict=True):
            if offset * (1 if view.problem.positive else surds.sign(self._pulls[j])) < 0:
                self._reach(slope / -offset, {})
        if self._floats.screens and self._segment.start:
            self._examine(np.fromiter(self._before, int))
            batch = _LEAST_BATCH
            while len(suspects := self._suspects()):
                self._examine(suspects[:batch])
                batch *= 2
        if self._first is None or not (self._floats.screens and self._segment.start):
            self._examine(np.arange(view.p))
        return None if self._first is None else (self._first, self._pulls | self._arrivals)

    def _suspects(self) -> np.ndarray:
        """The unseen columns that may be at or past a threshold at the first stop so far, or far ahead."""
        view, active = self._view, self._active
        stop = self._segment.start * _FAR_AHEAD if self._first is None else self._first
        mu = _short(surds.bracket(stop, _SCREEN_BITS)[1] * (1 + surds.power_of_two(4 - _SCREEN_BITS)))
        lo, hi = np.array([surds.bracket(slope, _SCREEN_BITS) for slope in self._slopes]).reshape(-1, 2).T
        coef = self._offsets * mu + lo
        near = objects(map(_short, coef))
        distance = (abs(coef - near) + (hi - lo)).dot(Scaled(view).units(np.array(active, int))) + mpq(0)
        residual = RationalVector.of(view.y * mu) - view.combination(near, active)
        suspects = self._floats.suspects(residual, distance)
        return suspects[self._unseen[suspects]]

    def _examine(self, columns: np.ndarray) -> None:
        view, active = self._view, self._active
        if not len(columns := columns[self._unseen[columns]]):
            return
        self._unseen[columns] = False
        cross = view.gram(columns, active) if active else np.empty((len(columns), 0), dtype=object)
        rates = view.targets(columns) - product(cross, self._offsets[:, None])[:, 0]
        self._pulls |= {j: self._before[j] for j in columns[rates == 0].tolist() if j in self._before}
        moving = rates > 0 if view.problem.positive else rates != 0
        columns, rates, cross = columns[moving], rates[moving], cross[moving]
        if view.problem.standardize:  # One root for each active column, where a slope has them all.
            shares = solve_independent(self._gram.block(active, active), cross.T)
            pushes = objects(self._pulls[j] for j in active)
            starts = objects(surds.total(pushes * column) for column in shares.T)
        else:
            starts = -product(cross, self._slopes[:, None])[:, 0]
        for j, rate, start, threshold in zip(
            columns.tolist(), rates, starts, view.thresholds(columns), strict=True
        ):
            pull = threshold if rate > 0 else -threshold
            self._reach((pull - start) / rate, {j: pull})

    def _reach(self, mu: Exact, arrivals: dict[int, Exact]) -> None:
        order = -1 if self._first is None else surds.sign(mu - self._first)
        if order < 0:
            self._first, self._arrivals = mu, {}
        if order <= 0:
            self._arrivals |= arrivals


def _short(value: mpq) -> mpq:
    return mpq(gmpy2.mpfr(value, _SCREEN_BITS))


def _direction(
    view: ExactView, gram: "_Gram", active: list[int], tied: list[tuple[int, int]]
) -> dict[int, mpq]:
    """Least squares on the active and tied columns, each tied one kept to its sign or left out."""
    columns, signs = [j for j, _ in tied], np.array([sign for _, sign in tied], dtype=object)
    cross = gram.block(active, columns) * signs
    solved = solve_independent(gram.block(active, active), np.column_stack([view.targets(active), cross]))
    rest, shares = solved[:, 0], solved[:, 1:]
    new = np.flatnonzero(view.variances(columns) != (cross * shares).sum(axis=0))  # Outside the active span.
    columns, signs, cross, shares = [columns[k] for k in new], signs[new], cross[:, new], shares[:, new]
    moves = complementarity.minimise(
        gram.block(columns, columns) * np.outer(signs, signs) - cross.T @ shares,
        rest @ cross - view.targets(columns) * signs,
    )
    direction = dict(zip(active, rest - shares @ moves, strict=True))
    return direction | {j: move for j, move in zip(columns, signs * moves, strict=True) if move}


class _Gram:
    """The Gram matrix of the columns met so far."""

    def __init__(self, view: ExactView) -> None:
        self._view, self._place, self._matrix = view, dict[int, int](), np.empty((0, 0), dtype=object)

    def block(self, rows: list[int], columns: list[int]) -> np.ndarray:
        old = len(self._place)
        for j in rows + columns:
            self._place.setdefault(j, len(self._place))
        if len(self._place) > old:
            border = self._view.gram(list(self._place), list(self._place)[old:])
            self._matrix = np.hstack([np.vstack([self._matrix, border[:old].T]), border])
        return self._matrix[np.ix_([self._place[i] for i in rows], [self._place[j] for j in columns])]
