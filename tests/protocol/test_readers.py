"""Whatever a driver or a file holds, the readers give a value that the rest can use, or a ValueError."""

import contextlib
import json

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lassocert.conformance import protocol
from lassocert.conformance.answers import read_answers
from lassocert.conformance.cases.case import case
from lassocert.conformance.exchange import DEFAULT_OPTIONS, TIERS, Answer, Request
from lassocert.conformance.record import Report
from lassocert.conformance.runner import run_case, tiers_of
from lassocert.conformance.schemas import ALL
from lassocert.conformance.solver import PROMISE_RULES, Solver
from lassocert.problem.conventions import Convention
from lassocert.reports import terminal

CASE = case("mine/one", "core", "", [[1, 0], [0, 1], [1, 1]], [1, 2, 4], 0.25, predict_at=[[1, 1]])
WORDS = [
    *DEFAULT_OPTIONS,
    *TIERS,
    *PROMISE_RULES,
    "rule",
    "factor",
    "tol",
    "refused",
    "nan",
    "-inf",
    "0x1p9999",
]
SCALARS = st.one_of(
    st.sampled_from([None, True, False, 10**400, "rss/2", "\ud800\x1b", *WORDS]),
    st.floats(),
    st.integers(-2, 2),
)
VALUES = st.one_of(
    SCALARS,
    st.lists(SCALARS | st.lists(SCALARS, max_size=2), max_size=2),
    st.dictionaries(st.sampled_from(WORDS), SCALARS, max_size=2),
)
GREETING = b'{"lassocert": 1, "name": "mine", "versions": {"lassocert": "0.1"}}\n'
REPLY = b'{"reply_to": "mine/one", "coef": [1.5, "0x1p-1"], "intercept": 0}\n'


def changes(schema):
    return st.dictionaries(st.sampled_from(list(ALL[schema]["properties"])), VALUES, max_size=2)


@st.composite
def damaged(draw, text):
    start = draw(st.integers(0, len(text)))
    end = start + draw(st.integers(0, 8))
    return (
        text[:start] + draw(st.binary(max_size=4) | st.sampled_from([b"{", b'"', b"\n", b"["])) + text[end:]
    )


def judged_and_saved(solver, answer):
    results = tuple(run_case(solver, CASE, tier, lambda _: answer) for tier in tiers_of(solver))
    report = Report(solver, results, 1)
    json.dumps(report.to_json(), allow_nan=False)
    assert "\x1b" not in terminal.render(report).encode().decode()
    return results[0]


@given(st.lists(st.floats(), min_size=1))
def test_floats_survive_both_ways(values):
    y = np.array(values)
    asked = protocol.line(protocol.question(Request(y[:, None], y, values[0]), "1"))
    replied = protocol.line(protocol.reply(Answer(Request.from_json(json.loads(asked)).y), "1"))
    assert repr(protocol.read_reply(protocol.find_message(replied, "reply_to")).coef.tolist()) == repr(values)


@given(st.binary(max_size=20).filter(lambda noise: b'"' not in noise))
@example(b'{"step": 1} {"open": ')
def test_stray_text_may_come_before_a_message(noise):
    assert protocol.find_message(noise + b"x" + GREETING, "lassocert") == json.loads(GREETING)


def test_a_key_inside_another_object_is_stray():
    assert protocol.find_message(b'{"log": {"reply_to": "1"}}', "reply_to") is None


def test_a_message_over_several_lines_is_explained():
    with pytest.raises(ValueError, match="on one line"):
        protocol.find_message(b'  "reply_to": "1",', "reply_to")


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"lassocert": "1"}, "must be the version"),
        ({"options": "positive"}, '"options" must be a list'),
        ({"sparse": "false"}, '"sparse" must be true or false'),
        ({"fixed": {"positive": "no"}}, "positive cannot be fixed"),
        ({"tolerances": {}}, "names no tier"),
    ],
)
def test_a_faulty_greeting_is_refused_with_the_cause(changed, words):
    with pytest.raises(ValueError, match=words):
        protocol.read_greeting({"lassocert": 1, **changed})


@given(changes("reply"))
def test_any_reply_gets_a_verdict_and_never_passes_wrong_coefficients(changed):
    answer = protocol.read_reply({"coef": [50, 50], **changed})
    assert judged_and_saved(Solver("mine"), answer).verdict != "right"


@given(changes("greeting"))
def test_any_greeting_is_refused_or_usable(changed):
    try:
        solver = protocol.read_greeting({"lassocert": 1, **changed})
        Convention.parse(solver.convention)
    except ValueError:
        return
    assert judged_and_saved(solver, Answer(np.array([50.0, 50.0]))).verdict in ("wrong", "loose", "skipped")


@given(damaged(GREETING + REPLY))
def test_any_file_of_answers_is_refused_or_usable(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "damaged.jsonl"
    path.write_bytes(text)
    answers = None
    with contextlib.suppress(ValueError):
        answers = read_answers(path)
    if answers:
        assert judged_and_saved(answers.solver, answers.ask(CASE.request)).failed
