"""The canonical problem that a problem means under a convention."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from lassocert.problem import inputs
from lassocert.problem.conventions import Convention
from lassocert.problem.model import Problem
from lassocert.problem.reading import ROOT_ERROR, Reading, root

INTERCEPT_NAME = "(Intercept)"
_MOST_ROUNDING = 2**-40
_FEW_COLUMNS = 1000  # Beyond this, a dense identity could dwarf the data.

Number = Callable[[Fraction], Any]


@dataclass(frozen=True, eq=False)
class Restated:
    """Everywhere, each term of the convention's objective is `scale (1 +- error)` times `problem`'s."""

    problem: Problem
    error: Fraction = Fraction(0)
    scale: Fraction = Fraction(1)
    intercept_is_last: bool = False
    """Whether the intercept has become the last coefficient."""

    def point(self, coef: Any, intercept: Any) -> tuple[Any, Any]:
        """An answer under the convention, as an answer to `problem`."""
        if not self.intercept_is_last:
            return coef, intercept
        coef = inputs.as_vector(coef, "coef", self.problem.p - 1, "column")
        return [*coef.tolist(), inputs.as_scalar(intercept, "intercept")], 0.0


def restate(problem: Problem, convention: Convention, *, rounded: bool = True) -> Restated:
    """With `rounded`, new numbers become floats where they can; otherwise only square roots are inexact."""
    reading = Reading(problem)
    convention = reading.effective(convention)
    if not convention:
        return Restated(problem)
    l1, l2, root_error = reading.strengths(convention)
    number = float_if_normal if rounded else Fraction
    standardize = reading.standardizes(convention)
    with_ones = "penalized-intercept" in convention
    if standardize and (with_ones or "centred-sd" in convention):
        reading = Reading(problem.in_memory())
        restated, root_error = _with_scales_written_out(reading, convention, number), ROOT_ERROR
    else:
        lam, ratio, error = lam_and_ratio(l1, l2, number)
        if error > _MOST_ROUNDING:  # 1 - l1_ratio is too small for a float l1_ratio to hold it.
            lam, ratio, error = lam_and_ratio(l1, l2, Fraction)
        problem = _with_ones(problem) if with_ones else problem
        restated = Restated(replace(problem, lam=lam, l1_ratio=ratio, standardize=standardize), error)
    # A weight holds at most two roots, and (1 + error) (1 + 2 root_error)^2 <= 1 + error + 16 root_error.
    return replace(restated, error=restated.error + 16 * root_error, intercept_is_last=with_ones)


def lam_and_ratio(l1: Fraction, l2: Fraction, number: Number) -> tuple[Any, Any, Fraction]:
    """The lam and l1_ratio that give these strengths, and the relative error that `number` puts in them."""
    lam, ratio = number(l1 + l2), number(l1 / (l1 + l2) if l2 else Fraction(1))
    used_l1 = Fraction(lam) * Fraction(ratio)
    return lam, ratio, _relative_error([used_l1, Fraction(lam) - used_l1], [l1, l2])


def _relative_error(used: Sequence[Any], meant: Sequence[Fraction]) -> Fraction:
    """The least e with each `meant` in `used (1 +- e)`. It is 1 if something was rounded to 0."""
    pairs = zip(map(Fraction, used), meant, strict=True)
    return max(abs(true / near - 1) if near else Fraction(bool(true)) for near, true in pairs)


def float_if_normal(value: Fraction) -> float | Fraction:
    """A number outside the normal range stays exact."""
    return float(value) if not value or sys.float_info.min <= value <= sys.float_info.max else value


def _with_ones(problem: Problem) -> Problem:
    """The intercept as a last column, with penalty factor 1."""
    problem = problem.in_memory()
    if problem.is_sparse:
        from scipy import sparse

        X = sparse.hstack([problem.X, np.ones((problem.n, 1), problem.X.dtype)], format=problem.X.format)
    else:
        X = np.hstack([problem.X, np.ones((problem.n, 1), problem.X.dtype)])
    factors = None if problem.penalty_factor is None else [*problem.penalty_factor, 1]
    names = [*map(problem.column_name, range(problem.p)), INTERCEPT_NAME]
    return replace(problem, X=X, fit_intercept=False, penalty_factor=factors, feature_names=names)


def _with_scales_written_out(reading: Reading, convention: Convention, number: Number) -> Restated:
    """Centred scales without a free intercept, which `standardize` cannot say: they go into the factors."""
    problem, variances = reading.problem, _usable_variances(reading)
    l1, l2, _ = reading.strengths(convention)
    if "penalized-intercept" in convention:
        problem, variances = _with_ones(problem), [*variances, reading.intercept_variance(convention)]
    factors = [1] * problem.p if problem.penalty_factor is None else problem.penalty_factor
    pairs = list(zip(map(Fraction, factors), variances, strict=True))
    l1_factors = [factor * root(variance) for factor, variance in pairs]
    l2_factors = [factor * variance for factor, variance in pairs]
    if l1 and l2:
        rest = _with_ridge_rows(problem, [l2 * factor for factor in l2_factors], number)
    else:
        rest = Restated(problem)
    strength, meant = (l1, l1_factors) if l1 else (l2, l2_factors)
    lam, used = number(strength / rest.scale), [number(factor) for factor in meant]
    error = _relative_error(
        [rest.scale * Fraction(lam) * Fraction(factor) for factor in used],
        [strength * factor for factor in meant],
    )
    problem = replace(rest.problem, lam=lam, l1_ratio=float(bool(l1)), penalty_factor=used, standardize=False)
    return Restated(problem, max(error, rest.error), rest.scale)


def _usable_variances(reading: Reading) -> list[Fraction]:
    """Any scale will do for a column of zeros."""
    problem = reading.problem
    for j, variance in enumerate(reading.column_variances):
        if not variance and abs(problem.X[:, [j]]).max():
            name = problem.column_name(j)
            raise ValueError(f"column {name} is constant, so this convention cannot standardise it")
    return [variance or Fraction(1) for variance in reading.column_variances]


def _with_ridge_rows(problem: Problem, l2_weights: list[Fraction], number: Number) -> Restated:
    """An L2 term that is not proportional to the L1 term, as rows with x = e_j and y = 0."""
    total = Reading(problem).total_weight
    meant = [total * weight for weight in l2_weights]
    added = [number(weight) for weight in meant]
    if problem.is_sparse or (problem.p > max(problem.n, _FEW_COLUMNS) and problem.X.dtype != object):
        from scipy import sparse

        X = sparse.vstack([sparse.csr_array(problem.X), sparse.eye_array(problem.p)], format="csc")
    else:
        X = np.vstack([problem.X, np.eye(problem.p, dtype=problem.X.dtype)])
    weights = [1.0] * problem.n if problem.sample_weight is None else problem.sample_weight.tolist()
    taller = replace(problem, X=X, y=[*problem.y, *[0.0] * problem.p], sample_weight=[*weights, *added])
    return Restated(taller, _relative_error(added, meant), 1 + sum(map(Fraction, added)) / total)
