"""A Parquet file, or a folder of them as Spark and Dask write it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lassocert.files import chunked
from lassocert.files.frames import FrameTable
from lassocert.files.names import listed, shown
from lassocert.files.parquet_folders import data_files, partition_values
from lassocert.files.table import ReadOptions, reading, require_within_limits
from lassocert.support.extras import require

_PANDAS_INDEX = ("__index_level_0__", "__null_dask_index__")
_CHUNKS_PER_BATCH = 4
_BUFFER_BYTES = 2**26


class _Piece(chunked.SteadyFile):
    """One file of the data set. Its columns may have another order, and other types, than the next one's."""

    def __init__(self, path: Path, root: Path) -> None:
        super().__init__(path)
        self.source = str(path)
        with reading(self.source, "Parquet"):
            self.scan = pl.scan_parquet(self.path, glob=False, hive_partitioning=False)
            self.types = self.scan.collect_schema()
            self.height = self.scan.select(pl.len().cast(pl.UInt64)).collect().item()
        self.constants = partition_values(path, root)
        self.names = list(dict.fromkeys([*self.types, *self.constants]))

    def columns(self, wanted: Mapping[int, str], stored: Sequence[str]) -> list[pl.Expr]:
        """Column j under the name `str(j)`, from a frame that has the columns `stored`."""
        places = {name: place for place, name in enumerate(stored)}  # Polars takes some names for patterns.
        return [
            (
                self._readable(name, pl.nth(places[name]))
                if name in places
                else pl.repeat(self.constants[name], pl.len())
            ).alias(str(j))
            for j, name in wanted.items()
        ]

    def _readable(self, name: str, values: pl.Expr) -> pl.Expr:
        """As floats, or as text for the check of its cells."""
        kind = self.types[name]
        if kind.is_decimal():  # By way of text they are correctly rounded.
            return values.cast(pl.String).cast(pl.Float64)
        if _is_number(kind):
            return values.cast(pl.Float64)
        if kind.is_nested() or kind in (pl.Binary, pl.Duration):
            raise ValueError(
                f"{self.source}, column {shown(name)}: it holds {kind.base_type()} values, not numbers; save"
                " each feature as a column of its own, or leave this one out with --ignore"
            )
        return values.cast(pl.String)


class ParquetTable(FrameTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._pieces = [_Piece(file, path) for file in data_files(path)]
        first = self._pieces[0]
        for piece in self._pieces:
            if differing := set(piece.names) ^ set(first.names):
                raise ValueError(
                    f"only one of {first.source} and {piece.source} has {listed(sorted(differing))}"
                )
        super().__init__(str(path), len(first.names), first.names)
        self.height = sum(piece.height for piece in self._pieces)
        require_within_limits(self.source, self.height, self.width)
        self.decimal = options.decimal
        self.not_data = frozenset(j for j, name in enumerate(first.names) if name in _PANDAS_INDEX)
        if self.not_data:
            self.notes.append("the frame's index is taken as row names")

    def load(self, *groups: Sequence[int]) -> list[Any]:
        for name in (self.name(column) for group in groups for column in group):
            kinds = {_is_number(piece.types.get(name, pl.String())): piece.source for piece in self._pieces}
            if len(kinds) > 1:
                raise ValueError(
                    f"column {shown(name)} holds numbers in {kinds[True]}, but not in {kinds[False]}"
                )
        if not chunked.is_large(self.height, sum(map(len, groups))):
            return super().load(*groups)
        self.doubtful_marks = ",."  # One chunk cannot rely on what the cells of another show.
        parts, top = [], 0
        for piece in self._pieces:
            parquet = require("pyarrow.parquet", "files")
            with reading(piece.source, "Parquet"):
                metadata = parquet.read_metadata(piece.path)
            for group in range(metadata.num_row_groups):
                height = metadata.row_group(group).num_rows
                parts.append((piece, height, partial(self._chunks, piece, metadata, group, top)))
                top += height
        return chunked.load_in_parts(parts, groups, readers=1)  # A reader holds megabytes for each column.

    def read(self, numeric: Sequence[int]) -> pl.DataFrame:
        columns = numeric or range(self.width)
        require_within_limits(self.source, 0, 0, self.height * len(columns))
        wanted = {j: self.name(j) for j in columns}
        scans = [piece.scan.select(piece.columns(wanted, piece.types.names())) for piece in self._pieces]
        with reading(self.source, "Parquet"):
            return pl.concat(scans).collect()

    def _chunks(
        self, piece: _Piece, metadata: Any, group: int, top: int, columns: Sequence[int]
    ) -> Iterator[np.ndarray]:
        wanted = {j: self.name(j) for j in columns}
        stored = [name for name in wanted.values() if name in piece.types] or piece.names[:1]
        kinds = {type(piece.types.get(name)) for name in wanted.values()}
        are_plain = kinds <= {pl.Float64, pl.Float32, pl.Int64, pl.Int32}
        for batch in _batches(piece, metadata, group, stored):
            chunk = np.array([c.to_numpy(False) for c in batch.columns], np.float64).T if are_plain else None
            if chunk is None or not np.isfinite(chunk).all():  # Slower, but converts more and names a fault.
                frame = pl.DataFrame(batch).select(piece.columns(wanted, stored))
                chunk = self.numbers(frame, np.arange(len(batch)) + top + 1, columns)
            yield chunk
            top += len(batch)


def _is_number(kind: pl.DataType) -> bool:
    return kind.is_numeric() or kind in (pl.Boolean, pl.Null)


def _batches(piece: _Piece, metadata: Any, group: int, names: list[str]) -> Iterator[Any]:
    """By pyarrow, which unlike Polars can read less than a row group at a time."""
    parquet, rows = require("pyarrow.parquet", "files"), _CHUNKS_PER_BATCH * chunked.chunk_rows(len(names))
    # With no buffer, each column of the group is read whole and in the file's order, which suits a disk.
    buffer = 0 if metadata.row_group(group).total_byte_size <= _BUFFER_BYTES else _BUFFER_BYTES // len(names)
    with (
        reading(piece.source, "Parquet"),
        parquet.ParquetFile(
            piece.path, metadata=metadata, buffer_size=min(buffer, 2**20), pre_buffer=False
        ) as reader,
    ):
        for batch in reader.iter_batches(rows, [group], names, use_threads=False):
            yield batch.select(names)
