"""Tells you, with proof, whether a Lasso solver is right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use, so that the command line and the pytest plugin start without NumPy or numba.
_HOME_OF = {
    "Certificate": "certificate.verdict",
    "Enclosure": "certificate.enclosure",
    "Problem": "problem",
    "certify": "join",
    "exact_path": "reference.path",
    "solve": "join",
    "solve_reference": "join",
}
__all__ = sorted(_HOME_OF)

if TYPE_CHECKING:
    from lassocert.certificate.enclosure import Enclosure as Enclosure
    from lassocert.certificate.verdict import Certificate as Certificate
    from lassocert.join import certify as certify
    from lassocert.join import solve as solve
    from lassocert.join import solve_reference as solve_reference
    from lassocert.problem import Problem as Problem
    from lassocert.reference.path import exact_path as exact_path


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'lassocert' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"lassocert.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
