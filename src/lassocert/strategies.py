"""Hypothesis strategies that draw Lasso problems.

Entries are small integers, which tie as continuous data never does, and which shrink to something readable.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lassocert.problem.model import OPTIONS, Problem
from lassocert.support.extras import require

if TYPE_CHECKING:
    from hypothesis import strategies as st
else:
    st = require("hypothesis.strategies", "fuzz")

__all__ = ["lams", "problems"]

# Each shrinks toward its first value.
_ENTRIES = (0, 1, -1, 2, -2, 3, -3, 4, -4)
_WEIGHTS = (1, 2, 3, 0)
_UNITS = st.sampled_from([1.0, *(2.0 ** (sign * power) for power in (10, 20, 30, 40) for sign in (-1, 1))])
_OFFSETS = st.sampled_from([0.0, 2.0**10, 2.0**20])
_SETTINGS: dict[str, st.SearchStrategy[Any]] = {
    "fit_intercept": st.sampled_from([True, False]),
    "standardize": st.booleans(),
    "positive": st.booleans(),
    "l1_ratio": st.sampled_from([1.0, 0.5, 0.25, 0.0]),
}


@cache
def lams() -> st.SearchStrategy[float]:
    """Positive and exact in binary, from 3 down to 1/256: the scale of the correlations in `problems`."""
    return st.builds(lambda top, power: top / 2**power, st.integers(1, 3), st.integers(0, 8))


def problems(
    options: Iterable[str] = ("fit_intercept",),
    *,
    max_rows: int = 8,
    max_columns: int = 6,
    units: bool = False,
    **fixed: Any,
) -> st.SearchStrategy[Problem]:
    """Valid problems of two rows or more. The keywords of `Problem` in `options` vary; `fixed` sets others.

    With `units`, X and y are also offset, and scaled by powers of two from 2^-40 to 2^40, as is lam.
    """
    varied = [options] if isinstance(options, str) else list(options)
    for name in [*varied, *fixed]:
        if name not in OPTIONS:
            raise ValueError(f"there is no option {name!r}; choose from {', '.join(OPTIONS)}")
    if max_rows < 2 or max_columns < 1:
        raise ValueError("max_rows must be at least 2, and max_columns at least 1")
    return _problems([name for name in varied if name not in fixed], max_rows, max_columns, units, fixed)


@st.composite
def _problems(
    draw: st.DrawFn, varied: list[str], max_rows: int, max_columns: int, units: bool, fixed: dict[str, Any]
) -> Problem:
    # Rows and columns are picked from a full table, so that dropping one shrinks without moving the others.
    rows, columns = draw(_kept(max_rows, least=2)), draw(_kept(max_columns, least=1))
    table = draw(_vector(_ENTRIES, max_rows * (max_columns + 1))).reshape(-1, max_rows).T[rows]
    X, y, lam = table[:, 1:][:, columns], table[:, 0], draw(lams())
    chosen = {name: draw(_SETTINGS[name]) for name in varied if name in _SETTINGS}
    for name, kept, most in (("sample_weight", rows, max_rows), ("penalty_factor", columns, max_columns)):
        if name in varied and draw(st.booleans()):
            weights = draw(_vector(_WEIGHTS, most))[kept]
            chosen[name] = weights if weights.any() else None
    if units:
        x_unit, y_unit = draw(_UNITS), draw(_UNITS)
        X, y, lam = (X + draw(_OFFSETS)) * x_unit, (y + draw(_OFFSETS)) * y_unit, lam * x_unit * y_unit
    return Problem(np.ascontiguousarray(X), y, lam, **chosen, **fixed)


@cache
def _vector(values: tuple[int, ...], length: int) -> st.SearchStrategy[np.ndarray]:
    """Drawn as one string of digits, which Hypothesis makes and shrinks far faster than a list."""
    digits = st.text("0123456789"[: len(values)], min_size=length, max_size=length)
    return digits.map(lambda drawn: np.array([values[int(digit)] for digit in drawn], dtype=float))


@cache
def _kept(most: int, least: int) -> st.SearchStrategy[np.ndarray]:
    """A mask that keeps about three in four, and at least `least`."""

    def topped_up(draws: np.ndarray) -> np.ndarray:
        mask = draws > 0
        mask[np.flatnonzero(~mask)[: max(0, least - int(mask.sum()))]] = True
        return mask

    return _vector((0, 1, 1, 1), most).map(topped_up)
