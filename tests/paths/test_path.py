from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lassocert as lc
from lassocert.support import progress

OPTIONS = [
    {},
    {"fit_intercept": False},
    {"standardize": True},
    {"l1_ratio": 0.4},
    {"positive": True},
    {"sample_weight": np.arange(43.0) % 4},
    {"penalty_factor": [0, 1, 2, 1, 1, 0.5, 1, 1]},
]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: next(iter(options), "plain"))
def test_default_grid_starts_where_the_first_column_enters(data, options):
    problem = lc.Problem(*data, 0, **options)
    path = lc.solve_path(problem, count=7, min_ratio=1e-3)
    penalised = np.asarray(options.get("penalty_factor", np.ones(8))) > 0
    np.testing.assert_allclose(path.lams[1:] / path.lams[:-1], 10**-0.5)
    assert not path.coefs[0, penalised].any()
    assert lc.solve(problem.with_lam(path.lams[0] * 0.999), tol=1e-14).coef[penalised].any()
    for lam, coef, intercept in zip(path.lams, path.coefs, path.intercepts, strict=True):
        assert lc.certify(problem.with_lam(lam), coef, intercept).verdict == "optimal"


@pytest.mark.parametrize("method", ["auto", "cd", "fista"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_lams_come_back_as_asked(data, method, form):
    X, y = data
    lams = [0.1, 5.0, 0.01, 1000.0, 0.1, 1.0]
    path = lc.solve_path(lc.Problem(form(X), y, 0), lams, method=method, tol=1e-12)
    assert path.lams.tolist() == [fit.lam for fit in path] == lams
    assert [certificate.verdict for certificate in path.certificates] == ["optimal"] * 6
    expected = [lc.solve(lc.Problem(X, y, lam), tol=1e-12).coef for lam in lams]
    np.testing.assert_allclose(path.coefs, expected, atol=1e-4)


def test_a_rational_lam_is_not_rounded(data):
    path = lc.solve_path(lc.Problem(*data, 0), [Fraction(1, 3), 2])
    assert [path[0].lam, path[1].lam] == [Fraction(1, 3), 2]


def test_a_constant_response_has_an_empty_path(data):
    path = lc.solve_path(lc.Problem(data[0], np.full(43, 2.5), 0), count=3)
    assert not path.coefs.any()
    assert path.intercepts.tolist() == [2.5] * 3


def test_names_and_summary(data):
    X, y = data
    path = lc.solve_path(lc.Problem(pd.DataFrame(X, columns=list("abcdefgh")), y, 0), [1000, 0])
    assert path.feature_names == tuple("abcdefgh")
    assert repr(path) == "SolutionPath(2 certified fits, lam from 1000 to 0, 0 to 8 non-zeros)"


@pytest.mark.parametrize(("show", "shown"), [(True, True), (None, False)])
def test_progress_stays_out_of_logs_unless_asked_for(data, monkeypatch, capsys, show, shown):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert len(lc.solve_path(lc.Problem(*data, 0), count=4, progress=show)) == 4
    assert ("Path" in capsys.readouterr().err) == shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lams": []}, "flat list"),
        ({"lams": 0.5}, "flat list"),
        ({"lams": [1, -1]}, r"lams\[1\] is -1"),
        ({"lams": [1, np.nan]}, "must be finite"),
        ({"lams": ["a"]}, "not a real number"),
        ({"count": 0}, "count is 0"),
        ({"count": 10**9}, "count is"),
        ({"min_ratio": 1}, "min_ratio is 1"),
        ({"method": "newton"}, "newton"),
    ],
)
def test_bad_arguments(data, arguments, message):
    with pytest.raises(ValueError, match=message):
        lc.solve_path(lc.Problem(*data, 0), **arguments)


def test_ridge_has_a_default_grid(data):
    ridge, lasso = (lc.solve_path(lc.Problem(*data, 0, l1_ratio=ratio), count=2) for ratio in (0, 1))
    np.testing.assert_allclose(ridge.lams, 1000 * lasso.lams)
    assert ridge.coefs.all()
