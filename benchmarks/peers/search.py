"""Finding each peer's loosest setting that reaches a cell's accuracy.

    python -m benchmarks.peers.search [PATTERN]

searches the cells whose id matches, and stores the peers that are near the fastest in settings.json.
It counts CPU time on one thread (Linux only).
"""

import json
import math
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.peers.cells import ACCURACIES, CELLS
from benchmarks.peers.contenders import PEERS, REPEAT_FOR, TWICE_UNDER, Bench
from lassocert.support.atomic import write_text

SETTINGS = Path(__file__).with_name("settings.json")
FAR_BEHIND = 2.5  # More than a second thread can win back.
FAR_BEHIND_IF_SLOW = 1.5  # Slow cells are spent in serial coordinate descent, and in most of the run's time.
SLOW = 0.5
MOST_KEPT = 3
LONGEST_TRIAL = 5.0
TIGHTEST = 56


def tolerance(step):
    """Settings go in half decades."""
    return float(f"{10 ** (-step / 2):.1g}")


def step_of(tol):
    return round(-2 * math.log10(tol))


def far_behind(fastest):
    return fastest * (FAR_BEHIND if fastest < SLOW else FAR_BEHIND_IF_SLOW)


def loosest(trial, contender, accuracy, first=None, limit=math.inf):
    """The loosest tolerance that reaches `accuracy` and its seconds, or None and seconds that were too few.

    `trial(tol)` gives seconds and the gap, or Nones if it was stopped. A miss slower than `limit` ends it.
    """
    power = contender.gap_power
    step = min(step_of(first or accuracy ** (power or 1)), TIGHTEST)
    missed, enough = 0, TIGHTEST + 1  # The answer is a step above `missed`, and at most `enough`.
    best = None, math.inf
    while missed + 1 < enough:
        seconds, gap = trial(tolerance(step))
        if seconds is None:
            break
        if gap <= accuracy:
            best = tolerance(step), min(seconds, best[1])
            if power is None:
                break
            # An answer far better than was asked says little about how much slack there is.
            enough, step = step, step - max(1, min(4, step_of(max(gap, 1e-300) / accuracy)) * power)
        elif seconds > limit or power is None:
            return best if best[0] else (None, seconds if power else math.inf)
        else:
            missed, step = step, step + max(1, min(8, step_of(accuracy / min(gap, 1))) * power)
        if not missed < step < enough:
            step = (missed + enough + 1) // 2
    return best if best[0] else (None, limit)


def search_cell(bench, cell, known):
    """{peer: (tol, seconds)}. The results in `known`, for other cells, guide and bound the search."""
    twin = known.get(replace(cell, intercept=False), {})
    easier = known.get(replace(cell, accuracy=max(ACCURACIES)), {})
    path = known.get(replace(cell, group="path"), {})
    guide = twin or path or easier or next((known[c] for c in reversed(known) if c.data == cell.data), {})
    names = contending(path) or [name for name, peer in PEERS.items() if peer.takes(cell)]
    found, fastest = {}, math.inf
    for name in sorted(names, key=lambda name: (not guide.get(name, [0])[0], guide.get(name, (0, 0))[1])):
        peer, limit = PEERS[name], min(far_behind(fastest), LONGEST_TRIAL)
        at_least = max(other.get(name, (None, 0))[1] for other in (twin, easier))
        if at_least >= min(1.25 * fastest, limit):  # An intercept or a smaller gap only adds work.
            found[name] = None, at_least
            continue
        first = (twin or path).get(name, [None])[0]
        if first is None and (tol := easier.get(name, [None])[0]):
            first = tol * (cell.accuracy / max(ACCURACIES)) ** (peer.gap_power or 1)
        trial = partial(bench.run, peer, cell, cap=1.1 * limit + 2 * REPEAT_FOR + 2 * min(limit, TWICE_UNDER))
        found[name] = loosest(trial, peer, cell.accuracy, first, limit)
        if found[name][0]:
            fastest = min(fastest, found[name][1])
    return found


def contending(found):
    reached = sorted((seconds, name, tol) for name, (tol, seconds) in found.items() if tol)
    return {
        name: {"tol": tol, "cpu_ms": float(f"{1000 * seconds:.3g}")}
        for seconds, name, tol in reached[:MOST_KEPT]
        if seconds <= far_behind(reached[0][0])
    }


def read_settings():
    return json.loads(SETTINGS.read_text())


def main(pattern=""):
    known = {}
    with Bench() as bench, threadpool_limits(1):
        for cell in CELLS:
            if re.search(pattern, cell.id):
                known[cell] = search_cell(bench, cell, known)
                settings = read_settings() | {cell.id: contending(known[cell])}
                print(cell.id, settings[cell.id], flush=True)
                lines = (f'"{c.id}": {json.dumps(settings[c.id])}' for c in CELLS if c.id in settings)
                write_text(SETTINGS, "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
