"""The problems of the benchmark, and the one formula that measures every answer."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from tests import datasets

ACCURACIES = (1e-4, 1e-8)
PATH_LENGTH = 100
FOLDS = 5

GENERATED = {
    "ar_wide": lambda: datasets.autoregressive(500, 10_000, 0.6),
    "ar_tall": lambda: datasets.autoregressive(50_000, 300, 0.9),
    "ar_square": lambda: datasets.autoregressive(2000, 2000, 0.9),
    "sparse_wide": lambda: datasets.random_sparse(5000, 50_000, 0.002),
    "sparse_tall": lambda: datasets.random_sparse(100_000, 2000, 0.005),
}
DENSE = ("meats", "NCI60", "permeability_qsar", "pd_speech", "ar_wide", "ar_tall", "ar_square")

# group: data sets, and the divisors of lambda_max
GROUPS = {
    "dense": (DENSE, (10, 100, 1000)),
    "sparse": (("sparse_wide", "sparse_tall"), (10, 100)),
    "path": (("NCI60", "pd_speech", "ar_wide", "ar_tall"), (100,)),
    "cv": (("NCI60", "pd_speech", "ar_tall"), (100,)),
    "more": (("diabetes", "tissue_gene_expression", "Caravan", "grants_test"), (10, 100)),
    "untuned": (("cells", "Chicago", "hepatic_injury_qsar"), (10, 100, 1000)),
}


@cache
def load(name):
    """Standardised if dense. Stored by columns, which every contender prefers."""
    X, y = GENERATED[name]() if name in GENERATED else datasets.real(name)
    if sparse.issparse(X):
        return sparse.csc_matrix(X), y / y.std()
    X, y = datasets.standardised(X, y)
    return np.asfortranarray(X), y


@dataclass(frozen=True)
class Cell:
    group: str
    data: str
    divisor: int
    intercept: bool
    accuracy: float

    @property
    def id(self):
        intercept = "intercept" if self.intercept else "origin"
        return f"{self.group}-{self.data}-{self.divisor}-{intercept}-{self.accuracy:.0e}"

    @property
    def folds(self):
        """Row i is held out in fold i mod `folds`."""
        return FOLDS if self.group == "cv" else 0

    @property
    def lam_max(self):
        return _lam_max(self.data, self.intercept)

    @property
    def lams(self):
        if self.group in ("path", "cv"):
            return np.geomspace(self.lam_max, self.lam_max / self.divisor, PATH_LENGTH)
        return np.array([self.lam_max / self.divisor])

    def worst_gap(self, answers):
        """Over every lam and fold. `answers` has one row for each: the intercept, then the coefficients."""
        X, y = load(self.data)
        rows = np.arange(len(y))
        training = [rows % self.folds != fold for fold in range(self.folds)] or [rows >= 0]
        by_fold = answers.reshape(len(training), len(self.lams), -1)
        gaps = [
            relative_gaps(X, y, used, self.lams, answer, self.intercept)
            for used, answer in zip(training, by_fold, strict=True)
        ]
        return float(np.nan_to_num(gaps, nan=np.inf).max())


def relative_gaps(X, y, used, lams, answers, intercept):
    """(P - D) / P0 on the rows `used`. The dual point is the residual, centred and scaled to be feasible."""
    n = used.sum()
    coefs = answers[:, 1:].T
    residuals = (y[:, None] - intercept * answers[:, 0] - X @ coefs) * used[:, None]
    primal = (residuals**2).sum(axis=0) / (2 * n) + lams * np.abs(coefs).sum(axis=0)
    dual_points = residuals - intercept * np.outer(used, residuals.sum(axis=0) / n)
    dual_points /= np.maximum(1, np.abs(X.T @ dual_points).max(axis=0) / (n * lams))
    dual = (y @ dual_points - (dual_points**2).sum(axis=0) / 2) / n
    return (primal - dual) / (np.mean((y[used] - intercept * y[used].mean()) ** 2) / 2)


@cache
def _lam_max(data, intercept):
    return datasets.lambda_max(*load(data), intercept)


CELLS = [
    Cell(group, data, divisor, intercept, accuracy)
    for group, (names, divisors) in GROUPS.items()
    for data in names
    for divisor in divisors
    for intercept in (False, True)
    for accuracy in ACCURACIES
]
