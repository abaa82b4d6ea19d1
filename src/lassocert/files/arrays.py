"""Files that hold matrices: NumPy, MATLAB, Matrix Market and svmlight."""

import faulthandler
import math
import re
import zipfile
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from lassocert.files.columns import LABEL
from lassocert.files.names import NameIndex, listed, shown
from lassocert.files.table import ReadOptions, Table, reading, require_within_limits
from lassocert.problem.inputs import is_sparse
from lassocert.support.extras import require

_VALUES_PER_CHECK = 1 << 20
_MARKET_COMMENTS = re.compile(rb"(?:\s*%.*\n)*+")


class ArrayTable(Table):
    """A dense, memory-mapped or sparse matrix. A vector counts as one column."""

    def __init__(self, source: str, matrix: Any) -> None:
        names = matrix.dtype.names
        with reading(source, "records of numbers"):
            matrix = self._unstructured(matrix)
        if matrix.dtype.kind not in "biuf":
            raise ValueError(f"{source} holds {matrix.dtype.name} values, not real numbers")
        if matrix.ndim < 2:
            matrix = matrix.reshape(-1, 1)
        if matrix.ndim > 2 or 0 in matrix.shape:
            raise ValueError(f"{source} must be rows by columns, and not empty; its shape is {matrix.shape}")
        require_within_limits(source, *matrix.shape, sparse=is_sparse(matrix))
        super().__init__(source, matrix.shape[1], names)
        self.matrix = matrix
        if is_sparse(matrix):
            with reading(source, "a sparse matrix"):
                if matrix.format in ("csr", "csc"):
                    matrix.check_format(full_check=True)
                else:
                    self.matrix = matrix.tocsc()

    def load(self, *groups: Sequence[int]) -> list[Any]:
        return [self._checked(self._columns(group), group) for group in groups]

    def _columns(self, group: Sequence[int]) -> Any:
        index = self._index(group)
        return self.matrix if index == slice(0, self.width) else self.matrix[:, index]

    @staticmethod
    def _index(group: Sequence[int]) -> slice | list[int]:
        """A slice where possible, as that copies nothing."""
        is_run = len(group) and list(group) == list(range(group[0], group[-1] + 1))
        return slice(group[0], group[-1] + 1) if is_run else list(group)

    @staticmethod
    def _unstructured(matrix: Any) -> Any:
        if matrix.dtype.names is None:
            return matrix
        from numpy.lib.recfunctions import structured_to_unstructured

        return structured_to_unstructured(matrix)

    def _checked(self, block: Any, group: Sequence[int], top: int = 0) -> Any:
        if block.dtype not in (np.float32, np.float64):
            block = block.astype(np.float64)
        if found := _first_not_finite(block):
            row, column, value = found
            raise ValueError(
                f"{self.source}, row {top + row + 1}, column {shown(self.name(group[column]))}:"
                f" {value} is not a finite number"
            )
        return block


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if is_sparse(matrix) else np.asarray(matrix)


def open_npz(path: Path, options: ReadOptions) -> Table:
    return _table_among(read_npz(path), str(path), options.part)


def open_mat(path: Path, options: ReadOptions) -> Table:
    return _table_among(read_mat(path), str(path), options.part)


def read_npz(path: Path) -> dict[str, Any]:
    with reading(str(path), "a .npz archive"), zipfile.ZipFile(path) as archive:
        shapes = [_declared_shape(archive, name) for name in archive.namelist()]
    require_within_limits(str(path), 0, 0, sum(map(math.prod, shapes)))
    with reading(str(path), "a .npz archive"), np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays):
            from scipy.sparse import load_npz

            return {"X": load_npz(path)}
        return dict(arrays)


def read_mat(path: Path) -> dict[str, Any]:
    """In a process of its own, because one damaged byte can crash SciPy's reader."""
    # Unlike multiprocessing's, these workers do not run the caller's script again.
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    with ProcessPoolExecutor(1) as pool:
        try:
            return pool.submit(_load_mat, path).result()
        except BrokenProcessPool as error:
            raise ValueError(f"{path} is damaged, or too large for the memory: its reader died") from error


def _load_mat(path: Path) -> dict[str, Any]:
    from scipy import io

    faulthandler.disable()  # A crash gets the caller's one message, and no dump of the stack.
    with reading(str(path), "a MATLAB file"):
        is_hdf5 = io.matlab.matfile_version(str(path))[0] == 2
        declared = [] if is_hdf5 else io.whosmat(str(path))
    if is_hdf5:
        raise ValueError(f"{path} is in MATLAB's version 7.3 format; save it again with save(..., '-v7')")
    values = sum(math.prod(shape) for _, shape, kind in declared if kind != "sparse")
    require_within_limits(str(path), 0, 0, values)
    with reading(str(path), "a MATLAB file"):
        arrays = io.loadmat(str(path), spmatrix=False)
    return {name: value for name, value in arrays.items() if not name.startswith("__")}


def open_matrix_market(path: Path, options: ReadOptions) -> Table:
    from scipy import io

    with reading(str(path), "Matrix Market"):
        rows, columns, entries, *_ = io.mminfo(path)
    require_within_limits(str(path), rows, columns, sparse=True)
    if entries > 2 * path.stat().st_size:
        raise ValueError(f"{path} declares {entries:,} entries, and is far too short to hold them")
    # SciPy reads "1,5" as 1, and crashes on a last line that has anything after its number but a line end.
    content = path.read_bytes() + b"\n"
    start = next(_MARKET_COMMENTS.finditer(content)).end()
    if stray := content[start:].translate(None, b"0123456789eE+-. \t\r\n")[:1]:
        line = content.count(b"\n", 0, content.index(stray, start))
        text = content.split(b"\n", line + 1)[line].decode(errors="replace")
        raise ValueError(f"{path}, line {line + 1}: {shown(text)} is not made of finite numbers")
    with reading(str(path), "Matrix Market"):
        matrix = io.mmread(BytesIO(content), spmatrix=False)
    return ArrayTable(str(path), matrix)


def open_svmlight(path: Path, options: ReadOptions) -> Table:
    datasets = require("sklearn.datasets", "sklearn")
    with reading(str(path), "svmlight"), path.open("rb") as file:
        matrix, labels = datasets.load_svmlight_file(file, zero_based=True)
    counts_from_one = bool(matrix.nnz and matrix.indices.min() > 0)
    require_within_limits(str(path), matrix.shape[0], matrix.shape[1] - counts_from_one)
    table = ArrayTable(str(path), matrix[:, 1:] if counts_from_one else matrix)
    table.vectors = {LABEL: labels}
    table.notes.append(f"feature {int(counts_from_one)} is the first column, x0")
    return table


def _table_among(arrays: Mapping[str, Any], source: str, part: str | None) -> Table:
    """The one matrix among named arrays. The others can serve as the target and the weights."""
    names = list(arrays)
    if part is not None:
        chosen = [names[NameIndex(names, source).require(part, "array")]]
    elif len(names) == 1:
        chosen = names
    else:
        chosen = [name for name in names if arrays[name].ndim == 2 and min(arrays[name].shape) > 1]
    if len(chosen) != 1:
        raise ValueError(f"{source} holds {listed(names) or 'nothing'}; say which is the data with --array")
    table = ArrayTable(source, arrays[chosen[0]])
    table.vectors = {name: arrays[name] for name in names if name != chosen[0]}
    if table.vectors:
        table.notes.append(f"the columns are those of {shown(chosen[0])}")
    return table


def _declared_shape(archive: zipfile.ZipFile, name: str) -> tuple[int, ...]:
    npy = np.lib.format
    with archive.open(name) as member:
        read = npy.read_array_header_1_0 if npy.read_magic(member) == (1, 0) else npy.read_array_header_2_0
        return read(member)[0]


def _first_not_finite(matrix: Any) -> tuple[int, int, float] | None:
    if is_sparse(matrix):
        if np.isfinite(matrix.data).all():
            return None
        entries = matrix.tocoo()
        first = np.argmin(np.isfinite(entries.data))
        return int(entries.row[first]), int(entries.col[first]), entries.data[first]
    step = max(1, _VALUES_PER_CHECK // matrix.shape[1])
    for start in range(0, len(matrix), step):
        finite = np.isfinite(matrix[start : start + step])
        if not finite.all():
            row, column = np.argwhere(~finite)[0].tolist()
            return start + row, column, matrix[start + row, column]
    return None
