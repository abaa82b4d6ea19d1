"""The files of a Parquet data set, as Spark, Dask and Hive lay it out."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

_NOT_JUST_FILES = {
    "_delta_log": "a Delta table, whose files include deleted rows; export it as plain Parquet",
    ".hoodie": "a Hudi table, whose files include deleted rows; export it as plain Parquet",
    "_temporary": "still being written, or its writer failed: it has a _temporary folder",
}


def data_files(path: Path) -> list[Path]:
    """All but the writer's own, whose names start with a dot or an underscore. part.2 precedes part.10."""
    files = list(_walk(path)) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"{path} is a folder with no Parquet file in it")
    return files


def partition_values(file: Path, root: Path) -> dict[str, str]:
    """The columns that folders such as year=2024 stand for."""
    pairs = (folder.partition("=") for folder in file.relative_to(root).parts[:-1])
    return {unquote(name): unquote(value) for name, equals, value in pairs if equals}


def _walk(folder: Path) -> Iterator[Path]:
    for name in sorted(os.listdir(folder), key=_counting_order):
        if name in _NOT_JUST_FILES:
            raise ValueError(f"{folder} is {_NOT_JUST_FILES[name]}")
        entry = folder / name
        if entry.is_dir() and ("=" in name or not name.startswith((".", "_"))):
            yield from _walk(entry)
        elif not name.startswith((".", "_")):
            yield entry


def _counting_order(name: str) -> tuple[list[str | int], str]:
    pieces = re.split(r"([0-9]+)", name)
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name
