import json
import subprocess

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Lasso
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lassocert as lc
from lassocert.paths.folds import make_folds
from tests import datasets

LAMS = [0.3, 3.0, 0.01, 1.0, 0.1, 0.6]


@pytest.mark.parametrize("splitter", [KFold(4, shuffle=True, random_state=1), TimeSeriesSplit(2)])
def test_scaling_is_learnt_inside_each_fold(data, splitter):
    result = lc.cross_validate(lc.Problem(*data, 0, standardize=True), LAMS, cv=splitter, tol=1e-14)
    for lam, errors in zip(LAMS, result.fold_errors.T, strict=True):
        pipeline = make_pipeline(StandardScaler(), Lasso(lam, tol=1e-13, max_iter=10**5))
        expected = -cross_val_score(pipeline, *data, cv=splitter, scoring="neg_mean_squared_error")
        np.testing.assert_allclose(errors, expected, rtol=1e-6)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("options", [{}, {"standardize": True, "sample_weight": np.arange(8000) % 3}])
def test_tall_folds_that_share_one_pass_give_the_same_errors(order, options, monkeypatch):
    X, y = datasets.latent_factors(8000, 30)
    problem = lc.Problem(np.asarray(X, order=order), y, 0, **options)
    with monkeypatch.context() as patch:
        patch.setattr("lassocert.paths.held_out.replace", None)  # No fold may copy its rows.
        shared = lc.cross_validate(problem, LAMS)
    monkeypatch.setattr("lassocert.paths.held_out._LARGE", np.inf)
    np.testing.assert_allclose(shared.fold_errors, lc.cross_validate(problem, LAMS).fold_errors, rtol=1e-10)


def test_both_rules(data):
    X, y = data[0][:40], data[1][:40]
    least, sparser = (lc.cross_validate(lc.Problem(X, y, 0), count=30, rule=rule) for rule in ("min", "1se"))
    mean, spread = least.fold_errors.mean(axis=0), least.fold_errors.std(axis=0, ddof=1) / np.sqrt(5)
    np.testing.assert_allclose([least.mean_error, least.standard_error], [mean, spread])
    assert least.lam == least.fit.lam == least.lams[mean.argmin()]
    assert sparser.lam == sparser.fit.lam == least.lams[mean <= mean.min() + spread[mean.argmin()]].max()
    assert sparser.lam > least.lam
    assert (
        lc.certify(lc.Problem(X, y, sparser.lam), sparser.fit.coef, sparser.fit.intercept).verdict
        == "optimal"
    )


def test_a_tie_goes_to_the_largest_lam(data):
    assert lc.cross_validate(lc.Problem(*data, 0), [1e3, 1e5, 1e4]).lam == 1e5


def test_weights_count_as_repeated_rows(data):
    X, y = data
    weights, groups = np.arange(43) % 4, np.arange(43)
    repeated = np.repeat(groups, weights)
    folds = [[(rows % 3 != k, rows % 3 == k) for k in range(3)] for rows in (groups, repeated)]
    weighted = lc.cross_validate(lc.Problem(X, y, 0, sample_weight=weights), cv=folds[0], count=9, tol=1e-14)
    plain = lc.cross_validate(lc.Problem(X[repeated], y[repeated], 0), cv=folds[1], count=9, tol=1e-14)
    for name in ("lams", "mean_error", "standard_error"):
        np.testing.assert_allclose(getattr(weighted, name), getattr(plain, name), rtol=1e-6)


def test_a_fold_that_holds_out_no_weight_is_left_out(data):
    result = lc.cross_validate(lc.Problem(*data, 0, sample_weight=np.arange(43) >= 9), LAMS, seed=None)
    assert result.fold_errors.shape == (4, 6)


@pytest.mark.parametrize("form", [np.asfortranarray, sparse.csc_array, sparse.csr_matrix])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_layout_and_parallelism_change_nothing(data, form, n_jobs):
    X, y = data
    expected = lc.cross_validate(lc.Problem(X, y, 0), LAMS, tol=1e-14)
    result = lc.cross_validate(lc.Problem(form(X), y, 0), LAMS, tol=1e-14, n_jobs=n_jobs)
    np.testing.assert_allclose(result.fold_errors, expected.fold_errors, rtol=1e-6)


@pytest.mark.parametrize("exponent", [-300, 300])
def test_the_choice_does_not_depend_on_the_unit_of_y(data, exponent):
    X, y = data
    expected = lc.cross_validate(lc.Problem(X, y, 0), LAMS)
    result = lc.cross_validate(lc.Problem(X, np.ldexp(y, exponent), 0), np.ldexp(LAMS, exponent))
    assert np.ldexp([result.lam_min, result.lam_1se], -exponent).tolist() == [
        expected.lam_min,
        expected.lam_1se,
    ]


def held_out(problem, cv=5, groups=None, seed=0):
    return [fold.test.tolist() for fold in make_folds(problem, cv, groups, seed)]


def test_a_number_of_folds_partitions_the_rows(data):
    problem = lc.Problem(*data, 0)
    assert held_out(problem, seed=None) == [test.tolist() for _, test in KFold(5).split(data[0])]
    assert held_out(problem) == held_out(problem) != held_out(problem, seed=1)
    assert sorted(np.concatenate(held_out(problem))) == list(range(43))


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_stay_whole(data, cv):
    groups = np.array(list("abcdefg"))[np.arange(43) % 7]
    folds = make_folds(lc.Problem(*data, 0), cv, groups, 0)
    assert [set(groups[train]) & set(groups[test]) for train, test in folds] == [set()] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cv": 1}, "cv is 1"),
        ({"cv": 44}, "cv is 44"),
        ({"cv": "5"}, "cv is '5'"),
        ({"cv": 2.5}, "cv is 2.5"),
        ({"cv": [0, 1]}, "fold 1 is not a"),
        ({"cv": [([0, 1], [43])]}, "from 0 to 42"),
        ({"cv": [([], [1])]}, "no training row"),
        ({"cv": [([0, 1], [2])]}, "at least 2 folds"),
        ({"cv": []}, "no fold"),
        ({"groups": [1, 2]}, "one label for each"),
        ({"groups": np.arange(43) % 2}, "number of groups"),
        ({"rule": "best"}, "rule is 'best'"),
    ],
)
def test_bad_arguments(data, arguments, message):
    with pytest.raises(ValueError, match=message):
        lc.cross_validate(lc.Problem(*data, 0), **arguments)


GLMNET = """
d <- jsonlite::fromJSON(file("stdin"))
r <- glmnet::cv.glmnet(d$X, d$y, weights = d$w, lambda = d$lams, foldid = d$fold + 1, thresh = 1e-20)
cat(jsonlite::toJSON(r[c("cvm", "cvsd", "lambda.min", "lambda.1se")], digits = NA))
"""


@pytest.mark.external
def test_agrees_with_cv_glmnet(data):
    X, y = data
    given = {
        "X": X,
        "y": y,
        "w": 1 + np.arange(43) % 3,
        "fold": np.arange(43) % 4,
        "lams": np.geomspace(3, 0.01, 25),
    }
    request = json.dumps({name: values.tolist() for name, values in given.items()})
    theirs = json.loads(subprocess.check_output(["Rscript", "-e", GLMNET], input=request, text=True))
    problem = lc.Problem(X, y, 0, sample_weight=given["w"], standardize=True)
    folds = [(given["fold"] != k, given["fold"] == k) for k in range(4)]
    ours = lc.cross_validate(problem, given["lams"], cv=folds, tol=1e-14)
    np.testing.assert_allclose(
        [ours.mean_error, ours.standard_error], [theirs["cvm"], theirs["cvsd"]], rtol=1e-6
    )
    np.testing.assert_allclose([ours.lam_min, ours.lam_1se], theirs["lambda.min"] + theirs["lambda.1se"])
