from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from scipy import sparse

from lassocert import Problem
from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView, exact_bounds, rationals
from tests.reference.brute_force import Definition, generated, mp, real


def assert_tight(enclosure, value):
    noise = mp.ldexp(value, -3000)
    assert real(enclosure.lo) - noise <= value <= real(enclosure.hi) + noise
    assert real(enclosure.hi) - real(enclosure.lo) <= mp.ldexp(value, -100)


def test_bounds_follow_the_definition():
    for seed in range(80):
        problem, rng = generated(seed), np.random.default_rng(seed)
        coef = rng.standard_normal(problem.p) * rng.integers(0, 2, problem.p)
        coef, intercept = abs(coef) if problem.positive else coef, rng.normal() * problem.fit_intercept
        bounds, definition = exact_bounds(problem, coef, intercept, 100), Definition(problem)
        point = np.array([Fraction(b) for b in coef]), Fraction(intercept)
        violations = definition.violations(*point)
        drift = abs(real(definition.v @ definition.residual(*point))) * problem.fit_intercept
        assert_tight(bounds.objective, definition.objective(*point))
        assert_tight(bounds.kkt, max(drift, *violations))
        assert len(bounds.worst) == min(3, np.count_nonzero(violations))
        for worst in bounds.worst:
            assert_tight(worst.size, violations[worst.column])


def test_a_negative_coefficient_under_positive_is_infinitely_bad():
    bounds = exact_bounds(Problem(np.eye(2), [1, 2], 0.1, positive=True), [1.0, -1e-300], 0.0)
    assert bounds.objective.lo == bounds.kkt.lo == np.inf


@pytest.mark.parametrize(
    ("form", "spread"), [(np.asarray, 0), (np.asfortranarray, 1020), (sparse.csr_array, 60)]
)
def test_limbs_agree_with_big_integers(form, spread):
    rng = np.random.default_rng(0)
    X = np.ldexp(rng.standard_normal((70, 30)), rng.integers(-spread - 40, spread + 1, (70, 30)))
    X[rng.random(X.shape) < 0.3], X[:, 4], X[:, 5] = 0, 0, np.nextafter(1, 0)
    problem = Problem(form(X), rng.standard_normal(70), 1, sample_weight=rng.random(70))
    coef, columns = rationals(rng.standard_normal(30)) / 7, [5, 4, 0, 29]

    def statistics(view):
        residual = view.residual(coef, 0.3)
        parts = view.variances(columns), view.gram(columns, columns[::-1]), view.correlations(residual)
        return [part.tolist() for part in (*parts, residual.values())]

    assert not ExactView(problem).is_small
    assert statistics(ExactView(problem)) == statistics(ExactView(problem, plain=True))


def test_like_roots_cancel_exactly():
    hidden_zero = surds.sqrt(8) + surds.sqrt(mpq(1, 2)) - surds.sqrt(50) / 2
    assert surds.sign(hidden_zero) == 0
    assert surds.simplified(hidden_zero + 3) == mpq(3)
    assert surds.sign(hidden_zero - mpq(1, 10**900)) == -1
    assert (surds.sqrt(2) + surds.sqrt(3)) * (surds.sqrt(3) - surds.sqrt(2)) == 1


def test_a_cancelling_sum_of_roots_is_enclosed_tightly():
    big = 10**200
    assert_tight(
        surds.enclose(surds.sqrt(big + 2) - surds.sqrt(big + 1)), mp.sqrt(big + 2) - mp.sqrt(big + 1)
    )
