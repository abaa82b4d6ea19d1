"""A dense X that is never in memory whole. All that can be asked of it is a sum over chunks of its rows."""

import operator
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import numpy as np

from lassocert.support.threads import in_shares, own_threads, run_each

MOST_COLLECTED = 200_000_000
"""Values that may be brought into memory, for work that cannot be done chunk by chunk."""
_FAN_IN = 16

Task = Callable[..., Any]


class ExactLimitError(ValueError):
    """The job is past a stated limit of exact or high-precision arithmetic, or of work in memory."""


@dataclass(frozen=True)
class Part:
    """Rows that can be read apart from the others. `read` gives them as checked, contiguous float chunks."""

    height: int
    read: Any


class Stream:
    """Parts that are read in this process, up to `readers` at once."""

    dtype = np.dtype(np.float64)

    def __init__(self, parts: Sequence[Part], width: int, readers: int = 1) -> None:
        self._readers = readers
        self.parts = [part for part in parts if part.height]
        self.starts = [0, *accumulate(part.height for part in self.parts)]
        self.shape = (self.starts[-1], width)
        self.size = self.starts[-1] * width

    def total(self, task: Task, *row_vectors: np.ndarray) -> Any:
        """task(one part's chunks, *its stretch of each vector) for every part, joined by + in their order."""
        calls = [
            (task, part.read, part.height, *(vector[start : start + part.height] for vector in row_vectors))
            for start, part in zip(self.starts, self.parts, strict=False)
        ]
        return self._run(calls)

    def row(self, index: int) -> np.ndarray:
        number = int(np.searchsorted(self.starts, index, "right")) - 1
        part = self.parts[number]
        return self._run([(partial(_row, index - self.starts[number]), part.read, part.height)])

    def collect(self) -> np.ndarray:
        if self.size > MOST_COLLECTED:
            raise ExactLimitError(
                f"this needs X in memory, which is limited to {MOST_COLLECTED:,} values; X has {self.size:,}"
            )
        return self.gathered()

    def gathered(self) -> np.ndarray:
        """The whole of it, however large."""
        return np.concatenate(self._each(np.array))

    def __matmul__(self, coef: np.ndarray) -> np.ndarray:
        return np.concatenate(self._each(partial(np.dot, b=coef)))

    def max(self) -> float:
        return max(self._each(np.max))

    def min(self) -> float:
        return min(self._each(np.min))

    def _each(self, function: Task) -> list[Any]:
        return self.total(partial(_apply, function))

    def _run(self, calls: list[tuple[Any, ...]]) -> Any:
        with own_threads() as count:
            shares = in_shares(calls, min(count, self._readers))
            return _joined(
                *run_each(lambda share: reduce(_joined, (_on_part(*call) for call in share)), shares)
            )


class DaskStream(Stream):
    """The blocks of a Dask array or frame, read wherever Dask's scheduler puts them.

    Each pass computes them again. A shuffle or a random graph may then give other rows, or another order,
    and sums over two versions of X would prove nothing. So every block must keep its first checksum.
    """

    def __init__(self, X: Any, check: Callable[[Any, int], np.ndarray]) -> None:
        import dask

        if hasattr(X, "columns"):
            names = list(X.columns)
            width, blocks = len(names), [dask.delayed(_in_order)(block, names) for block in X.to_delayed()]
        else:
            X = X if np.isfinite(X.shape).all() else X.copy().compute_chunk_sizes()
            width, blocks = X.shape[1], list(X.rechunk({1: -1}).to_delayed().ravel())
        heights, checksums = zip(*dask.compute(*map(dask.delayed(_measured), blocks)), strict=True)
        reads = map(dask.delayed(partial(_reader, check)), blocks, [0, *accumulate(heights)], checksums)
        super().__init__(list(map(Part, heights, reads)), width)

    def _run(self, calls: list[tuple[Any, ...]]) -> Any:
        import dask

        results = [dask.delayed(_on_part)(*call) for call in calls]
        while len(results) > 1:
            groups = (results[first : first + _FAN_IN] for first in range(0, len(results), _FAN_IN))
            results = [dask.delayed(_joined)(*group) for group in groups]
        with warnings.catch_warnings():  # y rides in the graph, so that a worker's death loses none of it.
            warnings.filterwarnings("ignore", "Sending large graph")
            return results[0].compute()


def is_dask(X: Any) -> bool:
    dask = sys.modules.get("dask")
    return dask is not None and dask.is_dask_collection(X)


def _on_part(task: Task, read: Callable[[], Iterable[np.ndarray]], height: int, *vectors: np.ndarray) -> Any:
    def chunks() -> Iterable[np.ndarray]:
        left = height
        for chunk in read():
            left -= len(chunk)
            if left < 0:
                break
            yield chunk
        if left:
            raise ValueError(f"a part of X no longer has its {height:,} rows: the data changed while in use")

    return task(chunks(), *vectors)


def _in_order(frame: Any, names: list[Any]) -> Any:
    return frame if list(frame.columns) == names else frame[names]


def _measured(block: Any) -> tuple[int, int | None]:
    """The height and a checksum, which is None if the block holds more than numbers."""
    try:
        return block.shape[0], zlib.crc32(np.ascontiguousarray(block, np.float64).data)
    except (TypeError, ValueError, OverflowError):
        return block.shape[0], None


def _reader(
    check: Callable[[Any, int], np.ndarray], block: Any, start: int, checksum: int | None
) -> Callable[[], list[np.ndarray]]:
    chunk = check(block, start)
    if _measured(chunk)[1] != checksum:
        raise ValueError(
            f"the block of X from row {start:,} differs each time that it is computed, as after a shuffle or"
            " a random draw; persist() the data or write it to Parquet, then take X and y from that"
        )
    return partial(list, [chunk])


def _apply(function: Task, chunks: Iterable[np.ndarray]) -> list[Any]:
    return list(map(function, chunks))


def _row(index: int, chunks: Iterable[np.ndarray]) -> np.ndarray:
    for chunk in chunks:
        if index < len(chunk):
            break
        index -= len(chunk)
    return chunk[index].astype(np.float64)


def _joined(*results: Any) -> Any:
    with np.errstate(all="ignore"):  # Callers test the result for overflow.
        return reduce(operator.add, results)
