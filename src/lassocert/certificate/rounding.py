"""Directed rounding in round-to-nearest arithmetic. Each function works in Python and in kernels."""

import sys
from functools import lru_cache
from typing import Any

from numba.extending import register_jitable

UNIT = 2.0**-53
LARGEST = sys.float_info.max
SMALLEST = 5e-324
SLACK = 1 + 2.0**-20
"""A factor that covers the roundings made while an error bound is itself computed from non-negative terms."""
_STEP = UNIT * (1 + 2 * UNIT)


@register_jitable
def up(rounded: Any) -> Any:
    """At least the next float, and so above any real number that rounds to `rounded`.

    Rump et al., "Computing predecessor and successor in rounding to nearest" (2009).
    """
    return rounded + (abs(rounded) * _STEP + SMALLEST)


@register_jitable
def down(rounded: Any) -> Any:
    return rounded - (abs(rounded) * _STEP + SMALLEST)


@register_jitable
def product_up(left: float, right: float) -> float:
    """At least left * right for non-negative factors; a zero factor gives exactly zero."""
    return 0.0 if left == 0 or right == 0 else up(left * right)


@register_jitable
def product_down(left: float, right: float) -> float:
    """At most left * right for non-negative factors; finite and never negative."""
    rounded = left * right
    return 0.0 if rounded == 0 else LARGEST if rounded > LARGEST else at_least_zero(down(rounded))


@register_jitable
def at_least_zero(value: float) -> float:
    """Unlike `max`, keeps a NaN, which no later comparison then accepts."""
    return 0.0 if value < 0 else value


@lru_cache(1024)
def gamma(roundings: int) -> float:
    """At least k u / (1 - k u), which bounds the relative effect of k roundings (Higham, lemma 3.1)."""
    return up(roundings * UNIT / down(1 - roundings * UNIT))


def require_standard_arithmetic() -> None:
    """A library built with -ffast-math can switch the whole process to flushing subnormals."""
    if not (SMALLEST + SMALLEST > SMALLEST and 1 + UNIT == 1 and 1 + 1.5 * UNIT > 1):
        raise RuntimeError(
            "nothing can be proved: a library in this process has changed the processor's rounding mode "
            "or made it flush subnormal numbers to zero"
        )
