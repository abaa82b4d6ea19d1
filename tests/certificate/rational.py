"""What is true of an answer, in fractions and straight from the definitions, with no code of the package.

A value is a pair of bounds. They are equal unless it holds a square root.
"""

import math

import numpy as np
from gmpy2 import isqrt, mpq
from mpmath import libmp, mp

_ROOT_BITS = 400


def fractions(values):
    return np.frompyfunc(mpq, 1, 1)(np.asarray(values, float))


def ends(enclosure):
    return tuple(
        mpq(*libmp.to_rational(end._mpf_)) if mp.isfinite(end) else float(end)
        for end in (enclosure.lo, enclosure.hi)
    )


def root(square):
    bottom = square.denominator << _ROOT_BITS
    top = isqrt(square.numerator * bottom << _ROOT_BITS)
    return mpq(top, bottom), mpq(top + (mpq(top, bottom) ** 2 != square), bottom)


class RationalProblem:
    """Raises ZeroDivisionError where the words of a convention would divide by zero."""

    def __init__(self, problem, words=()):
        X = fractions(problem.X.toarray() if problem.is_sparse else problem.X)
        w = fractions(np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight)
        f = fractions(np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor)
        self.X, self.y, self.v = X, fractions(problem.y), w / w.sum()
        self.positive, self.is_centred = problem.positive, problem.fit_intercept
        divisor = 1 - self.v @ self.v if "n-1" in words else 1

        def variance(values, centred):
            return (self.v @ values**2 - centred * (self.v @ values) ** 2) / divisor

        lam = mpq(problem.lam) / (2 if "rss" in words or "rss/n" in words else 1)
        lam /= w.sum() if "rss" in words or "rss/2" in words else 1
        lam /= f.sum() / problem.p if "rescaled-factors" in words else 1
        squares, y_variance, a = np.full(problem.p, mpq(1)), 1, mpq(problem.l1_ratio)
        if problem.standardize or "standardize" in words:
            squares = variance(X, problem.fit_intercept or "centred-sd" in words)
        if words and not squares.all():
            raise ZeroDivisionError("a column is constant")
        if "scaled-y" in words or "scaled-centred-y" in words:
            y_variance = variance(self.y, problem.fit_intercept or "scaled-centred-y" in words)
        if "penalized-intercept" in words and problem.fit_intercept:
            self.X, self.is_centred = np.column_stack([X, np.full(problem.n, mpq(1))]), False
            f, squares = np.append(f, mpq(1)), np.append(squares, mpq(1))
        self.l1 = np.array([root(square) for square in squares]).T * (f * lam * a)
        self.l2 = np.outer(root(1 / mpq(y_variance)), f * squares * lam * (1 - a))

    def facts(self, coef, intercept):
        """The objective, the largest KKT violation, and under its number each column's violation."""
        b = fractions([*coef, intercept][: self.X.shape[1]])
        residual = self.y - self.X @ b - (mpq(intercept) if self.is_centred else 0)
        mean = self.v @ residual if self.is_centred else 0
        slopes = (self.v * (residual - mean)) @ self.X
        least, most = self.l1 + self.l2 * abs(b)
        facts = {
            j: self._violation(*values) for j, values in enumerate(zip(b, slopes, least, most, strict=True))
        }
        facts["kkt"] = tuple(max(abs(mean), *side) for side in zip(*facts.values(), strict=True))
        objective = self.v @ residual**2 / 2 + self.l1 @ abs(b) + self.l2 @ b**2 / 2
        facts["objective"] = (math.inf,) * 2 if self.positive and min(b) < 0 else tuple(objective)
        return facts

    def _violation(self, b, slope, least, most):
        if b == 0:
            pull = slope if self.positive else abs(slope)
            return max(pull - most, 0), max(pull - least, 0)
        if b < 0 and self.positive:
            return math.inf, math.inf
        pull = slope if b > 0 else -slope
        return max(pull - most, least - pull, 0), max(pull - least, most - pull)


def with_optimum(facts, optimum, floor, tol):
    lo, hi = facts["objective"]
    excess = (lo, hi) if lo == math.inf else (max(lo - optimum[1], 0), hi - optimum[0])
    allowance = tuple(mpq(tol) * least + size**2 / 2 for least, size in zip(optimum, floor, strict=True))
    return facts | {"optimum": optimum, "floor": floor, "excess": excess, "allowance": allowance}


def claims(certificate):
    names = ("objective", "kkt", "optimum", "floor", "excess", "allowance")
    named = {name: ends(getattr(certificate, name)) for name in names}
    return named | {worst.column: ends(worst.size) for worst in certificate.worst_columns}


def contradicted(certificate, facts):
    """The names of the claims that the facts rule out."""
    wrong = [
        name
        for name, (lo, hi) in claims(certificate).items()
        if name in facts and not (lo <= facts[name][1] and facts[name][0] <= hi)
    ]
    (least, most), (surely, perhaps) = facts["excess"], facts["allowance"]
    is_false = {"optimal": least > perhaps, "suboptimal": most <= surely, "undecided": False}
    return wrong + ["verdict"] * is_false[certificate.verdict]
