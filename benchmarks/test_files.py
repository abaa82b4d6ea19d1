"""Certifying a 100 MB CSV file, beside the time that exact readers take only to load it.

    pytest benchmarks/test_files.py

This also writes reports/files.md.
"""

import os
import platform
from pathlib import Path

import polars as pl
import pyarrow
import pyarrow.csv
import pytest

from lassocert.cli import main
from tests import datasets

SHAPES = {"51,000 x 100": (51_000, 100), "510 x 10,000": (510, 10_000)}
REPORT = Path(__file__).parents[1] / "reports" / "files.md"

JOBS = {
    "lassocert certify": lambda file, words, names: main(["certify", *words]) == 0,
    "Polars": lambda file, words, names: pl.read_csv(file).height,
    "Polars, types given": lambda file, words, names: (
        pl.read_csv(file, schema=dict.fromkeys(names, pl.Float64)).height
    ),
    "PyArrow": lambda file, words, names: (
        pyarrow.csv.read_csv(file, pyarrow.csv.ReadOptions(block_size=1 << 23)).num_rows
    ),
}


@pytest.fixture(scope="module")
def seconds():
    measured = {}
    yield measured
    if len(measured) == len(SHAPES) * len(JOBS):
        REPORT.write_text(report(measured))


@pytest.fixture(scope="module", params=SHAPES)
def fitted(request, tmp_path_factory):
    X, y = datasets.autoregressive(*SHAPES[request.param], 0.6)
    folder = tmp_path_factory.mktemp("csv")
    frame = pl.DataFrame(X).with_columns(y=y)
    frame.write_csv(folder / "data.csv")
    words = [str(folder / "data.csv"), "--target", "y", "--lam", str(datasets.lambda_max(X, y) / 10)]
    assert main(["solve", *words, "--csv", str(folder / "coef.csv")]) == 0
    yield request.param, folder / "data.csv", [*words, "--coef", str(folder / "coef.csv")], frame.columns
    (folder / "data.csv").unlink()


@pytest.mark.parametrize("job", JOBS)
def test_100_mb_of_csv(benchmark, fitted, seconds, job):
    benchmark.group, *arguments = fitted
    assert benchmark.pedantic(JOBS[job], tuple(arguments), rounds=7, warmup_rounds=1)
    if benchmark.stats:
        seconds[benchmark.group, job] = benchmark.stats["min"]


def report(seconds):
    ours, *readers = JOBS
    lines = [
        "# Certifying a 100 MB CSV file",
        "",
        "Seconds, best of seven in one process, so without start-up. `lassocert certify` reads the data",
        "and the coefficients, checks every cell, proves the fit optimal at a tenth of the largest lambda",
        "and prints the result. The readers only load the data, and all of them round correctly.",
        "",
        f"Made by `pytest benchmarks/test_files.py` on {os.cpu_count()} {platform.machine()} cores, with"
        f" Polars {pl.__version__} and PyArrow {pyarrow.__version__}.",
        "",
        f"| Rows x columns | {' | '.join(JOBS)} | Ratio to the fastest reader |",
        "|---|" + "---:|" * (len(JOBS) + 1),
    ]
    for shape in SHAPES:
        ratio = seconds[shape, ours] / min(seconds[shape, reader] for reader in readers)
        lines.append(
            f"| {shape} | {' | '.join(f'{seconds[shape, job]:.3f}' for job in JOBS)} | {ratio:.2f} |"
        )
    return "\n".join(lines) + "\n"
