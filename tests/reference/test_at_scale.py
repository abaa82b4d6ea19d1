"""The float64 shortcuts and the proof by enclosure, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from scipy import sparse

from lassocert import Problem
from lassocert.certificate.exact import ExactView, rationals
from lassocert.reference import solve_mpmath, solve_reference
from lassocert.reference.enclosing import Failure, prove_by_enclosure
from lassocert.reference.exact_kkt import prove_exactly
from lassocert.reference.factors import factorise
from lassocert.reference.floats import FloatView
from lassocert.reference.linear import solve_exactly
from lassocert.reference.relations import relate
from lassocert.reference.scaled import Scaled
from tests import datasets
from tests.reference.brute_force import assert_is_solution, generated
from tests.reference.large_routes import large_routes


def views(problem):
    scaled = Scaled(ExactView(problem))
    return scaled, FloatView(scaled)


def integer_data(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(-9, 10, (n, p)).astype(float), rng.integers(-9, 10, n).astype(float)


def ill_conditioned(n, p, exponent):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.standard_normal((rows, p)))[0] for rows in (n, p))
    return left * np.logspace(0, -exponent, p) @ right, rng.standard_normal(n)


def assert_encloses_the_exact_solution(problem, truth):
    exact = prove_exactly(*views(problem), truth.signs, 4 * truth.digits + 200)
    bounds = [*(truth.coef_bounds[j] for j in exact.support), truth.intercept_bounds, truth.objective_bounds]
    for interval, enclosure in zip([*exact.coef, exact.intercept, exact.objective], bounds, strict=True):
        assert all(end in enclosure for end in interval)
        width, size = rationals([(enclosure - enclosure).hi, enclosure.hi])
        assert width * 10**truth.digits <= abs(size)
    assert truth.ties == exact.ties


@pytest.mark.parametrize(
    ("form", "lam", "options"),
    [
        (np.float32, 4, {}),
        (sparse.csr_array, 0.8, {"standardize": True, "fit_intercept": False}),
        (np.asarray, 2.2, {"standardize": True, "l1_ratio": 0.5, "sample_weight": np.arange(30) % 4}),
        (sparse.csc_array, 0.4, {"positive": True, "penalty_factor": np.arange(70) % 19}),
    ],
)
def test_enclosures_with_every_option(form, lam, options):
    X, y = integer_data(30, 70)
    problem = Problem(form(X), y, lam, **options)
    truth = solve_reference(problem)
    assert truth.proof == "enclosure, refined on a float64 factorisation"
    assert_is_solution(problem, truth)


def test_generated_problems_by_screening_and_enclosure():
    enclosed = 0
    for seed in range(80):
        with large_routes():
            truth = solve_reference(problem := generated(seed))
        assert_is_solution(problem, truth)
        assert truth.unique is solve_reference(problem).unique
        enclosed += truth.proof.startswith("enclosure")
    assert enclosed > 30


def test_a_column_with_the_fingerprint_of_another_is_no_copy():
    """Swapping two rows with equal y keeps a column's square and its correlation with y."""
    X = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0]], float)
    scaled, floats = views(Problem(X, [1, 1, 0], 0, fit_intercept=False))
    factor = factorise(scaled, floats, support := np.array([0]))
    assert relate(scaled, factor, support, np.array([2])) == {2: {0: 1}}
    assert relate(scaled, factor, support, np.array([1])) is None


def test_thousands_of_copies_are_still_decided():
    X, y = integer_data(30, 20)
    truth = solve_reference(Problem(np.tile(X, 150), y, 0.1))
    assert (truth.unique, len(truth.ties) > 2000) == (False, True)


def test_a_thousand_digits():
    problem = Problem(*datasets.autoregressive(60, 200, 0.6), 0.5)
    truth = solve_reference(problem, 1000)
    assert truth.proof.startswith("enclosure")
    assert_encloses_the_exact_solution(problem, truth)


@pytest.mark.parametrize("lam", [0, 1e-16])
def test_conditioning_beyond_float64(lam):
    problem = Problem(*ill_conditioned(40, 18, 16), lam)
    truth = solve_reference(problem)
    assert "ball inverse" in truth.proof
    assert_encloses_the_exact_solution(problem, truth)
    assert truth.signs.tolist() == solve_mpmath(problem).signs.tolist()


@pytest.mark.parametrize(
    ("x", "y", "offset"), [(1000, 0, 0), (-1040, -1000, 0), (0, 900, 0), (0, 0, 2.0**49)]
)
def test_scale_and_offset_move_the_solution_as_they_should(x, y, offset):
    X, target = integer_data(30, 70)
    plain = solve_reference(Problem(X, target, 1))
    moved = solve_reference(Problem(np.ldexp(X, x) + offset, np.ldexp(target, y), Fraction(2) ** (x + y)))
    assert moved.rounded()[0].tolist() == np.ldexp(plain.rounded()[0], y - x).tolist()


@pytest.mark.parametrize("standardize", [False, True])
def test_dependent_columns_are_proved_tied_without_an_exact_solve(standardize):
    X, y = integer_data(40, 60)
    signs = solve_reference(Problem(X, y, 0.5, standardize=standardize)).signs
    a, b = np.flatnonzero(signs > 0)[:2]
    extra = [X[:, a], 7 - X[:, b], 3 * X[:, b] if standardize else (X[:, a] + X[:, b]) / 2]
    problem = Problem(np.column_stack([X, *extra]), y, 0.5, standardize=standardize)
    proof = prove_by_enclosure(*views(problem), np.append(signs, [0, 0, 0]), 170)
    assert proof.ties == {60: 1, 61: -1, 62: 1}
    assert proof.relations == {60: {a: 1}, 61: {b: -1}, 62: {b: 3} if standardize else {a: 0.5, b: 0.5}}
    assert solve_reference(problem).unique is False


def test_a_column_one_ulp_from_a_duplicate_is_not_tied():
    X, y = integer_data(40, 60)
    near = X[:, np.flatnonzero(solve_reference(Problem(X, y, 1)).signs)[0]].copy()
    near[np.argmax(near)] *= 1 + 2.0**-52
    problem = Problem(np.c_[X, near], y, 1)
    truth = solve_reference(problem)
    assert (truth.unique, truth.ties) == (True, {})
    assert_encloses_the_exact_solution(problem, truth)


def test_interpolation_has_an_objective_of_exactly_zero():
    truth = solve_reference(Problem(*integer_data(25, 90), 0))
    assert (truth.exact_objective, truth.unique, np.count_nonzero(truth.signs)) == (0, False, 24)


def test_both_proofs_reject_every_other_sign_pattern_nearby():
    problem = Problem(*integer_data(60, 36), 1)
    signs, (scaled, floats) = solve_reference(problem).signs, views(problem)
    for column in range(0, problem.p, 3):
        for sign in {-1, 0, 1} - {signs[column]}:
            wrong = np.where(np.arange(problem.p) == column, sign, signs)
            assert prove_by_enclosure(scaled, floats, wrong, 170) is Failure.WRONG_SIGNS
            assert prove_exactly(scaled, floats, wrong, 170) is None


@pytest.mark.parametrize("exponent", [1, 5, 9, 15])
def test_the_eigenvalue_bound_is_below_the_least_eigenvalue(exponent):
    scaled, floats = views(Problem(*ill_conditioned(20, 6, exponent), 0))
    matrix, identity = scaled.hessian(np.arange(6)), rationals(np.eye(6).ravel()).reshape(6, 6)
    shifted = matrix - identity * factorise(scaled, floats, np.arange(6)).least_eigenvalue
    # A matrix is positive definite if each leading block has an inverse that ends in a positive entry.
    assert all(solve_exactly(shifted[:k, :k], identity[:k, :k])[-1, -1] > 0 for k in range(1, 7))


def test_the_float_hessian_is_within_its_bound():
    for seed in range(40):
        scaled, floats = views(generated(seed))
        columns = np.arange(scaled.view.p)
        matrix, error = floats.hessian(columns)
        misses = rationals(matrix.ravel()) - scaled.hessian(columns).ravel()
        assert (misses**2).sum() <= mpq(error) ** 2


@pytest.mark.parametrize("standardize", [False, True])
def test_screening_keeps_a_column_that_is_exactly_at_its_threshold(standardize):
    rng = np.random.default_rng(1)
    X, y = rng.standard_normal((50, 45)) + np.logspace(0, 9, 45), rng.standard_normal(50)
    view = ExactView(Problem(X, y, 0))
    pulls = abs(view.targets())
    if standardize:  # Just below |g_j| / s_j, which is irrational.
        pulls = pulls / rationals(np.sqrt(view.variances().astype(float)) * (1 + 2.0**-51))

    def suspects(lam):
        scaled, floats = views(Problem(X, y, lam, penalty_factor=pulls, standardize=standardize))
        return floats.suspects(scaled.view.residual(np.zeros(45), 0), mpq(0))

    assert len(suspects(1)) == 45
    assert suspects(1.001).min(initial=45) >= 15  # Only large offsets blunt it.


def test_permeability_qsar_is_not_unique():
    X, y = datasets.real("permeability_qsar")
    truth = solve_reference(Problem(X, y, datasets.lambda_max(X, y) / 20))
    assert truth.unique is False
