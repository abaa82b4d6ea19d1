"""Ground truth: solutions whose every digit is proved. The argument is in reference/ground-truth.md."""

from lassocert.problem.streams import ExactLimitError
from lassocert.reference.result import Reference
from lassocert.reference.solver import check_limits, solve_mpmath, solve_reference

__all__ = ["ExactLimitError", "Reference", "check_limits", "solve_mpmath", "solve_reference"]
