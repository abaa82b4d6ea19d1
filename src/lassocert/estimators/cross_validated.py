"""The estimators that choose their penalty by cross-validation."""

import numbers
from typing import Any, Self

import numpy as np

from lassocert.estimators.base import CertifiedRegressor
from lassocert.paths.cross_validation import least_error
from lassocert.paths.folds import make_folds
from lassocert.paths.grid import lam_grid
from lassocert.paths.held_out import held_out_errors

DEFAULT_FOLDS = 5


class _ChosenPenalty(CertifiedRegressor):
    l1_ratio: Any
    eps: float
    alphas: Any
    cv: Any
    verbose: int
    n_jobs: int | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the penalty with the least mean error over the folds, then fit on all rows."""
        X, y = self._validated(X, y)
        problems = [self._problem(X, y, 0, ratio, sample_weight) for ratio in np.ravel(self.l1_ratio)]
        if not problems:
            raise ValueError("l1_ratio is empty; it needs at least one value")
        folds = make_folds(problems[0], DEFAULT_FOLDS if self.cv is None else self.cv, groups, seed=None)
        given = None if isinstance(self.alphas, numbers.Integral) else self.alphas
        grids = np.array(
            [np.sort(lam_grid(problem, given, self.alphas, self.eps))[::-1] for problem in problems]
        )
        errors = [
            held_out_errors(problem, grid, folds, self.method, self.tol, self.n_jobs, bool(self.verbose))
            for problem, grid in zip(problems, grids, strict=True)
        ]
        # As in scikit-learn, every fold counts equally.
        means = np.array([each.scaled.mean(axis=0) for each in errors])
        best = least_error(means.ravel(), grids.ravel())
        chosen = problems[best // grids.shape[1]].with_lam(grids.item(best))
        self._store([self._solve(chosen)])
        self.alpha_, self.l1_ratio_ = chosen.lam, chosen.l1_ratio
        self.alphas_ = grids if given is None and len(problems) > 1 else grids[0]
        self.mse_path_ = np.squeeze([each.unscale(each.scaled).T for each in errors])
        self.beyond_float64_ |= any(each.beyond_float64 for each in errors)
        return self


class ElasticNetCV(_ChosenPenalty):
    """`sklearn.linear_model.ElasticNetCV`, with a proof of the final fit's optimality in `certificate_`.

    `l1_ratio` is one value or several. `alphas` is the values to try, or how many to space logarithmically
    from lambda_max down to `eps` of it. `max_iter`, `selection` and `random_state` apply to the final fit.
    The other parameters are those of `ElasticNet`.
    """

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int | None = None,
        copy_X: bool = True,
        tol: float = 1e-8,
        cv: Any = None,
        verbose: int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
        method: str = "auto",
    ) -> None:
        self.l1_ratio = l1_ratio
        self.eps = eps
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.cv = cv
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.standardize = standardize
        self.penalty_factor = penalty_factor
        self.method = method


class LassoCV(_ChosenPenalty):
    """`sklearn.linear_model.LassoCV`, with a proof of the final fit in `certificate_`. See `ElasticNetCV`."""

    l1_ratio = 1.0

    def __init__(
        self,
        *,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int | None = None,
        copy_X: bool = True,
        tol: float = 1e-8,
        cv: Any = None,
        verbose: int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
        method: str = "auto",
    ) -> None:
        self.eps = eps
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.cv = cv
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.standardize = standardize
        self.penalty_factor = penalty_factor
        self.method = method
