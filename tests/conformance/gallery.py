"""Solvers to test the suite with: two that are right, and others with one fault each."""

import warnings
from functools import partial

import numpy as np

import lassocert as lc
from lassocert.reference import solve_reference


def correctly_rounded(
    X,
    y,
    lam,
    *,
    fit_intercept=True,
    standardize=False,
    l1_ratio=1.0,
    sample_weight=None,
    penalty_factor=None,
    positive=False,
    tol=None,
):
    """The exact solution, rounded to the precision of X."""
    problem = lc.Problem(
        X,
        y,
        lam,
        fit_intercept=fit_intercept,
        standardize=standardize,
        l1_ratio=l1_ratio,
        sample_weight=sample_weight,
        penalty_factor=penalty_factor,
        positive=positive,
    )
    values = np.append(*solve_reference(problem, digits=20).rounded())
    with np.errstate(over="ignore"):
        values = values.astype(X.dtype)
    if np.isinf(values).any():
        raise OverflowError("the solution does not fit")
    return values[:-1], values[-1]


def _descend(X, y, lam, *, fit_intercept=True, fault=None):
    """Coordinate descent, stopping on the largest step."""
    centre = fit_intercept and fault != "late intercept"
    means, mean = X.mean(axis=0) * centre, y.mean() * centre
    centred, target = X - means, y - mean
    gram, pull = centred.T @ centred / len(y), centred.T @ target / len(y)
    curvature = np.ones(len(pull)) if fault == "unit norm" else gram.diagonal()
    spread = np.sqrt(gram.diagonal())
    limit = 1e-6 if fault == "absolute tolerance" else 1e-6 * np.sqrt(np.mean(target**2))
    coef = np.zeros(len(pull))
    columns = [j for j in range(len(pull)) if spread[j] > 1e-12 * abs(means[j]) or fault == "constant column"]
    with np.errstate(all="ignore"):
        for _ in range({"few sweeps": 3, "simultaneous": 100}.get(fault, 2000)):
            before = coef.copy()
            for j in columns:
                seen = before if fault == "simultaneous" else coef
                free = pull[j] - gram[j] @ seen + gram[j, j] * seen[j]
                coef[j] = np.sign(free) * max(abs(free) - lam, 0.0) / curvature[j]
            if fault == "never readmits":
                columns = [j for j in columns if coef[j]]
            if not np.max(abs(coef - before) * spread) > limit:
                break
        else:
            if fault is None:
                warnings.warn("the sweeps ran out", stacklevel=2)
        return coef, np.mean(y - X @ coef) * fit_intercept


sound = lc.declare(_descend, name="sound")


def _with(fault):
    return lc.declare(partial(_descend, fault=fault), name=fault)


assumes_unit_norm = _with("unit norm")
updates_intercept_last = _with("late intercept")
never_readmits = _with("never readmits")
updates_simultaneously = _with("simultaneous")
divides_by_zero = _with("constant column")
has_absolute_tolerance = _with("absolute tolerance")
stops_silently = _with("few sweeps")


class StandardisesTwice:
    """Its coefficients are in the original units already."""

    def __init__(self):
        self.alpha = 1.0

    def fit(self, X, y):
        self.coef_, self.intercept_ = sound(X, y, self.alpha)
        self._mean, self._spread = X.mean(axis=0), X.std(axis=0)
        return self

    def predict(self, X):
        return (X - self._mean) / self._spread @ self.coef_ + self.intercept_


def centres_in_place(X, y, lam):
    answer = sound(X, y, lam)
    X -= X.mean(axis=0)
    return answer


def always_warns(X, y, lam, *, fit_intercept=True):
    warnings.warn("this may not have converged", stacklevel=2)
    return np.zeros(X.shape[1]), 0.0


def always_raises(X, y, lam, *, fit_intercept=True):
    raise ValueError("cannot solve this")
