"""How kernels are compiled. Never with fastmath: proofs rest on each operation rounding once."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, and leaving out numba's reference counting shortens the first run.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return cast(Function, njit(**_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """A compiled function that only kernels call."""
    return cast(Function, njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))
