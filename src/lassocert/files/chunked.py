"""Reading a file that is too large for memory, a chunk of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lassocert.problem.streams import Part, Stream

STREAMED_VALUES = 2**26
"""A tall table with more values than this, half a gigabyte, is read afresh on each pass."""
_CHUNK_VALUES = 2**18
_FEWEST_CHUNK_ROWS = 512

Reader = Callable[[Sequence[int]], Iterator[np.ndarray]]
"""Gives the chosen columns of one part of a file, in checked chunks."""


class SteadyFile:
    """A file that must stay as it was when opened: sums over two versions of it would prove nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._opened = self._version()

    def chunks(self, read: Reader, columns: Sequence[int]) -> Iterator[np.ndarray]:
        self._require_unchanged()
        yield from read(columns)
        self._require_unchanged()

    def _require_unchanged(self) -> None:
        if self._version() != self._opened:
            raise ValueError(f"{self.path} changed while in use; run again once it is written")

    def _version(self) -> tuple[int, ...]:
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_large(height: int, width: int) -> bool:
    """A wide table is never streamed, since its solvers work on whole columns."""
    return height * width > STREAMED_VALUES and height > width


def chunk_rows(width: int) -> int:
    """Few enough for a chunk to stay in the processor's cache."""
    return max(_CHUNK_VALUES // width, _FEWEST_CHUNK_ROWS)


def load_in_parts(
    parts: Sequence[tuple[SteadyFile, int, Reader]], groups: Sequence[Sequence[int]], readers: int
) -> list[Stream | np.ndarray]:
    """A stream for each group of columns. A single column, such as the target, comes into memory."""
    loaded: list[Stream | np.ndarray] = []
    for group in groups:
        reads = [Part(height, partial(file.chunks, read, group)) for file, height, read in parts]
        stream = Stream(reads, len(group), readers)
        loaded.append(stream if len(group) > 1 else stream.gathered())
    return loaded
