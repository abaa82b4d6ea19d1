"""Solution sets, exact paths, coefficient errors and saved certificates."""

import pytest

import lassocert as lc
from tests import datasets

DATA = {
    "diabetes": lambda: datasets.real("diabetes"),
    "permeability_qsar": lambda: datasets.real("permeability_qsar"),
    "500x10000": lambda: datasets.autoregressive(500, 10_000, 0.6),
}


@pytest.fixture(params=DATA, scope="module")
def problem(request):
    X, y = DATA[request.param]()
    return lc.Problem(X, y, datasets.lambda_max(X, y) / 10)


def test_solution_set(benchmark, problem):
    benchmark(lambda: lc.solution_set(problem).ranges)


def test_coefficient_errors(benchmark, problem):
    fit = lc.solve(problem)
    benchmark(lc.coefficient_errors, problem, fit.coef, fit.intercept)


def test_exact_path_to_half_of_lambda_max(benchmark, problem):
    benchmark.pedantic(lc.exact_path, (problem, 5 * problem.lam))


def test_save_certificate(benchmark, problem, tmp_path):
    benchmark.pedantic(lc.save_certificate, (tmp_path / "fit.json", problem, lc.solve(problem).certificate))


def test_verify(benchmark, problem, tmp_path):
    lc.save_certificate(tmp_path / "fit.json", problem, lc.solve(problem).certificate)
    assert benchmark.pedantic(lc.verify, (tmp_path / "fit.json", problem))
