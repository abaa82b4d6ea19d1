"""A process that times one Python library: a JSON request a line in, its best time in seconds out.

`worker.R` serves the same requests for glmnet. `contenders.Bench.run` makes them.
"""

import json
import os
import signal
import sys
import time
import traceback
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from benchmarks.peers import calls


@cache
def read_data(folder, n, p):
    X, y = (np.fromfile(Path(folder, name)) for name in ("X", "y"))
    if not Path(folder, "indptr").exists():
        return X.reshape((n, p), order="F"), y
    indices, indptr = (np.fromfile(Path(folder, name), np.int32) for name in ("indices", "indptr"))
    return sparse.csc_matrix((X, indices, indptr), shape=(n, p)), y


@cache
def warm_up(call, is_sparse, is_path, intercept):
    """Import and compile on a toy problem. Returns the thread pools that are loaded by then."""
    X = np.asfortranarray(np.random.default_rng(0).standard_normal((40, 20)))
    lams = np.array([0.1, 0.01][: 1 + is_path])
    call(sparse.csc_matrix(X) if is_sparse else X, X.sum(axis=1), lams, intercept, 1e-8, 1)
    return ThreadpoolController()


def measure(request, call, X, y, pools, clock):
    threads, folds = request["threads"], request["folds"]
    arguments = (X, y, np.array(request["lams"]), request["intercept"], request["tol"], threads)
    solve = timed = partial(call, *arguments)
    if folds:
        splits = calls.interleaved(len(y), folds)
        solve = timed = partial(calls.cross_validate, call, *arguments, splits)
        if call is calls.lassocert:
            timed = partial(calls.lassocert_cross_validate, *arguments, splits)
        threads = 1  # They go to the folds.
    times = []
    with pools.limit(limits=threads):
        while sum(times) < request["repeat_for"] or (len(times) == 1 and times[0] < request["twice_under"]):
            started = clock()
            answer = timed()
            times.append(clock() - started)
        np.column_stack(answer or solve()).tofile(request["answers"])
    return min(times)


def capped(task, cap):
    """`task()` in a fork, which keeps what was compiled. None if it failed or used `cap` seconds of CPU."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.setitimer(signal.ITIMER_PROF, cap)
            os.write(writer, json.dumps(task()).encode())
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)
    with open(reader) as reply:
        return json.loads(reply.read() or "null")


def serve(request):
    call = getattr(calls, request["call"])
    X, y = read_data(request["folder"], request["n"], request["p"])
    pools = warm_up(call, sparse.issparse(X), False, request["intercept"])
    if len(request["lams"]) > 1:
        pools = warm_up(call, sparse.issparse(X), True, request["intercept"])
    task = partial(measure, request, call, X, y, pools)
    if request["cap"]:
        return capped(partial(task, time.thread_time), request["cap"])
    return task(time.perf_counter)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        print(json.dumps(serve(json.loads(line))), flush=True)
