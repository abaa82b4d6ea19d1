"""The values of lam on a path."""

import numbers
from typing import Any

import numpy as np

from lassocert import join
from lassocert.problem import Problem, inputs

MOST_LAMS = 100_000


def lam_grid(problem: Problem, lams: Any, count: int, min_ratio: float) -> np.ndarray:
    """`lams`, checked; without them, `count` log-spaced values from lambda_max down to `min_ratio` of it."""
    if lams is not None:
        if np.ndim(lams) != 1 or not 1 <= len(lams) <= MOST_LAMS:
            raise ValueError(f"lams must be a flat list of 1 to {MOST_LAMS:,} numbers")
        grid = inputs.as_vector(lams, "lams", len(lams), "value")
        inputs.require_non_negative(grid, "lams")
        return grid
    if not isinstance(count, numbers.Integral) or not 1 <= count <= MOST_LAMS:
        raise ValueError(f"count is {count!r}; it must be a whole number from 1 to {MOST_LAMS:,}")
    if not 0 < inputs.as_scalar(min_ratio, "min_ratio") < 1:
        raise ValueError(f"min_ratio is {min_ratio}; it must be above 0 and below 1")
    # When lambda_max is 0, every positive lam has the same solution, and any grid will do.
    return (join.lambda_max(problem) or 1.0) * np.geomspace(1, float(min_ratio), count)


def largest_first(lams: np.ndarray) -> np.ndarray:
    """The order in which warm starts help most."""
    return np.argsort(-lams, kind="stable")
