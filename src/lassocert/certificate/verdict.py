"""What has been proved about one answer, and the verdict that follows."""

import html
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lassocert.certificate.enclosure import Enclosure
from lassocert.certificate.rounding import down, up

Verdict = Literal["optimal", "suboptimal", "undecided"]

WORST_COLUMNS = 3
_HALF = Enclosure.of(0.5)


class Violation(NamedTuple):
    """How far one column's correlation with the residual is from what optimality demands."""

    column: int
    name: str
    size: Enclosure


@dataclass(frozen=True)
class PointBounds:
    """What one point proves alone.

    `kkt` is the largest violation: |mean residual| when there is an intercept, and for each column the
    distance from its centred correlation g_j to the subdifferential of its penalty. `worst` ranks columns by
    the proximal step |s_j^2 b_j - prox(s_j^2 b_j + g_j)| / s_j, which has no units of x.
    """

    objective: Enclosure
    kkt: Enclosure
    worst: tuple[Violation, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """Rigorous enclosures for one answer. It keeps no reference to the data."""

    coef: np.ndarray
    intercept: float
    tol: float
    point: PointBounds
    optimum: Enclosure
    """The least objective, P*."""
    floor: Enclosure
    """The error in the fit that rounding the true solution to float64 can explain."""
    proof: str

    @property
    def objective(self) -> Enclosure:
        return self.point.objective

    @property
    def kkt(self) -> Enclosure:
        return self.point.kkt

    @property
    def worst_columns(self) -> tuple[Violation, ...]:
        return self.point.worst

    @cached_property
    def excess(self) -> Enclosure:
        """P - P*."""
        return (self.objective - self.optimum).maximum(Enclosure.of(0.0))

    @cached_property
    def allowance(self) -> Enclosure:
        """tol P* + floor^2 / 2: the largest excess that counts as optimal."""
        return Enclosure.of(self.tol) * self.optimum + _HALF * self.floor * self.floor

    @cached_property
    def verdict(self) -> Verdict:
        if self._is_within_tol() or self.excess.hi <= self.allowance.lo:
            return "optimal"
        return "suboptimal" if self.excess.lo > self.allowance.hi else "undecided"

    def _is_within_tol(self) -> bool:
        """The usual acquittal, in directed float arithmetic."""
        objective, optimum = self.objective.floats, self.optimum.floats
        if objective is None or optimum is None or objective[2] != optimum[2]:
            return False
        return up(objective[1] - optimum[0]) <= down(self.tol * optimum[0])

    def _rows(self) -> list[tuple[str, str]]:
        rows = [
            ("objective", self.objective.text(15)),
            ("excess", self.excess.text()),
            ("allowed excess", f"{self.allowance.text()} at tol = {self.tol:g}"),
            ("KKT violation", self.kkt.text()),
        ]
        if self.worst_columns:
            listed = ", ".join(f"{worst.name} {worst.size.text()}" for worst in self.worst_columns)
            rows.append(("worst columns", listed))
        return [*rows, ("proof", self.proof)]

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *(f"  {label:<16}{value}" for label, value in self._rows())])

    def _repr_html_(self) -> str:
        left = 'style="text-align:left"'
        rows = "".join(
            f"<tr><th {left}>{label}</th><td {left}>{html.escape(value)}</td></tr>"
            for label, value in self._rows()
        )
        return f"<table><caption {left}><strong>{self.verdict}</strong></caption>{rows}</table>"
