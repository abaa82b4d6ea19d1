"""Loading the chosen columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lassocert.files.arrays import ArrayTable, dense
from lassocert.files.columns import Columns
from lassocert.files.names import shown
from lassocert.files.table import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Any
    y: Any
    weights: Any
    feature_names: tuple[str, ...] | None
    named: bool
    """Whether the names come from the file, and not from the columns' positions."""
    notes: tuple[str, ...]


def load(
    table: Table, columns: Columns, target_file: Table | None = None, weights_file: Table | None = None
) -> Dataset:
    """The target and the weights come from `table`, or else from a file of their own."""
    inside = [role for role in (columns.target, columns.weights) if isinstance(role, int)]
    X, *loaded = table.load(columns.features, *([column] for column in inside))

    def vector(role: int | str | None, file: Table | None) -> np.ndarray | None:
        if isinstance(role, int):
            return dense(loaded[inside.index(role)]).ravel()
        if role is not None:
            file = ArrayTable(f"{shown(role)} in {table.source}", table.vectors[role])
        if file is None:
            return None
        values = only_vector(file)
        if len(values) != X.shape[0]:
            raise ValueError(
                f"{file.source} has {len(values):,} values for the {X.shape[0]:,} rows of {table.source}"
            )
        return values

    y, weights = vector(columns.target, target_file), vector(columns.weights, weights_file)
    notes = [
        f"{file.source}: {note}" for file in (table, target_file, weights_file) if file for note in file.notes
    ]
    return Dataset(X, y, weights, columns.feature_names, table.names is not None, tuple(notes))


def only_vector(table: Table, advice: str = "") -> np.ndarray:
    """The values of a file that is one column or one row."""
    (matrix,) = table.load([j for j in range(table.width) if j not in table.not_data])
    if 1 not in matrix.shape:
        rows, width = matrix.shape
        raise ValueError(f"{table.source} must be one column or one row; it is {rows:,} x {width:,}{advice}")
    return dense(matrix).ravel()
