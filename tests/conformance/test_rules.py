from dataclasses import replace

import numpy as np
import pytest
from gmpy2 import mpq

from lassocert.conformance.coefficients import allowed_error, closeness, has_margin
from lassocert.conformance.rules import allowed_excess, allowed_step, constraints
from lassocert.conformance.truth import NoAnswer, root, truth_of
from tests.conformance.judging import INSIDE, OUTSIDE, U, V, W, Y, judged, measured, outcome, problem

TIERS = pytest.mark.parametrize(("tier", "eps", "tau"), [("default", 1e-3, 1e-3), ("tight", 1e-8, 1e-6)])


def close_to(value, rel=1e-12):
    return pytest.approx(value, rel=rel, abs=0)


@TIERS
@pytest.mark.parametrize("sign", [1, -1])
def test_kkt_and_intercept_are_held_to_tau(tier, eps, tau, sign):
    item, edge = problem(y=sign * Y), sign * tau * 5
    assert outcome(item, [sign * 1.5, sign + INSIDE * edge / 2], INSIDE * edge, tier=tier) == "right"
    assert outcome(item, [sign * 1.5, sign + OUTSIDE * edge / 2], tier=tier) == "wrong kkt"
    assert outcome(item, [sign * 1.5, sign], OUTSIDE * edge, tier=tier) == "wrong intercept"


@TIERS
def test_a_collinear_error_passes_kkt_and_is_held_to_eps(tier, eps, tau):
    item = problem([U, U + V / 128], lam=0)
    edge, along = 128 * np.sqrt(2 * eps * 12.5), np.array([-1, 1])
    assert outcome(item, [-380, 384] + INSIDE * edge * along, tier=tier) == "right"
    assert outcome(item, [-380, 384] + OUTSIDE * edge * along, tier=tier) == "wrong objective"


def test_a_zero_coefficient_is_held_to_its_threshold():
    assert outcome(problem(lam=6), [0.5, 0], tier="tight") == "right"
    assert outcome(problem(lam=6 - 0.02), [0.505, 0]) == "wrong kkt"
    assert outcome(problem(y=-Y, lam=6 - 0.02), [-0.505, 0]) == "wrong kkt"


def test_figures():
    figures = judged(problem(), [1.5, 1.25], 1.0).figures
    expected = {"excess": 0.625 / 12.5, "kkt": 1 / 5, "fit_error": 1.25**0.5 / 5, "coef_error": 0.5 / 5}
    assert figures == close_to({**expected, "floor": 16 * 2.0**-53 * 10 / 5})
    assert judged(problem(y=0 * Y + 4), [0, 0], 5.0).figures["kkt"] == 0.25
    assert judged(problem(y=0 * Y), [0, 0], 5.0).figures["kkt"] == 5
    assert judged(problem([U, U + V / 128], lam=0), [0, 384]).figures["coef_error"] == close_to(
        380 / 384, 1e-4
    )
    assert "coef_error" not in judged(problem([U, U]), [1, 1]).figures


@pytest.mark.parametrize("sign", [1, -1])
def test_figures_ignore_signs_and_the_columns_means(sign):
    columns, coef = [U, U + V / 2], np.array([1.0, 4.0])
    plain = judged(problem(columns, lam=0.125), coef).figures
    moved = problem([column + 64 for column in columns], y=sign * Y, lam=0.125)
    figures = judged(moved, sign * coef, -sign * 64 * coef.sum()).figures
    assert {**figures, "floor": 0} == close_to({**plain, "floor": 0})
    assert judged(problem(y=0 * Y + sign * 4), [0, 0], sign * 5.0).figures["kkt"] == 0.25


@pytest.mark.parametrize("square", [mpq(2), mpq(1, 3), mpq(9), mpq(7 * 10**600), mpq(7, 10**600)])
def test_a_root_is_rounded_up_and_only_just(square):
    assert square <= root(square) ** 2 <= square * (1 + mpq(1, 2**62)) ** 2


def test_the_ridge_term_lengthens_the_column():
    found = measured(problem([3 * U], y=14 * U, lam=32, l1_ratio=0.5), [2])  # The solution is 26 / 25.
    assert float(found.steps[0]) == close_to(24 / 5)
    assert float(found.excess) == close_to(25 / 2 * 0.96**2)
    assert float(found.truth.norms[0]) == close_to(5)


@pytest.mark.parametrize(("dtype", "unit"), [("float64", 2.0**-53), ("float32", 2.0**-24)])
def test_the_floor_is_sixteen_roundings_of_the_true_solution(dtype, unit):
    request = replace(problem([2 * U + 1.5, 2 * V], y=-Y - 12).request, dtype=dtype)
    truth = truth_of(request)  # rms y = 13, b0 = -9.75, and the columns have RMS 2.5 and 2.
    floor = 16 * unit * (13 + 9.75 + 2.5 * 1.5 + 2 * 1)
    assert float(truth.floor) == close_to(floor)
    assert float(allowed_step(truth, "tight") * 10**6 - truth.y_scale) == close_to(floor * 1e6)
    assert float(allowed_excess(truth, "tight") * 10**8 - truth.null_objective) == close_to(
        floor**2 / 2 * 1e8
    )
    assert float(allowed_error(truth, "tight")) - 5e-4 == close_to(20 * floor, 1e-6)


def test_the_floor_covers_subnormal_rounding():
    assert float(truth_of(problem(y=0 * Y).request).floor * 2**1075) == close_to(16 * (1 + 2 + 2))
    assert float(truth_of(problem([3 * U + 4], y=0 * Y).request).floor * 2**1075) == close_to(16 * (1 + 5))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_solution_underflows_only_where_subnormal_rounding_spoils_the_fit(sign):
    assert truth_of(problem([1e200 * U], y=sign * 1e-121 * Y, lam=0).request).underflows
    assert not truth_of(problem([1e200 * U], y=sign * 1e-115 * Y, lam=0).request).underflows


def test_a_solver_cannot_raise_its_own_floor():
    assert judged(problem([U, U]), [2.0**60, -(2.0**60)]).verdict == "wrong"


def test_a_pass_is_inconclusive_where_rounding_hides_errors():
    edge = 1e-3 * 5 / (16 * 2.0**-53 * 2)
    for share, verdict in ((INSIDE, "right"), (OUTSIDE, "inconclusive")):
        shift = float(round(share * edge))
        assert outcome(problem(y=Y + shift), [1.5, 1], shift) == verdict
    assert judged(problem(y=Y + shift), [0, 0], shift).verdict == "wrong"
    assert outcome(problem(y=0 * Y + 3), [0, 0], 3.0) == "right"


def test_truth_is_remembered_by_numbers_and_precision():
    request = problem(y=1e50 * Y).request
    assert truth_of(request) is truth_of(replace(request, id="other", tier="tight", sparse="csc"))
    assert truth_of(request) is not truth_of(replace(request, options={"positive": True}))
    assert truth_of(replace(request, dtype="float32")) == NoAnswer(
        "the true solution is too large for float32"
    )


@pytest.mark.parametrize(
    ("options", "columns", "rule"),
    [
        ({"positive": True}, [2 * U, -2 * V], "positive"),
        ({"standardize": True}, [2 * U, 0 * U + 2], "constant"),
    ],
)
def test_constraints_have_the_tight_allowance(options, columns, rule):
    item = problem(columns, **options)
    assert not list(constraints(measured(item, [1.5, -INSIDE * 2.5e-6])))
    assert [finding.rule for finding in constraints(measured(item, [1.5, -OUTSIDE * 2.5e-6]))] == [rule]
    empty = problem([2 * U, 0 * U], **options)
    assert [finding.rule for finding in constraints(measured(empty, [1.5, -1e-300]))] == [rule]
    assert not list(constraints(measured(empty, [1.5, 0])))


def test_each_constraint_binds_only_when_asked_for():
    assert not list(constraints(measured(problem(standardize=True), [-1, -1], 1.0)))
    assert not list(constraints(measured(problem([U, 0 * U], positive=True), [1, 1])))


def test_positive_excuses_a_pull_below_zero():
    assert outcome(problem([2 * U, -2 * V], positive=True), [1.5, 0], tier="tight") == "right"


def test_an_intercept_that_was_not_asked_for():
    item = problem(fit_intercept=False)
    assert outcome(item, [1.5, 1], None) == outcome(item, [1.5, 1], INSIDE * 5e-6) == "right"
    assert outcome(item, [1.5, 1], -OUTSIDE * 5e-6) == "wrong intercept"
    assert outcome(problem(y=Y + 1, fit_intercept=False), [1.5, 1]) == "right"


def rules_on_coefficients(item, coef, tier="default"):
    return [finding.rule for finding in closeness(measured(item, coef), tier)]


@TIERS
def test_coefficients_are_held_to_the_root_of_eps(tier, eps, tau):
    edge = np.sqrt(eps) * 5 / 2
    assert rules_on_coefficients(problem(), [1.5, 1 - INSIDE * edge], tier) == []
    assert rules_on_coefficients(problem(), [1.5, 1 - OUTSIDE * edge], tier) == ["coefficients"]
    assert rules_on_coefficients(problem(), [1.5, 0], tier) == ["support"]
    assert rules_on_coefficients(problem(lam=7), [0.25, 1], tier) == ["support"]


@pytest.mark.parametrize(
    ("item", "margin"),
    [
        (problem(), True),
        (problem(lam=100), True),
        (problem([U, 0 * U]), True),
        (problem([U, 0 * U], lam=0), True),
        (problem([U, U + V * 0.34], lam=0), True),
        (problem([U, U + V * 0.32], lam=0), False),
        (problem([U, U + V / 128], lam=1, l1_ratio=0), True),
        (problem([2 * U, U], lam=0.52), True),
        (problem([2 * U, U], lam=0.48), False),
        (problem([2 * U, -U], lam=0.48), False),
        (problem([2 * U, -U], lam=0.48, positive=True), True),
        (problem([U, U], lam=0.26), True),
        (problem([U, U], lam=0.24), False),
        (problem([U, U], lam=0), True),
        (problem([U, U, U * (1 - 2**-40)], lam=1), False),
        (problem([U, U, U + W * 2**-40], lam=1), False),
    ],
)
def test_margin(item, margin):
    assert has_margin(truth_of(item.request)) == margin
    assert has_margin(truth_of(replace(item.request, X=item.request.X + 64))) == margin


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
@pytest.mark.parametrize("length", [3, 5, 7, 11])
def test_a_tie_is_recognised_in_any_units_though_the_truth_is_rounded(unit, length):
    item = problem([length * U, length * U], y=unit * Y, lam=unit * length / 2)
    assert has_margin(truth_of(item.request))


def test_undecided_uniqueness_gives_no_margin():
    truth = truth_of(problem().request)
    assert not has_margin(replace(truth, reference=replace(truth.reference, unique=None)))


def test_without_a_margin_coefficients_are_not_judged():
    assert outcome(problem([U, U + V * 2**-20], y=4 * U, lam=1), [0, 3]) == "right"


@pytest.mark.parametrize("split", [[3, 0], [0, 3], [1, 2]])
def test_any_split_between_copies_is_right(split):
    assert outcome(problem([U, U], lam=1), split, tier="tight") == "right"


@pytest.mark.parametrize(("unit", "mean"), [(1, 0), (-1 / 16, 64)])
def test_copies_are_judged_by_l1_norm_and_distance(unit, mean):
    item = problem([unit * column + mean for column in (2 * U, 2 * U, 2 * V, 0 * U)], lam=2 * abs(unit))
    room = np.sqrt(1e-3) * 5 / 2

    def broken(*coef):
        return rules_on_coefficients(item, np.divide(coef, unit))

    for way in (1, -1):
        assert broken(1, 0.5 + way * OUTSIDE * 3 * room, 1, 0) == ["l1_norm"]
        assert broken(1, 0.5 + way * INSIDE * 3 * room, 1, 0) == ["distance"]
    assert broken(2, -0.5, 1, 0) == ["l1_norm"]
    shift = 2**0.5 * room  # Moving this much from the copies to the third column is a distance of 3^0.5 room.
    assert broken(1, 0.5 - INSIDE * shift, 1 + INSIDE * shift, 9) == []
    assert broken(1, 0.5 - OUTSIDE * shift, 1 + OUTSIDE * shift, 0) == ["distance"]
