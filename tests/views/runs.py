"""Small runs and made-up results for the views to show."""

from pathlib import Path

import numpy as np

import lassocert as lc
from lassocert.conformance.record import Report
from lassocert.conformance.result import Finding, Result

DATA = Path(__file__).with_name("data")
RECORD, BASELINE = DATA / "record-1.json", DATA / "baseline-1.json"
TIE, EASY, OTHER = "seen/identity-tie", "closed-form/textbook-lam-1.2", "closed-form/textbook-lam-0.5"
MARKUP = (
    "</pre></script><img src=x onerror=\"document.title='ran'\"> ]]> &amp; | `a` *b* _c_ [d](e)"
    " $f$ @g :tada: www.h.org"
)
UNPRINTABLE = "\x00\x1b[2J\ud800\u202e"

SOLVER_SOURCE = '''
import os

import numpy as np


def mine(X, y, lam, *, fit_intercept):
    """Right on orthogonal columns, except without an intercept. FAULT breaks or mends it."""
    fault = os.environ.get("FAULT")
    if fault == "declines":
        raise NotImplementedError("not today")
    pull = X.T @ y / len(y)
    coef = np.sign(pull) * np.maximum(abs(pull) - lam, 0) / (X * X).mean(axis=0)
    if not fit_intercept and fault != "mended":
        coef[0] += 1
    return coef * (1 + {"wrong": 0.5, "sloppy": 1e-7}.get(fault, 0)), 0.0
'''


def result(case=EASY, verdict="right", error=1e-14, level="core", rule="kkt", floor=1e-15, **fields):
    figures = {} if error is None else {"excess": error**2, "kkt": error, "fit_error": error, "floor": floor}
    findings = () if verdict in ("right", "inconclusive") else (Finding(rule, f"It missed {rule}."),)
    return Result(case, "default", level, "a fault", verdict, findings, figures, **fields)


def run(*results, name="mine"):
    return Report(lc.Solver(name), results, 1, {"arguments": [name]})


def saying(words):
    """A failed run whose solver puts `words` wherever it can."""

    def solver(X, y, lam):
        if lam == 0.5:
            raise ValueError(words)
        return lc.Answer(np.ones(X.shape[1]), warnings=[words])

    return lc.check(lc.declare(solver, name=words, versions={words: words}), cases=[EASY, OTHER])
