from contextlib import chdir
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest

from lassocert.cli import main
from lassocert.conformance import cases, runner
from lassocert.conformance.baseline import Baseline
from lassocert.conformance.record import Report
from tests.views.runs import BASELINE, EASY, OTHER, RECORD, SOLVER_SOURCE, TIE, result, run

CHECK = ["check", "solver.py:mine", "--case", EASY, "--case", TIE, "--baseline", "known.json"]


@pytest.fixture(autouse=True)
def folder(tmp_path):
    (tmp_path / "solver.py").write_text(SOLVER_SOURCE)
    with chdir(tmp_path):
        yield


def test_record_a_baseline_rerun_then_break_and_mend_the_solver(monkeypatch, capsys):
    assert main([*CHECK, "--update-baseline"]) == 0
    assert "Known failures: 1." in capsys.readouterr().out
    assert main([*CHECK, "--strict"]) == 0
    monkeypatch.setenv("FAULT", "wrong")
    assert main([*CHECK, "--junit", "run.xml"]) == 1
    assert f"New failure (1)\n  {EASY}: was right" in capsys.readouterr().out
    failed = [case.get("name") for case in parse("run.xml").iterfind(".//testcase[failure]")]
    assert failed == [EASY]
    monkeypatch.setenv("FAULT", "mended")
    assert main([*CHECK, "--json", "run.json"]) == 0
    assert f"Fixed (1)\n  {TIE}: was wrong" in capsys.readouterr().out
    assert main(["report", "run.json", "--baseline", "known.json", "--strict"]) == 1


def test_a_baseline_keeps_later_cases_out(monkeypatch):
    old = next(case for case in cases.select() if case.id == EASY)
    new = cases.case.case(
        "closed-form/new", "core", "", [[1], [0]], [1, 0], 0.1, since=2, fit_intercept=False
    )
    monkeypatch.setattr(cases, "_all_cases", lambda: (old, new))
    for module in (cases, runner):
        monkeypatch.setattr(module, "SUITE_VERSION", 2)
    Baseline.of(run(result())).save("known.json")
    words = ["check", "solver.py:mine", "--baseline", "known.json"]
    assert main(words) == 0
    assert main([*words, "--suite-version", "2"]) == 1


def test_report_writes_every_view_and_has_the_runs_status(capsys):
    files = {"--html": "<!doctype", "--markdown": "## ", "--junit": "<?xml", "--badge": "<svg"}
    words = [word for flag in files for word in (flag, flag[2:])]
    assert main(["report", str(RECORD), *words]) == 1
    assert TIE in capsys.readouterr().out
    assert main(["report", str(RECORD), *words, "--baseline", str(BASELINE)]) == 0
    assert all(Path(flag[2:]).read_text("utf-8").startswith(start) for flag, start in files.items())


def test_report_sets_several_records_side_by_side(capsys):
    run(result()).save("good.json")
    assert main(["report", "good.json", str(RECORD), "--html", "both.html"]) == 1
    assert [line.split()[:3] for line in capsys.readouterr().out.splitlines()[1:]] == [
        ["mine", "passed", "1/1"],
        ["sklearn-lars", "FAILED", "1/2"],
    ]
    assert "1 of 2 runs passed" in Path("both.html").read_text("utf-8")
    assert main(["report", "good.json", "good.json"]) == 0


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--update-baseline"], "need --baseline"),
        (["--baseline", "absent.json"], "add --update-baseline"),
        (["--html", "a", "--junit", "./a"], "named twice"),
        (["--html", "absent/a.html"], "there is no folder"),
        (["--html", "."], "is a folder"),
        ([str(RECORD), "--junit", "a.xml"], "takes one record"),
    ],
)
def test_bad_usage(capsys, words, complaint):
    assert main(["report", str(RECORD), *words]) == 2
    assert complaint in capsys.readouterr().err


def test_diff_compares_what_both_records_hold(capsys):
    run(result(), result(OTHER)).save("old.json")
    newer = run(result(error=1e-6), result(TIE, "wrong", 0.1))
    Report(newer.solver, newer.results, 1, versions={"numpy": "9"}).save("new.json")
    assert main(["diff", "old.json", "new.json", "--markdown", "diff.md"]) == 1
    printed = capsys.readouterr().out
    assert f"Lost digits (1)\n  {EASY}: was right, 14.0 digits; now right, 6.0 digits" in printed
    assert "numpy: was absent; now 9." in printed
    assert "Only in new.json, and not compared: 1 wrong." in printed
    assert f"| `{EASY}` | lost digits |" in Path("diff.md").read_text()
    assert main(["diff", "new.json", "old.json"]) == 0


def test_diff_needs_something_to_compare(capsys):
    run(result(OTHER)).save("other.json")
    assert main(["diff", "other.json", str(RECORD)]) == 2
    assert "no judged result in common" in capsys.readouterr().err
