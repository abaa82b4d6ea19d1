"""The price of a proof, beside NumPy's unchecked correlations. Writes reports/certify-speed.md."""

import time
import timeit
import tracemalloc
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import lassocert as lc
from benchmarks.tables import machine
from lassocert.support.threads import thread_count
from tests import datasets

REPORT = Path(__file__).parents[1] / "reports" / "certify-speed.md"
SETTLE = 0.3  # Seconds. After a call BLAS's threads spin, and would take a core from the next contender.
DATA = {
    "500 x 10,000": lambda: datasets.autoregressive(500, 10_000, 0.6),
    "2,000 x 2,000": lambda: datasets.autoregressive(2000, 2000, 0.9),
    "50,000 x 300": lambda: datasets.autoregressive(50_000, 300, 0.9),
    "sparse 20,000 x 50,000": lambda: datasets.random_sparse(20_000, 50_000, 1e-3),
}
DENSE = {"by rows": np.ascontiguousarray, "by columns": np.asfortranarray, "float32": np.float32}
SPARSE = {"CSR": sparse.csr_array, "CSC": sparse.csc_array}
CELLS = [(name, storage) for name in DATA for storage in (SPARSE if "sparse" in name else DENSE)]
HEADER = """# The price of a proof

Made by `pytest benchmarks/test_certify.py`, with {threads} threads for both sides; best of 15 runs, in ms.
There is an intercept, and lam is lambda_max / 10. The sparse matrix has a million entries.
{machine} Each timing starts with the cores at rest.

"NumPy" is the unchecked `X.T @ (y - X @ b)` in X's own precision. "Acquit" builds the `Problem` and certifies
a converged fit. "Convict" does so for a fit with each coefficient 1% off, and "Solve" is from scratch.
"Memory" is the peak while acquitting, over the size of X.

| Data | Storage | NumPy | Acquit | Times NumPy | Memory | Convict | Solve | (Convict - Acquit) / Solve |
|---|---|--:|--:|--:|--:|--:|--:|--:|
"""


@lru_cache(1)
def load(name):
    return DATA[name]()


def best_ms(call):
    time.sleep(SETTLE)
    return 1000 * min(timeit.repeat(call, number=1, repeat=15))


@pytest.fixture(scope="module")
def rows():
    measured = []
    yield measured
    if len(measured) == len(CELLS):
        REPORT.write_text(
            HEADER.format(threads=thread_count(), machine=machine()) + "".join(measured), encoding="utf-8"
        )


@pytest.mark.parametrize(("name", "storage"), CELLS)
def test_certify(benchmark, rows, name, storage):
    X, y = load(name)
    lam, X = datasets.lambda_max(X, y) / 10, (DENSE | SPARSE)[storage](X)
    fit = lc.solve(lc.Problem(X, y, lam))
    b, target = fit.coef.astype(X.dtype), y.astype(X.dtype)

    def verdict(factor):
        return lc.certify(lc.Problem(X, y, lam), fit.coef * factor, fit.intercept).verdict

    time.sleep(SETTLE)
    assert benchmark.pedantic(verdict, (1,), rounds=15, warmup_rounds=2) == "optimal"
    assert verdict(1.01) == "suboptimal"
    acquit, unchecked = 1000 * benchmark.stats["min"], best_ms(lambda: X.T @ (target - X @ b))
    convict, solve = best_ms(lambda: verdict(1.01)), best_ms(lambda: lc.solve(lc.Problem(X, y, lam)))
    tracemalloc.start()
    verdict(1)
    memory = tracemalloc.get_traced_memory()[1] / (
        X.data.nbytes + X.indices.nbytes if storage in SPARSE else X.nbytes
    )
    tracemalloc.stop()
    rows.append(
        f"| {name} | {storage} | {unchecked:.1f} | {acquit:.1f} | **{acquit / unchecked:.1f}** "
        f"| {memory:.0%} | {convict:.1f} | {solve:.1f} | {(convict - acquit) / solve:.2f} |\n"
    )
