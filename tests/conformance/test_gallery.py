"""The suite must fail each broken solver for the right reason, and never fail a right answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lassocert as lc
from lassocert.conformance.cases.case import case
from lassocert.conformance.runner import run_case
from lassocert.conformance.truth import NoAnswer, truth_of
from tests.conformance import gallery

# solver, the case that hunts its fault, the verdict and rule that it must get there, a case that it must pass
BROKEN = [
    ("assumes_unit_norm", "seen/unit-norm", "wrong", "objective", "closed-form/orthogonal-unit"),
    (
        "updates_intercept_last",
        "correlated/uncentred-lam-over-4",
        "wrong",
        "kkt",
        "closed-form/backwards-dense",
    ),
    ("never_readmits", "seen/readmit", "wrong", "support", "closed-form/orthogonal-mixed"),
    (
        "updates_simultaneously",
        "correlated/block-lam-over-50",
        "wrong",
        "objective",
        "closed-form/orthogonal-long",
    ),
    ("divides_by_zero", "degenerate/ones-column", "wrong", "finite", "degenerate/ones-column-no-intercept"),
    ("has_absolute_tolerance", "scale/y-1e-8", "wrong", "kkt", "scale/y-1e8"),
    ("stops_silently", "correlated/strong-lam-over-100", "wrong", "kkt", "closed-form/orthogonal-long"),
    ("StandardisesTwice", "predict/new-rows", "wrong", "predict", "order/original"),
    ("centres_in_place", "order/original", "wrong", "inputs", "closed-form/orthogonal-unit"),
    ("always_warns", "closed-form/textbook-lam-0.5", "warned", "warning", "invalid/nan-in-y"),
    ("always_raises", "closed-form/textbook-lam-0.5", "refused", "status", "invalid/nan-in-y"),
]


@pytest.mark.parametrize(("name", "hunter", "verdict", "rule", "control"), BROKEN)
def test_a_broken_solver_fails_for_the_right_reason(name, hunter, verdict, rule, control):
    report = lc.check(getattr(gallery, name), cases=[hunter, control])
    assert not report.passed and not report.explained
    assert report[hunter].verdict == verdict
    assert rule in [finding.rule for finding in report[hunter].findings]
    assert report[control].verdict == "right"
    assert lc.check(gallery.sound, cases=hunter).counts == {"right": 1}


def test_plain_coordinate_descent_passes_the_core():
    assert lc.check(gallery.sound, level="core").passed


@pytest.mark.parametrize("float32", [False, True])
def test_the_correctly_rounded_solution_passes_every_case(float32):
    def rounded_truth(request):
        truth = truth_of(request)
        if isinstance(truth, NoAnswer):
            return lc.Answer(status="refused")
        values = np.append(truth.coef, truth.intercept).astype(request.dtype).astype(float)
        return lc.Answer(values[:-1], values[-1], converged=True, gap=0.0)

    solver = lc.declare(gallery.correctly_rounded, sparse=True, float32=float32)
    report = lc.check(solver, tier="tight", ask=rounded_truth)
    assert set(report.counts) == {"right", "inconclusive", *["skipped"] * float32}
    assert {result.verdict for result in report.results if result.level == "core"} == {"right"}


@st.composite
def cases(draw, float32):
    n, p = draw(st.integers(1, 6)), draw(st.integers(1, 4))
    width = 32 if float32 else 64
    anything = st.floats(allow_nan=False, allow_infinity=False, width=width)
    numbers = draw(st.sampled_from([st.integers(-2, 2), st.floats(-9, 9, width=width), anything]))
    sizes = numbers.map(abs)
    offset = draw(st.sampled_from([0, 0, 1e3, 1e9]))
    return case(
        "random/case",
        "core",
        "",
        draw(arrays(float, (n, p), elements=numbers, fill=st.nothing())) + offset,
        draw(arrays(float, n, elements=numbers, fill=st.nothing())),
        draw(sizes) * draw(st.sampled_from([1, 0.125, 2**-30])),
        fit_intercept=draw(st.booleans()),
        standardize=draw(st.booleans()),
        positive=draw(st.booleans()),
        l1_ratio=draw(st.sampled_from([1, 0.5, 0]) | st.floats(0, 1, width=width)),
        sample_weight=draw(st.none() | arrays(float, n, elements=sizes).filter(np.any)),
        penalty_factor=draw(st.none() | arrays(float, p, elements=sizes)),
    )


@pytest.mark.parametrize("float32", [False, True])
@settings(max_examples=80)
@given(data=st.data())
def test_the_correctly_rounded_solution_passes_any_problem(float32, data):
    solver = lc.declare(gallery.correctly_rounded, float32=float32)
    result = run_case(solver, data.draw(cases(float32)), "tight")
    assert result.verdict in ("right", "inconclusive", "skipped")
