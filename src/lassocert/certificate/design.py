"""X as blocks of rows. Everything that a proof or a solver needs from X is a sum over those blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from lassocert.certificate import dense_kernels, sparse_kernels
from lassocert.certificate.dense_kernels import RUN
from lassocert.certificate.rounding import require_standard_arithmetic
from lassocert.certificate.sparse_kernels import SPARSE_RUN
from lassocert.problem.inputs import is_sparse
from lassocert.problem.streams import Stream
from lassocert.support.simd import LANES
from lassocert.support.threads import blas_threads_borrowed, run_each, thread_count

_BLOCK_ENTRIES = 2**18
_MOST_BLOCK_ROWS = 4 * RUN
_ENTRIES_PER_THREAD = 2**19
_SPARSE_COST = 4  # Of one stored entry, in dense ones.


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
    def __init__(self, X: np.ndarray, rows: slice) -> None:
        self.rows = rows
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
        add = dense_kernels.add_sums_by_columns if self.by_columns else dense_kernels.add_sums_by_rows
        add(*self.where, scale, shift, w, q, sums)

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
            run_each(partial(add, w[:0] if is_unweighted else w, q, sums), list(pairwise(cuts.tolist())))
            return
        table = np.zeros((len(scale), 6))
        table[:, 0], table[:, 1] = scale, shift
        sparse_kernels.add_sums_by_rows(*self.where, w, q, table)
        sums[:] = table.T[2 : 2 + len(sums)]


class Design:
    """An X that is in memory, or mapped into it."""

    def __init__(self, X: Any) -> None:
        self.X = X
        self.is_sparse = is_sparse(X)
        n, p = X.shape
        shares = X.size * (_SPARSE_COST if self.is_sparse else 1) // _ENTRIES_PER_THREAD
        self._threads = min(thread_count(), shares) if shares > 1 else 1
        if self.is_sparse and X.format == "csc":
            self.blocks: list[Any] = [SparseBlock(X, slice(0, n), self._threads)]
            self.depth = min(n, SPARSE_RUN) + n // SPARSE_RUN + 4
            """The most additions that any term passes through in `sum_over_blocks`."""
            return
        # Each sparse block costs a vector of p sums, which must stay small beside its entries.
        height = max(_MOST_BLOCK_ROWS, 16 * p * n // (X.size + 1)) if self.is_sparse else _dense_height(p)
        rounds = -(-n // (height * self._threads))
        height = -(-n // (rounds * self._threads))
        block = SparseBlock if self.is_sparse else DenseBlock
        self.blocks = [block(X, slice(top, min(top + height, n))) for top in range(0, n, height)]
        self.product_depth = height + len(self.blocks)
        """The same for a task that calls BLAS on a dense block."""
        self.depth = (height + 3 if self.is_sparse else height // LANES + 16) + len(self.blocks)

    def sum_over_blocks(self, task: Callable[..., np.ndarray], *row_vectors: np.ndarray) -> np.ndarray:
        """The sum of task(block, *that block's part of each vector), using several cores where that pays."""
        if len(self.blocks) == 1:
            return task(self.blocks[0], *row_vectors)
        size = -(-len(self.blocks) // self._threads)
        shares = [self.blocks[first : first + size] for first in range(0, len(self.blocks), size)]
        return _added(run_each(lambda blocks: _sum_in_turn(blocks, task, row_vectors), shares))

    def sum_over_dense_blocks(self, task: Callable[..., np.ndarray], *row_vectors: np.ndarray) -> np.ndarray:
        """The same for a task that calls BLAS. Given many blocks, it is faster to share those out."""
        if self._threads == 1 or len(self.blocks) < 4 * self._threads:
            return _sum_in_turn(self.blocks, task, row_vectors)
        with blas_threads_borrowed():
            return self.sum_over_blocks(task, *row_vectors)

    def shifts(self, pivot: int, weights: np.ndarray) -> np.ndarray:
        """Row `pivot`, but zero for a sparse column that is missing from a row with weight."""
        if not self.is_sparse:
            return self.X[pivot].astype(np.float64)
        X, has_weight = self.X, weights > 0
        lengths, needed = np.diff(X.indptr), np.count_nonzero(has_weight)
        if X.format == "csc":
            full = np.flatnonzero(lengths >= needed)
        else:
            sparsest = np.flatnonzero(has_weight)[lengths[has_weight].argmin()]
            full = np.intersect1d(*(X.indices[X.indptr[i] : X.indptr[i + 1]] for i in (pivot, sparsest)))
        shifts = np.zeros(X.shape[1])
        if len(full):
            chosen = X[:, full].tocoo()
            counts = np.bincount(chosen.col[has_weight[chosen.row]], minlength=len(full))
            kept = (chosen.row == pivot) & (counts[chosen.col] == needed)
            shifts[full[chosen.col[kept]]] = chosen.data[kept]
        return shifts

    @cached_property
    def by_columns(self) -> Any:
        """A sparse X as CSC."""
        return self.X.tocsc()


class StreamedDesign:
    """The same sums over an X that arrives in chunks."""

    is_sparse = False

    def __init__(self, X: Stream) -> None:
        self.X, height = X, _dense_height(X.shape[1])
        self._most_blocks = 8 * max(part.height for part in X.parts) // height + 8
        self.depth = height // LANES + 16 + self._most_blocks + len(X.parts)
        self.product_depth = height + self._most_blocks + len(X.parts)

    def sum_over_blocks(self, task: Callable[..., np.ndarray], *row_vectors: np.ndarray) -> np.ndarray:
        return self.X.total(partial(_sum_over_chunks, task, self.X.shape[1], self._most_blocks), *row_vectors)

    sum_over_dense_blocks = sum_over_blocks

    def shifts(self, pivot: int, weights: np.ndarray) -> np.ndarray:
        return self.X.row(pivot)


def design_of(X: Any) -> Any:
    return StreamedDesign(X) if isinstance(X, Stream) else Design(X)


def _dense_height(width: int) -> int:
    return min(max(_BLOCK_ENTRIES // width, RUN), _MOST_BLOCK_ROWS)


def _sum_over_chunks(
    task: Callable[..., np.ndarray],
    width: int,
    most_blocks: int,
    chunks: Iterable[np.ndarray],
    *vectors: np.ndarray,
) -> np.ndarray:
    require_standard_arithmetic()  # This may be another machine.

    def sums() -> Iterator[np.ndarray]:
        start, count, height = 0, 0, _dense_height(width)
        for chunk in chunks:
            tops = range(0, len(chunk), height)
            count += len(tops)
            if (
                chunk.shape[1] != width or count > most_blocks
            ):  # The kernels and the error bounds rest on these.
                raise ValueError("a part of X came in chunks of an unexpected shape")
            for top in tops:
                rows = slice(top, min(top + height, len(chunk)))
                yield task(DenseBlock(chunk, rows), *(vector[start:][rows] for vector in vectors))
            start += len(chunk)

    return _added(sums())


def unsigned(indices: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(indices).view(np.uint32 if indices.itemsize == 4 else np.uint64)


def _sum_in_turn(
    blocks: Sequence[Block], task: Callable[..., np.ndarray], vectors: Sequence[np.ndarray]
) -> np.ndarray:
    return _added(task(block, *(vector[block.rows] for vector in vectors)) for block in blocks)


def _added(parts: Any) -> np.ndarray:
    remaining = iter(parts)
    result = next(remaining)
    with np.errstate(all="ignore"):  # Callers test the result for overflow.
        for part in remaining:
            result += part
    return result
