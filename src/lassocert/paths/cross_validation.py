"""Choosing lam by its error on held-out rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lassocert import join
from lassocert.paths.folds import make_folds, weights_of
from lassocert.paths.grid import lam_grid
from lassocert.paths.held_out import held_out_errors
from lassocert.problem import Problem
from lassocert.solvers.fit import Fit

RULES = ("min", "1se")


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """Held-out mean squared errors along a path, and the fit on all rows at the lam that they choose."""

    lams: np.ndarray
    fold_errors: np.ndarray
    """One row for each fold."""
    mean_error: np.ndarray
    """Each fold counts by the weight of its held-out rows."""
    standard_error: np.ndarray
    lam_min: float
    """The largest lam with the least mean error."""
    lam_1se: float
    """The largest lam whose mean error is within one standard error of the least."""
    rule: str
    fit: Fit
    beyond_float64: bool
    """Whether any fit, in a fold or on all rows, was refined in higher precision."""

    @property
    def lam(self) -> float:
        return self.lam_min if self.rule == "min" else self.lam_1se

    def __repr__(self) -> str:
        return (
            f"CrossValidation({len(self.fold_errors)} folds, lam_min={float(self.lam_min):.4g}, "
            f"lam_1se={float(self.lam_1se):.4g}, "
            f"{np.count_nonzero(self.fit.coef)} non-zeros at lam_{self.rule}"
            f"{', refined beyond float64' * self.beyond_float64})"
        )


def cross_validate(
    problem: Problem,
    lams: Any = None,
    *,
    cv: Any = 5,
    groups: Any = None,
    seed: int | None = 0,
    rule: str = "min",
    count: int = 100,
    min_ratio: float = 1e-3,
    method: str = "auto",
    tol: float = 1e-8,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> CrossValidation:
    """Choose lam for `problem` by cross-validation, among the values that `solve_path` would use.

    `cv` is a number of folds, a scikit-learn splitter, or (train, test) pairs of row numbers. A number deals
    the rows, or whole `groups`, at random by `seed`; `seed=None` makes consecutive blocks. `rule` is "min" or
    "1se". `n_jobs` folds run at once, through joblib.
    """
    if rule not in RULES:
        raise ValueError(f"rule is {rule!r}; it must be 'min' or '1se'")
    problem = problem.in_memory()
    folds = make_folds(problem, cv, groups, seed)
    if len(folds) < 2:
        raise ValueError("a standard error needs at least 2 folds that hold out a row of positive weight")
    grid = lam_grid(problem, lams, count, min_ratio)
    errors = held_out_errors(problem, grid, folds, method, tol, n_jobs, progress)

    fold_weights = [weights_of(problem, fold.test).sum() for fold in folds]
    mean = np.average(errors.scaled, axis=0, weights=fold_weights)
    spread = np.sqrt(np.average((errors.scaled - mean) ** 2, axis=0, weights=fold_weights) / (len(folds) - 1))
    best = least_error(mean, grid)
    lam_min, lam_1se = grid.item(best), max(grid[mean <= mean[best] + spread[best]].tolist())

    fit = join.solve(problem.with_lam(lam_min if rule == "min" else lam_1se), method, tol)
    return CrossValidation(
        lams=grid,
        fold_errors=errors.unscale(errors.scaled),
        mean_error=errors.unscale(mean),
        standard_error=errors.unscale(spread),
        lam_min=lam_min,
        lam_1se=lam_1se,
        rule=rule,
        fit=fit,
        beyond_float64=errors.beyond_float64 or fit.beyond_float64,
    )


def least_error(errors: np.ndarray, lams: np.ndarray) -> int:
    """Where `errors` is least; a tie goes to the largest lam."""
    best = int(np.lexsort((-lams, errors))[0])
    if not np.isfinite(errors[best]):
        raise ArithmeticError("the held-out error is out of float64's range at every lam")
    return best
