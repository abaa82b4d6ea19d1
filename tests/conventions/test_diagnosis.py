from functools import partial

import numpy as np
import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.conformance.diagnosis import diagnose
from lassocert.conformance.exchange import Request
from lassocert.conformance.translation import translate
from lassocert.problem.conventions import LIBRARIES, WORDS, Convention, every_convention
from tests.conventions import by_hand

COMBINATIONS = [str(convention) for convention in every_convention()[40::57]]
EASY = ["closed-form", "options"]
canonical = by_hand.solver()


def plain(*words):
    solve = by_hand.solver(*words)
    return lc.declare(lambda X, y, lam: solve(X, y, lam), name="mine")


@pytest.mark.parametrize("words", [*WORDS, "rss/2n", "glmnet", "mlpack", "spark-lbfgs", *COMBINATIONS])
def test_each_convention_is_named(words):
    convention = Convention.parse(words)
    assert diagnose(by_hand.solver(*convention)).convention == convention


def test_the_sentence_gives_the_flag():
    assert (
        diagnose(plain("rss/2")).sentence
        == "mine solves the problem with lam divided by n: use --convention rss/2"
    )


def test_words_about_options_that_a_solver_lacks_are_left_out():
    solver = lc.declare(plain("rss/2").function, convention="mlpack")
    diagnosis = diagnose(solver)
    assert (str(diagnosis.convention), diagnosis.as_stated) == ("rss/2", True)


def test_a_rough_answer_is_enough():
    def rough(X, y, lam):
        coef, intercept = by_hand.solver("rss/n")(X, y, lam)
        return np.round(coef, 3), round(intercept, 3)

    assert str(diagnose(rough).convention) == "rss/n"


@pytest.mark.parametrize(
    "broken",
    [
        lambda X, y, lam: (np.zeros(3), y.mean()),
        lambda X, y, lam: canonical(X, y, 0.7 * lam),
        lambda X, y, lam: canonical(X, y, 0.0),
        lambda X, y, lam: canonical(X, y, lam, l1_ratio=0.0),
        lambda X, y, lam: (canonical(X, y, lam)[0], y.mean()),
        lambda X, y, lam: (np.full(3, np.nan), 0.0),
        lambda X, y, lam: (np.zeros(4), 0.0),
        lambda X, y, lam: 1 / 0,
        lambda X, y, lam: "no",
    ],
)
def test_none_fits_a_broken_solver(broken):
    diagnosis = diagnose(broken)
    assert diagnosis.convention is None
    assert diagnosis.sentence.startswith("None fits")


def test_a_failing_check_diagnoses_by_itself():
    report = lc.check(plain("rss/2"), level="core", cases=EASY)
    assert not report.passed
    assert report.notes[0].endswith("lam divided by n: use --convention rss/2")


def test_a_wrongly_stated_convention_is_corrected():
    report = lc.check(plain(), level="core", cases=EASY, convention="rss")
    assert report.notes[0] == "mine solves the canonical problem: use --convention rss/2n"


@pytest.mark.parametrize(
    "words", ["rss/2", "glmnet", "spark-lbfgs", "rss,standardize,n-1,penalized-intercept"]
)
def test_a_solver_passes_under_its_own_convention_only(words):
    solver = by_hand.solver(*Convention.parse(words))
    run = partial(lc.check, solver, level="core", cases=EASY)
    report = run(convention=words)
    assert report.passed, report
    assert "rounded by at most 1e-14" in report.notes[0]
    assert not run().passed


def test_a_penalty_that_would_round_badly_is_skipped():
    solver = lc.declare(canonical, convention="rss/2")
    with pytest.raises(NotImplementedError, match="cannot hold"):
        translate(Request(np.eye(3), np.ones(3), 1e308), solver)


def test_a_fixed_l1_ratio_is_never_changed():
    solve = partial(by_hand.solver(*LIBRARIES["glmnet"]), l1_ratio=0.5)
    solver = lc.declare(lambda X, y, lam: solve(X, y, lam), fixed={"l1_ratio": 0.5}, convention="glmnet")
    assert lc.check(solver, level="core", cases=EASY).passed


@pytest.mark.parametrize(
    ("factor", "status", "printed"), [("len(y)", 0, "--convention rss/2"), ("1.3", 1, "None fits")]
)
def test_the_command(tmp_path, capsys, factor, status, printed):
    source = tmp_path / "mine.py"
    with open(by_hand.__file__) as original:
        source.write_text(f"{original.read()}\ndef fit(X, y, lam): return solver()(X, y, lam / {factor})\n")
    assert main(["diagnose", f"{source}:fit"]) == status
    assert printed in capsys.readouterr().out
