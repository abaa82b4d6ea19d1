"""mlpack's LARS. It has no tolerance to set, and its only signal is a line printed by C++."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from mlpack import lars_train

from lassocert.conformance.adapters import versions
from lassocert.conformance.exchange import Answer
from lassocert.conformance.solver import Solver, declare


def mlpack() -> Solver:
    tolerances = {"default": None, "tight": None}
    return declare(
        fit, name="mlpack", tolerances=tolerances, convention="n-1,centred-sd", versions=versions("mlpack")
    )


def fit(
    X: Any,
    y: Any,
    lam: float,
    *,
    fit_intercept: bool = True,
    standardize: bool = False,
    l1_ratio: float = 1.0,
) -> Answer:
    total = len(y) * lam  # Its loss is RSS / 2.
    if np.isinf(total) and np.isfinite(lam):
        raise NotImplementedError("n lam is too large for float64")
    with _printed_lines() as said:
        model = lars_train(
            input_=X,
            responses=y,
            lambda1=float(total * l1_ratio),
            lambda2=float(total * (1 - l1_ratio)),
            no_intercept=not fit_intercept,
            no_normalize=not standardize,
            copy_all_inputs=True,
        )["output_model"]
    (stored,) = model.get_cpp_params().values()
    last = stored["selectedIndex"]
    return Answer(stored["betaPath"][last]["elem"], stored["interceptPath"][last], warnings=said)


@contextmanager
def _printed_lines() -> Iterator[list[str]]:
    """What compiled code prints goes to the file descriptors, past `sys.stdout` and `sys.stderr`."""
    lines: list[str] = []
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with tempfile.TemporaryFile() as capture:
        try:
            for descriptor in saved:
                os.dup2(capture.fileno(), descriptor)
            yield lines
        finally:
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)
        capture.seek(0)
        text = re.sub(r"\x1b\[[0-9;]*m", "", capture.read().decode(errors="replace"))
    lines.extend(filter(None, text.splitlines()))
