"""The hooks behind `lassocert.testing.conformance_tests`.

Every pytest run in the environment loads this module, so it imports nothing else until a test asks for it.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Generator
from typing import Any

import pytest

UPDATE = "--lassocert-update-baseline"
OUTCOME = pytest.StashKey[dict[str, Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    words = "make the baselines of conformance_tests(...) accept this run"
    parser.getgroup("lassocert").addoption(UPDATE, action="store_true", help=words)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "lassocert: a case of the Lasso conformance suite")
    if not hasattr(config, "workerinput"):  # Under xdist only the controller sees every outcome.
        config.pluginmanager.register(_Outcomes())


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "lassocert_case" in metafunc.fixturenames and (
        mark := metafunc.definition.get_closest_marker("lassocert")
    ):
        from lassocert.pytest_plugin.suite import collect

        tests = collect(metafunc.definition.path.parent, metafunc.config.getoption(UPDATE), **mark.kwargs)
        metafunc.parametrize("lassocert_case", list(tests.values()), ids=list(tests), indirect=True)


@pytest.fixture
def lassocert_case(request: pytest.FixtureRequest) -> Callable[[], None]:
    """Runs one case of `lassocert.testing.conformance_tests`."""
    return lambda: request.param(request.node.stash.setdefault(OUTCOME, {}))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    if report.when == "call" and item.stash.get(OUTCOME, None):
        report.lassocert = json.dumps(item.stash[OUTCOME])  # xdist sends a report's attributes along.
    return report


class _Outcomes:
    """What only the whole run can tell."""

    def __init__(self) -> None:
        self._by_test: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._lines: list[str] = []

    def pytest_runtest_logreport(self, report: Any) -> None:
        if hasattr(report, "lassocert"):
            outcome = json.loads(report.lassocert)
            self._by_test[report.nodeid.rpartition("[")[0]].append(outcome)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        for test, outcomes in self._by_test.items():
            from lassocert.pytest_plugin.suite import conclude

            passed, lines = conclude(outcomes, session.config.getoption(UPDATE))
            self._lines += [f"{test}: {line}" for line in lines]
            if not passed and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("lassocert")
            terminalreporter.line("\n".join(self._lines))
