"""Whole commands, as a user's shell runs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.timings.functions import LARGE, PLAIN_RATIO, SMALL
from tests import datasets

FIRST_SOLVE = "import lassocert as lc; lc.solve(lc.Problem([[1.0, 2], [3, 5], [4, 4]], [1, 2, 4], 0.1))"
PLUGIN_TEST = """from lassocert.testing import conformance_tests
from sklearn.linear_model import Lasso

test_lasso = conformance_tests(Lasso(), level="core")
"""
# Each with its exit status. Later ones read what earlier ones wrote.
ON_SOLVERS = {
    "lassocert --help": 0,
    "lassocert solvers": 0,
    "lassocert check": 0,
    "lassocert check sklearn --json sklearn.json": 1,
    "lassocert check glmnet --json glmnet.json": 1,
    "lassocert diagnose glmnet": 0,
    "lassocert fuzz sklearn-lars --out bug.md": 1,
    "lassocert vectors vectors": 0,
    "lassocert report sklearn.json --html page.html": 1,
    "lassocert diff sklearn.json glmnet.json": 1,
    "lassocert study": 0,
    "pytest test_lasso.py": 0,
}
ON_DATA = [
    "lassocert solve DATA --lam LAM --csv fit.csv",
    "lassocert certify DATA --lam LAM --coef fit.csv",
    "lassocert reference DATA --lam LAM",
    "lassocert path DATA --min-ratio 0.01",
    "lassocert cv DATA --min-ratio 0.01",
    "lassocert solve DATA --lam LAM --save proof.json",
    "lassocert verify proof.json DATA",
]
SHAPES = (SMALL, LARGE)


def write_data(folder, shape):
    """Returns the words that stand for DATA and LAM."""
    X, y = datasets.latent_factors(*shape)
    header = ",".join(["y", *(f"x{j}" for j in range(shape[1]))])
    np.savetxt(folder / "data.csv", np.column_stack([y, X]), "%.6g", ",", header=header, comments="")
    return "data.csv --target y", repr(datasets.lambda_max(X, y) * PLAIN_RATIO)


def run(command, folder, status=0, **environment):
    program, *words = command.split() if isinstance(command, str) else command
    finished = subprocess.run(
        [shutil.which(program, path=Path(sys.executable).parent), *words],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert finished.returncode == status, finished.stdout + finished.stderr
