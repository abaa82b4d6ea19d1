"""Reading a file that is too large for memory, a chunk of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from lassocert.problem.streams import Part, Stream

STREAMED_VALUES = 2**26
"""A table with more values than this, half a gigabyte, is read afresh on each pass."""
_CHUNK_VALUES = 2**21
_FEWEST_CHUNK_ROWS = 256

Reader = Callable[[Sequence[int]], Iterator[np.ndarray]]
"""Gives the chosen columns of one part of a file, in checked chunks."""


def chunk_rows(width: int) -> int:
    return max(_CHUNK_VALUES // width, _FEWEST_CHUNK_ROWS)


def load_in_parts(
    parts: Sequence[tuple[int, Reader]], groups: Sequence[Sequence[int]]
) -> list[Stream | np.ndarray]:
    """A stream for each group of columns. A single column, such as the target, comes into memory."""
    streams = [
        Stream([Part(height, partial(read, group)) for height, read in parts], len(group)) for group in groups
    ]
    return [
        stream if len(group) > 1 else stream.collect() for stream, group in zip(streams, groups, strict=True)
    ]
