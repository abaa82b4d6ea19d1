"""A proved solution's coefficients as exact numbers, without the exact solve unless a comparison needs it."""

from dataclasses import dataclass
from functools import cached_property, total_ordering
from typing import Any

import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView, rationals
from lassocert.certificate.exact_products import objects
from lassocert.certificate.surds import Exact
from lassocert.reference import limits
from lassocert.reference.exact_kkt import exact_coefficients
from lassocert.reference.floats import FloatView
from lassocert.reference.linear import solve_independent
from lassocert.reference.proof import Interval
from lassocert.reference.result import Reference, bits_for
from lassocert.reference.scaled import Scaled
from lassocert.reference.simplex import Row, add_multiple
from lassocert.reference.solver import prove

_SPARE_BITS = 160
"""Room for a difference from a float64 answer to cancel."""


class Vertex:
    """The solution that a reference encloses."""

    def __init__(self, view: ExactView, truth: Reference) -> None:
        self._view, self._truth = view, truth
        self._support = np.flatnonzero(truth.signs).tolist()

    def combination(self, weights: Row) -> "mpq | Form":
        """`sum_j weights[j] b_j`, over non-zero coefficients."""
        constant, terms = mpq(0), {}
        for j, weight in weights.items():
            lo, hi = self._intervals[j]
            if lo == hi:
                constant += weight * lo
            elif weight:
                terms[j] = weight
        return _form(self, constant, terms)

    def bracket(self, form: "Form", bits: int) -> Interval:
        """As `surds.bracket`."""
        lo = hi = form.constant
        for j, weight in form.terms.items():
            least, greatest = self._intervals[j][:: 1 if weight > 0 else -1]
            lo, hi = lo + weight * least, hi + weight * greatest
        if (hi - lo) * (1 << bits) <= max(lo, -hi):
            return lo, hi
        return surds.bracket(self._exactly(form.terms) + form.constant, bits)

    @cached_property
    def _intervals(self) -> dict[int, Interval]:
        truth = self._truth
        if truth.exact_coef is not None:
            return {j: (surds.rational(truth.exact_coef[j]),) * 2 for j in self._support}
        scaled = Scaled(self._view)
        proof = prove(scaled, FloatView(scaled), truth.signs, bits_for(truth.digits) + _SPARE_BITS)
        assert proof is not None  # These signs have been proved once.
        return dict(zip(self._support, proof.coef, strict=True))

    def _exactly(self, terms: Row) -> Exact:
        """Solving for b would take one right-hand side for each square root; a form takes just one."""
        view, support = self._view, self._support
        weights = objects(terms.get(j, mpq(0)) for j in support)
        if not view.problem.standardize:
            return weights.dot(self._rational_coefficients)
        limits.require_hard_support(len(support))
        hessian = view.gram(support, support) + np.diag(view.ridges(support))
        right = view.targets(support) - view.thresholds(support) * rationals(self._truth.signs[support])
        return surds.total(right * solve_independent(hessian, weights[:, None])[:, 0])

    @cached_property
    def _rational_coefficients(self) -> np.ndarray:
        return exact_coefficients(self._view, self._truth.signs)


@total_ordering
@dataclass(frozen=True, eq=False)
class Form:
    """`constant + sum_j terms[j] b_j`. Sums, rational multiples and comparisons of these are exact."""

    vertex: Vertex
    constant: mpq
    terms: Row

    def bracket(self, bits: int) -> Interval:
        return self.vertex.bracket(self, bits)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Form):
            return Form(self.vertex, self.constant + other, self.terms)
        add_multiple(terms := dict(self.terms), mpq(1), other.terms)
        return _form(self.vertex, self.constant + other.constant, terms)

    def __mul__(self, factor: Any) -> Any:
        terms = {j: weight * factor for j, weight in self.terms.items()} if factor else {}
        return _form(self.vertex, self.constant * factor, terms)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, divisor: mpq) -> Any:
        return self * (1 / divisor)

    def __bool__(self) -> bool:
        return _near(self) != 0

    def __eq__(self, other: Any) -> bool:
        return _near(self - other) == 0

    def __lt__(self, other: Any) -> bool:
        return _near(self - other) < 0


def _form(vertex: Vertex, constant: mpq, terms: Row) -> "mpq | Form":
    return Form(vertex, constant, terms) if terms else constant


def _near(value: "mpq | Form") -> mpq:
    """A rational of the same sign."""
    return value.bracket(1)[0] if isinstance(value, Form) else value
