from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

import lassocert as lc
from tests import datasets
from tests.reference.large_routes import large_routes
from tests.small_problems import assert_solves, fractions, tied_problem


def test_diabetes_matches_efron_et_al():
    path = lc.exact_path(lc.Problem(*datasets.real("diabetes"), 0))
    assert len(path.lams) - 1 == 12
    steps = [(event.column + 1, event.kind) for event in path.events]
    assert steps == [(j, "enters") for j in (3, 9, 4, 7, 2, 10, 5, 8, 6, 1)] + [(7, "leaves"), (7, "enters")]
    assert float(abs(path.coefs[-1]).sum()) == pytest.approx(3460, abs=0.05)


def test_standardize_gives_the_same_steps_on_raw_diabetes():
    from sklearn.datasets import load_diabetes

    problem = lc.Problem(*load_diabetes(return_X_y=True, scaled=False), 0, standardize=True)
    path = lc.exact_path(problem)
    assert [event.column + 1 for event in path.events] == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, 7, 7]
    assert_solves(problem.with_lam(0.07), *path.at(0.07))


def test_mairal_and_yu_worst_case():
    """Each new column and row, scaled below the last breakpoint, turns k segments into 3k - 1."""
    X = np.array([[Fraction(1)]])
    for p in range(1, 9):
        path = lc.exact_path(lc.Problem(X, [1] * p, 0, fit_intercept=False))
        assert len(path.lams) == (3**p + 1) // 2
        assert len(path.events) == len(path.lams) - 1
        alpha = Fraction(1, int((2 * p + 1) / (p * path.lams[-2])) + 1)
        X = np.block([[X, np.full((p, 1), 2 * alpha)], [np.zeros((1, p), int), np.full((1, 1), alpha)]])


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_every_corner_and_segment_is_optimal_through_ties(first):
    for seed in range(first, first + 50):
        problem = tied_problem(seed, l1_ratio=1)
        path = lc.exact_path(problem)
        lams = [2 * fractions(path.lams)[0] + 1, *fractions(path.lams)]
        for lam, coef, intercept in zip(lams[1:], path.coefs, path.intercepts, strict=True):
            if problem.standardize:
                assert abs(fractions(path.at(lam).coef) - fractions(coef)).max() < 1e-45
            else:
                assert_solves(problem.with_lam(lam), coef, intercept)
        slopes = []
        for high, low in pairwise(lams):
            assert high > low
            inner = [(high + 2 * low) / 3, (2 * high + low) / 3]
            points = [path.at(lam) for lam in inner]
            assert_solves(problem.with_lam(inner[0]), *points[0])
            slopes.append((fractions(points[1].coef) - fractions(points[0].coef)) / (high - low))
        assert all(abs(above - below).max() > 1e-9 for above, below in pairwise(slopes))


def test_screening_in_floats_changes_no_breakpoint():
    for seed in range(200, 280):
        path = lc.exact_path(problem := tied_problem(seed, l1_ratio=1))
        with large_routes():
            screened = lc.exact_path(problem)
        assert (screened.events, screened.coefs.tolist()) == (path.events, path.coefs.tolist())


@pytest.mark.parametrize("standardize", [False, True])
def test_a_wide_path_agrees_with_the_reference(standardize):
    problem = lc.Problem(*datasets.autoregressive(14, 200, 0.6), 0, standardize=standardize)
    path = lc.exact_path(problem)
    for high, low in pairwise(fractions(path.lams)):
        lam = (high + 99 * low) / 100
        truth = lc.solve_reference(problem.with_lam(lam))
        assert abs(fractions(path.at(lam).coef) - fractions(truth.coef)).max() < 1e-45


def test_simultaneous_entries_share_one_breakpoint():
    path = lc.exact_path(lc.Problem(np.eye(3), [3, -3, 1], 0, fit_intercept=False, feature_names="abc"))
    assert list(path.lams) == [1, Fraction(1, 3), 0]
    assert path.events == ((1, 0, "enters"), (1, 1, "enters"), (Fraction(1, 3), 2, "enters"))
    assert list(path.at(Fraction(1, 2)).coef) == [1.5, -1.5, 0]
    assert "b enters" in repr(path)


def test_simultaneous_exits_share_one_breakpoint():
    X = np.kron(np.eye(2), [[1, 0.25], [0, 0.125]])
    path = lc.exact_path(lc.Problem(X, [1] * 4, 0, fit_intercept=False))
    assert [event.kind for event in path.events[4:6]] == ["leaves"] * 2
    assert path.events[4].lam == path.events[5].lam
    assert len(path.lams) == 5


def test_sparse_data_gives_the_same_path():
    X, y = datasets.random_sparse(120, 20, 0.2)
    paths = [lc.exact_path(lc.Problem(matrix, y, 0), 0.02) for matrix in (sparse.csr_array(X), X.toarray())]
    assert len(paths[0].events) > 5
    assert paths[0].events == paths[1].events
    assert_solves(lc.Problem(X.toarray(), y, 0.02), paths[0].coefs[-1], paths[0].intercepts[-1])


def test_lam_min_stops_the_path():
    path = lc.exact_path(lc.Problem(np.eye(3), [3, -3, 1], 0, fit_intercept=False), Fraction(1, 3))
    assert list(path.lams) == [1, Fraction(1, 3)]
    with pytest.raises(ValueError, match="stops at"):
        path.at(0.25)


def test_refusals():
    with pytest.raises(ValueError, match="piecewise linear"):
        lc.exact_path(lc.Problem(np.eye(2), [1, 2], 0, l1_ratio=0.5))
    with pytest.raises(ValueError, match="lam_min"):
        lc.exact_path(lc.Problem(np.eye(301), np.ones(301), 0))
    with pytest.raises(ValueError, match="negative"):
        lc.exact_path(lc.Problem(np.eye(2), [1, 2], 0)).at(-1)
