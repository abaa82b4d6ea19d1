"""An oracle that shares nothing with the package, and tie-rich problems to put to it."""

import random
from fractions import Fraction

import mpmath
import numpy as np
from scipy import sparse

from lassocert import Problem

mp = mpmath.MPContext()
mp.prec = 12_000  # Data at 2^+-1000 is squared and then cancels.


def real(value):
    if hasattr(value, "_mpf_"):
        return mp.make_mpf(value._mpf_)
    top, bottom = value.as_integer_ratio()
    return mp.mpf(int(top)) / int(bottom)


class Definition:
    """The problem as the manual states it, in fractions."""

    def __init__(self, problem):
        exact = np.frompyfunc(Fraction, 1, 1)
        X = problem.X.toarray() if problem.is_sparse else problem.X
        self.problem, self.X, self.y = problem, exact(X.astype(object)), exact(problem.y)
        weights = exact(np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight)
        factors = exact(np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor)
        self.v = weights / weights.sum()
        self.centred = self.X - self.v @ self.X * problem.fit_intercept
        self.variances = self.v @ self.centred**2
        squares = self.variances if problem.standardize else np.ones(problem.p, int)
        strengths, share = factors * Fraction(problem.lam), Fraction(problem.l1_ratio)
        self.thresholds = [
            real(a * share) * mp.sqrt(real(Fraction(s)))
            for a, s in zip(strengths, squares.tolist(), strict=True)
        ]
        self.ridges = strengths * (1 - share) * squares

    def residual(self, coef, intercept):
        return self.y - intercept - self.X @ coef

    def objective(self, coef, intercept):
        smooth = (self.v @ self.residual(coef, intercept) ** 2 + self.ridges @ coef**2) / 2
        return real(smooth) + sum(t * real(abs(b)) for t, b in zip(self.thresholds, coef, strict=True))

    def slopes(self, coef, intercept):
        return (self.v * self.residual(coef, intercept)) @ self.centred - self.ridges * coef

    def violations(self, coef, intercept):
        found = []
        for b, slope, t in zip(coef, map(real, self.slopes(coef, intercept)), self.thresholds, strict=True):
            pull = slope if self.problem.positive else abs(slope)
            found.append(abs(slope - t * mp.sign(real(b))) if b else max(pull - t, 0))
        return found

    def solution(self, signs):
        """Solves the optimality equations for these signs by elimination, and asserts all the conditions."""
        support = np.flatnonzero(signs)
        weighted = self.centred.T * self.v
        H, c = weighted @ self.centred[:, support], weighted @ self.y
        rows = [[*H[j], *(Fraction(int(j == k)) for k in support)] for j in support]
        for i, j in enumerate(support):
            rows[i][i] += self.ridges[j]
        for i in range(len(rows)):
            rows[i] = [entry / rows[i][i] for entry in rows[i]]
            rows = [
                r if k == i else [a - r[i] * b for a, b in zip(r, rows[i], strict=True)]
                for k, r in enumerate(rows)
            ]
        rhs = [real(c[j]) - int(signs[j]) * self.thresholds[j] for j in support]
        values = [mp.fdot(map(real, row[len(rows) :]), rhs) for row in rows]
        coef, ties = [mp.zero] * len(signs), {}
        for j, value in zip(support, values, strict=True):
            assert mp.sign(value) == signs[j] and not (self.problem.positive and value < 0)
            coef[j] = value
        for j in np.flatnonzero(signs == 0):
            slope = real(c[j]) - mp.fdot(map(real, H[j]), values)
            noise = mp.ldexp(mp.sqrt(real(self.variances[j] * (self.v @ self.y**2))), -8000)
            excess = (slope if self.problem.positive else abs(slope)) - self.thresholds[j]
            assert excess <= noise
            if excess >= -noise and (self.variances[j] or not self.problem.standardize):
                ties[int(j)] = 1 if self.problem.positive else int(mp.sign(slope)) * bool(self.thresholds[j])
        means = map(real, self.v @ self.X)
        intercept = (real(self.v @ self.y) - mp.fdot(means, coef)) * self.problem.fit_intercept
        return coef, intercept, ties


def fraction(value):
    return Fraction(*map(int, mpmath.libmp.to_rational(value._mpf_)))


def assert_is_solution(problem, reference):
    definition = Definition(problem)
    coef, intercept, ties = definition.solution(reference.signs)
    objective = definition.objective(np.array([fraction(b) for b in coef]), fraction(intercept))
    rms = [mp.sqrt(real(square)) for square in definition.v @ definition.X**2]
    y_rms = mp.sqrt(real(definition.v @ definition.y**2))
    size = y_rms + abs(intercept) + mp.fdot(rms, map(abs, coef))
    floor = 16 * (mp.ldexp(size, -53) + mp.ldexp(1 + sum(rms), -1075))
    pairs = [*zip(coef, reference.coef_bounds, strict=True), (intercept, reference.intercept_bounds)]
    for value, bounds in [*pairs, (objective, reference.objective_bounds), (floor, reference.floor)]:
        noise = mp.ldexp(abs(value) + size + size**2, -9000)
        assert real(bounds.lo) - noise <= value <= real(bounds.hi) + noise
        digits = min(reference.digits, 10) if bounds is reference.floor else reference.digits
        assert real(bounds.hi) - real(bounds.lo) <= abs(value) / 10**digits
    assert reference.ties == ties


def generated(seed, rows=(1, 7), columns=(1, 6), extreme=True):
    """Small integers, dependent columns, every option, and sometimes wild scales or fractions."""
    rng = random.Random(seed)
    n, p = rng.randint(*rows), rng.randint(*columns)
    draw = rng.choice([lambda: rng.randint(-1, 1), lambda: rng.randint(-4, 4), lambda: rng.gauss(0, 1)])
    X = np.array([[draw() for _ in range(p)] for _ in range(n)], dtype=float)
    y = np.array([draw() for _ in range(n)], dtype=float)
    for _ in range(rng.choice([0, 1, 3])):
        a, b = X[:, rng.randrange(p)], X[:, rng.randrange(p)]
        X[:, rng.randrange(p)] = rng.choice(
            [a, -a, 3 * a, (a + b) / 2, a + 5, a + b * 2.0**-45, 0 * a, 0 * a + 2]
        )
    lam = rng.choice([0, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1, 1e-9, Fraction(1, n), rng.random() / 4])
    if extreme and rng.random() < 0.25:
        x_scale, y_scale = (rng.choice([-1000, -500, 0, 500, 1000]) for _ in range(2))
        X = np.ldexp(X, [rng.choice([x_scale, x_scale, 0]) for _ in range(p)])
        y, lam = (
            np.ldexp(y, y_scale),
            Fraction(lam) * Fraction(2) ** rng.choice([0, y_scale, x_scale + y_scale]),
        )
    elif rng.random() < 0.2:
        X = X.astype(np.float32)
    forms = [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_matrix]
    X = rng.choice([*forms, lambda X: [[Fraction(x) / 3 for x in row] for row in X.tolist()]])(X)
    return Problem(
        X,
        y,
        lam,
        fit_intercept=rng.random() < 0.5,
        standardize=rng.random() < 0.3,
        l1_ratio=rng.choice([1, 1, 1, 1, 0.5, 0]),
        sample_weight=rng.choice([None, [1] + [rng.choice([0, 1, 2, 0.3]) for _ in range(n - 1)]]),
        penalty_factor=rng.choice([None, None, [rng.choice([0, 1, 1, 2]) for _ in range(p)]]),
        positive=rng.random() < 0.25,
    )
