"""The solutions around one vertex, exactly. The argument is in reference/solution-sets.md.

Variable j is b_j, negated if its direction is -1. It must not be negative, unless its direction is 0.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import ExactView
from lassocert.certificate.exact_products import objects
from lassocert.certificate.surds import Exact, total
from lassocert.reference import complementarity, limits
from lassocert.reference.exact_kkt import exact_coefficients
from lassocert.reference.linear import solve_exactly
from lassocert.reference.simplex import Row, Tableau
from lassocert.reference.uniqueness import MOST_COLUMNS, dependences, movable

Values = dict[int, Exact]


@dataclass(frozen=True)
class Group:
    """Columns whose coefficients trade against each other, whatever the other coefficients are."""

    directions: dict[int, int]
    basis: list[int]
    vertex: Values
    other: Values
    """A second solution."""
    ranges: dict[int, tuple[Exact, Exact]]

    def nearest(self, view: ExactView, coef: np.ndarray) -> Values:
        """The Euclidean projection of the rational `coef`."""
        columns = list(self.directions)
        signs = objects(self.directions[j] or 1 for j in columns)
        equations = view.gram(self.basis, columns) * signs  # Far shorter numbers than the echelon form's.
        bounded = [k for k, j in enumerate(columns) if self.directions[j]]
        vertex, wanted = signs * objects(self.vertex[j] for j in columns), signs * coef[columns]
        solved = solve_exactly(equations @ equations.T, equations)
        assert solved is not None  # The basis is independent.
        correction = solved.T
        flat = wanted - correction @ (equations @ (wanted - vertex))
        projector = (
            np.eye(len(columns), dtype=object)[:, bounded] * mpq(1) - correction @ equations[:, bounded]
        )
        pushes = complementarity.minimise(projector[bounded], flat[bounded])
        return dict(zip(columns, signs * (flat + projector @ pushes), strict=True))


def groups_of(view: ExactView, signs: np.ndarray, ties: Mapping[int, int]) -> list[Group]:
    """The finest groups that vary independently, from the `signs` and `ties` of a reference."""
    support = np.flatnonzero(signs)
    has_kink = (view.thresholds(support) != 0) | view.problem.positive
    directions = movable(
        view, dict(zip(support.tolist(), signs[support] * has_kink, strict=True)) | dict(ties)
    )
    limits.require_within(len(directions), MOST_COLUMNS, "columns at their thresholds in a solution set")
    rows = dependences(view, directions)
    parts = list(_components(rows, directions))
    involved = [j for part in parts for j in part if signs[j]]
    picks = np.where(support[:, None] == involved, mpq(1), mpq(0))
    vertex = dict.fromkeys(ties, mpq(0)) | dict(zip(involved, at_vertex(view, signs, picks), strict=True))
    ranges, others = {}, {}
    for part in parts:
        values = {i: vertex[i] * (directions[i] or 1) for i in part if i in rows}
        tableau = Tableau({i: dict(rows[i]) for i in values}, values, {j for j in part if not directions[j]})
        for j in part:
            (down, low), (up, high) = (_furthest(tableau, directions, part, j, way) for way in (-1, 1))
            if low[j] != high[j]:
                ranges[j], others[j] = (down, up), high if low[j] == vertex[j] else low
    varying = {j: direction for j, direction in directions.items() if j in ranges}
    if len(varying) < sum(map(len, parts)):  # A column that cannot move may have linked two groups.
        rows = dependences(view, varying)
    return [
        Group(
            {j: directions[j] for j in part},
            [i for i in part if i in rows],
            {j: vertex[j] for j in part},
            {j: others[part[0]][j] for j in part},
            {j: ranges[j] for j in part},
        )
        for part in sorted(_components(rows, varying))
    ]


def at_vertex(view: ExactView, signs: np.ndarray, forms: np.ndarray) -> list[Exact]:
    """`b @ forms`, for the non-zeros b of the solution with these signs.

    Solving for b would take one right-hand side for each square root; this takes one for each form.
    """
    if not view.problem.standardize:
        return list(exact_coefficients(view, signs) @ forms + mpq(0))
    support = np.flatnonzero(signs)
    solved = solve_exactly(view.gram(support, support) + np.diag(view.ridges(support)), forms)
    assert solved is not None  # The reference has proved the support independent.
    right = view.targets(support) - view.thresholds(support) * objects(signs[support].tolist())
    return [total(right * weights) for weights in solved.T]


def _furthest(
    tableau: Tableau, directions: Mapping[int, int], part: list[int], column: int, way: int
) -> tuple[Exact, Values]:
    """The extreme of b_column going `way`, and a solution there; or infinity and one a step along."""
    ray = tableau.maximise({column: mpq(way * (directions[column] or 1))})
    point = {j: (tableau.value(j) + (ray or {}).get(j, 0)) * (directions[j] or 1) for j in part}
    return way * math.inf if ray else point[column], point


def _components(rows: Mapping[int, Row], columns: Collection[int]) -> Iterator[list[int]]:
    """The sets of `columns` that the equations link, less the columns that are in no dependence."""
    neighbours = {j: set(rows.get(j, ())) for j in columns}
    for i in rows.keys() & neighbours:
        for j in rows[i]:
            neighbours[j].add(i)
    while neighbours:
        part = [next(iter(neighbours))]
        for j in part:
            part += neighbours.pop(j).difference(part)
        if len(part) > 1 or part[0] not in rows:
            yield sorted(part)
