import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.datasets import make_regression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import lassocert as lc
from lassocert import estimators
from lassocert.estimators import ElasticNet, ElasticNetCV, Lasso, LassoCV

X, Y = make_regression(n_samples=53, n_features=9, n_informative=4, n_targets=2, noise=20, random_state=0)
y = Y[:, 0]
WEIGHTS = 1.0 + np.arange(53) % 3
CONVERGED = {"tol": 1e-13, "max_iter": 10**5}


@pytest.mark.parametrize(
    "estimator", [Lasso(), ElasticNet(), LassoCV(alphas=3, cv=2), ElasticNetCV(alphas=3, cv=2)], ids=repr
)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator, on_skip=None)
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_make_regression_figure():
    X, y = make_regression(n_samples=1000, n_features=50, noise=5, random_state=42)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
    ours = Lasso(0.5).fit(X_train, y_train)
    assert np.count_nonzero(ours.coef_) == 8
    assert round(mean_squared_error(y_test, ours.predict(X_test)), 2) == 25.53
    np.testing.assert_allclose(
        ours.coef_, linear_model.Lasso(0.5, **CONVERGED).fit(X_train, y_train).coef_, atol=1e-4
    )


@pytest.mark.parametrize(
    ("name", "parameters", "target"),
    [
        ("Lasso", {"alpha": 2.0}, y),
        ("Lasso", {"alpha": 2.0}, Y),
        ("Lasso", {"alpha": 2.0}, Y[:, :1]),
        ("Lasso", {"positive": True, "fit_intercept": False}, y),
        ("ElasticNet", {"alpha": 0.3, "l1_ratio": 0.7, "selection": "random", "random_state": 0}, y),
        ("LassoCV", {"alphas": 12}, y),
        ("LassoCV", {"alphas": [0.1, 10, 1], "cv": 3}, y),
        ("ElasticNetCV", {"alphas": 6, "l1_ratio": [0.2, 1, 0.9], "eps": 0.01}, y),
    ],
)
def test_has_scikit_learns_parameters_and_fitted_values(name, parameters, target):
    theirs = getattr(linear_model, name)(**parameters, **CONVERGED).fit(X, target, WEIGHTS)
    current = {key: value for key, value in theirs.get_params().items() if value != "deprecated"}
    ours = getattr(estimators, name)(**current).fit(X, target, WEIGHTS)
    fitted = [attribute for attribute in vars(theirs) if attribute.endswith("_")]
    for attribute in fitted:
        assert np.shape(getattr(ours, attribute)) == np.shape(getattr(theirs, attribute)), attribute
        if attribute != "n_iter_":
            np.testing.assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), 1e-5, 1e-5)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)


def test_the_certificate_is_for_the_stored_answer():
    options = {"standardize": True, "penalty_factor": np.arange(9), "l1_ratio": 0.5}
    model = ElasticNet(0.7, **options).fit(X, y, WEIGHTS)
    again = lc.certify(lc.Problem(X, y, 0.7, sample_weight=WEIGHTS, **options), model.coef_, model.intercept_)
    assert again.verdict == model.certificate_.verdict == "optimal"
    assert float(again.objective) == pytest.approx(float(model.certificate_.objective), rel=1e-10)
    assert model.dual_gap_ >= model.certificate_.excess.hi


def test_grid_search_over_a_pipeline_of_data_frames():
    frame = pd.DataFrame(X, columns=list("abcdefghi"))

    def search(lasso):
        pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), lasso)
        return GridSearchCV(pipeline, {"lasso__alpha": [0.01, 1, 30]}, cv=3).fit(frame, pd.Series(y))

    ours, theirs = search(Lasso()), search(linear_model.Lasso(**CONVERGED))
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], 1e-4
    )
    assert ours.best_estimator_[-1].feature_names_in_.tolist() == list("abcdefghi")


def test_groups_reach_the_splitter():
    groups = np.arange(53) % 6
    by_groups = LassoCV(alphas=4, cv=GroupKFold(3)).fit(X, y, groups=groups)
    by_pairs = LassoCV(alphas=4, cv=list(GroupKFold(3).split(X, y, groups))).fit(X, y)
    np.testing.assert_array_equal(by_groups.mse_path_, by_pairs.mse_path_)


def test_warm_start_resumes():
    model = Lasso(0.1, method="fista", warm_start=True)
    assert model.fit(X, y).n_iter_ > model.fit(X, y).n_iter_
    with pytest.raises(ValueError, match="warm_start"):
        model.fit(X[:, :3], y)


def test_an_unproved_answer_is_never_kept():
    model = Lasso(0.01, method="fista", max_iter=1)
    with pytest.raises(RuntimeError):
        model.fit(X, y)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Lasso(-1), "alpha is -1"),
        (ElasticNet(l1_ratio=2), "l1_ratio is 2"),
        (ElasticNetCV(l1_ratio=[]), "l1_ratio is empty"),
        (LassoCV(cv=1), "cv is 1"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
