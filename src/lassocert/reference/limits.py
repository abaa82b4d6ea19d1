"""What the reference refuses. Each limit is far above ordinary use, and docs/reference.md states it."""

from lassocert.problem.streams import ExactLimitError

DIGITS = 10_000
ENTRIES = 200_000_000
"""Stored entries of X."""
MPMATH_ENTRIES = 1_000_000
SUPPORT = 5_000
"""Non-zero coefficients."""
HARD_SUPPORT = 1_000
"""Non-zero coefficients, where float64 cannot factor their columns or a tie needs an exact solve."""
SURD_SUPPORT = 200
"""The same, for an exact solve with square roots among the thresholds."""
INTERPOLATING_SET = 50_000
"""Non-zeros squared times ties, where a solution set has both sign constraints and a dense tableau."""
BITS = 2**22
"""Working precision of the search."""


def require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ExactLimitError(f"the reference is limited to {limit:,} {what}; this needs {count:,}")


def require_hard_support(count: int) -> None:
    require_within(count, HARD_SUPPORT, "non-zero coefficients where float64 is not enough")
