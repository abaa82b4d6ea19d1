"""The script in a report must make the call that was judged, without lassocert."""

import re
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.conformance.calling import call
from lassocert.conformance.cases.case import case
from lassocert.conformance.driver import Driver, python_worker
from lassocert.conformance.loading import as_solver
from lassocert.conformance.runner import pose
from lassocert.reports.standalone import Origin, script
from tests.protocol.helpers import MOCK

X, Y = [[1, 2], [3, 1], [0, 4], [2, 2]], [1, 5, -2, 3]
MINE = """
import numpy as np

def zeros(X, y, lam, *, fit_intercept):
    return [0.0] * X.shape[1], float(y.mean() * fit_intercept)

class Model:
    def __init__(self, lam=1.0, positive=True):
        self.lam, self.positive = lam, positive

    def fit(self, X, y, sample_weight=None):
        self.coef_, self.intercept_ = np.array([self.lam, self.positive]), sample_weight.sum()

model = Model()
"""


def printed(source, capsys):
    assert "lassocert" not in source
    capsys.readouterr()
    exec(source, {})
    return capsys.readouterr().out


def script_in(report):
    return re.search(r"```python\n(.*?)```", report, re.DOTALL)[1]


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)


def test_the_command_writes_a_report_whose_script_runs(mine, tmp_path, capsys):
    assert main(["fuzz", "mine.py:zeros", "--out", "bug.md"]) == 1
    assert {path.name for path in tmp_path.iterdir()} <= {"mine.py", "bug.md", "__pycache__"}
    report = (tmp_path / "bug.md").read_text()
    assert report.startswith("# zeros gives a wrong answer to a 2 x 1 problem")
    assert f"- numpy {np.__version__}" in report.replace("\\", "")
    exact = re.search(r"\| coefficient 0 \| (\S+) \| (\S+) \| 0.0 \|", report)
    assert eval(exact[1]) == float(exact[2]) != 0
    returned, expected = printed(script_in(report), capsys).splitlines()
    assert returned.startswith("returned ([0.0], ")
    assert expected.startswith(f"expected [{exact[2]}]")


@pytest.mark.parametrize("name", ["Model", "model"])
def test_an_estimator_is_called_as_it_was_judged(mine, capsys, name):
    with Driver(python_worker(f"mine.py:{name}")) as driver:
        origin = Origin(f"mine.py:{name}", estimator=driver.greeting["estimator"])
    asked = case("a/b", "core", "", X, Y, 0.25, sample_weight=[1, 2, 3, 4]).request
    _, source = script(origin, driver.solver, asked, None)
    assert printed(source, capsys).startswith("returned [0.25, 0.0] 10.0")


def test_a_program_is_sent_the_request_again(capfd):
    assert main(["fuzz", "--command", shlex.join([*MOCK, "long-coef"])]) == 1
    assert '"reply_to": "bug"' in printed(script_in(capfd.readouterr().out), capfd)


PEERS = ["celer", "glum", "statsmodels", "mlpack", "cvxpy"]


@pytest.mark.parametrize(
    "name", ["sklearn", "sklearn-lars", *(pytest.param(name, marks=pytest.mark.external) for name in PEERS)]
)
def test_a_library_is_called_as_its_adapter_calls_it(capsys, name):
    solver = as_solver(name)
    options = {
        "l1_ratio": 0.5,
        "sample_weight": [1, 2, 3, 4],
        "penalty_factor": [1, 2],
        "fit_intercept": False,
    }
    taken = {key: value for key, value in options.items() if key in solver.options}
    asked = pose(solver, case("a/b", "core", "", X, Y, 0.25, **taken), "tight")
    output = printed(script(Origin(name), solver, asked, None)[1], capsys)
    numbers = [float(number) for number in re.findall(r"-?\d+\.\d+", output)]
    assert numbers[:2] == pytest.approx(call(solver, asked).coef, abs=1e-7)


@pytest.mark.external
def test_glmnet_gets_a_script_in_r(tmp_path):
    solver = as_solver("glmnet")
    asked = replace(pose(solver, case("a/b", "core", "", X, Y, 0.25), "default"), sparse="csc")
    language, source = script(Origin("glmnet"), solver, asked, ([1.0], 2.0))
    (tmp_path / "bug.R").write_text(source)
    output = subprocess.run(
        ["Rscript", tmp_path / "bug.R"], capture_output=True, text=True, check=True
    ).stdout
    assert language == "r"
    assert "lassocert" not in source.lower()
    assert [float(word) for word in re.search(r"\[1:2\] (.*)", output)[1].split()] == list(
        call(solver, asked).coef
    )


@pytest.mark.external
@pytest.mark.parametrize(("name", "rule"), [("sklearn-lars", "kkt"), ("statsmodels", "convergence")])
def test_the_known_faults_are_found_at_4_by_3_or_smaller(name, rule):
    search = lc.fuzz(name, seconds=600)
    n, p = search.case.request.X.shape
    assert (search.result.verdict, n <= 4, p <= 3) == ("wrong", True, True)
    assert rule in [finding.rule for finding in search.result.findings]
