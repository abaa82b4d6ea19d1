"""What the four estimators share: checking the data, storing a fit, and predicting."""

import numbers
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lassocert import join
from lassocert.problem import Problem
from lassocert.solvers.fit import Fit

_FORMATS = {"accept_sparse": ["csc", "csr"], "dtype": [np.float64, np.float32]}


class CertifiedRegressor(RegressorMixin, BaseEstimator):
    fit_intercept: bool
    positive: bool
    standardize: bool
    penalty_factor: Any
    method: str
    tol: float
    max_iter: int | None
    selection: str
    random_state: Any

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_FORMATS) @ self.coef_.T + self.intercept_

    @property
    def sparse_coef_(self) -> Any:
        return sparse.csr_array(np.atleast_2d(self.coef_))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _validated(self, X: Any, y: Any) -> tuple[Any, np.ndarray]:
        multi_output = self.__sklearn_tags__().target_tags.multi_output
        return validate_data(self, X, y, y_numeric=True, multi_output=multi_output, **_FORMATS)

    def _problem(self, X: Any, y: np.ndarray, alpha: Any, l1_ratio: Any, sample_weight: Any) -> Problem:
        if isinstance(alpha, numbers.Real) and not 0 <= float(alpha) < np.inf:
            raise ValueError(f"alpha is {alpha}; it must be finite and not negative")
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(len(y), sample_weight)
        return Problem(
            X,
            y,
            alpha,
            fit_intercept=self.fit_intercept,
            standardize=self.standardize,
            l1_ratio=l1_ratio,
            sample_weight=sample_weight,
            penalty_factor=self.penalty_factor,
            positive=self.positive,
            feature_names=getattr(self, "feature_names_in_", None),
        )

    def _solve(self, problem: Problem, start: np.ndarray | None = None) -> Fit:
        seed = check_random_state(self.random_state).randint(2**31 - 1) if self.selection == "random" else 0
        return join.solve(
            problem,
            self.method,
            self.tol,
            warm_start=start,
            max_iter=self.max_iter,
            selection=self.selection,
            seed=seed,
        )

    def _store(self, fits: list[Fit]) -> None:
        """One fit gives plain values, and several give one entry for each target."""

        def gathered(values: list[Any], container: Any = np.array) -> Any:
            return values[0] if len(fits) == 1 else container(values)

        self.coef_ = gathered([fit.coef for fit in fits])
        self.intercept_ = gathered([fit.intercept for fit in fits])
        self.n_iter_ = gathered(
            [max(fit.iterations, 1) for fit in fits], list
        )  # The proof alone is one pass.
        self.certificate_ = gathered([fit.certificate for fit in fits], list)
        self.dual_gap_ = gathered([np.nextafter(float(fit.certificate.excess.hi), np.inf) for fit in fits])
        self.beyond_float64_ = any(fit.beyond_float64 for fit in fits)
