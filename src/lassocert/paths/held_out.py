"""The error of each fold's path on the rows that the fold held out."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from lassocert import join
from lassocert.paths.folds import Fold, weights_of
from lassocert.paths.grid import largest_first
from lassocert.problem import Problem
from lassocert.support.progress import with_progress
from lassocert.support.threads import thread_count

_FITS_AT_ONCE = 50  # One matrix product predicts for this many, and a fold keeps no more of them.


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """Weighted mean squared errors, folds by lams, in a unit in which they neither overflow nor underflow."""

    scaled: np.ndarray
    exponent: int
    beyond_float64: bool

    def unscale(self, errors: np.ndarray) -> np.ndarray:
        return np.ldexp(errors, 2 * self.exponent)


def held_out_errors(
    problem: Problem,
    lams: np.ndarray,
    folds: list[Fold],
    method: str,
    tol: float,
    n_jobs: int | None,
    progress: bool | None,
) -> HeldOutErrors:
    from joblib import Parallel, delayed, effective_n_jobs
    from threadpoolctl import threadpool_limits

    exponent = int(np.frexp(float(np.abs(problem.y).max()))[1])
    order = largest_first(lams)
    tasks = (delayed(_one_fold)(problem, fold, lams[order].tolist(), method, tol, exponent) for fold in folds)
    at_once = effective_n_jobs(n_jobs)  # Folds that run together share BLAS's threads between them.
    with threadpool_limits(max(1, thread_count() // at_once), "blas") if at_once > 1 else nullcontext():
        running = Parallel(n_jobs, prefer="threads", return_as="generator")(tasks)
        errors, refined = zip(*with_progress(running, len(folds), "Folds", progress), strict=True)
    return HeldOutErrors(np.array(errors)[:, np.argsort(order)], exponent, any(refined))


def _one_fold(
    problem: Problem, fold: Fold, lams: list[Any], method: str, tol: float, exponent: int
) -> tuple[np.ndarray, bool]:
    """The training problem is built from its own rows, so centring and scaling never see a held-out one."""
    weights = None if problem.sample_weight is None else problem.sample_weight[fold.train]
    training = replace(problem, X=_rows(problem, fold.train), y=problem.y[fold.train], sample_weight=weights)
    test = fold.test[weights_of(problem, fold.test) > 0]
    X, y = _rows(problem, test).astype(float, copy=False), problem.y[test].astype(float)
    share = weights_of(problem, test)
    share /= share.sum()
    errors, refined = [], False
    solving = join.solve_each(training, lams, method, tol)
    while fits := list(islice(solving, _FITS_AT_ONCE)):
        coefs = np.array([fit.certificate.coef for fit in fits])
        used = np.flatnonzero(coefs.any(axis=0))
        predicted = X[:, used] @ coefs[:, used].T + [fit.intercept for fit in fits]
        errors.append(share @ np.ldexp(y[:, None] - predicted, -exponent) ** 2)
        refined |= any(fit.beyond_float64 for fit in fits)
    return np.concatenate(errors), refined


def _rows(problem: Problem, rows: np.ndarray) -> Any:
    """These rows of X, in X's own layout."""
    X = problem.X
    return X[rows] if problem.is_sparse or X.flags.c_contiguous else X.T.take(rows, axis=1).T
