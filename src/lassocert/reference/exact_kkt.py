"""Proof by exact arithmetic: solve the optimality equations on a support, and check every other condition."""

import gmpy2
import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView
from lassocert.certificate.exact_products import objects
from lassocert.certificate.surds import Exact
from lassocert.reference import limits
from lassocert.reference.floats import FloatView
from lassocert.reference.linear import solve_exactly
from lassocert.reference.proof import Interval, Proof, find_ties, is_signed, rounds_to_one_float
from lassocert.reference.scaled import Scaled


class _System:
    """H_SS b = c_S - t_S signs. Each side is a rational matrix times the vector of roots of `radicands`."""

    def __init__(self, scaled: Scaled, signs: np.ndarray) -> None:
        view, support = scaled.view, np.flatnonzero(signs)
        pushes = [surds.terms_of(threshold) for threshold in view.thresholds(support)]
        self.radicands = list(dict.fromkeys([1, *(radicand for push in pushes for radicand in push)]))
        limits.require_hard_support(len(support))
        if len(self.radicands) > 1:
            limits.require_within(
                len(support), limits.SURD_SUPPORT, "non-zero coefficients at an irrational tie"
            )
        self.rhs = np.full((len(support), len(self.radicands)), mpq(0), dtype=object)
        self.rhs[:, 0] = view.targets(support)
        for row, (push, sign) in enumerate(zip(pushes, signs[support].tolist(), strict=True)):
            for radicand, factor in push.items():
                self.rhs[row, self.radicands.index(radicand)] -= sign * factor
        self.units = scaled.units(support)[:, None]
        self._hessian, self._plain = scaled.hessian(support), view.plain

    def solve(self) -> np.ndarray | None:
        solution = solve_exactly(self._hessian, self.rhs / self.units, plain=self._plain)
        return None if solution is None else solution / self.units

    def number(self, factors: np.ndarray) -> Exact:
        return factors[0] if len(factors) == 1 else surds.collect(zip(self.radicands, factors, strict=True))

    def dot(self, solution: np.ndarray) -> Exact:
        """rhs . b"""
        if not len(solution):
            return mpq(0)
        products = self.rhs.T.dot(solution)
        return surds.collect(
            (r * s // (common := gmpy2.gcd(r, s)) ** 2, products[i, j] * common * (1 if i == j else 2))
            for i, r in enumerate(self.radicands)
            for j, s in enumerate(self.radicands[: i + 1])
        )


def exact_coefficients(view: ExactView, signs: np.ndarray) -> np.ndarray:
    """The non-zero coefficients, as `mpq` or `Surd`, of the solution with a reference's `signs`."""
    system = _System(Scaled(view), signs)
    solution = system.solve()
    if solution is None:
        raise ValueError("the columns with non-zero signs are linearly dependent")
    return objects(map(system.number, solution))


def prove_exactly(scaled: Scaled, floats: FloatView, signs: np.ndarray, bits: int) -> Proof | None:
    """None if these are not the signs of a solution on independent columns."""
    view, support = scaled.view, np.flatnonzero(signs)
    system = _System(scaled, signs)
    solution = system.solve()
    if solution is None:
        return None
    coef = [_interval(system.number(row), bits) for row in solution]
    found = np.array([gmpy2.sign(lo) for lo, _ in coef], dtype=int)
    if (is_signed(view, support) & (found * signs[support] < 0)).any():
        return None
    is_zero = np.ones(view.p, dtype=bool)
    is_zero[support[found != 0]] = False
    suspects = _suspects(scaled, floats, support, coef)
    suspects = suspects[is_zero[suspects]]
    ties = find_ties(view, suspects, list(map(system.number, _slopes(view, support, solution, suspects))))
    if ties is None:
        return None
    intercept = view.y_mean - system.number(view.means(support).dot(solution) + mpq(0))
    return Proof(
        support[found != 0],
        [interval for interval in coef if interval[0]],
        _interval(intercept, bits),
        _interval((view.y_variance - system.dot(solution)) / 2, bits),
        ties,
        "exact optimality conditions",
    )


def _suspects(scaled: Scaled, floats: FloatView, support: np.ndarray, coef: list[Interval]) -> np.ndarray:
    if not floats.screens:
        return np.arange(scaled.view.p)
    with gmpy2.context(precision=128):
        near = objects(mpq(gmpy2.mpfr(lo)) for lo, _ in coef)
    errors = objects(
        max(abs(lo - value), abs(hi - value)) for (lo, hi), value in zip(coef, near, strict=True)
    )
    return floats.suspects(scaled.view.residual(near, 0, support), errors.dot(scaled.units(support)) + mpq(0))


def _slopes(view: ExactView, support: np.ndarray, solution: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """g_j for these columns, split by radicand."""
    if not len(columns):
        return solution[:0]
    fits = [view.combination(part, support) for part in solution.T]
    slopes = -np.array([view.correlations(fit, columns) for fit in fits]).T
    slopes[:, 0] += view.targets(columns)
    return slopes


def _interval(value: Exact, bits: int) -> Interval:
    """Only a rational can lie exactly between two floats, and once simplified it is its own interval."""
    while not rounds_to_one_float(interval := surds.bracket(value, bits)):
        value, bits = surds.simplified(value), 2 * bits
    return interval
