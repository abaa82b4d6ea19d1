"""A script that repeats one call of a solver, for its maintainers, who do not have lassocert."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lassocert.conformance import adapters, protocol
from lassocert.conformance.exchange import Request
from lassocert.conformance.solver import Solver
from lassocert.reports.reproduction import literal, problem_source

_ADAPTERS = Path(adapters.__file__).parent
_CLASS = {"is_class": True, "strength": "alpha", "fit_keywords": ["sample_weight"]}
# These adapters wrap an estimator, so they have no function to copy.
_ESTIMATORS = {
    "sklearn": "sklearn.linear_model:ElasticNet",
    "sklearn-lars": "sklearn.linear_model:LassoLars",
    "celer": "celer:ElasticNet",
}
_ANSWER = "def Answer(coef=None, intercept=0.0, **claims):\n    return coef, intercept, claims"


@dataclass(frozen=True)
class Origin:
    """How the solver was named: by a spec of `as_solver`, or by a command."""

    spec: str | None = None
    command: Sequence[str] = ()
    estimator: Mapping[str, Any] | None = None
    runtime: Mapping[str, str] | None = None
    """These two come from the greeting of the Python worker."""


def script(
    origin: Origin, solver: Solver, asked: Request, expected: tuple[Any, float] | None
) -> tuple[str, str]:
    """The language and the source. It prints what the solver returns for `asked`, and then `expected`."""
    taken = {name: value for name, value in asked.all_options.items() if name in solver.options}
    shown = "" if expected is None else f"{literal(expected[0])}, {literal(expected[1])}"
    known = adapters.KNOWN.get(origin.spec or "")
    if known and known.source.endswith(".R"):
        return "r", _in_r(known.source, asked, taken, shown)
    if origin.spec is None:
        return "python", _through_protocol(origin.command, asked, shown)
    imports, call = _python_call(origin, origin.spec, asked, taken)
    data = problem_source(replace(asked, options={})).removesuffix("\noptions = {}")
    blocks = ["\n".join(["import numpy as np", *["import scipy.sparse"] * bool(asked.sparse)]), imports]
    return "python", "\n".join([*blocks, "", data, "", call, f'print("expected", {shown})']) + "\n"


def _python_call(origin: Origin, spec: str, asked: Request, taken: dict[str, Any]) -> tuple[str, str]:
    keywords = {**taken, **({} if asked.tol is None else {"tol": asked.tol})}
    if spec in _ESTIMATORS:
        return _estimator_call(_ESTIMATORS[spec], _CLASS, _as_adapted(spec, asked, keywords), asked)
    if origin.estimator:
        return _estimator_call(spec, origin.estimator, keywords, asked)
    if ":" in spec:
        imports, name = _imported(spec)
    elif copied := _adapter_function(spec):
        imports, name = copied, "fit"
        keywords = {key: value for key, value in keywords.items() if key == "tol" or key in asked.options}
    else:
        imports, name = "from lassocert.conformance.loading import as_solver", f"as_solver({spec!r})"
    return imports, f'print("returned", {name}(X, y, lam{_keywords(keywords, asked)}))'


def _as_adapted(spec: str, asked: Request, keywords: dict[str, Any]) -> dict[str, Any]:
    if spec == "sklearn" and asked.tier == "tight":
        from lassocert.conformance.adapters.sklearn import TIGHT_MAX_ITER

        return {**keywords, "max_iter": TIGHT_MAX_ITER}
    return {"weights" if key == "penalty_factor" else key: value for key, value in keywords.items()}


def _estimator_call(
    spec: str, estimator: Mapping[str, Any], keywords: dict[str, Any], asked: Request
) -> tuple[str, str]:
    imports, name = _imported(spec)
    given = {key: value for key, value in keywords.items() if value is not None}
    for_fit = {key: given.pop(key) for key in estimator["fit_keywords"] if key in given}
    settings = f"{estimator['strength']}=lam{_keywords(given, asked)}"
    made = f"{name}({settings})" if estimator["is_class"] else f"{name}\nvars(model).update({settings})"
    return imports, (
        f"model = {made}\nmodel.fit(X, y{_keywords(for_fit, asked)})\n"
        'print("returned", model.coef_.tolist(), model.intercept_)'
    )


def _imported(spec: str) -> tuple[str, str]:
    where, _, name = spec.rpartition(":")
    top = name.partition(".")[0]
    if not where.endswith(".py"):
        return f"from {where} import {top}", name
    folder = str(Path(where).parent)
    return (
        f"import runpy, sys\n\nsys.path.append({folder!r})\n{top} = runpy.run_path({where!r})[{top!r}]",
        name,
    )


def _keywords(values: Mapping[str, Any], asked: Request) -> str:
    cast = ", dtype=np.float32" * (asked.dtype == "float32")
    return "".join(
        f", {name}={f'np.array({literal(value)}{cast})' if np.ndim(value) else literal(value)}"
        for name, value in values.items()
    )


def _adapter_function(name: str) -> str | None:
    """The adapter's `fit` and all that it uses, so that the script makes the very call that was judged."""
    if name not in adapters.KNOWN:
        return None
    source = (_ADAPTERS / f"{adapters.KNOWN[name].source.partition(':')[0]}.py").read_text(encoding="utf-8")
    statements = ast.parse(source).body
    if not any(
        isinstance(statement, ast.FunctionDef) and statement.name == "fit" for statement in statements
    ):
        return None
    wanted, kept = {"fit"}, []
    while found := [item for item in statements if item not in kept and _bound(item) & wanted]:
        kept += found
        wanted |= {node.id for item in found for node in ast.walk(item) if isinstance(node, ast.Name)} - {
            "np"
        }
    parts = []
    for statement in sorted(kept, key=statements.index):
        text = _ANSWER if "Answer" in _bound(statement) else ast.unparse(statement)
        parts.append(f"\n{text}" if text.startswith(("def", "@")) else text)
    return "\n".join(parts)


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name for alias in statement.names}
    nodes = ast.walk(statement)
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _through_protocol(command: Sequence[str], asked: Request, shown: str) -> str:
    request = protocol.line(protocol.question(asked, "bug")).decode()
    return (
        f"import subprocess\n\nrequest = {request!r}\n\n"
        f'subprocess.run({list(command)!r}, input=request, text=True)\nprint("expected", {shown})\n'
    )


def _in_r(file: str, asked: Request, taken: dict[str, Any], shown: str) -> str:
    """The adapter up to its call of `serve`, and then one call of its `fit`."""
    adapter = (_ADAPTERS / file).read_text(encoding="utf-8")
    body = adapter.partition('source(Sys.getenv("LASSOCERT_SERVE_R"))')[2].partition("\nserve(")[0].strip()
    X = f"matrix({_r(asked.X)}, nrow = {len(asked.X)}, byrow = TRUE)"
    stored = f'as(as({X}, "generalMatrix"), "CsparseMatrix")' if asked.sparse else X
    keywords = {**taken, "tol": asked.tol, "predict_at": None}
    listed = ", ".join(f"{name} = {_r(value)}" for name, value in keywords.items())
    return (
        f"{body}\n\nX <- {stored}\ny <- {_r(asked.y)}\n"
        f'str(fit(X, y, {_r(asked.lam)}, {listed}), digits.d = 17)\nwriteLines("expected {shown}")\n'
    )


def _r(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    return f"c({', '.join(map(repr, value.ravel().tolist()))})" if np.ndim(value) else repr(value)
