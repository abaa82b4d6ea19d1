import shlex

import pytest

from lassocert.cli import main
from lassocert.conformance.record import Report
from tests.protocol.helpers import MOCK

CASE = ["--case", "closed-form/textbook-lam-0.5"]


@pytest.mark.parametrize(
    ("how", "flags", "verdict", "words"),
    [
        ("hang", ["--timeout", "0.1"], "timeout", "no reply in 0.1 s"),
        ("hoard", ["--memory", "50"], "crashed", "over 50 MiB"),
        ("cut-short", [], "wrong", "not valid JSON"),
        ("long-coef", [], "wrong", "X has 2 columns, but the coefficients have shape (1000,)"),
    ],
)
def test_a_misbehaving_driver_gets_a_verdict(tmp_path, how, flags, verdict, words):
    named = ["--command", shlex.join([*MOCK, how]), *flags]
    assert main(["check", *named, *CASE, "--json", f"{tmp_path}/record"]) == 1
    report = Report.load(tmp_path / "record")
    assert report.results[0].verdict == verdict
    assert words in report.results[0].reason
    assert report.settings["arguments"] == named


def test_output_is_shown_only_on_request(capsys):
    for flags in ([], ["--show-output"]):
        main(["check", "--command", shlex.join([*MOCK, "chatter"]), *CASE, *flags])
        assert ("working..." in capsys.readouterr().err) == bool(flags)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["sklearn", "--command", "x"], "give only one"),
        (["--python", "python", "--command", "x"], "--python needs a SOLVER"),
        (["sklearn", "--python", "no/python"], "cannot run no/python"),
        (["--command", "'open"], "cannot split"),
        (["--command", ""], "empty"),
        (["driver"], "to run a program, use --command"),
        (["--command", "driver"], "try ./driver"),
        (["--timeout", "0"], "positive"),
    ],
)
def test_bad_usage_names_the_cause(tmp_path, monkeypatch, capsys, flags, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "driver").touch()
    assert main(["check", *flags, *CASE]) == 2
    assert words in capsys.readouterr().err
