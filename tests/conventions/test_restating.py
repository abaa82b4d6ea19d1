from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp, mpf
from scipy import sparse

import lassocert as lc
from lassocert.files.other_problems import other_convention
from lassocert.problem.conventions import Convention, every_convention
from lassocert.problem.restating import restate
from tests.conventions import by_hand

X = np.array([[1, 2, 0], [3, -1, 0.5], [-2, 1, 0], [0, 4, 1.5], [2, 2, -1], [-1, -3, 0], [5, 0.1, 2]])
Y = np.array([3, 7, -4, -1, 5, 1, 9.3])
WEIGHTS, FACTORS = np.array([1, 5, 0, 2, 0.3, 9, 1]), np.array([0.7, 0, 2])

options = st.fixed_dictionaries(
    {
        "fit_intercept": st.booleans(),
        "standardize": st.booleans(),
        "l1_ratio": st.sampled_from([0.3, 1.0, 0.0]),
        "sample_weight": st.sampled_from([WEIGHTS, None]),
        "penalty_factor": st.sampled_from([FACTORS, None]),
    }
)
conventions = st.sampled_from(every_convention()[::-1])


def precise(value):
    if value is None or isinstance(value, bool):
        return value
    if np.ndim(value) or sparse.issparse(value):
        return np.vectorize(precise, otypes=[object])(value.toarray() if sparse.issparse(value) else value)
    top, bottom = Fraction(value).as_integer_ratio()
    return mpf(top) / bottom


def objective(convention, problem, coef, intercept):
    numbers = map(precise, (problem.X, problem.y, problem.lam, coef, intercept))
    chosen = {name: precise(value) for name, value in problem.options.items() if name != "positive"}
    return by_hand.objective(set(convention), *numbers, **chosen)


@settings(max_examples=150)
@given(conventions, options, st.booleans(), st.booleans())
def test_the_restated_objective_is_within_the_stated_error(convention, options, rounded, is_sparse):
    problem = lc.Problem(sparse.csr_array(X) if is_sparse else X, Y, 30.1, **options)
    coef, intercept = np.array([1.7, -0.3, 2.1]), 0.9 * options["fit_intercept"]
    restated = restate(problem, convention, rounded=rounded)
    with mp.workdps(120):
        meant = objective(convention, problem, coef, intercept)
        found = precise(restated.scale) * objective((), restated.problem, *restated.point(coef, intercept))
        assert abs(meant / found - 1) <= precise(restated.error) + mpf("1e-110")
    assert restated.error < (1e-15 if rounded else 1e-70)
    assert restated.problem.is_float or not rounded


def test_a_rational_convention_is_restated_exactly():
    restated = restate(lc.Problem(X, Y, 0.1), Convention.parse("rss"), rounded=False)
    assert (restated.problem.lam, restated.error) == (Fraction(0.1) / 14, 0)


def test_a_penalty_that_float64_cannot_hold_stays_exact():
    tiny = restate(lc.Problem(X, Y, 5e-324), Convention.parse("rss/2"))
    assert (tiny.problem.lam, tiny.error) == (Fraction(5e-324) / 7, 0)
    lopsided = restate(lc.Problem(X, Y * 1e30, 1.0, l1_ratio=0.5), Convention.parse("glmnet"))
    assert 0 < 1 - lopsided.problem.l1_ratio < 1e-30
    assert lopsided.error < 1e-70


@pytest.mark.parametrize(
    ("problem", "words", "message"),
    [
        (lc.Problem(X[:1], Y[:1], 1, standardize=True), "n-1", "at least two rows"),
        (lc.Problem(X, Y, 1, penalty_factor=[0, 0, 0]), "glmnet", "cannot be rescaled"),
        (lc.Problem(X**0, Y, 1, standardize=True, fit_intercept=False), "glmnet", "column x0 is constant"),
    ],
)
def test_a_convention_that_is_undefined_on_the_data_is_refused(problem, words, message):
    with pytest.raises(ValueError, match=message):
        restate(problem, Convention.parse(words))


@settings(max_examples=25)
@given(conventions, options)
def test_certify_encloses_the_conventions_own_objective(convention, options):
    problem = lc.Problem(X, Y, 0.7, **options)
    coef, intercept = by_hand.solver(*convention)(X, Y, 0.7, **options)
    right = lc.certify(problem, coef, intercept, convention=str(convention))
    wrong = lc.certify(problem, coef + 0.01, intercept, convention=str(convention))
    assert (right.verdict, wrong.verdict) == ("optimal", "suboptimal")
    assert (list(right.coef), right.intercept) == (list(coef), intercept)
    with mp.workdps(120):
        least = objective(convention, problem, coef, intercept)
        assert least in right.objective
        assert right.optimum.lo <= least
        assert objective(convention, problem, coef + 0.01, intercept) in wrong.objective


def test_rounding_lam_does_not_decide_a_verdict():
    """At lam / 3 the solution is b = 1 - 1/3; this b is that of the rounded lam, and tol leaves no room."""
    problem = lc.Problem([[1.0], [1.0], [1.0]], [1.0, 1.0, 1.0], 1.0, fit_intercept=False)
    certificate = lc.certify(problem, [1 - 1 / 3], 0.0, 0.0, convention="rss/2")
    assert certificate.verdict == "optimal"
    assert Fraction(5, 18) in certificate.optimum


@pytest.mark.parametrize("words", ["rss/2", "standardize,n-1", "penalized-intercept", "scaled-y"])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_an_answer_is_traced_to_its_convention(words, store):
    coef, intercept = by_hand.solver(*Convention.parse(words))(X, Y, 0.7, l1_ratio=0.5)
    problem = lc.Problem(store(X), Y, 0.7, l1_ratio=0.5)
    assert str(other_convention(problem, coef, intercept, 1e-8)) == words
    assert other_convention(problem, coef * 1.001, intercept, 1e-8) is None
