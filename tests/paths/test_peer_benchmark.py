"""The parts of the benchmark on which its fairness rests."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso

from benchmarks.peers.cells import CELLS, relative_gaps
from benchmarks.peers.contenders import PEERS
from benchmarks.peers.search import loosest, read_settings


@pytest.mark.parametrize("intercept", [False, True])
def test_the_gap_is_the_one_that_scikit_learn_reports(data, intercept):
    X, y = data
    used = np.arange(43) % 5 != 0
    model = Lasso(0.1, fit_intercept=intercept, tol=1e-3).fit(X[used], y[used])
    answer = np.r_[model.intercept_, model.coef_][None]
    at_zero = np.mean((y[used] - intercept * y[used].mean()) ** 2) / 2
    gaps = relative_gaps(X, y, used, np.array([0.1]), answer, intercept)
    np.testing.assert_allclose(gaps, model.dual_gap_ / at_zero, rtol=1e-6)


@pytest.mark.parametrize("peer", ["celer", "glmnet"])
@pytest.mark.parametrize("enough", [0.3, 3e-5, 1e-8, 3e-13, 1e-25])
def test_the_search_finds_the_loosest_setting(peer, enough):
    def trial(tol):
        return 1.0, 1e-8 * tol / enough * 0.99

    assert loosest(trial, PEERS[peer], 1e-8) == (enough, 1.0)


def test_a_peer_that_never_gets_there_has_no_setting():
    assert loosest(lambda tol: (1.0, 1e-3), PEERS["celer"], 1e-8)[0] is None


def test_every_cell_has_been_searched():
    assert list(read_settings()) == [cell.id for cell in CELLS]
