"""Users' own files: data and coefficients in, results out."""

import os
from collections.abc import Sequence
from typing import Any

from lassocert.files.columns import LABEL, Selection, choose
from lassocert.files.dataset import Dataset, load
from lassocert.files.formats import open_table
from lassocert.files.table import ReadOptions

__all__ = ["Dataset", "read"]


def read(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    weights: str | None = None,
    features: Sequence[str] = (),
    ignore: Sequence[str] = (),
    **options: Any,
) -> Dataset:
    """A data file as the commands read it. The X of a large .npy or Parquet file stays on disk.

    `options` are the fields of `ReadOptions`, such as `decimal=","`.
    """
    features, ignore = ([names] if isinstance(names, str) else names for names in (features, ignore))
    table = open_table(path, ReadOptions(**options))
    if target is None and LABEL in table.vectors:
        target = LABEL
    return load(table, choose(table, Selection(target, weights, features, ignore)))
