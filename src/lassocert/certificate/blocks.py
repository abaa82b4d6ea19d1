"""Consecutive rows of X, with the kernels that suit the way they are stored."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from lassocert.certificate import dense_kernels, sparse_kernels
from lassocert.certificate.rounding import require_standard_arithmetic
from lassocert.support.simd import LANES
from lassocert.support.threads import run_each


class Block(Protocol):
    """Consecutive rows of X, read as d_ij = x_ij * scale_j - shift_j."""

    rows: slice

    def subtract_fit(
        self,
        scale: np.ndarray,
        shift: np.ndarray,
        coef: np.ndarray,
        support: np.ndarray,
        residual: np.ndarray,
    ) -> None: ...

    def add_sums(
        self, scale: np.ndarray, shift: np.ndarray, w: np.ndarray, q: np.ndarray, sums: np.ndarray
    ) -> None:
        """Fill `sums`, which comes zeroed, as `dense_kernels` describes."""


class DenseBlock:
    """If X is stored by columns, `threads` share those."""

    def __init__(self, X: np.ndarray, rows: slice, threads: int = 1) -> None:
        self.rows, self.threads = rows, threads
        self.by_columns = X.flags.f_contiguous
        flat = X.ravel(order="K").view()
        flat.flags.writeable = False  # One compiled version then serves writable and read-only X.
        self.where: Any = (
            (flat, rows.start, len(X)) if self.by_columns else (flat, rows.start * X.shape[1], X.shape[1])
        )

    def subtract_fit(
        self,
        scale: np.ndarray,
        shift: np.ndarray,
        coef: np.ndarray,
        support: np.ndarray,
        residual: np.ndarray,
    ) -> None:
        if self.by_columns:
            dense_kernels.subtract_fit_by_columns(*self.where, scale, shift, coef, support, residual)
        else:
            groups = np.bincount(support // LANES).nonzero()[0] * LANES
            dense_kernels.subtract_fit_by_rows(*self.where, scale, shift, coef, groups, residual)

    def add_sums(
        self, scale: np.ndarray, shift: np.ndarray, w: np.ndarray, q: np.ndarray, sums: np.ndarray
    ) -> None:
        if not self.by_columns:
            dense_kernels.add_sums_by_rows(*self.where, scale, shift, w, q, sums)
            return
        cuts = [len(scale) * share // self.threads for share in range(self.threads + 1)]
        add = partial(dense_kernels.add_sums_by_columns, *self.where, scale, shift, w, q, sums)
        _share_columns(add, cuts)

    def gather(self, columns: np.ndarray, affine: np.ndarray, root_w: np.ndarray) -> np.ndarray:
        """The chosen columns, transformed as `dense_kernels.gather_by_columns` describes, rows by columns."""
        if self.by_columns:
            out = np.empty((len(columns), len(root_w)))
            dense_kernels.gather_by_columns(*self.where, columns, affine, root_w, out)
            return out.T
        out = np.empty((len(root_w), len(columns)))
        dense_kernels.gather_by_rows(*self.where, columns, affine, root_w, out)
        return out


class SparseBlock:
    """A CSC matrix is always one block, whose columns are shared between `threads`."""

    def __init__(self, X: Any, rows: slice, threads: int = 1) -> None:
        self.rows, self.threads = rows, threads
        self.by_columns = X.format == "csc"
        starts = X.indptr if self.by_columns else X.indptr[rows.start : rows.stop + 1]
        self.where = (X.data, unsigned(X.indices), unsigned(starts))

    def subtract_fit(
        self,
        scale: np.ndarray,
        shift: np.ndarray,
        coef: np.ndarray,
        support: np.ndarray,
        residual: np.ndarray,
    ) -> None:
        if self.by_columns:
            sparse_kernels.subtract_fit_by_columns(*self.where, scale, shift, coef, support, residual)
        elif len(support):
            sparse_kernels.subtract_fit_by_rows(*self.where, scale, shift, coef, residual)

    def add_sums(
        self, scale: np.ndarray, shift: np.ndarray, w: np.ndarray, q: np.ndarray, sums: np.ndarray
    ) -> None:
        if self.by_columns:
            starts, is_unweighted = self.where[2], len(sums) == 1 or (w == 1).all()
            cuts = starts.searchsorted(np.linspace(0, starts[-1], self.threads + 1).astype(starts.dtype))
            add = partial(sparse_kernels.add_sums_by_columns, *self.where, scale, shift)
            _share_columns(partial(add, w[:0] if is_unweighted else w, q, sums), cuts.tolist())
            return
        table = np.zeros((len(scale), 6))
        table[:, 0], table[:, 1] = scale, shift
        sparse_kernels.add_sums_by_rows(*self.where, w, q, table)
        sums[:] = table.T[2 : 2 + len(sums)]


def _share_columns(add: Callable[[tuple[int, int]], None], cuts: list[int]) -> None:
    def checked(share: tuple[int, int]) -> None:
        require_standard_arithmetic()  # Each thread has its own rounding mode.
        add(share)

    run_each(checked, list(pairwise(cuts)))


def unsigned(indices: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(indices).view(np.uint32 if indices.itemsize == 4 else np.uint64)
