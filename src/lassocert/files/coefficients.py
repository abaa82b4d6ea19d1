"""Reading coefficients as R, statsmodels, scikit-learn, MATLAB, Spark and lassocert write them."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lassocert.conformance.record import read_versioned
from lassocert.files import arrays, results, spark
from lassocert.files.columns import all_names
from lassocert.files.dataset import only_vector
from lassocert.files.formats import existing, format_of, open_table
from lassocert.files.layout import SAMPLE_ROWS, is_number
from lassocert.files.names import NameIndex, is_intercept, listed, shown
from lassocert.files.table import ReadOptions, Table, open_text, reading
from lassocert.support.spreadsheet import unguarded

_VALUE_NAMES = {"coef", "coef_", "coefs", "coefficient", "coefficients", "estimate", "params", "beta", "b"}
_LABEL_NAMES = {
    "name",
    "names",
    "term",
    "feature",
    "features",
    "variable",
    "feature_names",
    "feature_names_in_",
}


@dataclass(frozen=True, eq=False)
class Coefficients:
    """As the file has them. An intercept that the file lists among the values is still there."""

    source: str
    values: np.ndarray
    labels: Sequence[str] | None = None
    intercept: float | None = None


def read_coefficients(
    path: str | os.PathLike[str], column: str | None = None, options: ReadOptions | None = None
) -> Coefficients:
    """`column` chooses among several columns of numbers, such as the fits along a path."""
    path, options = existing(path), options or ReadOptions()
    source = str(path)
    if path.suffix.lower() == ".json" and options.format is None:
        return _from_json(path, options.encoding)
    kind = options.format or format_of(path)
    if kind in ("npz", "mat"):
        named = arrays.read_npz(path) if kind == "npz" else arrays.read_mat(path)
        return _from_arrays(named, source, options.part, column)
    fit = spark.saved_model(path) if path.is_dir() else None
    if kind == "csv":
        fit = spark.printed_model(path, options.encoding)
    if fit is not None:
        values = only_vector(arrays.ArrayTable(source, fit[0]))
        return Coefficients(source, values, intercept=None if fit[1] is None else _finite(fit[1], source))
    table = open_table(path, options)
    return _from_matrix(table, column) if isinstance(table, arrays.ArrayTable) else _from_frame(table, column)


def _from_matrix(table: Table, column: str | None) -> Coefficients:
    if column is None:
        return Coefficients(table.source, only_vector(table, "; --coef-column x0 takes its first column"))
    (values,) = table.load([NameIndex(all_names(table), table.source).require(column)])
    return Coefficients(table.source, arrays.dense(values).ravel())


def _from_frame(table: Any, column: str | None) -> Coefficients:
    """One column of values with perhaps one of names, or one row of values under their names."""
    import polars as pl

    frame, rows = table.records([])
    frame = frame.select(pl.all().cast(pl.String).str.strip_chars().fill_null(""))
    cells = {j: frame[str(j)].to_list() for j in range(table.width)}
    texts = [j for j in cells if j not in table.not_data and _holds_labels(table.name(j), cells[j])]
    row_names = [j for j in sorted(table.not_data) if any(cells[j])]
    numeric = [j for j in cells if j not in texts and j not in table.not_data]
    usual = [j for j in numeric if table.name(j).casefold() in _VALUE_NAMES]
    frame = frame.select(pl.all().replace(".", "0"))  # How R prints the zeros of a sparse matrix.

    if not numeric:
        raise ValueError(f"{table.source} has no column of numbers")
    if column is not None:
        numeric = [NameIndex(all_names(table), table.source).require(column)]
    elif frame.height == 1 and len(numeric) > 1 and not (texts and usual):
        numeric = [j for j in cells if j not in table.not_data]
        names = None if table.names is None else [table.name(j) for j in numeric]
        return Coefficients(table.source, table.numbers(frame, rows, numeric).ravel(), names)
    elif len(numeric) > 1 and len(usual) != 1:
        raise ValueError(
            f"{table.source} has several columns of numbers ({listed([table.name(j) for j in numeric])});"
            " say which holds the coefficients with --coef-column"
        )
    values = table.numbers(frame, rows, numeric if len(numeric) == 1 else usual).ravel()
    named = [j for j in texts if table.name(j).casefold() in _LABEL_NAMES]
    label = named or [j for j in row_names if _holds_labels("", cells[j])] or texts or row_names
    return Coefficients(table.source, values, [*map(unguarded, cells[label[0]])] if label else None)


def _holds_labels(name: str, cells: Sequence[str]) -> bool:
    ends = [*cells[:SAMPLE_ROWS], *cells[SAMPLE_ROWS:][-1:]]
    mostly_text = 2 * sum(bool(cell) and not is_number(cell) for cell in ends) > len(ends)
    return mostly_text or name.casefold() in _LABEL_NAMES or any(map(is_intercept, ends))


def _from_arrays(named: Mapping[str, Any], source: str, part: str | None, column: str | None) -> Coefficients:
    names = list(named)
    if part is not None:
        chosen = [names[NameIndex(names, source).require(part, "array")]]
    else:
        chosen = [name for name in names if name.casefold() in _VALUE_NAMES or len(names) == 1]
    if len(chosen) != 1:
        raise ValueError(f"{source} holds {listed(names)}; say which are the coefficients with --array")
    table = arrays.ArrayTable(source, named[chosen[0]])
    found = _from_matrix(table, column)
    intercepts = [named[name] for name in names if is_intercept(name)]
    for value in named.values():  # MATLAB's lasso returns them in a struct, FitInfo.
        if "Intercept" in (value.dtype.names or ()) and value.size == 1:
            intercepts.append(np.asarray(value["Intercept"].item()))
    if len(intercepts) != 1:
        return found
    each = only_vector(arrays.ArrayTable(f"the intercept in {source}", intercepts[0]))
    if len(each) != (1 if column is None else table.width):
        raise ValueError(f"{source} holds {len(each)} intercepts, which is not one for each fit")
    which = 0 if column is None else NameIndex(all_names(table), source).require(column)
    return replace(found, intercept=float(each[which]))


def _from_json(path: Path, encoding: str) -> Coefficients:
    """A list, an object of names and values, or either of those under "coef" beside "intercept"."""
    source = str(path)
    with open_text(path, encoding) as file:
        text = file.read()
    with reading(source, "JSON"):
        content = json.loads(text, object_pairs_hook=_without_repeats)
    labels = intercept = None
    if isinstance(content, dict):
        if "format" in content and isinstance(content["format"], str):
            content = read_versioned(path, results.FIT, results.VERSION)
        keys = [
            key for key in content if key.casefold() in _VALUE_NAMES and type(content[key]) in (list, dict)
        ]
        if len(keys) == 1:
            labels = next((content[key] for key in content if key.casefold() in _LABEL_NAMES), None)
            intercept = next((content[key] for key in content if is_intercept(key)), None)
            content = content[keys[0]]
    if isinstance(content, dict):
        labels, content = list(content), list(content.values())
    if not isinstance(content, list) or not content:
        raise ValueError(f'{source} holds no coefficients; write {{"coef": [...], "intercept": ...}}')
    if labels is not None and not (isinstance(labels, list) and len(labels) == len(content)):
        raise ValueError(f"{source} does not have one name for each of its {len(content):,} coefficients")
    labels = labels and list(map(str, labels))
    places = map(shown, labels) if labels else range(1, len(content) + 1)
    values = [
        _finite(value, f"{source}, coefficient {at}") for at, value in zip(places, content, strict=True)
    ]
    if intercept is not None:
        intercept = _finite(intercept, f"{source}, intercept")
    return Coefficients(source, np.array(values), labels, intercept)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return unique


def _finite(value: Any, place: str) -> float:
    if isinstance(value, list) and len(value) == 1:  # R's jsonlite boxes every number.
        value = value[0]
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{place}: {shown(str(value))} is not a finite number")
    return number
