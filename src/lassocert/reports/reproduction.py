"""Python source that repeats one case."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from lassocert.conformance.exchange import Request
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.support.text import printable


def script(report: Report, result: Result) -> str:
    """The exact data of a result that missed a rule, with the true answer and the one that came back."""
    evidence = result.evidence
    if evidence is None:
        raise ValueError(f"{result.id} missed no rule, so the record keeps no data for it")
    request, answer = evidence.request, evidence.answer
    lines = ["import numpy as np", *(["import scipy.sparse"] if request.sparse else []), ""]
    named = {*report.solver.options, *request.options}
    options = {name: value for name, value in request.all_options.items() if name in named}
    lines += [problem_source(replace(request, options=options)), ""]
    if evidence.coef is None:
        lines.append("expected = None  # Only a refusal or a warning is right.")
    else:
        which = "the only solution" if evidence.unique else "one solution"
        lines.append(f"expected = {literal(evidence.coef)}, {literal(evidence.intercept)}  # {which}")
    if answer.coef is not None:
        lines.append(f"returned = {literal(answer.coef)}, {literal(answer.intercept or 0.0)}")
    call = (
        "solver(X, y, lam, **options)"
        if request.tol is None
        else f"solver(X, y, lam, tol={request.tol}, **options)"
    )
    remarks = [f"The call: {call}", result.reason, f"Judge it again: {report.rerun(result)}"]
    if report.solver.convention:
        remarks.insert(1, f"This is the canonical problem; the solver follows {report.solver.convention}.")
    return "\n".join([*lines, *(f"# {printable(' '.join(remark.split()))}" for remark in remarks)]) + "\n"


def problem_source(request: Request) -> str:
    """Assignments to X, y, lam and options, which need `np`, and `scipy.sparse` if X is sparse."""
    X = _array(request.X, request.dtype)
    options = ", ".join(
        f"{name!r}: {_array(value, request.dtype) if np.ndim(value) else literal(value)}"
        for name, value in request.options.items()
    )
    if request.sparse:
        X = f"scipy.sparse.{'csr' if request.sparse == 'csr' else 'csc'}_matrix({X})"
    y = _array(request.y, request.dtype)
    return f"X = {X}\ny = {y}\nlam = {literal(request.lam)}\noptions = {{{options}}}"


def literal(value: Any) -> str:
    """Source that reads back as the same floats."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f"{'-' * (value < 0)}np.{abs(value)}"
    return repr(value)


def _array(values: np.ndarray, dtype: str) -> str:
    cast = ", dtype=np.float32" if dtype == "float32" else ""
    if not values.size:
        return f"np.empty({values.shape}{cast})"
    if values.ndim == 1:
        return f"np.array({literal(values)}{cast})"
    rows = "".join(f"    {literal(row)},\n" for row in values)
    return f"np.array([\n{rows}]{cast})"
