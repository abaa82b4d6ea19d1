"""What isolation costs: starting a worker, and one round trip with a solver that does nothing."""

import numpy as np
import pytest

from lassocert.conformance.driver import Driver, python_worker
from lassocert.conformance.exchange import Request


@pytest.fixture
def command(tmp_path):
    (tmp_path / "idle.py").write_text("def fit(X, y, lam): return X[0], 0.0")
    return python_worker(f"{tmp_path}/idle.py:fit")


def test_start_and_stop(benchmark, command):
    benchmark.pedantic(lambda: Driver(command).close(), rounds=5)


@pytest.mark.parametrize("shape", [(8, 4), (500, 200)], ids=str)
def test_round_trip(benchmark, command, shape):
    X = np.random.default_rng(0).normal(size=shape)
    with Driver(command) as driver:
        answer = benchmark(driver.ask, Request(X, X[:, 0], 0.5))
    assert np.array_equal(answer.coef, X[0])
