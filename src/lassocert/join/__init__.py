"""The public calls that use both sides: float64 first, and the reference when that is not enough."""

from lassocert.join.certifying import certify
from lassocert.join.guessing import lambda_max, solve_reference
from lassocert.join.solving import solve, solve_each

__all__ = ["certify", "lambda_max", "solve", "solve_each", "solve_reference"]
