"""The reference against plain mpmath and plain python-flint. Writes reports/reference-speed.md."""

import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

import flint
import mpmath
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import lassocert as lc
from tests import datasets

REPORT = Path(__file__).parents[1] / "reports" / "reference-speed.md"
BITS = 200
OURS = "`lc.solve_reference`, from scratch"


@cache
def wide():
    X, y = datasets.standardised(*datasets.autoregressive(500, 10_000, 0.6))
    return X, y, datasets.lambda_max(X, y) / 10


def from_scratch(X, y, lam, digits=50, **options):
    truth = lc.solve_reference(lc.Problem(X, y, lam, **options), digits)
    assert len(truth.coef) == X.shape[1]  # The mpmath numbers are made on first use.
    return truth


def plain_mpmath(X, y, lam, signs):
    support, n = np.flatnonzero(signs), len(y)
    with mpmath.workprec(BITS):
        active = [list(map(mpmath.mpf, X[:, j].tolist())) for j in support]
        gram = mpmath.matrix(len(active))
        for i, left in enumerate(active):
            for j in range(i + 1):
                gram[i, j] = gram[j, i] = mpmath.fdot(left, active[j])
        bound = n * mpmath.mpf(lam)
        rhs = [
            mpmath.fdot(x, y.tolist()) - bound * int(s) for x, s in zip(active, signs[support], strict=True)
        ]
        coef = list(mpmath.lu_solve(gram, rhs))
        residual = [
            a - mpmath.fdot(row, coef) for a, row in zip(y.tolist(), zip(*active, strict=True), strict=True)
        ]
        assert all(abs(mpmath.fdot(X[:, j].tolist(), residual)) < bound for j in np.flatnonzero(signs == 0))
    return coef


def plain_flint(X, y, lam, signs):
    support = np.flatnonzero(signs)
    with flint.ctx.workprec(BITS):
        active, target = flint.arb_mat(X[:, support].T.tolist()), flint.arb_mat(y[:, None].tolist())
        bound = len(y) * flint.arb(lam)
        rhs = active * target - flint.arb_mat(signs[support, None].tolist()) * bound
        coef = (active * active.transpose()).solve(rhs)
        slopes = flint.arb_mat(X[:, signs == 0].T.tolist()) * (target - active.transpose() * coef)
        assert all(abs(slope) < bound for slope in slopes.entries())
        return [entry.mid().str(60, radius=False) for entry in coef.entries()]


def at_fraction_of_lambda_max(data, divisor):
    return *data, datasets.lambda_max(*data) / divisor


def ill_conditioned():
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.standard_normal((rows, 50)))[0] for rows in (200, 50))
    return left * np.logspace(0, -16, 50) @ right, rng.standard_normal(200), 1e-16


OTHERS = {
    "12 x 4": (lambda: at_fraction_of_lambda_max(datasets.autoregressive(12, 4, 0.6), 10), {}),
    "diabetes, 442 x 10": (lambda: at_fraction_of_lambda_max(datasets.real("diabetes"), 100), {}),
    "meats, 215 x 100": (lambda: at_fraction_of_lambda_max(datasets.real("meats"), 1000), {}),
    "permeability_qsar, 165 x 1,069": (
        lambda: at_fraction_of_lambda_max(datasets.real("permeability_qsar"), 1000),
        {},
    ),
    "200 x 50, condition number 1e16": (ill_conditioned, {}),
    "500 x 10,000, `standardize`": (wide, {"standardize": True}),
    "500 x 10,000, 1,000 digits": (wide, {"digits": 1000}),
    "2,000 x 2,000": (lambda: at_fraction_of_lambda_max(datasets.autoregressive(2000, 2000, 0.9), 100), {}),
    "50,000 x 300": (lambda: at_fraction_of_lambda_max(datasets.autoregressive(50_000, 300, 0.9), 100), {}),
    "sparse 20,000 x 50,000": (
        lambda: at_fraction_of_lambda_max(datasets.random_sparse(20_000, 50_000, 1e-3), 10),
        {},
    ),
}


@pytest.fixture(scope="module")
def results():
    measured = {}
    with threadpool_limits(1):
        yield measured
    if len(measured) == len(OTHERS) + 3:
        REPORT.write_text(report(measured), encoding="utf-8")


def test_from_scratch(benchmark, results):
    truth = benchmark.pedantic(from_scratch, wide(), {"fit_intercept": False}, rounds=7, warmup_rounds=1)
    results[OURS] = benchmark.stats["min"], truth


@pytest.mark.parametrize(
    ("name", "solve", "rounds"), [("python-flint", plain_flint, 3), ("mpmath", plain_mpmath, 1)]
)
def test_handed_the_support(benchmark, results, name, solve, rounds):
    truth = from_scratch(*wide(), fit_intercept=False)
    coef = benchmark.pedantic(solve, (*wide(), truth.signs), rounds=rounds)
    with mpmath.workprec(BITS):
        for theirs, ours in zip(coef, filter(None, truth.coef), strict=True):
            assert abs(mpmath.mpf(theirs) / ours - 1) < 1e-50
    results[name] = benchmark.stats["min"], truth


@pytest.mark.parametrize("name", OTHERS)
def test_other_problems(benchmark, results, name):
    data, options = OTHERS[name]
    truth = benchmark.pedantic(from_scratch, data(), options, rounds=3)
    results[name] = benchmark.stats["min"], truth


def report(results):
    ours, truth = results[OURS]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("mpmath", "gmpy2", "python-flint", "numpy"))
    lines = [
        "# Speed of the reference",
        "",
        "Made by `pytest benchmarks/test_reference.py`, on one thread.",
        f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}, {libraries}.",
        "Times are the best of at least three runs (one for mpmath), after compilation.",
        "",
        "## 50 digits on 500 x 10,000",
        "",
        "Standardised AR(0.6) columns, no intercept, lam = lambda_max / 10:",
        f"{np.count_nonzero(truth.signs)} non-zeros.",
        "Our time covers building the `Problem`, the float64 guess and the proof.",
        f"The others are handed the true support and signs. At {BITS} bits they convert the data, form",
        "the Gram matrix, solve, and sweep the other columns. All three agree to 50 digits.",
        "",
        "| Route | Milliseconds | Times ours |",
        "|---|--:|--:|",
    ]
    for name in (OURS, "python-flint", "mpmath"):
        lines.append(f"| {name} | {1000 * results[name][0]:,.0f} | {results[name][0] / ours:,.1f} |")
    lines += ["", "## Other problems", "", "From scratch, with an intercept, to 50 digits unless stated.", ""]
    lines += ["| Problem | Non-zeros | Unique | Milliseconds | Proof |", "|---|--:|---|--:|---|"]
    for name in OTHERS:
        seconds, truth = results[name]
        cells = name, np.count_nonzero(truth.signs), truth.unique, f"{1000 * seconds:,.1f}", truth.proof
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join([*lines, ""])
