"""The whole Lasso path, exactly. The argument is in reference/exact-path.md."""

from bisect import bisect_right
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
from lassocert.reference.point import Point, point_of, rounded
from lassocert.reference.segments import Segment, follow

DIGITS = 50
MOST_RANK = 300
_SHOWN_EVENTS = 20


class Event(NamedTuple):
    """What a column does as lam falls through a breakpoint."""

    lam: Any
    column: int
    kind: Literal["enters", "leaves"]


@dataclass(frozen=True, eq=False, repr=False)
class ExactPath:
    """A continuous, piecewise-linear solution for every lam from `lam_min` up.

    Numbers are exact `gmpy2.mpq` rationals. Only `standardize` can make one irrational; that is then an
    mpmath number, right to 50 digits.
    """

    _view: ExactView
    _segments: tuple[Segment, ...]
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
    return ExactPath(view, tuple(follow(view, end)), end)


def _quotient(top: Exact, bottom: Exact) -> Any:
    top, bottom = surds.simplified(top), surds.simplified(bottom)
    if isinstance(top, Surd) or (top and isinstance(bottom, Surd)):
        return rounded(top, bottom, DIGITS)
    return top / bottom if top else top
