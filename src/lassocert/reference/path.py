"""The whole Lasso path, exactly. The argument is in reference/exact-path.md.

The path is followed in mu = 1 / lam, with coefficients and correlations divided by lam. The thresholds then
stand still and every direction is rational, so the roots of `standardize` are only added and compared.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from gmpy2 import mpq
from mpmath import mp

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView
from lassocert.certificate.surds import Exact, Surd, rational
from lassocert.problem import Problem
from lassocert.problem.streams import ExactLimitError
from lassocert.reference import complementarity
from lassocert.reference.linear import solve_exactly
from lassocert.reference.point import Point, point_of, rounded

DIGITS = 50
MOST_RANK = 300
_SHOWN_EVENTS = 20


class Event(NamedTuple):
    """What a column does as lam falls through a breakpoint."""

    lam: Any
    column: int
    kind: Literal["enters", "leaves"]


class _Segment(NamedTuple):
    """From 1 / lam = `start` on, b_j = offsets[j] + lam * slopes[j]. The columns not listed are 0."""

    start: Exact
    offsets: dict[int, mpq]
    slopes: dict[int, Exact]


@dataclass(frozen=True, eq=False, repr=False)
class ExactPath:
    """A continuous, piecewise-linear solution for every lam from `lam_min` up.

    Numbers are exact `gmpy2.mpq` rationals. Only `standardize` can make one irrational; that is then an
    mpmath number, right to 50 digits.
    """

    _view: ExactView
    _segments: tuple[_Segment, ...]
    lam_min: mpq

    @cached_property
    def lams(self) -> np.ndarray:
        """The lower end of each linear segment: the breakpoints, falling, and then `lam_min`."""
        breakpoints = [_quotient(mpq(1), segment.start) for segment in self._segments[1:]]
        return np.array([*breakpoints, self.lam_min], dtype=object)

    @property
    def coefs(self) -> np.ndarray:
        """One row for each of `lams`."""
        return self._corners[0]

    @property
    def intercepts(self) -> np.ndarray:
        return self._corners[1]

    @property
    def feature_names(self) -> Any:
        return self._view.problem.feature_names

    @cached_property
    def events(self) -> tuple[Event, ...]:
        events = []
        for lam, above, below in zip(self.lams, self._segments, self._segments[1:], strict=False):
            events += [Event(lam, j, "leaves") for j in sorted(above.offsets.keys() - below.offsets)]
            events += [Event(lam, j, "enters") for j in sorted(below.offsets.keys() - above.offsets)]
        return tuple(events)

    def at(self, lam: Any) -> Point:
        """A solution at `lam`, as `(coef, intercept)`. At 0, the limit of the path."""
        exact = rational(self._view.problem.with_lam(lam).lam)
        if exact < self.lam_min:
            raise ValueError(f"lam is {lam}, but this path stops at lam_min = {float(self.lam_min)}")
        _, offsets, slopes = self._segments[
            bisect_right(self._segments, 1, key=lambda s: s.start * exact) - 1
        ]
        return point_of(self._view, {j: offsets[j] + slopes[j] * exact for j in offsets}, _quotient)

    @cached_property
    def _corners(self) -> tuple[np.ndarray, np.ndarray]:
        points = [
            point_of(self._view, {j: mu * offsets[j] + slopes[j] for j in offsets}, _quotient, mu)
            for mu, offsets, slopes in self._segments[1:]
        ]
        coefs, intercepts = zip(*points, self.at(self.lam_min), strict=True)
        return np.array(coefs), np.array(intercepts, dtype=object)

    def __repr__(self) -> str:
        name, count = self._view.problem.column_name, len(self.lams) - 1
        lines = [f"exact path with {count} breakpoint{'s' * (count != 1)}"]
        for lam, column, kind in self.events[:_SHOWN_EVENTS]:
            shown = lam if hasattr(lam, "_mpf_") else rounded(lam, 1, DIGITS)
            lines.append(f"lam = {mp.nstr(shown, 12):<18} {name(column)} {kind}")
        if len(self.events) > _SHOWN_EVENTS:
            lines.append(f"and {len(self.events) - _SHOWN_EVENTS} more events")
        return "\n  ".join(lines)


def exact_path(problem: Problem, lam_min: Any = 0) -> ExactPath:
    """Every breakpoint of the path above `lam_min`. The problem's own lam is ignored.

    Where there are many solutions, the path goes through one whose non-zeros have independent columns.
    """
    if problem.l1_ratio != 1:
        raise ValueError(f"l1_ratio is {problem.l1_ratio}; the path is piecewise linear only when it is 1")
    end = rational(problem.with_lam(lam_min).lam)
    if not end and min(problem.n, problem.p) > MOST_RANK:
        raise ExactLimitError(
            f"X is {problem.n:,} x {problem.p:,}, and a whole exact path is limited to {MOST_RANK} rows or"
            f" {MOST_RANK} columns; stop early with lam_min, or use solve_path"
        )
    view = ExactView(problem.with_lam(1.0))
    return ExactPath(view, tuple(_follow(view, end)), end)


def _follow(view: ExactView, lam_min: mpq) -> Iterator[_Segment]:
    thresholds, gram = view.thresholds(), _Gram(view)
    signs = (1,) if view.problem.positive else (1, -1)
    has_kink = (thresholds != 0) | view.problem.positive
    mu: Exact = mpq(0)
    scaled: dict[int, Exact] = {}  # The non-zeros of b / lam.
    pulls = np.full(view.p, mpq(0), dtype=object)  # The correlations g / lam.
    while mu * lam_min < 1:
        tied = [
            (int(j), s) for s in signs for j in np.flatnonzero(pulls == s * thresholds) if j not in scaled
        ]
        direction = _direction(view, gram, list(scaled), tied)
        yield _Segment(mu, direction, {j: scaled.get(j, 0) - mu * d for j, d in direction.items()})
        rates = view.correlations(view.residual(list(direction.values()), 0, list(direction)))
        steps = [-b / direction[j] for j, b in scaled.items() if has_kink[j] and b * direction[j] < 0]
        steps += [
            (s * thresholds[j] - pulls[j]) / rates[j] for s in signs for j in np.flatnonzero(s * rates > 0)
        ]
        if not steps:
            return
        step = min(steps)
        mu, pulls = mu + step, pulls + rates * np.array(step, dtype=object)
        scaled = {j: b for j, d in direction.items() if (b := scaled.get(j, 0) + step * d)}


def _direction(
    view: ExactView, gram: "_Gram", active: list[int], tied: list[tuple[int, int]]
) -> dict[int, mpq]:
    """Least squares on the active and tied columns, each tied one kept to its sign or left out."""
    columns, signs = [j for j, _ in tied], np.array([sign for _, sign in tied], dtype=object)
    cross = gram.block(active, columns) * signs
    solved = solve_exactly(gram.block(active, active), np.column_stack([view.targets(active), cross]))
    assert solved is not None  # The active columns are independent.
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


def _quotient(top: Exact, bottom: Exact) -> Any:
    top, bottom = surds.simplified(top), surds.simplified(bottom)
    if isinstance(top, Surd) or (top and isinstance(bottom, Surd)):
        return rounded(top, bottom, DIGITS)
    return top / bottom if top else top
