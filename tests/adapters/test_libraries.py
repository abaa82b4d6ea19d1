"""Each adapter against its real library: it maps every option, and the library's known faults show.

A release that mends one of these faults fails its row here; remove the row and remake the scoreboard.
"""

import os
from functools import cache

import numpy as np
import polars
import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.conformance import adapters
from lassocert.conformance.cases.case import case
from lassocert.conformance.driver import from_command, python_worker
from lassocert.conformance.runner import run_case

X = [[1, 2, 0.5], [3, -1, 1], [-2, 1, 0], [0, 4, 2.5], [2, 2, -1], [-1, -3, 1], [5, 0, 2]]
Y = [4, 9, -4, 2, 4, 3, 14]
CHANGES = {
    "fit_intercept": False,
    "standardize": True,
    "l1_ratio": 0.25,
    "sample_weight": [1, 5, 1, 2, 0.5, 9, 1],
    "penalty_factor": [0.5, 1, 3],
    "positive": True,
}
OPTIONS = {
    "builtin": set(CHANGES),
    "builtin-cd": set(CHANGES),
    "builtin-fista": set(CHANGES),
    "sklearn": {"fit_intercept", "l1_ratio", "sample_weight", "positive"},
    "sklearn-lars": {"fit_intercept", "positive"},
    "glmnet": set(CHANGES),
    "celer": set(CHANGES) - {"standardize"},
    "skglm": {"fit_intercept", "l1_ratio", "penalty_factor", "positive"},
    "glum": set(CHANGES),
    "statsmodels": set(CHANGES) - {"standardize", "positive"},
    "adelie": set(CHANGES) - {"standardize"},
    "mlpack": {"fit_intercept", "standardize", "l1_ratio"},
    "cvxpy": set(CHANGES) - {"standardize"},
    "spark": {"fit_intercept", "standardize", "l1_ratio", "sample_weight"},
    "spark-lbfgs": {"fit_intercept", "standardize", "l1_ratio", "sample_weight"},
}


def on(name, *rest):
    marks = [] if name.startswith(("builtin", "sklearn")) else [pytest.mark.external]
    return pytest.param(name, *rest, marks=marks)


@cache
def solver(name):
    if name != "adelie":
        return adapters.load(name)
    if "ADELIE_PYTHON" not in os.environ:
        pytest.fail("set ADELIE_PYTHON to an interpreter that has adelie, or deselect with -k 'not adelie'")
    return from_command(python_worker(name, os.environ["ADELIE_PYTHON"]))


def judged(name, options, tier="tight", lam=0.5):
    return run_case(solver(name), case("mine/options", "core", "", X, Y, lam, **options), tier)


@pytest.mark.parametrize("name", [on(name) for name in adapters.KNOWN])
def test_each_option_reaches_the_library(name):
    assert set(solver(name).options) == OPTIONS[name]
    assert solver(name).name == name
    results = {option: judged(name, {option: CHANGES[option]}) for option in OPTIONS[name]}
    if name == "sklearn-lars":  # It is inexact with `positive` when lam is small.
        results["positive"] = judged(name, {"positive": True}, lam=4)
    assert {option: result for option, result in results.items() if result.verdict != "right"} == {}


@pytest.mark.parametrize(
    ("name", "rivals"),
    [
        on(
            "glmnet",
            ["scaled-y,rescaled-factors", "spark,rescaled-factors", "glmnet,n-1", "centred-sd,scaled-y"],
        ),
        on("mlpack", ["n-1", "centred-sd"]),
        on("spark", ["scaled-centred-y", "centred-sd,scaled-y", "spark-lbfgs"]),
        on("spark-lbfgs", ["n-1,scaled-centred-y", "n-1,centred-sd,scaled-y", "spark"]),
    ],
)
def test_the_declared_convention_fits_and_its_rivals_do_not(name, rivals):
    library = solver(name)
    options = {option: CHANGES[option] for option in OPTIONS[name] - {"positive"}}
    arrays = {
        option: np.array(value, float) if np.ndim(value) else value for option, value in options.items()
    }
    tight = {"tol": library.tolerances["tight"]} if library.tolerances["tight"] else {}
    answer = library(np.array(X, float), np.array(Y, float), 0.5, **arrays, **tight)
    problem = lc.Problem(X, Y, 0.5, **options)
    verdicts = [
        lc.certify(problem, answer.coef, convention=words).verdict for words in [library.convention, *rivals]
    ]
    assert verdicts == ["optimal"] + ["suboptimal"] * len(rivals)


@pytest.mark.parametrize(
    ("name", "id", "verdict", "rule"),
    [
        on("sklearn-lars", "ties/identity-2", "wrong", "objective"),
        on("sklearn-lars", "scale/y-1e-8", "wrong", "objective"),
        on("sklearn-lars", "options/positive-small-lam-no-intercept", "wrong", "objective"),
        on("sklearn-lars", "dependent/duplicate", "warned", "warning"),
        on("sklearn", "offset/sparse-X-1e8", "wrong", "gap"),
        on("statsmodels", "seen/statsmodels-readmit", "wrong", "convergence"),
        on("celer", "options/lasso-sparse-weighted", "wrong", "objective"),
        on("mlpack", "ties/integers-8x5-d-no-intercept", "wrong", "objective"),
        on("mlpack", "options/ridge", "wrong", "objective"),
        on("glmnet", "scale/y-1e40", "wrong", "objective"),
        on("glmnet", "degenerate/constant-y", "refused", "status"),
        on("adelie", "offset/X-1e10", "wrong", "finite"),
        on("adelie", "degenerate/constant-y", "refused", "status"),
        on("skglm", "scale/y-1e-6", "loose", "promise"),
        on("glum", "scale/y-1e-6", "loose", "promise"),
        on("glum", "scale/X-1e-16", "loose", "promise"),
        on("cvxpy", "scale/X-1e-8", "loose", "promise"),
        on("spark", "offset/one-column-1e8", "wrong", "objective"),
        on("cvxpy", "scale/y-1e12", "refused", "status"),
    ],
)
def test_a_known_fault_is_found(name, id, verdict, rule):
    result = lc.check(solver(name), cases=id, tier="default")[id]
    assert result.verdict == verdict
    assert rule in [finding.rule for finding in result.findings]


@pytest.mark.external
def test_skglm_gets_all_the_epochs_that_it_takes_by_default():
    report = lc.check(solver("skglm"), cases=["offset/one-column-1e4", "offset/sparse-X-1e2"], tier="default")
    assert report.counts == {"right": 2}


@pytest.mark.parametrize("rule", ["conic", "kkt_sum"])
def test_an_absolute_tolerance_explains_a_miss_in_small_units_only(rule):
    idle = lc.declare(lambda X, y, lam, tol=1e-8: (np.zeros(X.shape[1]), y.mean()), promise=rule)
    report = lc.check(idle, cases=["scale/X-1e-12", "scale/X-1e-2"], tier="default")
    assert [result.verdict for result in report.results] == ["loose", "wrong"]


@pytest.mark.external
def test_what_compiled_code_prints_is_a_warning(capfd):
    answer = solver("mlpack")(np.array([[1.0, 1, 2], [2, 2, 0], [4, 4, 1], [0, 0, 3]]), np.arange(4.0), 0.0)
    assert "singular" in answer.warnings[0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.external
def test_spark_stays_on_this_machine_and_its_log_is_read():
    from lassocert.conformance.adapters.spark import session

    answer = solver("spark")(np.array(X, float), np.array(Y, float), 0.0)
    assert answer.warnings[0].startswith("regParam is zero")
    context = session().sparkContext
    assert (context.getConf().get("spark.driver.bindAddress"), context.uiWebUrl) == ("127.0.0.1", None)


@pytest.mark.external
def test_a_spark_model_is_certified_from_the_files_that_it_was_trained_on(tmp_path, capsys):
    from pyspark.ml.feature import VectorAssembler
    from pyspark.ml.regression import LinearRegression

    from lassocert.conformance.adapters.spark import session

    data, saved = str(tmp_path / "data.parquet"), str(tmp_path / "model")
    polars.DataFrame({**dict(zip("abc", np.array(X, float).T, strict=True)), "y": Y}).write_parquet(data)
    frame = VectorAssembler(inputCols=list("abc"), outputCol="features").transform(
        session().read.parquet(data)
    )
    LinearRegression(labelCol="y", regParam=0.5, elasticNetParam=0.25, tol=1e-12).fit(frame).save(saved)
    command = ["certify", data, "--target", "y", "--lam", "0.5", "--l1-ratio", "0.25", "--coef", saved]
    assert main([*command, "--standardize", "--convention", "spark"]) == 0
    assert main([*command, "--standardize"]) == 1
    assert "use --convention scaled-y" in capsys.readouterr().out
