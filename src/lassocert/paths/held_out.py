"""The error of each fold's path on the rows that the fold held out."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from lassocert import join
from lassocert.certificate.fold_grams import FoldGrams
from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.paths.folds import Fold, weights_of
from lassocert.paths.grid import largest_first
from lassocert.problem import Problem
from lassocert.solvers.fit import Fit
from lassocert.solvers.working_set import COLUMNS_PER_PASS
from lassocert.support.progress import with_progress
from lassocert.support.threads import thread_count

_LARGE = 200_000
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

    exponent = max(int(np.frexp(float(np.abs(problem.y).max()))[1]), -1000)
    order = largest_first(lams)
    solve = partial(join.solve_each, lams=lams[order].tolist(), method=method, tol=tol)
    at_once = effective_n_jobs(n_jobs)
    with threadpool_limits(at_once, "blas") if at_once > thread_count() else nullcontext():
        grams = (
            _shared_grams(problem, folds)
            if method == "auto" and COLUMNS_PER_PASS * len(lams) >= problem.p
            else None
        )
    tasks = (
        delayed(_one_fold)(problem, fold, solve, grams and partial(grams.without, number), exponent)
        for number, fold in enumerate(folds)
    )
    # Folds that run together share BLAS's threads between them.
    with threadpool_limits(max(1, thread_count() // at_once), "blas") if at_once > 1 else nullcontext():
        running = Parallel(n_jobs, prefer="threads", return_as="generator")(tasks)
        errors, refined = zip(*with_progress(running, len(folds), "Folds", progress), strict=True)
    return HeldOutErrors(np.array(errors)[:, np.argsort(order)], exponent, any(refined))


def _shared_grams(problem: Problem, folds: list[Fold]) -> FoldGrams | None:
    """For tall data, where each row is held out once and trains every other fold."""
    if problem.is_sparse or problem.X.size < _LARGE or problem.n < 8 * len(folds) * problem.p:
        return None
    fold_of = np.full(problem.n, -1)
    for number, fold in enumerate(folds):
        fold_of[fold.test] = number
    if fold_of.min() < 0 or not all(
        np.array_equal(fold.train, np.flatnonzero(fold_of != number)) and (fold_of[fold.test] == number).all()
        for number, fold in enumerate(folds)
    ):
        return None
    try:
        return FoldGrams(Frame(problem), fold_of, len(folds))
    except OutOfReach:
        return None


def _one_fold(
    problem: Problem, fold: Fold, solve: Callable[..., Iterator[Fit]], gram_of: Any, exponent: int
) -> tuple[np.ndarray, bool]:
    """Held-out rows are left out or have no weight, so centring and scaling never see one."""
    if gram_of is None:
        weights = None if problem.sample_weight is None else problem.sample_weight[fold.train]
        X = _part(problem, fold.train)
        solving = solve(replace(problem, X=X, y=problem.y[fold.train], sample_weight=weights))
    else:
        solving = solve(problem.without_rows(fold.test), gram_of=gram_of)
    test = fold.test[weights_of(problem, fold.test) > 0]
    y = problem.y[test].astype(float)
    share = weights_of(problem, test)
    share /= share.sum()
    errors, refined = [], False
    while fits := list(islice(solving, _FITS_AT_ONCE)):
        coefs = np.array([fit.certificate.coef for fit in fits])
        used = np.flatnonzero(coefs.any(axis=0))
        misses = _part(problem, test, used).astype(float, copy=False) @ coefs[:, used].T
        misses += [fit.intercept for fit in fits]
        misses -= y[:, None]
        misses *= 2.0**-exponent
        errors.append(share @ np.square(misses, out=misses))
        refined |= any(fit.beyond_float64 for fit in fits)
    return np.concatenate(errors), refined


def _part(problem: Problem, rows: np.ndarray, columns: np.ndarray | None = None) -> Any:
    """In X's own layout, with every column by default."""
    X = problem.X
    if problem.is_sparse or X.flags.c_contiguous:
        return X[rows] if columns is None else X[rows][:, columns]
    return (X.T if columns is None else X.T[columns]).take(rows, axis=1).T
