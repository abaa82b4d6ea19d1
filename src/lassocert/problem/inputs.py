"""Turning what users pass into checked arrays, without rounding anything.

An array comes out as floats when every value is exactly a float64, and as `Fraction`s otherwise.
"""

import math
import numbers
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from lassocert.problem.streams import DaskStream, Stream, is_dask
from lassocert.support.threads import own_threads, run_each

Scalar = float | Fraction

_LARGEST_EXACT_INTEGER = 2**53
_MOST_DECIMAL_EXPONENT = 100_000  # Keeps Decimal("1e999999999") from filling the memory.
_BLAS_SIZE, _ENTRIES_PER_THREAD = 2**18, 2**19


def is_sparse(matrix: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # If it was never imported, nothing is sparse.
    return sparse is not None and sparse.issparse(matrix)


def as_scalar(value: Any, name: str) -> Scalar:
    """A finite real number: a float if one holds it exactly, otherwise a Fraction."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{name} is {value}; it must be finite")
        return float(value)
    exact = _as_fraction(value, name)
    return float(exact) if abs(exact) <= sys.float_info.max and float(exact) == exact else exact


def as_matrix(X: Any) -> Any:
    """A contiguous 2-D array or a canonical CSR or CSC matrix. Float data in those forms is not copied."""
    if isinstance(X, Stream):
        return X
    if is_dask(X) and X.ndim == 2:
        X = DaskStream(X, _as_chunk)
        if not X.size:
            raise ValueError(f"X is empty: its shape is {X.shape}")
        return X
    matrix = X if is_sparse(X) else _as_array(X, "X")
    if 0 in matrix.shape:
        raise ValueError(f"X is empty: its shape is {matrix.shape}")
    if matrix.ndim != 2:
        raise ValueError(f"X must be 2-D, rows by columns; its shape is {matrix.shape}")
    if is_sparse(matrix):
        return _checked_sparse(matrix)
    matrix = _real(matrix, "X")
    if not (matrix.flags.forc and matrix.flags.aligned):
        matrix = matrix.copy(order="K")
    _require_finite(matrix, "X")
    return matrix


def as_vector(values: Any, name: str, length: int, per: str) -> np.ndarray:
    """A private, read-only vector with one entry per row or column (`per`) of X."""
    vector = _as_array(values, name)
    if vector.ndim == 2 and 1 in vector.shape:
        vector = vector.ravel()
    if vector.shape != (length,):
        raise ValueError(
            f"{name} needs one value for each of the {length} {per}s of X; its shape is {vector.shape}"
        )
    vector = _real(vector, name)
    vector = vector.astype(object if vector.dtype == object else np.float64)
    _require_finite(vector, name)
    vector.flags.writeable = False
    return vector


def require_non_negative(vector: np.ndarray, name: str) -> None:
    if vector.min() < 0:
        index = int(np.argmax(vector < 0))
        raise ValueError(f"{name}[{index}] is {vector[index]}; it must not be negative")


def column_names(X: Any) -> tuple[str, ...] | None:
    """The column labels of a pandas or Polars frame."""
    labels = None if isinstance(X, np.ndarray) else getattr(X, "columns", None)
    return None if labels is None else tuple(str(label) for label in labels)


def _as_chunk(block: Any, start: int) -> np.ndarray:
    try:
        chunk = as_matrix(block)
    except ValueError as error:
        raise ValueError(f"counting from row {start:,}, {error}") from error
    if is_sparse(chunk) or chunk.dtype == object:
        raise ValueError("the blocks of a Dask X must be dense, and hold values that float64 stores exactly")
    return chunk


def _as_array(values: Any, name: str) -> np.ndarray:
    if type(values) is np.ndarray:
        return values
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; fill or remove them first")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: its rows differ in length") from error
    if array.dtype.kind == "f" and array.size and _may_hide_rounded_integers(values, array):
        rows = values.rows() if hasattr(values, "rows") else values
        return np.array(rows.astype(object) if hasattr(rows, "astype") else rows, dtype=object)
    return array


def _may_hide_rounded_integers(values: Any, array: np.ndarray) -> bool:
    """NumPy rounds big integers when a list or a frame mixes them with floats."""
    if hasattr(values, "columns") and array.ndim == 2:
        mixed = any("int64" in str(dtype).lower() for dtype in getattr(values, "dtypes", ()))
    else:
        mixed = isinstance(values, list | tuple)
    return mixed and bool(max(array.max(), -array.min()) >= _LARGEST_EXACT_INTEGER)


def _real(array: np.ndarray, name: str) -> np.ndarray:
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "f" and size <= 8:
        return array.astype(np.float64 if size == 8 else np.float32, copy=False)
    if kind in "biu" and (
        not array.size or max(int(array.max()), -int(array.min())) <= _LARGEST_EXACT_INTEGER
    ):
        return array.astype(np.float64)
    scalars = [as_scalar(value, f"{name}{list(index)}") for index, value in np.ndenumerate(array)]
    if all(isinstance(scalar, float) for scalar in scalars):
        return np.array(scalars).reshape(array.shape)
    return np.array([Fraction(scalar) for scalar in scalars], dtype=object).reshape(array.shape)


def _as_fraction(value: Any, name: str) -> Fraction:
    if isinstance(value, np.bool_):
        return Fraction(bool(value))
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal) and abs(value.adjusted()) > _MOST_DECIMAL_EXPONENT:
        raise ValueError(f"{name} is {value}; the exponent is limited to {_MOST_DECIMAL_EXPONENT:,}")
    if not hasattr(value, "as_integer_ratio"):
        shown = str(value) if isinstance(value, np.generic) else value
        raise ValueError(f"{name} is {shown!r}, which is not a real number")
    try:
        return Fraction(*map(int, value.as_integer_ratio()))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} is {value}; it must be finite") from error


def _require_finite(array: np.ndarray, name: str) -> None:
    if array.dtype != object and not _all_finite(array):
        index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"{name}{list(index)} is {array[index]}; it must be finite")


def _all_finite(array: np.ndarray) -> bool:
    if array.size < _BLAS_SIZE:
        return bool(np.isfinite(array).all())
    # A sum of squares is the fastest pass with no temporary. Only overflow needs a second look.
    flat = array.ravel(order="K")
    with own_threads() as count:
        return all(
            run_each(_is_finite, np.array_split(flat, min(count, flat.size // _ENTRIES_PER_THREAD or 1)))
        )


def _is_finite(flat: np.ndarray) -> bool:
    with np.errstate(all="ignore"):
        return math.isfinite(flat @ flat) or (math.isfinite(flat.min()) and math.isfinite(flat.max()))


def _checked_sparse(matrix: Any) -> Any:
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsc()
    # A fresh wrapper shares the arrays but not SciPy's cached flags, and the checks may then edit it.
    given = matrix.data, matrix.indices, matrix.indptr
    matrix = type(matrix)(given, shape=matrix.shape, copy=False)
    _require_valid_indices(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    data = _real(matrix.data, "X.data")
    if data.dtype == object:
        raise ValueError("a sparse X must hold values that float64 stores exactly; pass a dense array")
    matrix.data = np.ascontiguousarray(data)
    shared = list(map(np.may_share_memory, given, (matrix.data, matrix.indices, matrix.indptr)))
    if any(shared) and not all(shared):  # An edit of X in place would then scramble ours.
        matrix = matrix.copy()
    if not _all_finite(data):
        entries = matrix.tocoo()
        first = int(np.argmin(np.isfinite(entries.data)))
        raise ValueError(
            f"X[{entries.row[first]}, {entries.col[first]}] is {entries.data[first]}; it must be finite"
        )
    return matrix


def _require_valid_indices(matrix: Any) -> None:
    """The compiled kernels do not check bounds."""
    limit = matrix.shape[1 if matrix.format == "csr" else 0]
    unsigned = matrix.indices.view(f"u{matrix.indices.itemsize}")  # Negative indices become huge.
    if (np.diff(matrix.indptr) < 0).any() or (unsigned.size and unsigned.max() >= limit):
        raise ValueError("X is a damaged sparse matrix: its index arrays point outside it")
