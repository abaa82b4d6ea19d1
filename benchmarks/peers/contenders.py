"""Who is timed, and the processes that they run in."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.peers.cells import load

ROOT = Path(__file__).parents[2]
ADELIE_VARIABLE = "ADELIE_PYTHON"
REPEAT_FOR = 0.03  # Seconds. A quick call is repeated this long, and its best time counts.
TWICE_UNDER = 0.3  # Seconds. A first call pays for fresh memory, which matters below this.
STEPS = 10


@dataclass(frozen=True)
class Contender:
    name: str
    library: str
    call: str
    gap_power: int | None = 1
    """Its tolerance goes roughly as this power of the gap. None if it has no tolerance."""
    needs_gram: bool = False
    dense_only: bool = False
    stepped: bool = False
    """Reaches one lam by a short path from lambda_max, as its manual advises."""

    def takes(self, cell):
        X, _ = load(cell.data)
        return not (
            (self.dense_only and sparse.issparse(X))
            or (self.needs_gram and X.shape[1] > 2000)
            or (self.stepped and len(cell.lams) > 1)
        )


OURS = Contender("lassocert", "lassocert", "lassocert")
PEERS = {
    peer.name: peer
    for peer in (
        Contender("adelie", "adelie", "adelie", 2),
        Contender("sklearn_gram", "scikit-learn", "sklearn_gram", needs_gram=True, dense_only=True),
        Contender("sklearn_lars", "scikit-learn", "sklearn_lars", None, dense_only=True),
        Contender("sklearn", "scikit-learn", "sklearn"),
        Contender("celer", "celer", "celer"),
        Contender("skglm", "skglm", "skglm"),
        Contender("adelie_stepped", "adelie", "adelie", 2, stepped=True),
        Contender("glmnet", "glmnet", "naive", 2),
        Contender("glmnet_covariance", "glmnet", "covariance", 2, dense_only=True),
        Contender("glmnet_stepped", "glmnet", "naive", 2, stepped=True),
    )
}


def python_of(library):
    if library != "adelie":
        return sys.executable
    if ADELIE_VARIABLE not in os.environ:
        raise RuntimeError(
            f"set {ADELIE_VARIABLE} to the Python of an environment with adelie and NumPy 1.26"
        )
    return os.environ[ADELIE_VARIABLE]


class Bench(ExitStack):
    """One process for each library, started on first use, and the folder through which they get the data."""

    def __init__(self):
        super().__init__()
        self._scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._workers = {}
        self.last_coef = None

    def run(self, contender, cell, tol, *, threads=1, cap=None):
        """Seconds, as the worker's own clock saw them, and the worst gap.

        With `cap`, the seconds are CPU time, and a trial that uses more than `cap` gives (None, None).
        """
        X, _ = load(cell.data)
        file = self._scratch / "answers"
        lams = np.geomspace(cell.lam_max, cell.lams[0], STEPS + 1)[1:] if contender.stepped else cell.lams
        request = {
            "call": contender.call,
            "folder": str(self._folder(cell.data)),
            "n": X.shape[0],
            "p": X.shape[1],
            "lams": lams.tolist(),
            "intercept": cell.intercept,
            "folds": cell.folds,
            "tol": tol,
            "threads": threads,
            "cap": cap,
            "repeat_for": REPEAT_FOR,
            "twice_under": TWICE_UNDER,
            "answers": str(file),
        }
        worker = self._worker(contender.library)
        print(json.dumps(request), file=worker.stdin, flush=True)
        if not (reply := worker.stdout.readline()):
            del self._workers[contender.library]
            raise RuntimeError(f"{contender.name} died on {cell.id}")
        seconds = json.loads(reply)
        if seconds is None:
            return seconds, None
        answers = np.fromfile(file).reshape(-1, X.shape[1] + 1)
        if len(answers) != len(lams) * max(cell.folds, 1):
            return seconds, np.inf  # It gave up part of the way along the path.
        self.last_coef = answers[-1, 1:]
        return seconds, cell.worst_gap(answers[-1:] if contender.stepped else answers)

    def _folder(self, data):
        folder = self._scratch / data
        if not folder.exists():
            folder.mkdir()
            X, y = load(data)
            y.tofile(folder / "y")
            (X.data if sparse.issparse(X) else X.T).tofile(folder / "X")
            if sparse.issparse(X):
                X.indices.astype(np.int32).tofile(folder / "indices")
                X.indptr.astype(np.int32).tofile(folder / "indptr")
        return folder

    def _worker(self, library):
        if library not in self._workers:
            if library == "glmnet":
                command = ["Rscript", "benchmarks/peers/worker.R"]
            else:
                command = [python_of(library), "-m", "benchmarks.peers.worker"]
            self._workers[library] = self.enter_context(
                subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
        return self._workers[library]
