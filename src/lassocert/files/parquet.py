"""A Parquet file, or a folder of them as Spark and Dask write it."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lassocert.files import chunked
from lassocert.files.frames import FrameTable
from lassocert.files.names import shown
from lassocert.files.table import ReadOptions, reading, require_within_limits
from lassocert.support.extras import require

_PANDAS_INDEX = ("__index_level_0__", "__null_dask_index__")


class ParquetTable(FrameTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.files = parquet_files(path)
        with reading(str(path), "Parquet"):
            self.scan = pl.scan_parquet(self.files, glob=False, hive_partitioning=path.is_dir())
            schema = self.scan.collect_schema()
            self.height = self.scan.select(pl.len().cast(pl.UInt64)).collect().item()
        super().__init__(str(path), len(schema), schema.names())
        require_within_limits(self.source, self.height, self.width)
        self.decimal, self._types = options.decimal, schema.dtypes()
        self.not_data = frozenset(j for j, name in enumerate(schema) if name in _PANDAS_INDEX)
        if self.not_data:
            self.notes.append("the frame's index is taken as row names")

    def load(self, *groups: Sequence[int]) -> list[Any]:
        wanted = [column for group in groups for column in group]
        if self.height * len(wanted) <= chunked.STREAMED_VALUES or not all(map(self._is_number, wanted)):
            return super().load(*groups)
        parquet, parts, top = require("pyarrow.parquet", "files"), [], 0
        for file in self.files:
            with reading(self.source, "Parquet"):
                metadata = parquet.read_metadata(file)
            if not {self.name(column) for column in wanted} <= set(metadata.schema.names):
                return super().load(*groups)  # A column that only the folders' names hold.
            for group in range(metadata.num_row_groups):
                height = metadata.row_group(group).num_rows
                parts.append((height, partial(self._chunks, file, metadata, group, top)))
                top += height
        return chunked.load_in_parts(parts, groups)

    def _chunks(
        self, file: Path, metadata: Any, group: int, top: int, columns: Sequence[int]
    ) -> Iterator[np.ndarray]:
        """By pyarrow, which unlike Polars can read less than a row group at a time."""
        with reading(self.source, "Parquet"):
            reader = require("pyarrow.parquet", "files").ParquetFile(
                file, metadata=metadata, buffer_size=2**16, pre_buffer=False
            )
            batches = reader.iter_batches(
                chunked.chunk_rows(len(columns)), [group], list(map(self.name, columns)), use_threads=False
            )
        with reader:
            while True:
                with reading(self.source, "Parquet"):
                    batch = next(batches, None)
                if batch is None:
                    return
                frame = pl.DataFrame(
                    batch.select(list(map(self.name, columns))).rename_columns(list(map(str, columns)))
                )
                yield self.numbers(frame.cast(pl.Float64), np.arange(len(batch)) + top + 1, columns)
                top += len(batch)

    def read(self, numeric: Sequence[int]) -> pl.DataFrame:
        columns = numeric or range(self.width)
        require_within_limits(self.source, 0, 0, self.height * len(columns))
        chosen = [self._column(j).alias(str(j)) for j in columns]
        with reading(self.source, "Parquet"):
            return self.scan.select(chosen).collect()

    def _is_number(self, column: int) -> bool:
        kind = self._types[column]
        return kind.is_float() or kind.is_integer() or kind in (pl.Boolean, pl.Null)

    def _column(self, column: int) -> pl.Expr:
        kind = self._types[column]
        if self._is_number(column):
            return pl.nth(column).cast(pl.Float64)
        if kind.is_nested() or kind in (pl.Binary, pl.Duration):
            raise ValueError(
                f"{self.source}, column {shown(self.name(column))}: it holds {kind.base_type()} values, not"
                " numbers; --ignore leaves a column out"
            )
        return pl.nth(column).cast(pl.String)  # Decimals too: by way of text they are correctly rounded.


def parquet_files(path: Path) -> list[Path]:
    """In the order of their names. Those that start with a dot or an underscore are the writer's own."""
    if not path.is_dir():
        return [path.resolve()]
    files = [
        file.resolve()
        for file in sorted(path.rglob("*.parquet"))
        if file.is_file() and not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
    ]
    if not files:
        raise ValueError(f"{path} is a folder with no .parquet file in it")
    return files
