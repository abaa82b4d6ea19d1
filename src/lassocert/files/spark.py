"""A linear model as Spark ML saves or prints it: the coefficients, and the intercept if it is there."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lassocert.files.table import open_text, reading, require_within_limits

Model = tuple[np.ndarray, float | None]

_START = re.compile(r"\s*(coefficients\s*[:=]\s*)?(\[|\(\d+\s*,\s*\[)", re.IGNORECASE)
_PRINTED = re.compile(
    r"(?:coefficients\s*[:=]\s*)?"
    r"(?:\[(?P<dense>[^\]]*)\]|\((?P<size>\d{1,18})\s*,\s*\[(?P<indices>[^\]]*)\]\s*,\s*\[(?P<values>[^\]]*)\]\))"
    r"(?:[\s,]*intercept\s*[:=]\s*(?P<intercept>\S+))?",
    re.IGNORECASE,
)


def saved_model(folder: Path) -> Model | None:
    """What `model.save(folder)` wrote, alone or as a stage of a pipeline. None for any other folder."""
    import polars as pl

    if not (folder / "metadata").is_dir():
        return None
    with reading(str(folder), "a Spark model"):
        frames = [pl.read_parquet(file.resolve(), glob=False) for file in folder.rglob("data/*.parquet")]
        rows = [row for frame in frames if "coefficients" in frame.columns for row in frame.to_dicts()]
        if len(rows) != 1:
            raise ValueError(f"it holds {len(rows)} linear models")
        vector, intercept = rows[0]["coefficients"], rows[0]["intercept"]
        if vector["type"] == 1:
            return np.array(vector["values"], float), intercept
        return _densified(str(folder), vector["size"], vector["indices"], vector["values"]), intercept


def printed_model(path: Path, encoding: str) -> Model | None:
    """ "[0.5,0.0]" or "(2,[0],[0.5])", perhaps as "Coefficients: ... Intercept: ...". None for other text."""
    with open_text(path, encoding) as file:
        start = file.read(100)
        match = _PRINTED.fullmatch((start + file.read()).strip()) if _START.match(start) else None
    if match is None:
        return None
    with reading(str(path), "a printed vector"):
        intercept = float(match["intercept"]) if match["intercept"] else None
        if match["size"] is None:
            return np.array(_words(match["dense"]), float), intercept
        indices, values = [*map(int, _words(match["indices"]))], [*map(float, _words(match["values"]))]
        return _densified(str(path), int(match["size"]), indices, values), intercept


def _words(text: str) -> list[str]:
    return text.split(",") if "," in text else text.split()


def _densified(source: str, size: int, indices: Sequence[int], values: Sequence[float]) -> np.ndarray:
    require_within_limits(source, 0, size)
    if len(set(indices)) != len(values) or len(indices) != len(values) or min(indices, default=0) < 0:
        raise ValueError("the vector does not have one index for each value")
    vector = np.zeros(size)
    vector[list(indices)] = values
    return vector
