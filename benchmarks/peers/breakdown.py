"""Where lassocert's time goes in one cell, on one thread."""

import cProfile
import pstats
import timeit
from functools import partial

from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.peers import calls
from benchmarks.peers.cells import load

# part: the functions, by file and name, that do it. None calls another.
PARTS = {
    "Input checks": [("model.py", "__post_init__")],
    "Passes over X": [("frame.py", "_pass")],
    "Gram": [("gram.py", "gram"), ("sketch.py", "start"), ("fold_grams.py", "__init__")],
    "Pivots, descent": [("pivoting.py", "pivot"), ("coordinate.py", "improve")],
}
HEADER = ["Total", *PARTS, "Rest", "Passes", "Read", "Full Gram"]


def breakdown(cell):
    """Seconds for each of HEADER, but a count for "Passes"."""
    X, y = load(cell.data)
    arguments = X, y, cell.lams, cell.intercept, cell.accuracy, 1
    task = partial(calls.lassocert, *arguments)
    if cell.folds:
        task = partial(calls.lassocert_cross_validate, *arguments, calls.interleaved(len(y), cell.folds))
    is_tall = len(y) > 2 * X.shape[1] and not sparse.issparse(X)
    with threadpool_limits(1):
        total = _best(task)
        stats = min((_profile(task) for _ in range(3)), key=lambda stats: stats.total_tt).stats
        floors = _best(lambda: X.T @ y), _best(lambda: X.T @ X) if is_tall else None
    found = {(file.rpartition("/")[2], name): row for (file, _, name), row in stats.items()}
    parts = [sum(found[key][3] for key in keys if key in found) for keys in PARTS.values()]
    return total, *parts, max(total - sum(parts), 0), found["frame.py", "_pass"][0], *floors


def _best(task):
    return min(timeit.repeat(task, number=1, repeat=4))


def _profile(task):
    profile = cProfile.Profile()
    profile.runcall(task)
    return pstats.Stats(profile)
