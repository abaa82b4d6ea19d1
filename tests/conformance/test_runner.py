import sys
import warnings

import numpy as np
import pytest
from sklearn.linear_model import Lasso

import lassocert as lc
from lassocert.conformance.calling import call
from tests.conformance import gallery

EASY = "closed-form/textbook-lam-0.5"


def exact(X, y, lam, **options):
    return gallery.correctly_rounded(X, y, lam, **options)


def test_a_case_that_needs_an_undeclared_option_is_skipped_and_never_asked():
    def plain(X, y, lam):
        return exact(X, y, lam)

    report = lc.check(
        plain, cases=["options/lasso", "options/lasso-sparse", "options/lasso-weighted", "options/ridge"]
    )
    assert {result.case: (result.verdict, result.reason) for result in report.results} == {
        "options/lasso": ("right", ""),
        "options/lasso-weighted": ("skipped", "It does not take sample_weight."),
        "options/lasso-sparse": ("skipped", "It does not take sparse X."),
        "options/ridge": ("skipped", "It does not take l1_ratio."),
    }
    assert report.passed
    assert not lc.check(plain, cases="options/ridge").passed


def test_a_fixed_option_selects_the_cases_that_share_it():
    solver = lc.declare(
        lambda X, y, lam: exact(X, y, lam, fit_intercept=False)[0], fixed={"fit_intercept": False}
    )
    report = lc.check(solver, cases="order/original*")
    assert [result.verdict for result in report.results] == ["skipped", "right"]


def test_taking_tol_adds_the_tight_tier():
    def nearly(X, y, lam, tol=1e-4):
        seen.append(tol)
        return [1.5, 0.5001], 0

    seen = []
    report = lc.check(nearly, cases=EASY)
    assert seen[:2] == [1e-4, 1e-12]
    assert [(result.id, result.verdict) for result in report.results] == [
        (EASY, "right"),
        (f"{EASY}:tight", "wrong"),
    ]
    assert lc.check(nearly, cases=EASY, tier="default").passed
    assert (
        lc.check(lc.declare(nearly, promise=lc.Promise("kkt", factor=1e9)), cases=EASY).counts["loose"] == 1
    )
    with pytest.raises(ValueError, match="no tier 'tight'"):
        lc.check(exact, tier="tight")


def test_a_float32_solver_gets_float32_and_its_floor():
    def single(X, y, lam, tol):
        assert X.dtype == y.dtype == np.float32 and lam == np.float32(lam).item()
        coef, intercept = exact(X.astype(float), y.astype(float), lam)
        return coef.astype(np.float32), np.float32(intercept)

    chosen = {"cases": ["offset/X-1e2", "scale/y-1e40", "scale/X-1e-100"], "tier": "tight"}
    assert lc.check(lc.declare(single, float32=True), **chosen).counts == {"right": 1, "skipped": 2}
    undeclared = lc.check(lambda X, y, lam, tol: np.float32(exact(X, y, lam)[0]), **chosen)
    assert undeclared["offset/X-1e2:tight"].verdict == "wrong"


def exits(X, y, lam):
    sys.exit(3)


def declines(X, y, lam):
    raise NotImplementedError("not this one")


def only_deprecated(X, y, lam):
    warnings.warn("old", DeprecationWarning, stacklevel=1)
    return [0, 0], 0


@pytest.mark.parametrize(
    ("solver", "verdict"),
    [
        (exits, "crashed"),
        (declines, "skipped"),
        (only_deprecated, "wrong"),
        (lambda X, y, lam: None, "wrong"),
        (lambda X, y, lam: "text", "wrong"),
        (lambda X, y, lam: [1.5 + 1j, 0.5], "wrong"),
        (lambda X, y, lam: (1.5, 0.5), "right"),
        (lambda X, y, lam: (np.array([[1.5], [0.5]]), np.zeros(1)), "right"),
        (lambda X, y, lam: lc.Answer([1.5, 0.5], 0, gap=-1), "wrong"),
        (lambda X, y, lam: lc.Answer([0, 0], 0, converged=np.False_), "warned"),
    ],
)
def test_whatever_a_function_does_gets_a_verdict(solver, verdict):
    assert lc.check(solver, cases=EASY)[EASY].verdict == verdict


def test_an_estimator_is_taken_as_it_is_and_left_unfitted():
    estimator = Lasso()
    report = lc.check(estimator, cases=["predict", "options/lasso-sparse-weighted-positive"])
    assert report.passed and report["predict/standardized"].verdict == "skipped"
    assert report["options/lasso-sparse-weighted-positive:tight"].verdict == "right"
    assert not hasattr(estimator, "coef_")


def test_a_solver_elsewhere_is_reached_through_ask():
    report = lc.check(lc.Solver("remote"), cases=EASY, ask=lambda request: call(gallery.sound, request))
    assert report.counts == {"right": 1}


def test_another_convention_is_named_and_then_passes():
    def summed(X, y, lam):
        return exact(X, y, lam / len(y))

    report = lc.check(summed, cases="order")
    assert report.explained and "--convention rss/2" in report.notes[0]
    assert lc.check(summed, cases="order", convention="rss/2").passed


def test_a_record_survives_saving(tmp_path):
    report = lc.check(gallery.divides_by_zero, cases=["degenerate/ones-column*", "invalid/nan-in-X"])
    report.save(tmp_path / "run.json")
    assert lc.Report.load(tmp_path / "run.json").to_json() == report.to_json()
    assert repr(report).startswith("constant column FAILED: 1 right, 2 wrong")


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        (3, "not int"),
        ("nobody", "nobody"),
        ("math:absent", "nothing named"),
        ("absent_module:fit", "cannot import"),
    ],
)
def test_what_is_no_solver_is_refused(solver, message):
    with pytest.raises(ValueError, match=message):
        lc.check(solver)
