"""Every solution of a problem, as users see it. The argument is in reference/solution-sets.md."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mpmath
import numpy as np

from lassocert.certificate import surds
from lassocert.certificate.enclosure import ZERO, Enclosure
from lassocert.certificate.exact import ExactView, rationals
from lassocert.certificate.surds import Exact
from lassocert.problem import Problem, inputs
from lassocert.reference.point import Point
from lassocert.reference.polyhedron import Group, Values, groups_of
from lassocert.reference.result import Reference, bits_for
from lassocert.reference.vertex import Form, Vertex

_SHOWN_GROUPS = 10
_SHOWN_COLUMNS = 6


@dataclass(frozen=True, eq=False, repr=False)
class SolutionSet:
    """A polyhedron, found exactly. Its numbers are handed out as mpmath numbers, whose zeros are exact."""

    _view: ExactView
    _truth: Reference
    _vertex: Vertex
    _groups: tuple[Group, ...]

    @classmethod
    def around(cls, problem: Problem, truth: Reference) -> "SolutionSet":
        view = ExactView(problem)
        vertex = Vertex(view, truth)
        return cls(view, truth, vertex, () if truth.unique else tuple(groups_of(view, truth, vertex)))

    @property
    def unique(self) -> bool:
        return not self._groups

    @property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The tied columns, in the smallest groups that vary independently of each other."""
        return tuple(tuple(group.ranges) for group in self._groups)

    @property
    def tied(self) -> tuple[int, ...]:
        """The columns whose coefficient differs between solutions."""
        return tuple(sorted(j for group in self.groups for j in group))

    @cached_property
    def ranges(self) -> tuple[tuple[mpmath.mpf, mpmath.mpf], ...]:
        """The least and greatest value of each coefficient. Only an unpenalised one can be infinite."""
        ranges = [(value, value) for value in self._truth.coef]
        for group in self._groups:
            for j, (least, greatest) in group.ranges.items():
                ranges[j] = (self._enclose(least).mid, self._enclose(greatest).mid)
        return tuple(ranges)

    @cached_property
    def witnesses(self) -> tuple[Point, ...]:
        """Two solutions that differ in every group; or the only one."""
        other = {j: value for group in self._groups for j, value in group.other.items()}
        return tuple(_middle(self._moved(values)) for values in ([{}] if self.unique else [{}, other]))

    def nearest(self, coef: Any) -> Point:
        """The solution whose coefficients are closest to `coef` in the Euclidean norm."""
        return _middle(self.nearest_bounds(coef))

    def nearest_bounds(self, coef: Any) -> Point:
        """The same point, as enclosures."""
        exact = self._exact(coef)
        return self._moved(
            {j: value for group in self._groups for j, value in group.nearest(self._view, exact).items()}
        )

    def distance(self, coef: Any) -> Enclosure:
        """The Euclidean distance from `coef` to the nearest solution's coefficients."""
        bits = bits_for(self._truth.digits)
        pairs = zip(self._exact(coef), self.nearest_bounds(coef).coef, strict=True)
        misses = [abs(Enclosure.of(b, bits) - true) for b, true in pairs if b or true.hi]
        return sum((miss * miss for miss in misses), ZERO).sqrt(bits)

    def _exact(self, coef: Any) -> np.ndarray:
        if isinstance(coef, list | tuple) or getattr(coef, "dtype", None) == np.dtype(object):
            coef = [surds.rational(b) if hasattr(b, "_mpf_") and mpmath.isfinite(b) else b for b in coef]
        return rationals(inputs.as_vector(coef, "coef", self._view.p, "column"))

    def _moved(self, values: Values) -> Point:
        """The reference solution, with these tied coefficients in place of its own."""
        coef = np.array(self._truth.coef_bounds, dtype=object)
        coef[list(values)] = list(map(self._enclose, values.values()))
        vertex = {j: value for group in self._groups for j, value in group.vertex.items()}
        means = self._view.means(list(values))
        shift = sum(mean * (values[j] - vertex[j]) for j, mean in zip(values, means, strict=True))
        return Point(coef, self._enclose(self._intercept - shift) if shift else self._truth.intercept_bounds)

    @cached_property
    def _intercept(self) -> Exact:
        support = np.flatnonzero(self._truth.signs).tolist()
        means = dict(zip(support, self._view.means(support), strict=True))
        return self._view.y_mean - self._vertex.combination(means)

    def _enclose(self, value: Exact | float) -> Enclosure:
        if isinstance(value, float):
            return Enclosure.of(value)
        bits = bits_for(self._truth.digits)
        ends = value.bracket(bits + 2) if isinstance(value, Form) else (value, value)
        return surds.enclose_between(*ends, bits + 3)

    def __repr__(self) -> str:
        if self.unique:
            return "the solution is unique"
        groups, count = self.groups, len(self._groups)
        lines = [f"many solutions: {len(self.tied)} tied columns in {count} group{'s' * (count != 1)}"]
        for group in groups[:_SHOWN_GROUPS]:
            shown = ", ".join(map(self._range_text, group[:_SHOWN_COLUMNS]))
            lines.append(shown + f" and {len(group) - _SHOWN_COLUMNS} more" * (len(group) > _SHOWN_COLUMNS))
        if count > _SHOWN_GROUPS:
            lines.append(f"and {count - _SHOWN_GROUPS} more groups")
        return "\n  ".join(lines)

    def _range_text(self, column: int) -> str:
        least, greatest = (mpmath.nstr(end, 6).removesuffix(".0") for end in self.ranges[column])
        return f"{self._view.problem.column_name(column)} in [{least}, {greatest}]"


def _middle(bounds: Point) -> Point:
    return Point(np.array([bound.mid for bound in bounds.coef], dtype=object), bounds.intercept.mid)
