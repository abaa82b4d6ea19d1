"""Opening a file with the reader that its name calls for."""

import os
from importlib import import_module
from pathlib import Path

from lassocert.files.table import ReadOptions, Table

# Format: its reader, and its suffixes. A reader's library is imported only when it is used.
FORMATS = {
    "csv": ("delimited.DelimitedTable", (".csv", ".tsv", ".tab", ".txt", ".dat", ".data")),
    "parquet": ("parquet.ParquetTable", (".parquet", ".pq")),
    "xlsx": ("workbook.WorkbookTable", (".xlsx", ".xlsm")),
    "npy": ("npy.NpyTable", (".npy",)),
    "npz": ("arrays.open_npz", (".npz",)),
    "mat": ("arrays.open_mat", (".mat",)),
    "mtx": ("arrays.open_matrix_market", (".mtx", ".mm")),
    "svmlight": ("arrays.open_svmlight", (".svm", ".svmlight", ".libsvm")),
}


def format_of(path: Path) -> str:
    if path.is_dir():
        return "parquet"
    for name, (_, suffixes) in FORMATS.items():
        if path.suffix.lower() in suffixes:
            return name
    if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip"):
        raise ValueError(f"{path} is compressed; unpack it first")
    usual = ", ".join(suffixes[0] for _, suffixes in FORMATS.values())
    raise ValueError(f"the name {path} does not tell its format ({usual}); convert it, or pass --format")


def existing(path: str | os.PathLike[str]) -> Path:
    path = Path(path)
    if not path.exists():
        raise FileNotFoundError(f"there is no file {path}")
    if not (path.is_file() or path.is_dir()):
        raise ValueError(f"{path} is a pipe or a device, which cannot be read twice; save it as a file")
    if path.is_file() and not path.stat().st_size:
        raise ValueError(f"{path} is empty")
    return path


def open_table(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Table:
    path, options = existing(path), options or ReadOptions()
    name = options.format or format_of(path)
    if name not in ("csv", "xlsx") and (options.first_row or options.last_row):
        raise ValueError(f"--rows applies to text files and workbooks, and {path} is {name}")
    module, reader = FORMATS[name][0].split(".")
    return getattr(import_module(f"lassocert.files.{module}"), reader)(path, options)
