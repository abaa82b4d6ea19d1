from dataclasses import replace

import numpy as np
import pytest

import lassocert as lc
from lassocert.conformance.baseline import Baseline, Entry
from lassocert.conformance.cases import select
from lassocert.conformance.comparison import compare, write_baseline
from lassocert.conformance.echoes import echoes_of
from tests.conformance.gallery import correctly_rounded
from tests.views.runs import EASY, OTHER, TIE, UNPRINTABLE, result, run

RIGHT, WRONG = result(), result(verdict="wrong", error=0.1)
SKIPPED = result(verdict="skipped", error=None)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.json"


def edit(path, id, **fields):
    baseline = Baseline.load(path)
    replace(baseline, entries={**baseline.entries, id: replace(baseline.entries[id], **fields)}).save(path)


@pytest.mark.parametrize(
    ("before", "now", "kind"),
    [
        (RIGHT, RIGHT, None),
        (WRONG, WRONG, None),
        (RIGHT, WRONG, "new failure"),
        (SKIPPED, WRONG, "new failure"),
        (SKIPPED, RIGHT, None),
        (RIGHT, result(verdict="wrong", rule="inputs"), "new failure"),
        (result(verdict="warned", error=0.1), WRONG, "worse verdict"),
        (WRONG, result(verdict="crashed", error=None), "worse verdict"),
        (RIGHT, result(verdict="loose", error=0.1), "worse verdict"),
        (result(level="robust"), result(verdict="refused", error=None, level="robust"), "worse verdict"),
        (RIGHT, SKIPPED, "worse verdict"),
        (RIGHT, result(error=1e-11), "lost digits"),
        (RIGHT, result(error=2e-12), None),
        (result(error=0.0, floor=1e-6), result(error=1e-6, floor=1e-6), None),
        (result(error=0.9e-3), result(verdict="wrong", error=1.1e-3), None),
        (result(verdict="wrong", error=1.1e-3), result(error=0.9e-3), None),
        (result(error=0.9e-3), result(verdict="wrong", error=3e-3), "new failure"),
        (result(error=1e-4), result(verdict="wrong", error=1.1e-3), "new failure"),
        (result(error=0.9e-3), result(verdict="wrong", error=1.1e-3, rule="gap"), "new failure"),
        (WRONG, RIGHT, "fixed"),
        (WRONG, SKIPPED, "stale"),
        (result(error=1e-8), RIGHT, "improved"),
    ],
)
def test_each_change_and_whether_it_fails(before, now, kind):
    baseline, report = Baseline.of(run(before)), run(now, result(OTHER))
    assert [change.kind for change in compare(baseline, report).changes] == [kind] * bool(kind)
    assert compare(baseline, report).passed == (kind in (None, "fixed", "stale", "improved"))
    assert compare(baseline, report, strict=True).passed == (kind in (None, "improved"))


def test_a_baseline_never_excuses_judging_nothing(path):
    assert not compare(Baseline.of(run(WRONG)), run(SKIPPED)).passed
    with pytest.raises(ValueError, match="judged nothing"):
        write_baseline(run(SKIPPED), path)
    assert not path.exists()


def test_only_entries_that_cannot_be_run_are_stale(path):
    entries = dict.fromkeys([TIE, f"{TIE}:tight", "gone/case"], Entry("wrong", True))
    Baseline("mine", 1, entries).save(path)
    changes = compare(Baseline.load(path), run(RIGHT)).changes
    assert [(change.id, change.kind) for change in changes] == [
        ("gone/case", "stale"),
        (f"{TIE}:tight", "stale"),
    ]
    write_baseline(run(RIGHT), path)
    assert Baseline.load(path).entries.keys() == {TIE, EASY}


def test_an_update_changes_one_line_for_one_real_change(path):
    write_baseline(run(RIGHT, result(OTHER), result(TIE, "warned", 0.1)), path)
    edit(path, TIE, reason="égalités, see the tracker")
    before = path.read_text("utf-8").splitlines()
    write_baseline(run(result(TIE, "wrong", 0.1), result(OTHER, error=1e-13), result(error=1e-15)), path)
    changed = [
        new for old, new in zip(before, path.read_text("utf-8").splitlines(), strict=True) if old != new
    ]
    assert changed == [
        f'    "{TIE}": {{"verdict": "wrong", "digits": 1.0, "reason": "égalités, see the tracker"}}'
    ]


def test_small_losses_add_up_across_updates(path):
    for error in (1e-14, 1e-12):
        write_baseline(run(result(error=error)), path)
    assert not compare(Baseline.load(path), run(result(error=1e-10))).passed


def test_a_reason_lasts_until_its_failure_is_fixed(path):
    write_baseline(run(WRONG), path)
    edit(path, EASY, reason=UNPRINTABLE)
    write_baseline(run(WRONG), path)
    assert Baseline.load(path).entries[EASY].reason == UNPRINTABLE
    write_baseline(run(RIGHT), path)
    assert Baseline.load(path).entries == {EASY: Entry("right", False, 14.0)}


def test_another_solvers_baseline_is_not_overwritten(path):
    write_baseline(run(WRONG), path)
    with pytest.raises(ValueError, match="baseline of mine, not of yours"):
        write_baseline(run(RIGHT, name="yours"), path)
    assert Baseline.load(path).entries[EASY].failed


def test_a_flaky_entry_accepts_up_to_its_worst_outcome(path):
    write_baseline(run(RIGHT), path, echoes=[RIGHT, WRONG])
    baseline = Baseline.load(path)
    assert baseline.entries == {EASY: Entry("wrong", True, 1.0, flaky=True)}
    assert not compare(baseline, run(RIGHT)).changes
    assert not compare(baseline, run(WRONG)).changes
    assert not compare(baseline, run(result(verdict="crashed", error=None))).passed


@pytest.mark.parametrize(
    ("reason", "echoes", "stays"), [("", [], True), ("on Arm", [RIGHT], True), ("", [RIGHT], False)]
)
def test_a_flaky_entry_goes_only_when_measured_steady(path, reason, echoes, stays):
    write_baseline(run(RIGHT), path, echoes=[WRONG])
    edit(path, EASY, reason=reason)
    write_baseline(run(RIGHT), path, echoes)
    assert Baseline.load(path).entries[EASY].failed == stays


def test_echoes_find_an_outcome_that_rounding_picks(path):
    def on(machine):
        def solver(X, y, lam):
            coef, intercept = correctly_rounded(X, y, lam)
            last_bits = int(np.ldexp(abs(y).max(), 12)) + machine
            return coef + (lam < 1 and last_bits % 2), intercept

        return lc.check(solver, cases=[EASY, OTHER])

    here, there = on(0), on(1)
    assert not compare(Baseline.of(here), there).passed
    write_baseline(here, path, echoes_of(here))
    assert compare(Baseline.load(path), there, strict=True).passed
    assert [id for id, entry in Baseline.load(path).entries.items() if entry.flaky] == [OTHER]


def test_echoes_never_accuse_a_right_solver():
    some = [case.id for case in select()[::16]]
    echoes = echoes_of(lc.check(correctly_rounded, cases=some, tier="tight"))
    assert len(echoes) > len(some)
    assert [echo for echo in echoes if echo.findings] == []
