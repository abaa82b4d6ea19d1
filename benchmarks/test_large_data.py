"""Certifying and solving 4 GB of data, beside the time that it takes only to read it.

    pytest benchmarks/test_large_data.py

This also writes reports/large-data.md. It needs Linux, and 10 GB in the temporary folder while it runs.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest

from benchmarks.large_data_jobs import JOBS

PARTS, PART_ROWS, WIDTH = 100, 50_000, 101
MOST_MEMORY, DISK_NEEDED = 10**9, 10 * 10**9
ROOT = Path(__file__).parents[1]
REPORT = ROOT / "reports" / "large-data.md"
FORMATS = {"npy": ".npy", "parquet": "Parquet"}
CASES = [(suffix, job) for suffix in FORMATS for job in JOBS if suffix == "parquet" or "Dask" not in job]
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "DASK_NUM_WORKERS"), "1"
)


def generate(folder):
    """The last column is y. The quarter is the first quarter of the whole."""
    rng, names = np.random.default_rng(0), [f"x{j}" for j in range(WIDTH)]
    arrays = {}
    for size, parts in (("quarter", PARTS // 4), ("whole", PARTS)):
        (folder / f"{size}.parquet").mkdir()
        arrays[size] = np.lib.format.open_memmap(
            folder / f"{size}.npy", "w+", float, (parts * PART_ROWS, WIDTH)
        )
    for part in range(PARTS):
        columns = rng.random((WIDTH, PART_ROWS))
        columns[1:-1] += 0.6 * columns[:-2]
        columns[-1] += columns[:-1:5].sum(axis=0)
        file, rows = (
            folder / "whole.parquet" / f"{part}.parquet",
            slice(part * PART_ROWS, (part + 1) * PART_ROWS),
        )
        pyarrow.parquet.write_table(pyarrow.table(list(columns), names), file, use_dictionary=False)
        arrays["whole"][rows] = columns.T
        if part < PARTS // 4:
            arrays["quarter"][rows] = arrays["whole"][rows]
            (folder / "quarter.parquet" / file.name).hardlink_to(file)
    for array in arrays.values():
        array.flush()


@pytest.fixture(scope="module")
def folder():
    with tempfile.TemporaryDirectory() as name:
        assert shutil.disk_usage(name).free > DISK_NEEDED, f"{name} has too little room"
        generate(Path(name))
        yield name


def test_4_gb(folder):
    measured = {}
    for case in CASES:
        command = [sys.executable, "-m", "benchmarks.large_data_jobs", folder, *case]
        measured[case] = json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | ONE_THREAD))
    REPORT.write_text(report(measured))
    assert [case for case in CASES if measured[case]["peak"] >= MOST_MEMORY] == []


def report(measured):
    lines = [
        "# Certifying and solving 4 GB of data",
        "",
        f"{PARTS * PART_ROWS:,} rows of {WIDTH - 1} features and y in float64: one .npy file in C order,",
        f"and a folder of {PARTS} Parquet files. Each job runs on one thread in a process of its own. It",
        "opens the data, checks every cell and ends in a proof of optimality. Start-up is left out. Peak",
        "memory is the whole process's, mapped pages included. `read only` does nothing with what it reads:",
        "a .npy file goes into one reused buffer, and Parquet through PyArrow's batches.",
        "",
        f"Made by `pytest benchmarks/test_large_data.py` on {platform.machine()}, with NumPy {np.__version__}"
        f" and PyArrow {pyarrow.__version__}.",
        "",
        "## From the system's file cache",
        "",
        "Seconds of processor time. Here `read only` of a .npy file is just a copy within memory.",
        "",
        "| Format | Job | 1 GB | 4 GB | 4 GB / 1 GB | 4 GB / read only | Peak MB |",
        "|---|---|---:|---:|---:|---:|---:|",
    ]
    for (suffix, job), found in measured.items():
        quarter, whole, read = found["quarter"], found["whole"], measured[suffix, "read only"]["whole"]
        lines.append(
            f"| {FORMATS[suffix]} | `{job}` | {quarter:.2f} | {whole:.2f} | {whole / quarter:.1f}"
            f" | {whole / read:.1f} | {found['peak'] / 1e6:.0f} |"
        )
    lines += [
        "",
        "## From disk",
        "",
        "Seconds by the clock. The 4 GB are dropped from the cache before each job; its second pass may",
        "find them there again.",
        "",
        "| Format | `read only` | `lassocert certify` | Ratio |",
        "|---|---:|---:|---:|",
    ]
    for suffix, name in FORMATS.items():
        read, ours = (measured[suffix, job]["disk"] for job in ("read only", "lassocert certify"))
        lines.append(f"| {name} | {read:.2f} | {ours:.2f} | {ours / read:.1f} |")
    return "\n".join(lines) + "\n"
