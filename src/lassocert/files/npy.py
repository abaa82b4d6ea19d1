"""NumPy's .npy: mapped into memory, or if large read in chunks."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lassocert.files import chunked
from lassocert.files.arrays import ArrayTable
from lassocert.files.table import ReadOptions, reading

_READERS = 4  # Each holds a part, so memory must not grow with the cores.
_CHUNKS_PER_PART = 16
_CHUNKS_PER_COLUMN_READ = 4


class NpyTable(ArrayTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._file = chunked.SteadyFile(path)
        with reading(str(path), "a .npy array"):
            stored = np.lib.format.open_memmap(path, mode="r")
        self._stored = stored.dtype, stored.offset
        self._by_columns = not stored.flags.c_contiguous
        self._is_records = stored.dtype.names is not None
        super().__init__(str(path), stored)

    def load(self, *groups: Sequence[int]) -> list[Any]:
        height, step = len(self.matrix), _CHUNKS_PER_PART * chunked.chunk_rows(self.width)
        if not chunked.is_large(height, self.width):
            return super().load(*groups)
        read = self._read_by_columns if self._by_columns else self._read_by_rows
        spans = [range(top, min(top + step, height)) for top in range(0, height, step)]
        parts = [(self._file, len(span), partial(read, span)) for span in spans]
        return chunked.load_in_parts(parts, groups, _READERS)

    def _read_by_rows(self, span: range, group: Sequence[int]) -> Iterator[np.ndarray]:
        """Each part has a map of its own, because closing that gives its pages back."""
        dtype, start = self._stored
        row = () if self._is_records else (self.width,)
        offset = start + span.start * np.dtype((dtype, row)).itemsize
        mapped = np.asarray(np.memmap(self._file.path, dtype, "r", offset, (len(span), *row)))
        step, chosen = chunked.chunk_rows(self.width), self._index(group)
        for top in range(0, len(span), step):
            rows = self._unstructured(mapped[top : top + step])[:, chosen]
            yield self._checked(np.require(rows, requirements=["C", "A"]), group, span.start + top)

    def _read_by_columns(self, span: range, group: Sequence[int]) -> Iterator[np.ndarray]:
        """Not mapped: the system would map far more of each column than the part needs."""
        dtype, start = self._stored
        step = _CHUNKS_PER_COLUMN_READ * chunked.chunk_rows(self.width)
        with self._file.path.open("rb") as file:
            for top in span[::step]:
                columns = np.empty((len(group), min(step, span.stop - top)), dtype)
                for column, values in zip(group, columns, strict=True):
                    file.seek(start + (column * len(self.matrix) + top) * dtype.itemsize)
                    if file.readinto(values) != values.nbytes:
                        raise ValueError(f"{self.source} was cut short while in use")
                yield self._checked(columns.T, group, top)
