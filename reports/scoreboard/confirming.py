"""Repeating each `wrong` with no lassocert in the process, and judging what that prints."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lassocert.conformance.cases import select
from lassocert.conformance.exchange import Answer
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.conformance.runner import pose, run_case
from lassocert.conformance.translation import translate
from reports.scoreboard.scripts import script

_NEXT = "--- next script ---"
_SECONDS = 900

# Each runs the scripts that it is given in one process, since starting takes longer than solving.
_PYTHON_LOOP = f"""
import runpy, sys, traceback, warnings
warnings.showwarning = lambda message, *_: print("warning:", " ".join(str(message).split()))
for path in sys.argv[1:]:
    print("\\n{_NEXT}")
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        for unrelated in (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning):
            warnings.simplefilter("ignore", unrelated)
        try:
            runpy.run_path(path)
        except Exception:
            traceback.print_exc()
assert "lassocert" not in sys.modules
"""
_R_LOOP = f"""
options(warn = 1)
for (path in commandArgs(TRUE)) {{ cat("{_NEXT}", fill = TRUE); try(source(path, local = new.env())) }}
"""


class Repeat(NamedTuple):
    result: Result
    script: str
    printed: str
    confirmed: bool


def repeat_wrongs(report: Report, python: str) -> list[Repeat]:
    solver, cases = report.solver, {case.id: case for case in select()}
    wrongs = [result for result in report.results if result.verdict == "wrong"]
    if not wrongs:
        return []
    requests = [translate(pose(solver, cases[each.case], each.tier), solver).asked for each in wrongs]
    scripts = [script(solver.name, request) for request in requests]
    loop = ["Rscript", "-e", _R_LOOP] if solver.name == "glmnet" else [python, "-I", "-u", "-c", _PYTHON_LOOP]
    repeats = []
    for result, source, printed in zip(wrongs, scripts, _outputs(loop, scripts), strict=True):
        answer = _answer(printed)
        again = run_case(solver, cases[result.case], result.tier, lambda _, answer=answer: answer)  # type: ignore[misc]
        same_rule = again.verdict == "wrong" and again.findings[0].rule == result.findings[0].rule
        repeats.append(Repeat(result, source, printed, same_rule))
    return repeats


def _outputs(loop: list[str], scripts: list[str]) -> list[str]:
    """The first script runs twice, so that what a library prints as it loads is not taken for a warning."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"script{index}") for index in range(len(scripts))]
        for path, source in zip(paths, scripts, strict=True):
            path.write_text(source)
        finished = subprocess.run(
            [*loop, paths[0], *paths],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=folder,
            timeout=_SECONDS,
            check=True,
        )
    return [part.strip() for part in finished.stdout.split(_NEXT)[2:]]


def _answer(printed: str) -> Answer:
    """Any line but the ones that the script prints counts as a warning."""
    values, said = {}, []
    for line in filter(str.strip, printed.splitlines()):
        name, *words = line.split()
        if name in ("coef", "intercept", "gap", "lam", "converged"):
            values[name] = words
        else:
            said.append(line)
    if "intercept" not in values:
        return Answer(status="refused", message=printed)
    return Answer(
        np.array(values["coef"], float),
        float(values["intercept"][0]),
        warnings=said,
        converged={"true": True, "false": False}.get("".join(values.get("converged", ())).lower()),
        gap=float(values["gap"][0]) if "gap" in values else None,
        lam=float(values["lam"][0]) if "lam" in values else None,
    )
