"""Importing what only some users install."""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

# As in pyproject.toml. Naming the packages makes a command that works from any folder, with no clone at hand.
EXTRAS = {
    "sklearn": ["scikit-learn>=1.7"],
    "plots": ["matplotlib>=3.9"],
    "fuzz": ["hypothesis>=6.120"],
    "files": ["pyarrow>=17", "python-calamine>=0.12"],
    "dask": ["dask[array,dataframe,distributed]>=2025.1"],
    "spark": ["pyspark>=4.0"],
    "peers": ["celer", "cvxpy", "glum", "mlpack", "scikit-learn>=1.7", "skglm", "statsmodels"],
}


class MissingExtra(ImportError):
    """An optional package is not installed. The message names the command that installs it."""


def install_command(extra: str) -> str:
    """For the running environment, activated or not. Those that uv makes have no pip."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return " ".join([installer, *(f'"{package}"' for package in EXTRAS[extra])])


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, which comes with the extra named `extra`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(f"{error.name} is not installed. To get it: {install_command(extra)}") from error
