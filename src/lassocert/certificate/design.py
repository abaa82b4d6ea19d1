"""X as blocks of rows. Everything that a proof or a solver needs from X is a sum over those blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

import numpy as np

from lassocert.certificate.blocks import Block, DenseBlock, SparseBlock
from lassocert.certificate.dense_kernels import RUN
from lassocert.certificate.rounding import require_standard_arithmetic
from lassocert.certificate.sparse_kernels import SPARSE_RUN
from lassocert.problem.inputs import is_sparse
from lassocert.problem.streams import Stream
from lassocert.support.simd import LANES
from lassocert.support.threads import in_shares, own_threads, run_each, thread_count

_BLOCK_ENTRIES = 2**18
_MOST_BLOCK_ROWS = 4 * RUN
_ENTRIES_PER_THREAD = 2**19
_SPARSE_COST = 4  # Of one stored entry, in dense ones.


class Design:
    """An X that is in memory, or mapped into it."""

    def __init__(self, X: Any) -> None:
        self.X = X
        self.is_sparse = is_sparse(X)
        n, p = X.shape
        shares = X.size * (_SPARSE_COST if self.is_sparse else 1) // _ENTRIES_PER_THREAD
        self._threads = min(thread_count(), shares) if shares > 1 else 1
        self._whole: Block | None = None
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
        if (
            not self.is_sparse
            and X.flags.f_contiguous
            and self._threads > 1
            and n <= min(p, _MOST_BLOCK_ROWS)
        ):
            # Short columns are read faster whole, each by one thread.
            self._whole, self.depth = DenseBlock(X, slice(0, n), self._threads), n // LANES + 17

    def sum_over_blocks(self, task: Callable[..., np.ndarray], *row_vectors: np.ndarray) -> np.ndarray:
        """The sum of task(block, *that block's part of each vector), using several cores where that pays."""
        return task(self._whole, *row_vectors) if self._whole else self._shared_out(task, row_vectors)

    def _shared_out(self, task: Callable[..., np.ndarray], row_vectors: Sequence[np.ndarray]) -> np.ndarray:
        if len(self.blocks) == 1:
            return task(self.blocks[0], *row_vectors)
        shares = in_shares(self.blocks, self._threads)
        return _added(run_each(lambda blocks: _sum_in_turn(blocks, task, row_vectors), shares))

    def sum_over_dense_blocks(self, task: Callable[..., np.ndarray], *row_vectors: np.ndarray) -> np.ndarray:
        """The same for a task that calls BLAS."""
        if not self._takes_cores:
            return _sum_in_turn(self.blocks, task, row_vectors)
        with own_threads():
            return self._shared_out(task, row_vectors)

    def cores(self) -> Any:
        """A context for many passes, in which BLAS's threads stay asleep if ours do better."""
        return own_threads() if self._takes_cores else nullcontext()

    @property
    def _takes_cores(self) -> bool:
        """Many threads with a short block each would spend more on their Gram matrices than BLAS does."""
        return self._threads == 2 or 1 < self._threads <= len(self.blocks) // 4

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
    cores = nullcontext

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
