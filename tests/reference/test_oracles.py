from fractions import Fraction

import numpy as np
import pytest
from scipy.linalg import hadamard

import lassocert as lc
from lassocert.reference import oracles, solve_mpmath, solve_reference

X, Y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [3, 1, -1, -3]
CORRELATED = [[1, 2, 0], [3, 1, 1], [-2, 1, 4], [0, 4, 3], [2, 2, -1], [-1, -3, 2]]
OPTIONS = [
    {},
    {"fit_intercept": False},
    {"l1_ratio": Fraction(1, 3)},
    {"positive": True},
    {"penalty_factor": [1, 3, 0.5]},
]


def assert_agrees(problem, form):
    truth = solve_reference(problem)
    assert truth.exact_coef == form.coef
    assert (truth.exact_intercept, truth.exact_objective) == (form.intercept, form.objective)


def test_textbook_example_term_by_term():
    problem = lc.Problem(X, Y, Fraction(6, 5))
    form = oracles.orthogonal(problem)
    assert (form.loss, form.penalty) == (Fraction("1.22"), Fraction("0.96"))
    assert form.correlations == (Fraction("1.2"), 1)
    assert oracles.evaluate(problem, [0, 0]).objective == Fraction("2.5")
    assert oracles.evaluate(problem, [2, 1]).objective == Fraction("3.6")
    assert oracles.lambda_max(problem) == 2


@pytest.mark.parametrize(
    ("lam", "coef", "objective"),
    [("1.2", ["0.8", 0], "2.18"), ("0.5", [1.5, 0.5], "1.25"), ("2", [0, 0], "2.5"), ("7", [0, 0], "2.5")],
)
def test_textbook_example_by_every_route(lam, coef, objective):
    problem, coef = lc.Problem(X, Y, Fraction(lam)), tuple(map(Fraction, coef))
    form = oracles.orthogonal(problem)
    assert (form.coef, form.objective) == (coef, Fraction(objective))
    assert_agrees(problem, form)
    assert solve_mpmath(problem).exact_coef == coef
    assert lc.solve(problem.with_lam(float(lam))).coef == pytest.approx(
        np.array(coef, float), rel=1e-14, abs=0
    )


@pytest.mark.parametrize("options", OPTIONS)
def test_orthogonal_columns_of_any_norm(options):
    problem = lc.Problem(hadamard(8)[:, 1:4] * [4, 0.25, 3], [3, 1, 4, 1, 5, 9, 2, -6], 0.2, **options)
    form = oracles.orthogonal(problem)
    assert any(form.coef)
    assert_agrees(problem, form)


def test_one_weighted_feature():
    problem = lc.Problem([[1], [2], [4], [5]], [8, 4, 3, 1], 0.5, sample_weight=[1, 2, 0, 3])
    assert_agrees(problem, oracles.orthogonal(problem))


@pytest.mark.parametrize("options", OPTIONS)
def test_lambda_max_is_exactly_where_the_first_column_enters(options):
    problem = lc.Problem(CORRELATED, [3, 7, -4, -1, 5, 1], 1, **options)
    lam = oracles.lambda_max(problem)
    at, below = (solve_reference(problem.with_lam(lam - gap)) for gap in (0, Fraction(1, 10**400)))
    assert not at.signs.any()
    assert list(at.ties) == np.flatnonzero(below.signs).tolist() != []


def test_a_duplicated_column_shares_its_coefficient():
    problem = lc.Problem(X, Y, 0.5)
    wider, form = oracles.duplicated(problem, oracles.orthogonal(problem), 0)
    truth = solve_reference(wider)
    assert form.coef == (0.75, 0.5, 0.75)
    assert (truth.exact_objective, truth.unique, truth.ties) == (form.objective, False, {2: 1})


@pytest.mark.parametrize("options", [*OPTIONS, {"sample_weight": [1, 2, 3, 0, 5, 6]}])
def test_a_problem_built_backwards_has_the_chosen_solution(options):
    coef = (Fraction(7, 3), 0, 2 if options.get("positive") else -2)
    intercept = 5 * options.get("fit_intercept", True)
    problem, form = oracles.backwards(CORRELATED, coef, Fraction(1, 7), intercept, **options)
    assert (form.coef, form.intercept) == (coef, intercept)
    assert_agrees(problem, form)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: oracles.orthogonal(lc.Problem(CORRELATED, range(6), 1)), "not orthogonal"),
        (lambda: oracles.orthogonal(lc.Problem(X, Y, 1, standardize=True)), "standardize"),
        (lambda: oracles.lambda_max(lc.Problem(X, Y, 1, l1_ratio=0)), "l1 penalty"),
        (lambda: oracles.duplicated(lc.Problem(X, Y, 1, l1_ratio=0.5), None, 0), "l1_ratio"),
        (lambda: oracles.backwards([[1, 1], [2, 2]], [1, 0], 1), "dependent"),
        (lambda: oracles.backwards(X, [-1, 0], 1, positive=True), "rule out"),
    ],
)
def test_a_closed_form_refuses_what_it_does_not_cover(call, message):
    with pytest.raises(ValueError, match=message):
        call()
