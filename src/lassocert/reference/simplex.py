"""Exact linear programming: a rational matrix, and a right-hand side that may hold square roots.

The values are only added, scaled by rationals and compared, so surds are never multiplied together.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gmpy2 import mpq

from lassocert.certificate.surds import Exact

Row = dict[int, mpq]
"""A sparse linear form: variable -> non-zero coefficient."""


def add_multiple(target: Row, factor: mpq, row: Mapping[int, mpq]) -> None:
    """target += factor * row."""
    for variable, entry in row.items():
        if total := target.get(variable, 0) + factor * entry:
            target[variable] = total
        else:
            target.pop(variable, None)


@dataclass
class Tableau:
    """A feasible point of a polyhedron, and its equations: x_i = values[i] + sum_j rows[i][j] x_j.

    The keys of `rows` are the basic variables; all others are 0. Variables not in `free` are non-negative.
    """

    rows: dict[int, Row]
    values: dict[int, Exact]
    free: Collection[int]

    def value(self, variable: int) -> Exact:
        return self.values.get(variable, mpq(0))

    def maximise(self, objective: Mapping[int, mpq]) -> Row | None:
        """Move to a maximum and return None, or return a ray along which the objective grows without end.

        Bland's least-index rule cannot cycle. A free variable enters at most once, since it never leaves.
        """
        costs: Row = {}
        for variable, weight in objective.items():
            add_multiple(costs, weight, self.rows.get(variable, {variable: mpq(1)}))
        while improving := [j for j, cost in costs.items() if cost > 0 or j in self.free]:
            entering = min(improving)
            step = mpq(1 if costs[entering] > 0 else -1)
            rates = {i: step * row[entering] for i, row in self.rows.items() if entering in row}
            limits = [(self.values[i] / -r, i) for i, r in rates.items() if r < 0 and i not in self.free]
            if not limits:
                return {entering: step, **rates}
            self.pivot(entering, min(limits)[1])
            add_multiple(costs, costs.pop(entering), self.rows[entering])
        return None

    def pivot(self, entering: int, leaving: int) -> None:
        """Solve the equation of `leaving` for `entering`, and substitute that into the others."""
        old = self.rows.pop(leaving)
        pivot = old.pop(entering)
        new = {j: -entry / pivot for j, entry in old.items()} | {leaving: 1 / pivot}
        value = self.values.pop(leaving) / -pivot
        for i, row in self.rows.items():
            if factor := row.pop(entering, 0):
                add_multiple(row, factor, new)
                self.values[i] = self.values[i] + value * factor
        self.rows[entering], self.values[entering] = new, value
