"""Seeded small-integer problems, full of ties and dependences, and the optimality conditions on fractions."""

import random
from fractions import Fraction

import numpy as np

import lassocert as lc


def tied_problem(seed, **fixed):
    rng = random.Random(seed)
    n, p = rng.choice([1, 2, 3, 4, 4, 6]), rng.randint(1, 6)
    columns = [np.array([rng.randint(-1, 1) for _ in range(n)], dtype=float)]
    while len(columns) < p:
        first, second = rng.choice(columns), rng.choice(columns)
        fresh = np.array([rng.randint(-2, 2) for _ in range(n)], dtype=float)
        columns.append(rng.choice([fresh, fresh, fresh, first, -first, (first + second) / 2, 2 * first]))
    options = {
        "lam": rng.choice([0, 0.125, 0.25, 0.5, Fraction(1, 3)]),
        "fit_intercept": rng.random() < 0.5,
        "standardize": rng.random() < 0.3,
        "positive": rng.random() < 0.3,
        "l1_ratio": rng.choice([1, 1, 1, 1, 0.5, 0]),
        "sample_weight": rng.choice([None, [1] + [rng.randint(0, 3) for _ in range(n - 1)]]),
        "penalty_factor": rng.choice([None, None, [rng.choice([0, 1, 1, 2]) for _ in range(p)]]),
    }
    return lc.Problem(np.array(columns).T, [rng.randint(-3, 3) for _ in range(n)], **options | fixed)


def fractions(values):
    """Exactly, from floats, rationals or mpmath numbers."""
    return np.vectorize(lambda value: Fraction(*_ratio(value)), otypes=[object])(values)


def optimality_miss(problem, coef, intercept):
    """0 exactly at a solution. Correlations and thresholds are compared by their signed squares."""
    X, b = fractions(problem.X), fractions(coef)
    weights = fractions(np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight)
    factors = fractions(np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor)
    weights, share = weights / weights.sum(), Fraction(problem.l1_ratio)
    residual = fractions(problem.y) - X @ b - Fraction(*_ratio(intercept))
    scales = (
        weights @ (X - problem.fit_intercept * (weights @ X)) ** 2 if problem.standardize else [1] * len(b)
    )
    misses = [abs(weights @ residual) if problem.fit_intercept else abs(Fraction(*_ratio(intercept)))]
    for value, x, strength, scale in zip(b, X.T, factors * Fraction(problem.lam), scales, strict=True):
        pull = x @ (weights * residual) - strength * (1 - share) * scale * value
        pull, threshold = pull * abs(pull), (strength * share) ** 2 * scale
        if not scale or (problem.positive and value < 0):
            misses.append(abs(value))
        elif value:
            misses.append(abs(pull - (threshold if value > 0 else -threshold)))
        else:
            misses.append((pull if problem.positive else abs(pull)) - threshold)
    return max(misses)


def assert_solves(problem, coef, intercept):
    is_exact = not any(hasattr(value, "_mpf_") for value in (*coef, intercept))
    assert optimality_miss(problem, coef, intercept) <= (0 if is_exact else 1e-45)


def _ratio(value):
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, _ = value._mpf_
        value = (-1) ** negative * int(mantissa) * Fraction(2) ** int(exponent)
    return map(int, value.as_integer_ratio())
