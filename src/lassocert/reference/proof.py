"""What a proof yields, and the rule that both kinds of proof apply to a zero coefficient."""

from dataclasses import dataclass

import numpy as np
from gmpy2 import mpq

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView
from lassocert.certificate.surds import Exact
from lassocert.reference.scaled import nearest_float
from lassocert.reference.simplex import Row

Interval = tuple[mpq, mpq]


@dataclass(frozen=True)
class Proof:
    """Intervals around one exact solution. A coefficient's excludes 0 and rounds to one float."""

    support: np.ndarray
    coef: list[Interval]
    intercept: Interval
    objective: Interval
    ties: dict[int, int]
    method: str
    ties_are_spanned: bool = False
    """Whether each tie is known to be a combination of non-zero columns that have no ridge term."""
    relations: dict[int, Row] | None = None
    """Those combinations, if they were found."""


def rounds_to_one_float(interval: Interval) -> bool:
    return interval[0] == interval[1] or nearest_float(interval[0]) == nearest_float(interval[1])


def find_ties(view: ExactView, columns: np.ndarray, slopes: list[Exact]) -> dict[int, int] | None:
    """The zeros with |g_j| = threshold, and the sign that each could take. None if a |g_j| is larger."""
    ties, positive = {}, view.problem.positive
    for column, slope, threshold in zip(columns.tolist(), slopes, view.thresholds(columns), strict=True):
        direction = 1 if positive else surds.sign(slope)
        excess = surds.sign((-slope if direction < 0 else slope) - threshold)
        if excess > 0:
            return None
        if excess == 0 and not (view.problem.standardize and view.variances([column])[0] == 0):
            ties[column] = direction
    return ties


def is_signed(view: ExactView, support: np.ndarray) -> np.ndarray:
    """Where the equations hold only if the coefficient has the sign that they assumed."""
    return np.array([view.problem.positive or bool(t) for t in view.thresholds(support)], dtype=bool)
