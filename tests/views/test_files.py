"""Records and baselines as stored: old ones load, damaged ones are refused, and neither is lost."""

import json
import shutil
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lassocert.cli import main
from lassocert.conformance.baseline import Baseline, Entry
from lassocert.conformance.comparison import compare
from lassocert.conformance.record import Report
from lassocert.reports import badge, changes, junit, markdown, page, terminal
from tests.views.runs import BASELINE, EASY, RECORD, TIE

ODD_VALUES = [None, True, -1, 10**400, float("inf"), "", "nan", "\ud800", [], [1], [[1.5]], {}, {"a": None}]


def test_version_1_record_loads():
    report = Report.load(RECORD)
    assert (report.solver.name, report.suite_version, report.passed) == ("sklearn-lars", 1, False)
    assert report.counts == {"right": 1, "wrong": 1}
    evidence = report[TIE].evidence
    assert (evidence.coef.tolist(), evidence.answer.coef.tolist()) == ([0.5, 0.5], [1.5, 0.5])


def test_version_1_baseline_loads_and_is_written_back_unchanged(tmp_path):
    baseline = Baseline.load(BASELINE)
    assert baseline.entries[TIE] == Entry("wrong", True, 0.2, "ties enter one at a time")
    assert compare(baseline, Report.load(RECORD), strict=True).passed
    baseline.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == BASELINE.read_bytes()


SPOILT = {
    "cut short": lambda text: text[: len(text) // 2],
    "is not a lassocert": lambda text: '{"name": "my settings"}',
    "upgrade lassocert": lambda text: text.replace('"version": 1', '"version": 2'),
    "damaged": lambda text: text.replace('"wrong"', '"sideways"'),
}


@pytest.mark.parametrize("complaint", SPOILT)
@pytest.mark.parametrize(
    ("source", "words"),
    [
        (RECORD, ["report"]),
        (RECORD, ["diff", RECORD]),
        (RECORD, ["check", "no-such-solver", "--json"]),
        (BASELINE, ["check", "no-such-solver", "--baseline"]),
        (BASELINE, ["report", RECORD, "--update-baseline", "--baseline"]),
    ],
)
def test_a_bad_file_is_named_and_kept(tmp_path, capsys, complaint, source, words):
    path, text = tmp_path / "file.json", SPOILT[complaint](source.read_text())
    path.write_text(text)
    assert main([*map(str, words), str(path)]) == 2
    error = capsys.readouterr().err
    assert complaint in error
    assert str(path) in error
    assert path.read_text() == text


@pytest.mark.parametrize("flag", ["--html", "--markdown", "--junit", "--badge", "--json"])
def test_no_output_replaces_a_baseline(tmp_path, capsys, flag):
    path = shutil.copy(BASELINE, tmp_path)
    assert main(["check", "no-such-solver", flag, path]) == 2
    assert "not overwritten" in capsys.readouterr().err
    assert Baseline.load(path) == Baseline.load(BASELINE)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"reason"', '"reasn"', "unknown key 'reasn'"),
        ('"digits": 0.2', '"digits": NaN', "digits must be"),
        (EASY, TIE, "among both"),
    ],
)
def test_a_slip_in_editing_a_baseline_is_located(tmp_path, old, new, complaint):
    (tmp_path / "edited.json").write_text(BASELINE.read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"{TIE}.*{complaint}"):
        Baseline.load(tmp_path / "edited.json")


def places(data):
    """The last item of a list stands for all."""
    for key in data if isinstance(data, dict) else [-1] if isinstance(data, list) and data else ():
        yield (key,)
        yield from ((key, *rest) for rest in places(data[key]))


def loads_or_is_refused(source, path):
    """Whatever loads must also be fit for every view."""
    try:
        report = Report.load(path if source == RECORD else RECORD)
        baseline = Baseline.load(path if source == BASELINE else BASELINE)
    except ValueError as error:
        assert str(path) in str(error)
        return False
    comparison = compare(baseline, report)
    shown = [terminal.render(report), changes.render(comparison)]
    shown += [view.render(report, comparison) for view in (page, markdown, junit, badge)]
    shown += [view.render_side_by_side([report, report]) for view in (page, markdown)]
    assert all(text.encode() for text in shown)
    return True


@pytest.mark.parametrize("source", [RECORD, BASELINE], ids=["record", "baseline"])
def test_any_field_with_any_odd_value(tmp_path, source):
    path, loaded = tmp_path / "odd.json", set()
    for *parents, key in places(json.loads(source.read_text())):
        for value in ODD_VALUES:
            data = json.loads(source.read_text())
            reduce(getitem, parents, data)[key] = value
            path.write_text(json.dumps(data))
            try:
                loaded.add(loads_or_is_refused(source, path))
            except Exception as error:
                raise AssertionError(f"{[*parents, key]} = {value!r}") from error
    assert loaded == {True, False}


@settings(max_examples=60)
@given(st.sampled_from([RECORD, BASELINE]), st.floats(0, 1), st.integers(0, 20), st.binary(max_size=3))
def test_spliced_bytes(tmp_path, source, share, cut, inserted):
    original = source.read_bytes()
    at = int(share * len(original))
    (tmp_path / "spliced.json").write_bytes(original[:at] + inserted + original[at + cut :])
    assert loads_or_is_refused(source, tmp_path / "spliced.json") or cut or inserted
