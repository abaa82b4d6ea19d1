"""A run of all of this writes reports/timings.md."""

import time
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import lassocert as lc
from benchmarks.timings import commands, report
from benchmarks.timings.functions import EXACT, IN_FLOAT64, TABLES, VARIANTS, job_of

FUNCTIONS = [
    (name, shape, variant)
    for names, shape in TABLES
    for variant in VARIANTS
    for name in names
    if (name, variant) != ("exact_path", "elastic net")
]
START_UP = ["First solve after installation", "A solve in a later process"]
ON_DATA = [(line, shape) for shape in commands.SHAPES for line in commands.ON_DATA]
SECONDS_EACH = 0.2


@pytest.fixture(scope="module")
def results():
    seconds, notes = {}, {"start-up": START_UP}
    yield seconds, notes
    if len(seconds) == len(FUNCTIONS) + len(START_UP) + len(commands.ON_SOLVERS) + len(ON_DATA):
        report.write(seconds, notes)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "test_lasso.py").write_text(commands.PLUGIN_TEST)
    return folder


def memory_share(job):
    X = job.problem().X
    tracemalloc.start()
    lc.solve(job.problem())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / (X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes)


@pytest.mark.parametrize(("name", "shape", "variant"), FUNCTIONS, ids=str)
def test_function(benchmark, results, name, shape, variant):
    (seconds, notes), job, function = results, job_of(shape, variant), (IN_FLOAT64 | EXACT)[name]
    if name == "verify":
        job.save()
    started = time.perf_counter()
    function(job)
    rounds = int(np.clip(SECONDS_EACH / (time.perf_counter() - started), 2, 100))
    benchmark.pedantic(function, (job,), rounds=rounds)
    seconds[name, shape, variant] = benchmark.stats["min"]
    if (shape, variant) not in notes:
        notes[shape, variant] = np.count_nonzero(job.fit.coef), f"{memory_share(job):.2f}"


@pytest.mark.parametrize("name", START_UP)
def test_start_up(benchmark, results, folder, name):
    command = ["python", "-c", commands.FIRST_SOLVE]
    benchmark.pedantic(lambda: commands.run(command, folder, NUMBA_CACHE_DIR=str(folder / "compiled")))
    results[0][name] = benchmark.stats["min"]


@pytest.mark.parametrize(("line", "status"), commands.ON_SOLVERS.items())
def test_command_on_a_solver(benchmark, results, folder, line, status):
    benchmark.pedantic(commands.run, (line, folder, status), rounds=2)
    results[0][line] = benchmark.stats["min"]


@pytest.mark.parametrize(("line", "shape"), ON_DATA, ids=str)
def test_command_on_data(benchmark, results, folder, line, shape):
    data, lam = commands.write_data(folder, shape)
    benchmark.pedantic(commands.run, (line.replace("DATA", data).replace("LAM", lam), folder), rounds=2)
    results[0][line, shape] = benchmark.stats["min"]
