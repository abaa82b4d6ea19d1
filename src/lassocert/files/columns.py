"""Choosing the target, the weights and the features by name. Nothing here loads a value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from lassocert.files.names import NameIndex, listed, shown
from lassocert.files.table import Table

LABEL = "label"
"""The vector that an svmlight file holds beside its features."""


@dataclass(frozen=True)
class Selection:
    """Each entry of `features` and `ignore` is a name, a glob, or several of those between commas."""

    target: str | None = None
    weights: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True)
class Columns:
    """Positions in a table. A target or weights given as text is a key of the table's `vectors`."""

    features: Sequence[int]
    feature_names: tuple[str, ...] | None
    """None when every column of a table without names is a feature."""
    target: int | str | None
    weights: int | str | None


def choose(table: Table, selection: Selection) -> Columns:
    """Unless features are named, they are all the columns that have no other role."""
    target = _role(table, selection.target)
    weights = _role(table, selection.weights)
    if target is not None and target == weights:
        raise ValueError("--target and --weights name the same column")
    taken = {role for role in (target, weights) if isinstance(role, int)}
    if table.names is None and not (taken or table.not_data or selection.features or selection.ignore):
        return Columns(range(table.width), None, target, weights)

    left_out = set(_expand(table, selection.ignore, taken))
    wanted = _expand(table, selection.features, taken) if selection.features else None
    if wanted is not None and (clash := taken.intersection(wanted)):
        raise ValueError(f"{shown(table.name(min(clash)))} is the target or the weights, so not a feature")
    left_out |= taken | (table.not_data if wanted is None else set())
    features = [j for j in (range(table.width) if wanted is None else wanted) if j not in left_out]
    if not features:
        raise ValueError(f"{table.source} has no column left to be a feature")
    names = tuple(map(table.name, features))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{table.source} has several columns named {listed(repeated)}; rename them")
    return Columns(features, names, target, weights)


def all_names(table: Table) -> list[str]:
    return [table.name(column) for column in range(table.width)]


def _role(table: Table, name: str | None) -> int | str | None:
    if name is None:
        return None
    if name in table.vectors:
        return name
    known = [*table.vectors, *all_names(table)]
    position = NameIndex(known, table.source).require(name)
    return known[position] if position < len(table.vectors) else position - len(table.vectors)


def _expand(table: Table, entries: Sequence[str], taken: set[int]) -> list[int]:
    if not entries:
        return []
    names = all_names(table)
    index, exact = NameIndex(names, table.source), set(names)
    unmatched = taken | table.not_data
    found: list[int] = []
    for entry in entries:
        for word in [entry] if entry in exact else map(str.strip, entry.split(",")):
            matches = []
            if word not in exact and {"*", "?"} & set(word):
                pattern = word.casefold()
                matches = [j for j, name in enumerate(names) if fnmatchcase(name.casefold(), pattern)]
            found += [j for j in matches if j not in unmatched] if matches else [index.require(word)]
    return list(dict.fromkeys(found))
