import itertools

import numpy as np
import pytest

import lassocert as lc
from lassocert.cli import main
from tests.conformance import gallery


def test_a_correct_solver_is_not_accused():
    search = lc.fuzz(gallery.correctly_rounded, examples=40)
    assert search.passed
    assert search.counts["right"] > 25


def test_a_fault_is_found_and_shrunk():
    search = lc.fuzz(lambda X, y, lam: (np.zeros(X.shape[1]), y.mean()))
    assert (search.passed, search.result.verdict, search.case.request.X.shape) == (False, "wrong", (2, 1))


def test_a_fault_of_units_is_found_only_at_the_robust_level():
    def clamps(X, y, lam):
        coef, intercept = gallery.correctly_rounded(X, y, lam)
        return coef, np.clip(intercept, -500, 500)

    assert lc.fuzz(clamps, level="core", examples=15).passed
    assert lc.fuzz(clamps, examples=24).result.level == "robust"


def test_a_solver_that_fails_once_is_still_reported():
    calls = itertools.count()

    def erratic(X, y, lam):
        return ([np.nan], 0) if next(calls) == 0 else gallery.correctly_rounded(X, y, lam)

    assert lc.fuzz(erratic).result.verdict == "wrong"


def test_a_solver_that_refuses_everything_has_not_passed():
    search = lc.fuzz(gallery.always_raises, examples=8)
    assert (search.passed, search.result, list(search.counts)) == (False, None, ["refused"])


def test_no_problem_is_started_after_the_time_limit():
    assert lc.fuzz(gallery.correctly_rounded, examples=10**9, seconds=1e-9).counts == {}


def test_only_an_earlier_report_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert main(["fuzz", "--out", f"{tmp_path}/README.md"]) == 2
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize("keywords", [{"level": "extreme"}, {"examples": 0}, {"seconds": np.nan}])
def test_bad_settings_are_refused(keywords):
    with pytest.raises(ValueError, match=r"no level|positive"):
        lc.fuzz(gallery.correctly_rounded, **keywords)
