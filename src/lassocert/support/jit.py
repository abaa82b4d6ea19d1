"""How kernels are compiled. Never with fastmath: proofs rest on each operation rounding once."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

# Kernels allocate nothing, and leaving out numba's reference counting shortens the first run.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_COMPILED_FOLDERS = ("certificate", "solvers", "support")


def kernel(function: Callable[..., Any]) -> Any:
    """A compiled function that Python calls."""
    function.__qualname__ += f"_{_source_digest()}"  # numba names its cache files after this.
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return njit(**_OPTIONS)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """A compiled function that only kernels call."""
    return njit(**_OPTIONS, **_INLINED)(function)


@cache
def _source_digest() -> str:
    """numba notices a change only in a kernel's own file. A stale callee or constant could void a proof."""
    package = Path(__file__).parents[1]
    files = sorted(file for folder in _COMPILED_FOLDERS for file in (package / folder).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
