"""Splitting the rows into folds."""

import numbers
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lassocert.problem import Problem


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def make_folds(problem: Problem, cv: Any, groups: Any, seed: int | None) -> list[Fold]:
    """The folds that `cv` describes, less those whose held-out rows have no weight and so measure nothing."""
    if groups is not None and np.shape(groups) != (problem.n,):
        raise ValueError(f"groups needs one label for each of the {problem.n} rows of X")
    pairs: Iterable[Any]
    if isinstance(cv, numbers.Integral):
        fold_of = _fold_of_each_row(problem.n, int(cv), groups, seed)
        pairs = ((fold_of != fold, fold_of == fold) for fold in range(int(cv)))
    elif isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(f"cv is {cv!r}; it must be a number of folds, a splitter or (train, test) pairs")
    elif hasattr(cv, "split"):
        pairs = cv.split(problem.X, problem.y, groups)
    elif groups is not None:
        raise ValueError("groups cannot apply to folds that are given as (train, test) pairs")
    else:
        pairs = cv
    folds = []
    for number, pair in enumerate(pairs, 1):
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"fold {number} is not a (train, test) pair")
        fold = Fold(*(_row_numbers(rows, problem.n, number) for rows in pair))
        if not weights_of(problem, fold.train).any():
            raise ValueError(f"fold {number} has no training row of positive weight")
        if weights_of(problem, fold.test).any():
            folds.append(fold)
    if not folds:
        raise ValueError("no fold holds out a row of positive weight")
    return folds


def weights_of(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Scaled so that their sums cannot overflow."""
    if problem.sample_weight is None:
        return np.ones(len(rows))
    return np.asarray(problem.sample_weight[rows] / problem.sample_weight.max(), dtype=float)


def _fold_of_each_row(n: int, count: int, groups: Any, seed: int | None) -> np.ndarray:
    unit_of = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
    units = int(unit_of.max()) + 1
    if not 2 <= count <= units:
        counted = "rows (n_samples" if groups is None else "groups (n_groups"
        raise ValueError(f"cv is {count}; it must be from 2 to the number of {counted}={units})")
    fold_of_unit = np.sort(np.arange(units) % count)
    if seed is not None:
        np.random.default_rng(seed).shuffle(fold_of_unit)
    return fold_of_unit[unit_of]


def _row_numbers(rows: Any, n: int, fold_number: int) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n)):
        raise ValueError(f"fold {fold_number} must name its rows by numbers from 0 to {n - 1}, or by a mask")
    return rows.astype(np.intp, copy=False)
