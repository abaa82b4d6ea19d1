import json
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import gmpy2
import mpmath
import numpy as np
import pytest
from scipy import sparse

from lassocert import Problem, certify
from lassocert.conformance.cases import seen
from lassocert.reference import ExactLimitError, limits, solve_mpmath, solve_reference
from tests.reference.brute_force import assert_is_solution, fraction, generated

X, Y = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]], float), np.array([3, 1, -1, -3], float)
LISTED = [
    json.loads(line) for line in Path(__file__).with_name("listed_values.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("solve", [solve_reference, solve_mpmath])
def test_every_seen_case_gets_its_listed_value(solve):
    requests = {case.id: case.request for case in seen.cases()}
    assert len(LISTED) == 40
    for listed in LISTED:
        request = requests[listed["id"]]
        truth = solve(Problem(request.X, request.y, request.lam, **request.options))
        assert truth.unique is listed["unique"], listed["id"]
        expected = [*listed["coef"], listed["intercept"], listed["objective"]]
        for text, value in zip(expected, [*truth.coef, truth.intercept, truth.objective], strict=True):
            allowed = abs(Fraction(text)) / 10 ** (listed["digits"] - 1)
            assert abs(fraction(value) - Fraction(text)) <= allowed, listed["id"]


def test_generated_problems_whatever_the_guess():
    for seed in range(150):
        problem = generated(seed)
        guess = [None, np.ones(problem.p), (-1e200) ** (np.arange(problem.p) % 2)][seed % 3]
        assert_is_solution(problem, solve_reference(problem, guess=guess))


def test_generated_problems_in_mpmath_alone():
    for seed in range(150, 175):
        assert_is_solution(problem := generated(seed), solve_mpmath(problem))


def test_a_float_means_what_it_stores_and_a_decimal_what_it_says():
    assert solve_reference(Problem(X, Y, Decimal("1.2"))).exact_objective == Fraction(109, 50)
    assert mpmath.nstr(solve_reference(Problem(X, Y, 1.2)).objective, 20) == "2.1799999999999999645"


def test_columns_of_opposite_extreme_scales():
    truth = solve_reference(Problem(np.diag([1e150, 1e-150]), [1, 1], 0, fit_intercept=False))
    assert truth.exact_coef == (1 / Fraction(1e150), 1 / Fraction(1e-150))
    assert (truth.objective, truth.unique) == (0, True)


def test_standardised_multiples_of_a_column_tie_exactly():
    column = np.array([1.0, 2, 4, 9])
    problem = Problem(np.c_[column, 3 * column + 1], [1, 3, 4, 8], 0.5, standardize=True)
    truth = solve_reference(problem, 200)
    assert (truth.unique, truth.ties, truth.exact_coef) == (False, {0: 1}, None)
    assert_is_solution(problem, truth)


@pytest.mark.parametrize(("nudge", "expected"), [(0, 1.0), (1, 1 + 2.0**-52), (-1, 1.0)])
def test_rounding_is_correct_next_to_a_halfway_point(nudge, expected):
    value = 1 + Fraction(1, 2**53) + Fraction(nudge, 3**500)
    for size in (1, 12):  # The exact proof, and the enclosure.
        design = np.eye(size) * 3 + np.eye(size, k=1)
        y = design.astype(int).astype(object) @ np.full(size, value)
        truth = solve_reference(Problem(design, y, 0, fit_intercept=False), digits=5)
        assert truth.rounded()[0].tolist() == [expected] * size


def test_answers_outside_float64_are_flagged():
    huge, tiny, subnormal = (
        solve_reference(Problem(np.ldexp(X, x), np.ldexp(Y, y), 0))
        for x, y in ((-600, 600), (600, -600), (600, -470))
    )
    assert [(r.overflows, r.underflows) for r in (huge, tiny, subnormal)] == [(1, 0), (0, 1), (0, 0)]
    assert huge.exact_coef == (2**1201, 2**1200)
    assert huge.rounded()[0].tolist() == [np.inf, np.inf]
    assert subnormal.rounded()[0].tolist() == [2.0**-1069, 2.0**-1070]


def test_a_cancelling_guess_does_not_raise_the_floor():
    first, second = X.T
    problem = Problem(np.c_[first, first, first + second * 2.0**-50, second], Y, 0)
    for guess in ([2.0**60, -(2.0**60), 0, 1], [2 - 2.0**50, 0, 2.0**50, 0]):
        truth = solve_reference(problem, guess=guess)
        assert truth.unique is False
        assert abs(truth.rounded()[0]).max() <= 2


@pytest.mark.parametrize("guess", [None, [1.5, 0], [0, 1.5]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_tied_column_with_a_huge_mean_does_not_raise_the_floor(order, guess):
    problem = Problem(np.c_[X[:, 0] + 2.0**50, X[:, 0]][:, ::order], Y, 0.5)
    assert solve_reference(problem, guess=guess).exact_coef[::order] == (0, 1.5)
    assert certify(problem, [0, 0]).verdict == "suboptimal"


def test_of_parallel_free_columns_the_one_that_fits_float64_is_chosen():
    truth = solve_reference(Problem(np.c_[X[:, 0] * 2.0**-1040, X[:, 0]], Y, 0))
    assert truth.exact_coef == (0, 2)


@pytest.mark.parametrize("solve", [solve_reference, solve_mpmath])
def test_global_precision_is_neither_changed_nor_read(solve):
    problem = generated(4, rows=(14, 14), columns=(12, 12), extreme=False)
    expected = solve(problem)
    with mpmath.workprec(7), gmpy2.context(precision=5, round=gmpy2.RoundUp):
        truth = solve(problem)
        values = (truth.coef, truth.objective, truth.floor)
        assert (mpmath.mp.prec, gmpy2.get_context().precision) == (7, 5)
    assert values == (expected.coef, expected.objective, expected.floor)


def test_a_reference_prints_and_pickles():
    truth = solve_reference(Problem(X, Y, Fraction(4, 3)))
    copy = pickle.loads(pickle.dumps(truth))
    assert copy.coef == truth.coef
    assert repr(copy).splitlines()[0] == "the only solution, to 50 digits"
    assert "coef[0]     0.66666666666666666667" in repr(copy)


@pytest.mark.parametrize("digits", [0, -3, 2.5, True, "50"])
def test_digits_must_be_a_positive_integer(digits):
    with pytest.raises(ValueError, match="digits"):
        solve_reference(Problem(X, Y, 1), digits)


@pytest.mark.parametrize("guess", [[1.0], [np.nan, 0]])
def test_a_malformed_guess_is_named(guess):
    with pytest.raises(ValueError, match="guess"):
        solve_reference(Problem(X, Y, 1), guess=guess)


def test_jobs_past_a_limit_are_refused(monkeypatch):
    with pytest.raises(ExactLimitError, match="10,000 digits"):
        solve_reference(Problem(X, Y, 1), 10**9)
    wide = Problem(sparse.eye_array(6000), np.arange(6000), 0.1)
    for problem, guess in ((wide, np.ones(6000)), (wide.with_lam(0), None)):
        with pytest.raises(ExactLimitError, match="5,000 non-zero"):
            solve_reference(problem, guess=guess)
    with pytest.raises(ExactLimitError, match="solve_mpmath"):
        solve_mpmath(wide)
    monkeypatch.setattr(limits, "ENTRIES", 7)
    with pytest.raises(ExactLimitError, match="entries"):
        solve_reference(Problem(X, Y, 1))
