"""Importing what only some users install."""

from importlib import import_module
from types import ModuleType


class MissingExtra(ImportError):
    """An optional package is not installed. The message names the command that installs it."""


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, which comes with the extra named `extra`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error.name} is not installed. In a clone of lassocert, run: {install_command(extra)}"
        ) from error
