"""Giving each feature its coefficient: by name when both have names, and by position otherwise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lassocert.files.coefficients import Coefficients
from lassocert.files.names import NameIndex, is_intercept, listed, shown

# What glmnet (V1), statsmodels (x1), scikit-learn (x0), R (1) and pandas (0) call columns without names.
_NUMBERED = re.compile(r"[vx]?(\d{1,9})", re.IGNORECASE)
_R_INTERCEPT = re.compile(r"\(Intercept\)|X\.Intercept\.(\.1)?")


@dataclass(frozen=True, eq=False)
class Matched:
    coef: np.ndarray
    intercept: float | None
    """None if the file has none."""
    note: str


def align(
    found: Coefficients,
    width: int,
    names: Sequence[str] | None,
    *,
    intercept_at: str | None = None,
    absent_are_zero: bool = False,
) -> Matched:
    """`names` are those of the `width` features, if the data file has names. `intercept_at` is "first" or
    "last" when the intercept stands among values that have no names."""
    values, labels, intercept = found.values, found.labels, found.intercept
    if labels is not None:
        features = set(names or ())
        marked = [k for k, label in enumerate(labels) if label not in features and is_intercept(label)]
        alike = [k for k, label in enumerate(labels[:2]) if _R_INTERCEPT.fullmatch(label)]
        if len(alike) == 2 and any(map(is_intercept, features)):
            marked = alike[:1]  # The other belongs to the column of ones that R's model.matrix adds.
            labels = [
                next(filter(is_intercept, features)) if k == alike[1] else label
                for k, label in enumerate(labels)
            ]
        if len(marked) + (intercept is not None) > 1:
            raise ValueError(f"{found.source} has more than one intercept")
        if marked:
            intercept = float(values[marked[0]])
            values, labels = np.delete(values, marked), [*labels[: marked[0]], *labels[marked[0] + 1 :]]
    if intercept_at is not None and intercept is not None:
        raise ValueError(f"{found.source} says which value is the intercept; leave out --intercept")

    if labels is not None:
        index = NameIndex(names or (), "the data")
        columns, order = [index.find(label) for label in labels], _numbered_order(labels)
        if names is not None and (order is None or None not in columns):
            coef = _by_name(found.source, values, labels, columns, names, absent_are_zero)
            return Matched(coef, intercept, "matched by name")
        if order is not None:
            values = values[order]

    if intercept_at is not None and len(values):
        place = 0 if intercept_at == "first" else -1
        intercept, values = float(values[place]), np.delete(values, place)
    if len(values) != width:
        one_more = len(values) == width + 1 and intercept is None
        advice = "; if one is the intercept, pass --intercept first or --intercept last" * one_more
        raise ValueError(f"{found.source} has {len(values):,} coefficients for {width:,} features{advice}")
    return Matched(values, intercept, "matched by position")


def _numbered_order(labels: Sequence[str]) -> np.ndarray | None:
    """The order of labels that only count from 0 or from 1."""
    numbers = [int(match[1]) for match in map(_NUMBERED.fullmatch, labels) if match]
    start = min(numbers, default=0)
    if start <= 1 and sorted(numbers) == list(range(start, start + len(labels))):
        return np.argsort(numbers)
    return None


def _by_name(
    source: str,
    values: np.ndarray,
    labels: Sequence[str],
    columns: Sequence[int | None],
    names: Sequence[str],
    absent_are_zero: bool,
) -> np.ndarray:
    covered = set(columns)
    absent = [name for column, name in enumerate(names) if column not in covered]
    if unknown := [label for label, column in zip(labels, columns, strict=True) if column is None]:
        others = f"; the features without a coefficient are {listed(absent)}" if absent else ""
        raise ValueError(f"{source} has coefficients that match no feature: {listed(unknown)}{others}")
    if len(covered) < len(columns):
        twice = int(np.argmax(np.bincount(np.array(columns))))
        raise ValueError(f"{source} has more than one coefficient for {shown(names[twice])}")
    if absent and not absent_are_zero:
        raise ValueError(
            f"{source} has no coefficient for {listed(absent)}; pass --absent-are-zero if it lists only those"
            " that are not 0, or --ignore for a column that was not in the model"
        )
    coef = np.zeros(len(names))
    coef[np.array(columns, int)] = values
    return coef
