import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import lassocert as lc
from lassocert.conformance.baseline import Baseline, Entry
from lassocert.testing import assert_optimal
from tests.views.runs import EASY, SOLVER_SOURCE, TIE

ONLY_OURS = ["-p", "lassocert.pytest_plugin", "-p", "no:cacheprovider"]


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """Runs pytest, in this process, on a test file that passes `keywords` to conformance_tests."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    runs = []

    def run(*words, **keywords):
        runs.append(path := tmp_path / f"test_{tmp_path.name}_{len(runs)}.py")
        keywords = {"cases": [EASY, TIE, "seen/glmnet-penalty-factor"], **keywords}
        importing = "from lassocert.testing import conformance_tests"
        path.write_text(f"{SOLVER_SOURCE}\n{importing}\ntest_it = conformance_tests(mine, **{keywords})\n")
        status = pytest.main(
            [str(path), "--import-mode=importlib", "--rootdir", str(tmp_path), *ONLY_OURS, *words]
        )
        return status, capsys.readouterr().out

    return run


def test_one_test_a_case_with_ids_that_k_selects(project):
    status, printed = project()
    assert status == 1
    assert "1 failed, 1 passed, 1 skipped" in printed
    assert f"test_it[{TIE}]" in printed
    assert "expected coef = [0.5, 0.5]" in printed
    assert "returned coef = [1.5, 0.5]" in printed
    status, printed = project("-k", EASY)
    assert status == 0
    assert "1 passed, 2 deselected" in printed


def test_a_baseline_from_writing_it_to_outliving_it(project, monkeypatch):
    status, printed = project(baseline="known.json")
    assert status == 2
    assert "run pytest --lassocert-update-baseline" in printed
    assert project("--lassocert-update-baseline", baseline="known.json")[0] == 0
    status, printed = project(baseline="known.json", strict=True)
    assert status == 0
    assert "1 passed, 1 skipped, 1 xfailed" in printed
    monkeypatch.setenv("FAULT", "sloppy")
    status, printed = project(baseline="known.json")
    assert status == 1
    assert f"{EASY}: lost digits" in printed
    monkeypatch.setenv("FAULT", "mended")
    status, printed = project(baseline="known.json")
    assert status == 0
    assert f"{TIE}: fixed" in printed
    assert project(baseline="known.json", strict=True)[0] == 1


def test_a_stale_entry_is_reported_and_fails_when_strict(project, tmp_path):
    Baseline("mine", 1, dict.fromkeys([TIE, "gone/case"], Entry("wrong", True))).save(tmp_path / "known.json")
    status, printed = project(baseline="known.json")
    assert status == 0
    assert "gone/case: stale" in printed
    assert project(baseline="known.json", strict=True)[0] == 1


def test_a_run_that_judges_nothing_fails(project, monkeypatch):
    monkeypatch.setenv("FAULT", "declines")
    status, printed = project()
    assert status == 1
    assert "nothing was judged" in printed


def test_xdist_workers_write_one_baseline(project, tmp_path):
    words = ["-p", "xdist.plugin", "-n", "2", "--lassocert-update-baseline"]
    assert project(*words, baseline="known.json")[0] == 0
    entries = Baseline.load(tmp_path / "known.json").entries
    assert {id: entry.verdict for id, entry in entries.items()} == {EASY: "right", TIE: "wrong"}


def test_a_run_that_does_not_use_the_plugin_loads_nothing(tmp_path):
    (tmp_path / "test_plain.py").write_text(
        "import sys\n\ndef test_plain():\n"
        "    loaded = {name for name in sys.modules if name.startswith(('lassocert', 'numpy'))}\n"
        "    assert loaded == {'lassocert', 'lassocert.pytest_plugin'}\n"
    )
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "lassocert"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_assert_optimal():
    problem = lc.Problem([[1, 1], [1, -1], [-1, 1], [-1, -1]], [13, 11, 9, 7], 0.5)
    assert assert_optimal(problem, [1.5, 0.5], 10).verdict == "optimal"
    assert_optimal(problem, SimpleNamespace(coef_=np.array([1.5, 0.5]), intercept_=10.0))
    assert_optimal(problem, [1.5, 0.51], 10, tol=1e-3)
    with pytest.raises(AssertionError, match=r"(?s)suboptimal.*excess"):
        assert_optimal(problem, [1.5, 0.51], 10)
