"""A quick look while tuning: lassocert alone, against the CPU times that the search stored.

    python -m benchmarks.peers.ours [PATTERN] [--threads N] [--search]

PATTERN is a regular expression for cell ids, such as "dense.*origin-1e-08". The untuned cells are never run.
"""

import argparse
import re
from collections import defaultdict
from functools import partial
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks.peers.cells import CELLS
from benchmarks.peers.contenders import OURS, Bench
from benchmarks.peers.search import loosest, read_settings


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--search", action="store_true", help="find the loosest tol; otherwise tol is the accuracy"
    )
    options = parser.parse_args()
    settings, ratios = read_settings(), defaultdict(list)
    with Bench() as bench, threadpool_limits(1):
        for cell in CELLS:
            if cell.group == "untuned" or not re.search(options.pattern, cell.id):
                continue
            trial = partial(bench.run, OURS, cell, threads=options.threads)
            tol = loosest(trial, OURS, cell.accuracy)[0] if options.search else cell.accuracy
            seconds, gap = min(trial(tol), trial(tol))
            line = (
                f"{cell.id:<46}{1000 * seconds:9.2f} ms  gap {gap:8.1e}{'  MISSED' * (gap > cell.accuracy)}"
            )
            if peers := settings.get(cell.id):
                name = min(peers, key=lambda name: peers[name]["cpu_ms"])
                ratio = peers[name]["cpu_ms"] / (1000 * seconds)
                ratios[cell.group, cell.accuracy].append(ratio)
                line += f"{ratio:7.1f}x  {name} {peers[name]['cpu_ms']:g} ms"
            print(line, flush=True)
    for (group, accuracy), values in ratios.items():
        print(f"{group} at {accuracy:.0e}: geomean {geometric_mean(values):.1f}x, least {min(values):.1f}x")


if __name__ == "__main__":
    main()
