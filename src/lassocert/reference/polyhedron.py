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
from lassocert.certificate.surds import Exact
from lassocert.reference import complementarity, limits
from lassocert.reference.exact_kkt import exact_coefficients
from lassocert.reference.linear import product, solve_independent
from lassocert.reference.result import Reference
from lassocert.reference.simplex import Row, Tableau
from lassocert.reference.uniqueness import MOST_COLUMNS, dependences, movable
from lassocert.reference.vertex import Form, Vertex

Values = dict[int, Exact]

_TRIED_LINKS = 4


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
        if len(equations) == 1 and len(bounded) == len(columns) and (equations > 0).all():
            nearest = _onto_simplex(wanted, equations[0], equations[0] @ vertex)
            return dict(zip(columns, signs * nearest, strict=True))
        normal = product(equations, equations.T)
        if not bounded and not any(isinstance(value, Form) for value in vertex):
            shift = solve_independent(normal, product(equations, (wanted - vertex)[:, None]))
            return dict(zip(columns, wanted - product(equations.T, shift)[:, 0], strict=True))
        correction = solve_independent(normal, equations).T
        flat = wanted - correction @ (equations @ (wanted - vertex))
        identity = np.eye(len(columns), dtype=object)[:, bounded] * mpq(1)
        projector = identity - product(correction, equations[:, bounded])
        pushes = complementarity.minimise(projector[bounded], flat[bounded])
        return dict(zip(columns, signs * (flat + projector @ pushes), strict=True))


def _onto_simplex(point: np.ndarray, normal: np.ndarray, level: Exact) -> np.ndarray:
    """The nearest x >= 0 with normal.x = level is max(point - shift normal, 0), for the shift that fits."""
    excess, length, shift = -level, mpq(0), None
    for k in np.argsort(-point / normal, kind="stable"):
        if length and point[k] / normal[k] <= shift:
            break
        excess, length = excess + normal[k] * point[k], length + normal[k] ** 2
        shift = excess / length
    return objects(max(x - shift * size, mpq(0)) for x, size in zip(point, normal, strict=True))


def groups_of(view: ExactView, truth: Reference, solution: Vertex) -> list[Group]:
    """The finest groups that vary independently."""
    signs, ties, support = truth.signs, truth.ties, np.flatnonzero(truth.signs)
    has_kink = (view.thresholds(support) != 0) | view.problem.positive
    directions = movable(
        view, dict(zip(support.tolist(), signs[support] * has_kink, strict=True)) | dict(ties)
    )
    limits.require_within(len(directions), MOST_COLUMNS, "columns at their thresholds in a solution set")
    if groups := _interpolating_groups(view, signs, directions):
        return groups
    relations = truth.relations
    rows = dependences(view, directions) if relations is None else _rows_of(relations, directions)
    parts = list(_components(rows, directions))
    vertex = {j: solution.combination({j: mpq(1)} if signs[j] else {}) for part in parts for j in part}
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


def _rows_of(relations: Mapping[int, Row], directions: Mapping[int, int]) -> dict[int, Row]:
    """What `dependences` would find, when each zero is already a known combination of the non-zeros."""
    rows: dict[int, Row] = {i: {} for i in directions if i not in relations}
    for j in directions.keys() & relations:
        for i, share in relations[j].items():
            rows[i][j] = -share * (directions[i] or 1) * (directions[j] or 1)
    return rows


def _interpolating_groups(view: ExactView, signs: np.ndarray, directions: dict[int, int]) -> list[Group]:
    """Where free non-zeros span the rows, one column that needs them all links every column that varies.

    That spares the echelon form, which is dense here. Empty if this is not the case, or none was found.
    """
    basis = np.flatnonzero(signs).tolist()
    spans = len(basis) == np.count_nonzero(view.weights) - view.problem.fit_intercept
    if not (basis and spans and directions.keys() >= set(basis)) or view.thresholds(basis).any():
        return []
    if any(directions.values()):
        size = len(basis) ** 2 * (len(directions) - len(basis))
        limits.require_within(
            size, limits.INTERPOLATING_SET, "for (non-zeros)^2 x ties in a positive exact fit"
        )
        return []
    constant = [
        j for j, spread in zip(directions, view.variances(list(directions)), strict=True) if not spread
    ]
    others = sorted(directions.keys() - {*basis, *constant})
    if not (tried := others[:: len(others) // _TRIED_LINKS + 1]):
        return []
    limits.require_hard_support(len(basis))
    all_shares = solve_independent(view.gram(basis, basis), view.gram(basis, tried)).T
    link = next(((j, shares) for j, shares in zip(tried, all_shares, strict=True) if shares.all()), None)
    if link is None:
        return []
    values = exact_coefficients(view, signs)
    vertex = dict.fromkeys(directions, mpq(0)) | dict(zip(basis, values, strict=True))
    other = vertex | dict.fromkeys([link[0], *constant], mpq(1))
    other |= dict(zip(basis, values - link[1], strict=True))
    return [
        Group(
            dict.fromkeys(part, 0),
            [i for i in part if signs[i]],
            {j: vertex[j] for j in part},
            {j: other[j] for j in part},
            dict.fromkeys(part, (-math.inf, math.inf)),
        )
        for part in sorted([sorted(basis + others), *([j] for j in constant)])
    ]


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
