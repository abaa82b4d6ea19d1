"""One job of the large-data benchmark, in a process of its own so that the peak memory is the job's.

python -m benchmarks.large_data_jobs FOLDER FORMAT JOB
"""

import contextlib
import io
import json
import os
import re
import sys
import time
from pathlib import Path

import lassocert as lc
from lassocert import files
from lassocert.cli import main

TARGET, LAM = "x100", 0.01


def read(data):
    """As fast as we know how: into one reused buffer, or by batches that are thrown away."""
    if data.suffix == ".npy":
        buffer = bytearray(2**20)
        with data.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
        return
    from pyarrow.parquet import ParquetFile

    for part in data.iterdir():
        for _ in ParquetFile(part, pre_buffer=False).iter_batches(10_000, use_threads=False):
            pass


def command(name, flag):
    def run(data):
        assert main([name, str(data), "--target", TARGET, "--lam", str(LAM), flag, str(fit_of(data))]) == 0

    return run


def from_file(data):
    loaded = files.read(data, TARGET)
    return lc.Problem(loaded.X, loaded.y, LAM)


def from_dask(data):
    import dask.dataframe as dd

    frame = dd.read_parquet(data)
    return lc.Problem(frame.drop(columns=TARGET), frame[TARGET].compute(), LAM)


def solving(problem_of):
    def run(data):
        assert lc.solve(problem_of(data)).certificate.verdict == "optimal"

    return run


def certifying(problem_of):
    def run(data):
        fit = json.loads(fit_of(data).read_text())
        assert lc.certify(problem_of(data), fit["coef"], fit["intercept"]).verdict == "optimal"

    return run


def fit_of(data):
    return data.with_suffix(".json")


JOBS = {
    "read only": read,
    "lassocert solve": command("solve", "--json"),
    "lassocert certify": command("certify", "--coef"),
    "lc.solve": solving(from_file),
    "lc.certify": certifying(from_file),
    "lc.solve, Dask": solving(from_dask),
    "lc.certify, Dask": certifying(from_dask),
}


def seconds(job, data, clock=time.process_time):
    start = clock()
    with contextlib.redirect_stdout(io.StringIO()):
        JOBS[job](data)
    return clock() - start


def evict(data):
    for part in data.iterdir() if data.is_dir() else [data]:
        with part.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(folder, suffix, job):
    quarter, whole = (Path(folder) / f"{size}.{suffix}" for size in ("quarter", "whole"))
    if job == "read only":  # Pages that were cached by writing map more slowly than those cached by reading.
        evict(quarter)
        evict(whole)
    else:
        seconds(job, quarter)  # Imports, and the loading of compiled code.
    rounds = 1 if "solve" in job or "Dask" in job else 2
    found = {data.stem: min(seconds(job, data) for _ in range(rounds)) for data in (quarter, whole)}
    if job in ("read only", "lassocert certify"):
        evict(whole)
        found["disk"] = seconds(job, whole, time.perf_counter)
    found["peak"] = 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    return found


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
