"""The timed run: lassocert and the peers that `peers.search` kept, on every cell.

A run of all of it writes reports/speed.md. Select with -k, as in `-k "NCI60 and lassocert"`.
"""

import math
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import count

import pytest
from threadpoolctl import threadpool_limits

from benchmarks.peers import report
from benchmarks.peers.cells import ACCURACIES, CELLS
from benchmarks.peers.contenders import OURS, PEERS, Bench
from benchmarks.peers.floor import floor_of
from benchmarks.peers.search import TIGHTEST, loosest, read_settings, step_of, tolerance

THREADS = (1, 2)
QUICK = 0.02  # Seconds. A call this quick gets a second round on each thread count.
SETTINGS = read_settings()
for cell in CELLS:  # A peer that is quick to the smaller gap may be the quickest to the larger one too.
    SETTINGS[cell.id] = SETTINGS[replace(cell, accuracy=min(ACCURACIES)).id] | SETTINGS[cell.id]
RUNS = [(cell, who) for cell in CELLS for who in (OURS, *(PEERS[name] for name in SETTINGS[cell.id]))]


class WorkerClock:
    """Advances only by what the workers measured, so that pipes and accuracy checks are not counted."""

    now = 0.0

    def __call__(self):
        return self.now


CLOCK = WorkerClock()


@pytest.fixture(scope="module")
def bench():
    with Bench() as bench, threadpool_limits(1):  # Idle BLAS threads spin, and would take a worker's core.
        yield bench


@pytest.fixture(scope="module")
def results():
    timings, floors = defaultdict(dict), {}
    yield timings, floors
    if sum(map(len, timings.values())) == len(RUNS):
        report.write(timings, floors)


@pytest.mark.benchmark(timer=CLOCK)
@pytest.mark.parametrize(("cell", "who"), RUNS, ids=[f"{cell.id}-{who.name}" for cell, who in RUNS])
def test_time_to_accuracy(benchmark, bench, results, cell, who):
    timings, floors = results
    if who is OURS:
        tol, expected = loosest(partial(bench.run, OURS, cell), OURS, cell.accuracy)
        assert tol is not None
    else:
        setting = SETTINGS[cell.id][who.name]
        tol, expected = setting["tol"], setting["cpu_ms"] / 1000
    rounds, times = count(), []

    def one_round():
        threads = THREADS[next(rounds) % len(THREADS)]
        # Another machine or thread count rounds differently, and may need a tighter setting.
        for step in range(step_of(tol), min(step_of(tol) + 8, TIGHTEST + 1)):
            seconds, gap = bench.run(who, cell, tolerance(step), threads=threads)
            if gap <= cell.accuracy:
                break
        assert gap <= cell.accuracy or who is not OURS
        times.append(seconds if gap <= cell.accuracy else math.inf)
        CLOCK.now += seconds

    benchmark.group = cell.id
    benchmark.pedantic(one_round, rounds=len(THREADS) * (2 if expected < QUICK else 1))
    timings[cell][who.name] = min(times)
    if who is OURS:
        floors[cell] = floor_of(cell, bench.last_coef, THREADS)
