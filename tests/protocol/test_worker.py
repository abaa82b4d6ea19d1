import ast
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

from lassocert.conformance.driver import Driver, python_worker
from tests.protocol.helpers import ROOT, request

UNRULY = """
import ctypes, os, sys, warnings
print("importing", end="")

def lasso(X, y, lam, *, positive, tol=1e-3):
    print('{"reply_to": "1 ", "coef": [9, 9]}')
    os.write(1, b'{"reply_to": broken\\n')
    assert sys.stdin.read() == ""
    if y[0] == 1: warnings.warn("slow")
    if y[0] == 2: raise ValueError("no")
    if y[0] == 3: sys.exit(4)
    if y[0] == 4: os._exit(5)
    if y[0] == 5: ctypes.string_at(0)
    return y, lam
"""


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    file = tmp_path_factory.mktemp("solver") / "my solver.py"
    file.write_text(UNRULY)
    with Driver(python_worker(f"{file}:lasso")) as driver:
        yield driver


def test_the_description_crosses(unruly):
    assert unruly.solver.options == ("positive",)
    assert unruly.solver.tolerances == {"default": 1e-3, "tight": 1e-12}


def test_a_solver_can_neither_forge_a_reply_nor_eat_a_request(unruly):
    answer = unruly.ask(request(y=[1, 0.1]))
    assert (list(answer.coef), answer.intercept, answer.warnings) == ([1, 0.1], 0.5, ("UserWarning: slow",))


@pytest.mark.parametrize(
    ("first", "status", "words"),
    [
        (2, "refused", "no"),
        (3, "crashed", "SystemExit"),
        (4, "crashed", "status 5"),
        (5, "crashed", "signal 11"),
    ],
)
def test_each_ending_has_its_status(unruly, first, status, words):
    answer = unruly.ask(request(y=[first, 0]))
    assert answer.status == status
    assert words in answer.message
    assert list(unruly.ask(request(y=[0, 7])).coef) == [0, 7]


def test_a_solver_that_cannot_be_loaded_says_why():
    with pytest.raises(ValueError, match=r"^there is no file missing\.py$"):
        Driver(python_worker("missing.py:lasso"))


def test_another_environment_needs_only_numpy_and_sees_none_of_ours(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = (tmp_path / "env").glob("lib/python*/site-packages")
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / folder.name).symlink_to(folder)
    (tmp_path / "mine.py").write_text(
        "from importlib.util import find_spec\n"
        "def lasso(X, y, lam): return [float(bool(find_spec(n))) for n in ('numpy', 'scipy', 'driver')], 0"
    )
    with Driver(python_worker(f"{tmp_path}/mine.py:lasso", tmp_path / "env/bin/python")) as driver:
        assert list(driver.ask(request()).coef) == [1, 0, 0]


@pytest.mark.parametrize(
    "module", ["worker", "protocol", "exchange", "solver", "calling", "loading", "estimator"]
)
def test_what_the_worker_imports_is_python_3_9(module):
    tree = ast.parse((ROOT / f"src/lassocert/conformance/{module}.py").read_text(), feature_version=(3, 9))
    imported = {node.module for node in tree.body if isinstance(node, ast.ImportFrom)}
    assert "__future__" in imported
    assert {name.partition(".")[0] for name in imported} <= {"lassocert", "numpy", *sys.stdlib_module_names}
