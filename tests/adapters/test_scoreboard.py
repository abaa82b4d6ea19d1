import json
import sys
from dataclasses import replace

import lassocert as lc
from lassocert.conformance import adapters
from lassocert.conformance.baseline import Baseline
from lassocert.conformance.cases import SUITE_VERSION
from lassocert.conformance.result import Result
from reports.scoreboard import pages, rows
from reports.scoreboard.__main__ import ROOT, SOLVERS
from reports.scoreboard.confirming import repeat_wrongs


def test_a_fault_is_confirmed_and_an_adapters_slip_is_not():
    lars = adapters.load("sklearn-lars")
    slipping = replace(lars, function=lambda X, y, lam, **options: lars(X, y, 0.9 * lam, **options))
    report = lc.check(slipping, cases=["ties/identity-2", "closed-form/textbook-lam-0.5"], tier="default")
    repeats = repeat_wrongs(report, sys.executable)
    assert {repeat.result.family: repeat.confirmed for repeat in repeats} == {
        "ties": True,
        "closed-form": False,
    }
    assert not any("lassocert" in repeat.script for repeat in repeats)


def test_a_trusted_range_ends_before_the_first_miss():
    verdicts = {-8: "right", -4: "loose", -2: "right", 2: "right", 4: "right", 8: "wrong", 16: "right"}
    results = [
        Result(f"scale/y-1e{power}", "default", "robust", "", each) for power, each in verdicts.items()
    ]
    assert rows.trusted_powers(results, "scale/y-") == (-2, 4)
    assert rows.trusted_powers(results, "scale/X-") is None


def test_the_published_pages_and_baselines_cover_every_solver():
    listed = json.loads((ROOT / "reports/scoreboard/rows.json").read_text())["rows"]
    assert [row["name"] for row in listed] == SOLVERS
    assert (ROOT / "reports/scoreboard.md").read_text() == pages.scoreboard(listed)
    assert (ROOT / "reports/faults.md").read_text() == pages.faults(listed)
    for row in listed:
        baseline = Baseline.load(ROOT / f"solvers/baselines/{row['name']}.json")
        # A flaky entry may be wrong only with other rounding.
        wrong = [entry for entry in baseline.entries.values() if entry.verdict == "wrong"]
        assert sum(not entry.flaky for entry in wrong) <= row["confirmed"] <= len(wrong)
        assert row["confirmed"] == row["counts"].get("wrong", 0)
        assert baseline.suite_version == row["suite_version"] == SUITE_VERSION
