"""Gram blocks of the centred columns Z_j = (D_j - mean) unit_j, and what they prove."""

import math
from functools import partial
from typing import Any

import numpy as np

from lassocert.certificate import sparse_kernels
from lassocert.certificate.blocks import DenseBlock, unsigned
from lassocert.certificate.column_kernels import MEAN, UNIT
from lassocert.certificate.dense_kernels import RUN
from lassocert.certificate.frame import Frame, Sweep
from lassocert.certificate.rounding import SLACK, at_least_zero, down, gamma, up

_TRIAL_CURVATURES = (2.0**-7, 2.0**-17)


def gram(frame: Frame, columns: np.ndarray, known: int = 0) -> np.ndarray:
    """Z[:, columns].T @ Z[:, columns[known:]]."""
    if frame.known_gram is not None:
        return frame.known_gram.matrix[np.ix_(columns, columns[known:])]
    if frame.design.is_sparse:
        stored, means = sparse_columns(frame, columns)
        is_crowded = 8 * stored.nnz > math.prod(stored.shape)  # BLAS is then far faster.
        products = (
            _by_dense_rows(stored, known) if is_crowded else (stored.T @ stored[:, known:]).toarray("C")
        )
        return products - np.outer(means, means[known:])
    task = partial(_block_gram, columns, affine_of(frame, columns), known)
    return frame.design.sum_over_dense_blocks(task, frame.root_weights)


def affine_of(frame: Frame, columns: np.ndarray) -> np.ndarray:
    return frame.columns[: UNIT + 1].take(columns, axis=1)


def dense_columns(frame: Frame, columns: np.ndarray) -> np.ndarray:
    """Z[:, columns].T, contiguous."""
    if frame.design.is_sparse:
        stored, means = sparse_columns(frame, columns)
        return stored.T.toarray() - np.outer(means, frame.root_weights)
    affine, root_w = affine_of(frame, columns), frame.root_weights
    parts = [block.gather(columns, affine, root_w[block.rows]).T for block in frame.design.blocks]
    return np.ascontiguousarray(parts[0] if len(parts) == 1 else np.hstack(parts))


def sparse_columns(frame: Frame, columns: np.ndarray) -> tuple[Any, np.ndarray]:
    """The columns D_j unit_j, weighted but not centred, as CSC; and their means."""
    X, affine = frame.design.by_columns, affine_of(frame, columns)
    starts = np.zeros(len(columns) + 1, X.indptr.dtype)
    np.cumsum(X.indptr[columns + 1] - X.indptr[columns], out=starts[1:])
    values, rows = np.empty(starts[-1]), np.empty(starts[-1], X.indices.dtype)
    where = X.data, unsigned(X.indices), unsigned(X.indptr)
    sparse_kernels.gather(*where, columns, affine, frame.root_weights, values, unsigned(rows))
    return type(X)((values, rows, starts), shape=(X.shape[0], len(columns))), affine[MEAN] * affine[UNIT]


def entry_error(frame: Frame) -> float:
    """An entry of `gram` is within this times |D_i| unit_i |D_j| unit_j of the truth."""
    if frame.known_gram is not None:
        return frame.known_gram.error
    if frame.design.is_sparse:
        return 4 * gamma(2 * frame.problem.n + 24)
    return gamma(frame.design.product_depth) + frame.rounding


def least_singular_value(frame: Frame, columns: np.ndarray) -> float:
    """A lower bound for Z[:, columns], or zero.

    If G - cI = LL' + F, then no eigenvalue of G is below c - |F|, whatever L is.
    """
    matrix, size = gram(frame, columns), len(columns)
    lengths = frame.norm[columns] * frame.unit[columns]
    rounding = (entry_error(frame) + gamma(2 * size + 8)) * float(lengths @ lengths) * SLACK
    for curvature in (*(trial for trial in _TRIAL_CURVATURES if trial > 4 * rounding), 4 * rounding):
        shifted = matrix - curvature * np.eye(size)
        try:
            factor = np.linalg.cholesky(shifted)
        except np.linalg.LinAlgError:
            continue
        shifted -= factor @ factor.T
        product_error = gamma(size) * float(np.vdot(factor, factor))
        error = (rounding + float(np.linalg.norm(shifted)) + product_error) * SLACK
        if curvature > 2 * error:
            return math.sqrt(curvature - error) / SLACK
    return 0.0


def sweep_from_gram(
    frame: Frame, origin: Sweep, columns: np.ndarray, matrix: np.ndarray, coef: np.ndarray
) -> Sweep:
    """A sweep that reads no data, given the one at zero and the Gram matrix of all columns that vary.

    Its errors grow with the fit, not with the residual, so a pass over X proves more.
    """
    point, unit, sums = frame.point(coef), frame.unit[columns], gamma(len(columns) + 8)
    fit, slopes = point.fit_size, origin.slopes.copy()
    slopes[columns] -= matrix @ (coef[columns] / unit) / unit
    start_error = origin.slope_error + origin.drift
    slope_error = (start_error + entry_error(frame) * fit + 2 * sums * (fit + frame.y_norm)) * SLACK
    explained = float(coef @ (origin.slopes + slopes))
    error = fit * (start_error + slope_error + 4 * sums * (fit + frame.y_norm)) * SLACK + 2.0**-1000
    shortest, longest = frame.y_spread
    least = at_least_zero(down(down(down(shortest * shortest) - explained) - error))
    most = up(up(up(longest * longest) - explained) + error)
    length = at_least_zero(down(math.sqrt(least))), up(math.sqrt(most))
    level_error = 2 * (frame.rounding + sums) * (fit + frame.y_norm)
    return Sweep(coef, point.support, slopes, slope_error, length, 0.0, point.level, level_error)


def _block_gram(
    columns: np.ndarray, affine: np.ndarray, known: int, block: DenseBlock, root_w: np.ndarray
) -> np.ndarray:
    return _products(block.gather(columns, affine, root_w), known)


def _by_dense_rows(stored: Any, known: int) -> np.ndarray:
    if stored.shape[0] <= RUN:
        return _products(stored.toarray(), known)
    rows, products = stored.tocsr(), np.zeros((stored.shape[1], stored.shape[1] - known))
    for top in range(0, rows.shape[0], RUN):
        products += _products(rows[top : top + RUN].toarray(), known)
    return products


def _products(columns: np.ndarray, known: int) -> np.ndarray:
    if 2 * known < columns.shape[1]:  # The symmetric product takes half the work.
        return np.ascontiguousarray((columns.T @ columns)[:, known:])
    return columns.T @ columns[:, known:]
