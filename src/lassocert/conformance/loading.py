"""From whatever names a solver to a `Solver`."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from lassocert.conformance import adapters
from lassocert.conformance.estimator import from_estimator
from lassocert.conformance.solver import Solver, declare


def as_solver(solver: Any) -> Solver:
    """From a Solver, a function, an estimator or its class, a known name, `module:name` or `file.py:name`."""
    if isinstance(solver, str):
        return as_solver(find(solver))
    if isinstance(solver, Solver):
        return solver
    if hasattr(solver, "fit"):
        return from_estimator(solver)
    if callable(solver):
        return declare(solver)
    raise ValueError(f"a solver is a function, an estimator or a name, not {type(solver).__name__}")


def find(spec: str) -> Any:
    """The object that `spec` names."""
    where, colon, name = spec.rpartition(":")
    if spec.endswith(".py"):
        raise ValueError(f"name the solver in that file too, as in {spec}:my_lasso")
    if not colon:
        return adapters.load(spec)
    if where.endswith(".py") and not Path(where).is_file():
        raise FileNotFoundError(f"there is no file {where}")
    try:
        module = _run_file(Path(where)) if where.endswith(".py") else _import(where)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {where}: {type(error).__name__}: {error}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise ValueError(f"{where} has nothing named {name!r}") from None


def _import(name: str) -> ModuleType:
    """Search the current folder too, as `python -m` does."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    """The file can import its neighbours, and never takes the place of a module of the same name."""
    folder = str(path.resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)
    name = f"_checked_{path.stem}"
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
