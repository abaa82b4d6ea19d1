import shlex
import warnings

import numpy as np
import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.reports import reproduction, terminal
from tests.conformance import gallery


def test_the_tie_fault_is_shown_with_all_that_is_needed_to_repeat_it():
    text = terminal.render(lc.check("sklearn-lars", cases=["ties", "order"]))
    assert "X = [[1, 0], [0, 1]], y = [1, 1], lam = 0.25, fit_intercept = False" in text
    assert (
        "expected     coef = [0.5, 0.5], intercept = 0\n  returned     coef = [1.5, 0.5], intercept = 0"
        in text
    )
    assert "The objective is 0.25 above the optimum 0.375" in text
    assert "lassocert check sklearn-lars --case ties/identity-2 --tier default" in text
    assert "order     20/20\n" in text and "sklearn-lars failed" in text


def test_coordinate_descent_in_scikit_learn_passes_the_core():
    assert lc.check("sklearn", level="core").passed


def test_the_command_fails_a_broken_solver_and_its_rerun_line_works(tmp_path, capsys):
    (tmp_path / "my solver.py").write_text("def fit(X, y, lam):\n    return [0.0] * X.shape[1], 0.0\n")
    spec = f"{tmp_path / 'my solver.py'}:fit"
    assert main(["check", spec, "--case", "closed-form/textbook*"]) == 1
    rerun = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("  rerun"))
    assert main(shlex.split(rerun)[2:]) == 1
    assert "expected = [1.5, 0.5], 0.0" in capsys.readouterr().out


def test_listing_and_bad_usage(capsys):
    assert main(["check", "--list", "--case", "ties/identity-2"]) == 0
    assert capsys.readouterr().out.startswith("ties/identity-2  core     a path that")
    assert main(["check", "--case", "nothing"]) == main(["check", "--suite-version", "99"]) == 2


def test_another_convention_takes_the_place_of_the_failures():
    text = terminal.render(lc.check(lambda X, y, lam: gallery.sound(X, y, lam / len(y)), cases="order"))
    assert "--convention rss/2" in text and "expected" not in text


def test_what_a_solver_says_stays_text(capsys):
    def rude(X, y, lam):
        warnings.warn("\x1b[2J[bold]\nraise SystemExit", stacklevel=1)
        return [0, 0], 0

    terminal.show(lc.check(rude, cases="closed-form/textbook-lam-0.5"))
    assert "\\x1b[2J[bold]" in capsys.readouterr().out


@pytest.mark.parametrize(
    "id", ["options/lasso-sparse-weighted", "overflow/subnormal-y", "invalid/inf-in-y", "invalid/no-rows"]
)
def test_a_reproduction_rebuilds_the_exact_data(id):
    def sevens(X, y, lam, sample_weight):
        return np.full(X.shape[1], 7)

    report = lc.check(lc.declare(sevens, sparse=True), cases=id)
    request, names = report[id].evidence.request, {}
    exec(reproduction.script(report, report[id]), names)
    np.testing.assert_array_equal(
        names["X"].toarray() if request.sparse else names["X"], request.X, strict=True
    )
    np.testing.assert_equal(
        [names["y"], names["lam"], names["options"]],
        [request.y, request.lam, {"sample_weight": None, **request.options}],
    )
    assert names["returned"] == ([7] * request.X.shape[1], 0)
