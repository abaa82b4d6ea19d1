"""The estimators for one given penalty."""

from typing import Any, Self

import numpy as np

from lassocert.estimators.base import CertifiedRegressor


class _OnePenalty(CertifiedRegressor):
    alpha: float
    l1_ratio: Any
    warm_start: bool

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit each column of y. Raises rather than keep an answer that is not proved optimal."""
        X, y = self._validated(X, y)
        targets = y.reshape(len(y), -1).T
        starts: Any = [None] * len(targets)
        if self.warm_start and hasattr(self, "coef_"):
            starts = np.atleast_2d(self.coef_)
            if starts.shape != (len(targets), X.shape[1]):
                raise ValueError("warm_start needs as many features and targets as the last fit had")
        problems = (self._problem(X, target, self.alpha, self.l1_ratio, sample_weight) for target in targets)
        self._store([self._solve(problem, start) for problem, start in zip(problems, starts, strict=True)])
        if y.ndim == 2:
            self.intercept_ = np.atleast_1d(self.intercept_)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class ElasticNet(_OnePenalty):
    """`sklearn.linear_model.ElasticNet`, with a proof of optimality in `certificate_`.

    `alpha` is `Problem`'s lam, and `standardize` and `penalty_factor` are `Problem`'s. `method`, `tol`,
    `max_iter` and `selection` are those of `solve`. `precompute` and `copy_X` have no effect: the solver
    decides when to use a Gram matrix, and never changes X.
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: Any = 0.5,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int | None = None,
        copy_X: bool = True,
        tol: float = 1e-8,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
        method: str = "auto",
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.standardize = standardize
        self.penalty_factor = penalty_factor
        self.method = method


class Lasso(_OnePenalty):
    """`sklearn.linear_model.Lasso`, with a proof of optimality in `certificate_`. See `ElasticNet`."""

    l1_ratio = 1.0

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int | None = None,
        copy_X: bool = True,
        tol: float = 1e-8,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
        method: str = "auto",
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.random_state = random_state
        self.selection = selection
        self.standardize = standardize
        self.penalty_factor = penalty_factor
        self.method = method
