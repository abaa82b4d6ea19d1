import json

import pytest

from lassocert.cli import main
from lassocert.conformance import answers
from lassocert.conformance.answers import read_answers
from lassocert.conformance.record import Report

ID = "closed-form/textbook-lam-0.5"
GREETING = '{"lassocert": 1, "options": ["fit_intercept"]}\n'


def reply(id=ID, coef=(1.5, 0.5)):
    return json.dumps({"reply_to": id, "coef": coef}) + "\n"


@pytest.fixture
def grade(tmp_path):
    def graded(text, *flags):
        (tmp_path / "answers").write_bytes(text.encode())
        record = tmp_path / "record.json"
        status = main(["check", "--answers", f"{tmp_path}/answers", "--case", ID, f"--json={record}", *flags])
        return status, [(result.tier, result.verdict) for result in Report.load(record).results]

    return graded


@pytest.mark.parametrize(
    ("text", "status", "verdicts"),
    [
        (reply(), 0, [("default", "right")]),
        (reply(coef=[1.5, 0]), 1, [("default", "wrong")]),
        (reply(coef=[1.5]), 1, [("default", "wrong")]),
        (reply(coef="none"), 1, [("default", "wrong")]),
        (reply("another/case"), 1, [("default", "crashed")]),
        (reply() + reply(f"{ID}:tight", [1.5, 0.5001]), 1, [("default", "right"), ("tight", "wrong")]),
    ],
)
def test_each_answer_is_graded(grade, text, status, verdicts):
    assert grade(GREETING + text) == (status, verdicts)


def test_a_byte_order_mark_windows_lines_and_log_lines_change_nothing(grade):
    text = f"\ufeff{GREETING}\nsolving...\n{reply()}".replace("\n", "\r\n").rstrip()
    assert grade(text) == (0, [("default", "right")])


def test_an_answer_is_not_judged_against_a_problem_that_it_never_saw(tmp_path, capsys):
    elastic = "seen/glmnet-enet-y-scaling"
    (tmp_path / "answers").write_text(
        '{"lassocert": 1, "options": ["l1_ratio"]}\n' + reply() + reply(elastic)
    )
    command = ["check", "--answers", f"{tmp_path}/answers", "--case", ID, "--case", elastic, "--convention"]
    assert main([*command, "glmnet"]) == 0
    assert "1 right, 1 skipped" in capsys.readouterr().out
    assert main([*command, "rss/2"]) == 2
    assert "convert lam in the driver" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a file of answers"),
        (GREETING, "not a file of answers"),
        (reply(), "line 1: .* must come before the first answer"),
        (GREETING + reply()[:-5], "line 2: it is not valid JSON"),
        (GREETING + reply() + reply(), "line 3: .* is answered twice"),
        (GREETING + reply(id=7), "line 2: .* as text"),
        ('{"lassocert": 2}\n' + reply(), "upgrade lassocert"),
        ("x" * 2000, "the limit for answers"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, monkeypatch, text, words):
    monkeypatch.setattr(answers, "LARGEST_FILE", 1000)
    (tmp_path / "answers").write_text(text)
    with pytest.raises(ValueError, match=words):
        read_answers(tmp_path / "answers")
