"""The solvers known by name. Each module has functions that import a library and describe it."""

from __future__ import annotations

import shutil
from dataclasses import replace
from importlib import import_module, metadata
from pathlib import Path
from typing import NamedTuple

from lassocert.conformance.solver import Solver
from lassocert.support.extras import MissingExtra, install_command

ENTRY_POINTS = "lassocert.solvers"


class Known(NamedTuple):
    summary: str
    source: str
    """`module:function` in this package, or an R script beside it."""
    package: str
    how_to_get: str = install_command("peers")


KNOWN = {
    "builtin": Known("lassocert.solve", "builtin:auto", "lassocert"),
    "builtin-cd": Known("its textbook coordinate descent", "builtin:descent", "lassocert"),
    "builtin-fista": Known("its proximal gradient", "builtin:fista", "lassocert"),
    "sklearn": Known("Lasso and ElasticNet", "sklearn:descent", "scikit-learn", install_command("sklearn")),
    "sklearn-lars": Known("LassoLars", "sklearn:lars", "scikit-learn", install_command("sklearn")),
    "glmnet": Known(
        "glmnet, in R", "glmnet.R", "glmnet", 'install R, then install.packages(c("glmnet", "jsonlite"))'
    ),
    "celer": Known("Lasso and ElasticNet", "celer:celer", "celer"),
    "skglm": Known("Lasso, WeightedLasso and ElasticNet", "skglm:skglm", "skglm"),
    "glum": Known("GeneralizedLinearRegressor", "glum:glum", "glum"),
    "statsmodels": Known("OLS and WLS fit_regularized", "statsmodels:statsmodels", "statsmodels"),
    "adelie": Known(
        "grpnet",
        "adelie:adelie",
        "adelie",
        'pip install adelie "numpy<2" in an environment of its own, and pass its interpreter as --python',
    ),
    "mlpack": Known("LARS", "mlpack:mlpack", "mlpack"),
    "cvxpy": Known("the problem as written, with Clarabel", "cvxpy:cvxpy", "cvxpy"),
    "spark": Known(
        "Spark ML LinearRegression", "spark:normal", "pyspark", f"{install_command('spark')}, and Java"
    ),
    "spark-lbfgs": Known(
        'the same, with solver="l-bfgs"', "spark:lbfgs", "pyspark", f"{install_command('spark')}, and Java"
    ),
}


def load(name: str) -> Solver:
    if name not in KNOWN:
        return _from_entry_point(name)
    if program := command(name):
        from lassocert.conformance.driver import from_command

        return from_command(program)
    module, _, function = KNOWN[name].source.partition(":")
    try:
        return getattr(import_module(f"{__name__}.{module}"), function)()
    except ModuleNotFoundError as error:
        raise MissingExtra(f"{error.name} is not installed. To get it: {KNOWN[name].how_to_get}") from error


def command(name: str) -> list[str] | None:
    """The command line of a known solver that is another program; None for any other name."""
    if name not in KNOWN or ":" in KNOWN[name].source:
        return None
    rscript = shutil.which("Rscript")
    if rscript is None:
        raise MissingExtra(f"Rscript is not on the PATH. To get {name}: {KNOWN[name].how_to_get}")
    return [rscript, str(Path(__file__).with_name(KNOWN[name].source))]


def registered() -> dict[str, metadata.EntryPoint]:
    """The solvers that other packages add. They cannot take a known name."""
    points = (point for package in metadata.distributions() for point in package.entry_points)
    return {point.name: point for point in points if point.group == ENTRY_POINTS and point.name not in KNOWN}


def versions(*packages: str) -> dict[str, str]:
    return {package: metadata.version(package) for package in packages}


def _from_entry_point(name: str) -> Solver:
    from lassocert.conformance.loading import as_solver

    added = registered()
    if name not in added:
        if Path(name).is_file():
            raise ValueError(f"{name} is a file, not a solver's name; to run a program, use --command")
        names = ", ".join([*KNOWN, *added])
        raise ValueError(f"no solver is named {name!r}; give one of {names}, or module:name, or file.py:name")
    return replace(as_solver(f"{added[name].module}:{added[name].attr}"), name=name)
