import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

import lassocert as lc
from lassocert.reference import ExactLimitError, limits, solve_reference
from lassocert.reference.solution_set import SolutionSet
from tests import datasets
from tests.reference.large_routes import large_routes
from tests.small_problems import assert_solves, fractions, tied_problem


def solutions_of(problem):
    return SolutionSet.around(problem, solve_reference(problem))


def furthest(problem, solution, direction):
    """max direction.b over the points with this solution's fit and no greater penalty, by HiGHS in floats."""
    weights = np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight
    weights = weights / weights.sum()
    X = (problem.X - problem.fit_intercept * (weights @ problem.X))[weights > 0]
    scales = np.sqrt(weights[weights > 0] @ X**2).round(14) if problem.standardize else np.ones(problem.p)
    strengths = (
        float(problem.lam) * scales * (1 if problem.penalty_factor is None else problem.penalty_factor)
    )
    pinned = np.eye(problem.p)[(scales == 0) | (strengths * (1 - problem.l1_ratio) > 0)]
    equations = np.vstack([X, pinned])
    result = linprog(
        np.r_[-direction, direction],
        [np.r_[strengths, strengths]],
        [strengths @ abs(solution) + 1e-11],
        np.c_[equations, -equations],
        equations @ solution,
        [(0, None)] * problem.p + [(0, 0 if problem.positive else None)] * problem.p,
        options={"presolve": False},
    )
    assert result.status in (0, 3)
    return np.inf if result.status else -result.fun


def check_against_linear_programming(seed):
    problem, rng = tied_problem(seed), random.Random(seed)
    solutions = solutions_of(problem)
    first = solutions.witnesses[0].coef.astype(float)
    ranges = np.array(
        [[-furthest(problem, first, -e), furthest(problem, first, e)] for e in np.eye(problem.p)]
    )
    np.testing.assert_allclose(np.array(solutions.ranges, dtype=float), ranges, atol=1e-7)
    assert solutions.tied == tuple(np.flatnonzero(np.ptp(ranges, axis=1) > 1e-6))
    assert solutions.unique is solve_reference(problem).unique is (not solutions.tied)
    assert len({tuple(witness.coef) for witness in solutions.witnesses}) == 2 - solutions.unique

    point = np.array([rng.randint(-8, 8) / 4 for _ in range(problem.p)])
    nearest = solutions.nearest(point)
    for solution in (*solutions.witnesses, nearest):
        assert_solves(problem, *solution)
    away = point - nearest.coef.astype(float)
    assert furthest(problem, first, away) <= away @ (point - away) + 1e-7
    assert float(solutions.distance(point)) == pytest.approx(np.linalg.norm(away))
    return solutions.unique


def test_agrees_with_linear_programming():
    assert 15 < sum(map(check_against_linear_programming, range(60))) < 45


def test_enclosed_coefficients_give_the_same_sets_as_exact_ones():
    def numbers(problem):
        solutions = solutions_of(problem)
        coef, intercept = solutions.nearest(np.arange(problem.p) % 3 - 0.5)
        ends = np.clip(np.ravel(solutions.ranges), -1e9, 1e9)
        return solutions.groups, fractions([*ends, *coef, intercept])

    for problem in map(tied_problem, range(60, 160)):
        groups, exact = numbers(problem)
        with large_routes():
            found_groups, found = numbers(problem)
        assert found_groups == groups
        assert (abs(found - exact) * 10**49 <= abs(exact)).all()


@pytest.mark.parametrize("standardize", [False, True])
def test_a_copy_needs_no_exact_solve(monkeypatch, standardize):
    X, y = datasets.autoregressive(60, 40, 0.3)
    coef, _ = solve_reference(lc.Problem(X, y, 0.05, standardize=standardize)).rounded()
    column = np.argmax(coef)
    monkeypatch.setattr(limits, "HARD_SUPPORT", 0)
    solutions = solutions_of(lc.Problem(np.c_[X, X[:, column]], y, 0.05, standardize=standardize))
    assert tuple(map(float, solutions.ranges[40])) == (0, coef[column])
    assert solutions.distance(np.r_[coef, 0]).hi < 1e-14


def test_an_exact_fit_on_wide_data_is_one_unbounded_group():
    X, y = datasets.autoregressive(20, 70, 0.3)
    problem = lc.Problem(np.c_[X, np.ones(20)], y, 0)
    solutions = solutions_of(problem)
    assert solutions.groups == (tuple(range(70)), (70,))
    assert set(solutions.ranges) == {(-np.inf, np.inf)}
    first, second = solutions.witnesses
    assert (first.coef != second.coef).sum() == 21
    assert_solves(problem, *second)
    shortest = np.linalg.pinv(X - X.mean(axis=0), 1e-10) @ (y - y.mean())
    np.testing.assert_allclose(solutions.nearest(np.zeros(71)).coef.astype(float), [*shortest, 0])


def test_a_large_exact_fit_with_sign_constraints_is_refused():
    with pytest.raises(ExactLimitError, match="positive exact fit"):
        lc.solution_set(lc.Problem(*datasets.autoregressive(30, 150, 0.3), 0, positive=True))


def test_duplicate_and_negated_columns():
    X = [[1, -1, 0], [0, 0, 1]]
    solutions = solutions_of(lc.Problem(X, [3, 2], 0.5, fit_intercept=False, feature_names="abc"))
    assert solutions.groups == ((0, 1),)
    assert solutions.ranges == ((0, 2), (-2, 0), (1, 1))
    assert list(solutions.nearest([0, 0, 1]).coef) == [1, -1, 1]
    assert list(solutions.nearest([5, 0, 1]).coef) == [2, 0, 1]
    assert solutions.distance([0.5, -1.5, 1]).hi == 0
    assert 5 in solutions.distance([5, 0, 5])
    assert solutions.distance(solutions.witnesses[1].coef).hi == 0
    assert repr(solutions) == "many solutions: 2 tied columns in 1 group\n  a in [0, 2], b in [-2, 0]"


def test_an_average_of_two_columns_is_tied_with_them():
    solutions = solutions_of(lc.Problem([[2, 0, 1], [0, 2, 1]], [5, 3], 1, fit_intercept=False))
    assert solutions.groups == ((0, 1, 2),)
    assert solutions.ranges == ((1, 2), (0, 1), (0, 2))


def test_dependent_columns_at_the_threshold_can_still_be_unique():
    solutions = solutions_of(lc.Problem([[2, 0, 1], [0, 2, 1]], [5, 1], 1, fit_intercept=False))
    assert solutions.unique
    assert repr(solutions) == "the solution is unique"


def test_a_difference_in_the_last_bit_decides():
    assert not solutions_of(lc.Problem([[1, 1]], [2], 1, fit_intercept=False)).unique
    assert solutions_of(lc.Problem([[1, 1 + Fraction(1, 10**90)]], [2], 1, fit_intercept=False)).unique


def test_unpenalised_columns_can_be_unbounded():
    solutions = solutions_of(lc.Problem([[1, 1, 0], [1, 1, 1], [1, 1, 2]], [0, 1, 2], 0))
    assert solutions.groups == ((0,), (1,))
    assert solutions.ranges[0] == (-np.inf, np.inf)
    assert solutions.nearest([7, 0, 0]).intercept == -7


def test_a_wrong_length_is_refused():
    with pytest.raises(ValueError, match="each of the 2 columns"):
        solutions_of(lc.Problem([[1, 1]], [2], 1)).distance([1])


def test_permeability_qsar_has_many_solutions():
    X, y = datasets.real("permeability_qsar")
    problem = lc.Problem(X, y, datasets.lambda_max(X, y) / 10)
    solutions = lc.solution_set(problem)
    assert not solutions.unique
    first, second = (witness.coef.astype(float) for witness in solutions.witnesses)
    assert abs(first - second).max() > 1
    for coef, witness in zip((first, second), solutions.witnesses, strict=True):
        assert lc.certify(problem, coef, float(witness.intercept), tol=1e-14).verdict == "optimal"
