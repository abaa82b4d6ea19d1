from math import inf, nan

import numpy as np
import pytest

from lassocert import Answer, Promise
from lassocert.conformance.judge import judge
from lassocert.conformance.promises import keeps
from tests.conformance.judging import INSIDE, OUTSIDE, U, V, Y, judged, measured, outcome, problem

RIGHT, NEAR = [1.5, 1], [1.5, 1.01]  # NEAR has a step of 0.02, a KKT violation of 0.04 and an excess of 2e-4.
GAP = Promise("gap", tol=1e-4)
INVALID = problem(lam=-1)
OVERFLOWS = problem([1e-200 * U], y=1e200 * Y, lam=0)
UNDERFLOWS = problem([1e200 * U], y=1e-200 * Y, lam=0)


@pytest.mark.parametrize(
    ("coef", "said", "expected"),
    [
        (RIGHT, {}, "right"),
        (RIGHT, {"warnings": ["careful"], "converged": False}, "right"),
        (RIGHT, {"lam": 3.0}, "right"),
        (RIGHT, {"changed_inputs": ["X"]}, "wrong inputs"),
        (NEAR, {}, "wrong kkt"),
        (NEAR, {"warnings": ["careful"]}, "warned kkt warning"),
        (NEAR, {"converged": False}, "warned kkt warning"),
        (NEAR, {"converged": True, "warnings": ["careful"]}, "wrong kkt convergence"),
        (NEAR, {"promise": GAP, "converged": True}, "loose kkt promise"),
        (NEAR, {"promise": GAP, "lam": 2 + 1.9e-6}, "loose kkt promise"),
        (NEAR, {"promise": GAP, "lam": 2 + 2.1e-6}, "wrong lambda kkt"),
        (NEAR, {"promise": GAP, "tol": 1e-6}, "wrong kkt promise"),
        (NEAR, {"promise": Promise("gap", factor=100), "tol": 1e-6}, "loose kkt promise"),
        (NEAR, {"promise": GAP, "tol": 1e-6, "converged": False}, "warned kkt promise warning"),
        (NEAR, {"promise": GAP, "gap": 1e-5}, "wrong gap kkt"),
        (NEAR, {"warnings": ["careful"], "gap": 1e-5}, "wrong gap kkt"),
        (NEAR, {"converged": False, "gap": 1e-5}, "warned kkt gap warning"),
        ([1.5, nan], {}, "wrong finite"),
        ([inf, 1], {"warnings": ["overflow"], "lam": inf}, "warned lambda finite warning"),
        (RIGHT, {"intercept": nan}, "wrong finite"),
        ([1.5], {}, "wrong shape"),
        (None, {}, "wrong shape"),
        (None, {"status": "malformed"}, "wrong shape"),
        (None, {"status": "refused"}, "refused status"),
        (None, {"status": "refused", "changed_inputs": ["y"]}, "wrong inputs status"),
        (None, {"status": "crashed", "changed_inputs": ["y"]}, "crashed status"),
        (None, {"status": "timeout", "changed_inputs": ["y"]}, "timeout status"),
        (None, {"status": "unsupported"}, "skipped option"),
    ],
)
def test_verdicts(coef, said, expected):
    assert outcome(problem(), coef, **said) == expected


@pytest.mark.parametrize("item", [INVALID, OVERFLOWS])
def test_with_no_answer_only_a_refusal_or_a_warning_passes(item):
    assert outcome(item, status="refused") == outcome(item, [nan], warnings=["overflow"]) == "right"
    assert outcome(item, [0], converged=False) == "right"
    assert outcome(item, [0]) == outcome(item, [inf]) == "wrong refusal"
    assert outcome(item, status="crashed") == "crashed status"
    assert judged(item, [0]).evidence.coef is None


def test_a_solution_that_underflows_may_be_refused_or_rounded():
    assert outcome(UNDERFLOWS, status="refused") == outcome(UNDERFLOWS, [nan], warnings=["tiny"]) == "right"
    assert outcome(UNDERFLOWS, [0]) == "inconclusive"
    assert outcome(UNDERFLOWS, [nan]) == "wrong finite"


@pytest.mark.parametrize(
    "item", [problem([U], y=1e-310 * Y, lam=0), problem([1e200 * U], y=1e-200 * Y, lam=5), problem(y=0 * Y)]
)
def test_a_solution_that_floats_can_hold_may_not_be_refused(item):
    assert outcome(item, status="refused") == "refused status"


@pytest.mark.parametrize(("level", "fails"), [("core", True), ("robust", False), ("extreme", False)])
def test_an_announced_miss_fails_only_on_core_cases(level, fails):
    item = problem(level=level)
    assert judged(item, NEAR, converged=False).failed == judged(item, status="refused").failed == fails
    assert judged(item, NEAR).failed and judged(item, status="timeout").failed


def test_no_promise_excuses_a_broken_constraint():
    assert outcome(problem([2 * U, -2 * V], positive=True), [1.5, -1e-4], promise=GAP) == "wrong positive"


def test_a_miss_keeps_its_evidence_and_says_by_how_much():
    result = judged(problem(), [1.5, 1.5], 0.25, tier="tight", seconds=2.0, extra_precision=True)
    assert (result.id, result.hunts, result.seconds, result.extra_precision) == (
        "test/case:tight",
        "a fault",
        2,
        True,
    )
    assert (list(result.evidence.coef), result.evidence.intercept, result.evidence.unique) == (RIGHT, 0, True)
    assert [finding.message for finding in result.findings] == [
        "The objective is 0.531 above the optimum 6; 1.25e-7 is allowed.",
        "Updating coefficient 1 alone would move the fit by 1; 5e-6 is allowed.",
        "The residuals have mean -0.25, not 0; 5e-6 is allowed.",
        "Coefficient 1 is 1.5, and the only solution has 1; an error of 2.5e-4 is allowed.",
    ]
    assert judged(problem(), RIGHT).evidence is None
    assert judged(problem(), [1.5, nan]).reason == "Coefficient 1 is nan."
    assert judged(problem(), RIGHT, -inf).reason == "The intercept is -inf."


def test_a_case_is_judged_as_it_stands_unless_a_request_is_given():
    assert judge(problem(), Answer(RIGHT)).verdict == "right"


def test_a_skip_gives_the_solver_s_reason_if_there_is_one():
    assert judged(problem(), status="unsupported", message="Not this.").reason == "Not this."
    assert judged(problem(), status="unsupported").reason == "The solver declines this problem."


def test_a_false_claim_hides_no_other_finding():
    assert outcome(problem(), NEAR, gap=0.0, lam=3.0) == "wrong gap lambda kkt"


def test_a_gap_must_bound_the_excess():
    slack = 1e-8 * 12.5
    assert outcome(problem(), RIGHT, gap=-INSIDE * slack) == "right"
    assert (
        outcome(problem(), RIGHT, gap=-OUTSIDE * slack) == outcome(problem(), RIGHT, gap=-inf) == "wrong gap"
    )
    assert outcome(problem(), RIGHT, gap=inf) == outcome(problem(), RIGHT, gap=nan) == "right"
    assert outcome(problem(), NEAR, gap=2e-4) == "wrong kkt"


def test_a_gap_may_carry_the_rounding_of_its_own_arithmetic():
    slack = 16 * 2.0**-24 * 10 * 5 + 1e-8 * 12.5
    assert outcome(problem(), RIGHT, gap=-INSIDE * slack, dtype="float32") == "right"
    assert outcome(problem(), RIGHT, gap=-OUTSIDE * slack, dtype="float32") == "wrong gap"
    tiny = problem(y=1e-200 * Y, lam=2e-200)
    assert outcome(tiny, [1.5e-200, 1.001e-200], gap=0.0) == "right"


def test_predictions_must_follow_from_the_coefficients():
    item = problem(y=Y + 1, predict_at=[[2, 1], [2e12, -3e12]])
    rounding = 16 * 2.0**-53 * 6e12
    assert outcome(item, RIGHT, 1.0) == "right"
    assert outcome(item, RIGHT, 1.0, predictions=[5 + INSIDE * 5e-6, 1 + INSIDE * rounding]) == "right"
    for predictions in ([5 - OUTSIDE * 5e-6, 1], [5, 1 + OUTSIDE * rounding], [5], [5, nan]):
        assert outcome(item, RIGHT, 1.0, predictions=predictions, converged=False) == "wrong predict"
    assert outcome(problem(), RIGHT, predictions=[7]) == "right"


@pytest.mark.parametrize(
    ("rule", "item", "coef", "intercept", "least"),
    [
        ("gap", problem(), NEAR, 0, 2e-4 / 12.5),
        ("mixed_gap", problem(), NEAR, 0, 2e-4 / 12.5),
        ("mixed_gap", problem(y=Y / 8, lam=0.25), np.divide(NEAR, 8), 0, 2e-4 / 64),
        ("kkt", problem(), NEAR, 0, 0.04),
        ("kkt", problem(y=-Y), np.negative(NEAR), 0, 0.04),
        ("kkt", problem(), RIGHT, -0.5, 0.5),
        ("kkt", problem(y=-Y), [-1.5, 0], 0, 4),
        ("kkt", problem([2 * U, -2 * V], positive=True), [1.51, 0], 0, 0.04),
        ("kkt", problem([2 * U, 2 * V - 2]), NEAR, 2.025, 0.04 - 2 * 0.005),
        ("kkt_sum", problem([2 * U, 2 * V, 0 * U]), [1.51, 1.01, 0], 0, 0.04),
        ("kkt_sum", problem(), RIGHT, 0.5, 0.5),
        ("kkt_sum", problem(lam=7), [0.26, 0], 0, 0.02),
        ("step", problem(), NEAR, 0, 0.04 / (2 * 2 * 5)),
        ("step", problem(fit_intercept=False), NEAR, 0, 0.04 / (2 * 2 * 4)),
        ("step", problem(), RIGHT, 0.5, 0.1),
        ("scaled_step", problem(), NEAR, 0, (0.02 / (2 * 5)) ** 2),
    ],
)
def test_the_least_tolerance_that_explains_an_answer(rule, item, coef, intercept, least):
    found = measured(item, coef, float(intercept))
    assert keeps(Promise(rule), OUTSIDE * least, found)
    assert not keeps(Promise(rule), INSIDE * least, found)


@pytest.mark.parametrize("rule", ["gap", "mixed_gap", "kkt", "kkt_sum", "step", "scaled_step"])
def test_rounding_breaks_no_promise(rule):
    floor = 16 * 2.0**-53 * 10
    assert keeps(Promise(rule), 0.0, measured(problem(), [1.5, 1 + floor * 0.45], 0.0))
    assert keeps(Promise(rule), 0.0, measured(problem(), RIGHT, floor * INSIDE))
    assert not keeps(Promise(rule), 0.0, measured(problem(), [1.5, 1 + floor * 0.55], 0.0))
    assert not keeps(Promise(rule), 0.0, measured(problem(), RIGHT, floor * OUTSIDE))
