"""The solvers known by name. Each module has functions that import a library and describe it."""

from __future__ import annotations

from importlib import import_module

from lassocert.conformance.solver import Solver

KNOWN = {"builtin": "builtin:builtin", "sklearn": "sklearn:descent", "sklearn-lars": "sklearn:lars"}


def load(name: str) -> Solver:
    if name not in KNOWN:
        raise ValueError(
            f"no solver is named {name!r}; give one of {', '.join(KNOWN)}, or module:name, or file.py:name"
        )
    module, _, function = KNOWN[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), function)()
