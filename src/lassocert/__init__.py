"""Tells you, with proof, whether a Lasso solver is right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names load on first use, so that the command line and the pytest plugin start without NumPy or numba.
_HOME_OF = {
    "Answer": "conformance.exchange",
    "Certificate": "certificate.verdict",
    "Enclosure": "certificate.enclosure",
    "Problem": "problem",
    "Promise": "conformance.solver",
    "Report": "conformance.record",
    "Solver": "conformance.solver",
    "certify": "join",
    "check": "conformance.runner",
    "coefficient_errors": "accuracy",
    "cross_validate": "paths",
    "declare": "conformance.solver",
    "diagnose": "conformance.diagnosis",
    "exact_path": "reference.path",
    "from_command": "conformance.driver",
    "fuzz": "conformance.fuzzing",
    "plot_convergence": "reports.path_plots",
    "plot_cross_validation": "reports.path_plots",
    "plot_path": "reports.path_plots",
    "save_certificate": "archive",
    "solution_set": "accuracy",
    "plot_kkt": "reports.study_plots",
    "plot_study": "reports.study_plots",
    "study": "conformance.studies.run",
    "solve": "join",
    "solve_path": "paths",
    "solve_reference": "join",
    "verify": "archive",
}
__all__ = sorted(_HOME_OF)

if TYPE_CHECKING:
    from lassocert.accuracy import coefficient_errors as coefficient_errors
    from lassocert.accuracy import solution_set as solution_set
    from lassocert.archive import save_certificate as save_certificate
    from lassocert.archive import verify as verify
    from lassocert.certificate.enclosure import Enclosure as Enclosure
    from lassocert.certificate.verdict import Certificate as Certificate
    from lassocert.conformance.diagnosis import diagnose as diagnose
    from lassocert.conformance.driver import from_command as from_command
    from lassocert.conformance.exchange import Answer as Answer
    from lassocert.conformance.fuzzing import fuzz as fuzz
    from lassocert.conformance.record import Report as Report
    from lassocert.conformance.runner import check as check
    from lassocert.conformance.solver import Promise as Promise
    from lassocert.conformance.solver import Solver as Solver
    from lassocert.conformance.solver import declare as declare
    from lassocert.conformance.studies.run import study as study
    from lassocert.join import certify as certify
    from lassocert.join import solve as solve
    from lassocert.join import solve_reference as solve_reference
    from lassocert.paths import cross_validate as cross_validate
    from lassocert.paths import solve_path as solve_path
    from lassocert.problem import Problem as Problem
    from lassocert.reference.path import exact_path as exact_path
    from lassocert.reports.path_plots import plot_convergence as plot_convergence
    from lassocert.reports.path_plots import plot_cross_validation as plot_cross_validation
    from lassocert.reports.path_plots import plot_path as plot_path
    from lassocert.reports.study_plots import plot_kkt as plot_kkt
    from lassocert.reports.study_plots import plot_study as plot_study


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'lassocert' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"lassocert.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
