"""How kernels are compiled. Never with fastmath: proofs rest on each operation rounding once."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Kernels allocate nothing, and leaving out numba's reference counting shortens the first run.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """A compiled function that Python calls."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return njit(**_OPTIONS)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """A compiled function that only kernels call."""
    return njit(**_OPTIONS, **_INLINED)(function)
