import gc
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from lassocert.conformance import process
from lassocert.conformance.driver import Driver, from_command
from lassocert.conformance.process import Limits
from tests.protocol.helpers import AWKWARD, MOCK, NON_FINITE, ROOT, all_end, request


@pytest.fixture(scope="module")
def mock():
    with Driver(MOCK, Limits(megabytes=100)) as driver:
        yield driver


def serves(driver):
    return list(driver.ask(request(y=[7, 8])).coef) == [7, 8]


def printing(text):
    return [sys.executable, "-S", "-c", f"print({text!r})"]


def test_floats_cross_unchanged(mock):
    y = np.array([*AWKWARD, *NON_FINITE, -0.0])
    assert mock.ask(request(y=y)).coef.tobytes() == y.tobytes()


@pytest.mark.parametrize("how", ["chatter", "twice"])
def test_stray_output_changes_no_answer(mock, how):
    assert list(mock.ask(request(how)).coef) == [1, 2]
    assert serves(mock)


@pytest.mark.parametrize(
    ("how", "status", "words"),
    [
        ("exit", "crashed", "exited with status 3; its last output: out of cheese"),
        ("signal", "crashed", "signal 9"),
        ("close", "crashed", "closed its output"),
        ("flood-one-line", "crashed", "printed over 8 MiB"),
        ("flood-stderr", "crashed", "printed over 8 MiB"),
        ("hoard-in-child", "crashed", "over 100 MiB of memory"),
        ("cut-short", "malformed", "not valid JSON"),
        ("deep", "malformed", "not valid JSON"),
        ("huge", "malformed", "longer than 4 MiB"),
        ("other-id", "malformed", "something else"),
        ("no-coef", "malformed", 'no "coef"'),
        ("text-coef", "malformed", "'one'"),
        ("null-coef", "malformed", "None"),
        ("nested-coef", "malformed", "flat lists"),
        ("bad-status", "malformed", "'fine'"),
        ("escape", "refused", r"\x1b[2Jgone \ud800"),
    ],
)
def test_a_fault_costs_one_case(mock, monkeypatch, how, status, words):
    monkeypatch.setattr(process, "MOST_OUTPUT", 8 * 2**20)
    answer = mock.ask(request(how))
    assert answer.status == status
    assert words in answer.message
    assert serves(mock)


def hurried(driver, asked):
    usual, driver.limits = driver.limits, replace(driver.limits, seconds=0.1)
    try:
        return driver.ask(asked)
    finally:
        driver.limits = usual


@pytest.mark.parametrize("how", ["hang", "flood-stale"])
def test_no_reply_is_a_timeout(mock, how):
    assert serves(mock)
    answer = hurried(mock, request(how))
    assert answer.status == "timeout"
    assert "no reply in 0.1 s" in answer.message
    assert serves(mock)


def test_a_driver_that_stops_reading_cannot_block_a_large_request(mock):
    mock.ask(request("deaf"))
    assert hurried(mock, request(y=np.arange(20_000))).status == "timeout"


def test_a_run_of_hard_cases_costs_only_those_cases(mock, monkeypatch):
    assert serves(mock)
    monkeypatch.setattr("lassocert.conformance.driver.MOST_LOSSES_IN_A_ROW", 1)
    assert [mock.ask(request("exit")).status for _ in range(2)] == ["crashed"] * 2
    assert serves(mock)


@pytest.mark.parametrize("replies_first", [False, True])
def test_a_driver_that_has_stopped_replying_is_given_up(monkeypatch, replies_first):
    monkeypatch.setattr("lassocert.conformance.driver.MOST_LOSSES_IN_A_ROW", 1)
    with Driver([*MOCK, "only-first" if replies_first else "exit"]) as driver:
        statuses = [driver.ask(request()).status for _ in range(3 + replies_first)]
    assert statuses == ["answered"] * replies_first + ["crashed", "unsupported", "unsupported"]


@pytest.mark.parametrize("then", ["", "signal"])
def test_no_process_is_left_behind(then):
    before = set(psutil.Process().children())
    with Driver(MOCK) as driver:
        pids = driver.ask(request("children")).coef
        driver.ask(request(then))
    assert all_end(pids)
    assert set(psutil.Process().children()) <= before


def test_an_orphan_that_holds_the_pipes_does_not_hide_a_crash(mock):
    answer = mock.ask(request("orphan-exit"))
    assert "exited with status 1" in answer.message
    assert all_end([answer.message.split()[-1]])


def test_a_hung_driver_ends_when_lassocert_is_killed():
    script = f"""
from lassocert.conformance.driver import Driver
from tests.protocol.helpers import request
driver = Driver({MOCK!r})
print(*map(int, driver.ask(request("children")).coef), flush=True)
driver.ask(request("hang"))"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=ROOT) as parent:
        pids = parent.stdout.readline().split()
        parent.kill()
    assert len(pids) == 3
    assert all_end(pids)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([], "empty"),
        (["./no-such-program"], "cannot run ./no-such-program"),
        (printing("usage: solve FILE"), "exited with status 0; its last output: usage: solve FILE"),
        (printing('{"lassocert": 1, "options": ["weights"]}'), "no option 'weights'"),
        (printing(json.dumps({"lassocert": 1, "error": "no licence"})), "^no licence$"),
    ],
)
def test_a_driver_that_cannot_start_says_why(command, words):
    with pytest.raises(ValueError, match=words):
        Driver(command)


def test_a_silent_start_explains_the_greeting():
    with pytest.raises(ValueError, match="first prints, and flushes"):
        Driver([sys.executable, "-S", "-c", "input()"], Limits(start_seconds=0.1))


@pytest.mark.parametrize("seconds", [0, -1, np.nan, np.inf])
def test_limits_are_positive_and_finite(seconds):
    with pytest.raises(ValueError, match="positive and finite"):
        Limits(seconds)


def test_a_command_is_a_solver_until_it_is_dropped():
    solver = from_command([*MOCK, "children"])
    pids = solver([[1.0]], [1.0], 0.5, fit_intercept=False).coef
    assert (solver.name, solver.options) == ("mock", ("fit_intercept",))
    assert all(map(psutil.pid_exists, map(int, pids)))
    del solver
    gc.collect()
    assert all_end(pids)
