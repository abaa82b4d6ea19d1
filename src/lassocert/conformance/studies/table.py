"""The outcome of a study: one row for each solver, tolerance and problem."""

import os
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from lassocert.conformance.studies.plan import Point
from lassocert.support import atomic
from lassocert.support.spreadsheet import csv_text

Row = Mapping[str, Any]

VERSION = 1
AXES = (*(field.name for field in fields(Point) if field.name != "repeat"), "tol")
COLUMNS = (
    "solver",
    *AXES,
    "repeat",
    "absolute_lam",
    *("coef_digits", "fit_digits", "objective_digits", "coef_limit", "fit_limit", "objective_limit"),
    *("coef_error", "kkt", "false_nonzeros", "missed_nonzeros", "nonzeros", "unique", "measured_condition"),
    *("status", "warned", "beyond_float64", "message", "solver_tol", "seconds"),
    *("samples", "seed", "versions", "lassocert_study_version"),
)


@dataclass(frozen=True, repr=False)
class Study:
    rows: tuple[Row, ...]
    """Each has the keys `COLUMNS`. None stands for what could not be measured."""

    @property
    def solvers(self) -> list[str]:
        return self.values("solver")

    @property
    def swept(self) -> list[str]:
        """The axes that take several values, the most finely swept first."""
        counts = {axis: len(self.values(axis)) for axis in AXES}
        return sorted((axis for axis in AXES if counts[axis] > 1), key=lambda axis: -counts[axis])

    def values(self, column: str) -> list[Any]:
        """The distinct ones, in order of appearance."""
        return list(dict.fromkeys(row[column] for row in self.rows if row[column] is not None))

    def where(self, **equal_to: Any) -> "Study":
        return Study(
            tuple(row for row in self.rows if all(row[key] == value for key, value in equal_to.items()))
        )

    def grouped(self, columns: Sequence[str]) -> dict[tuple[Any, ...], "Study"]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[tuple(row[column] for column in columns)].append(row)
        return {key: Study(tuple(rows)) for key, rows in groups.items()}

    def median(self, column: str) -> float | None:
        return _median(row[column] for row in self.rows)

    def digits(self, measure: str = "coef") -> float | None:
        """The median. A run that gave no answer counts as 0, or giving up would raise a solver's score."""
        return _median(
            row[f"{measure}_digits"] or 0.0
            for row in self.rows
            if row["status"] != "skipped" and row[f"{measure}_limit"] is not None
        )

    @property
    def any_unanswered(self) -> bool:
        return any(row["status"] not in ("answered", "skipped") for row in self.rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As tidy CSV."""
        require_own_csv(path)
        atomic.write_text(path, csv_text([COLUMNS, *([row[name] for name in COLUMNS] for row in self.rows)]))

    def __repr__(self) -> str:
        swept = ", ".join(self.swept) or "nothing"
        return f"<Study of {', '.join(self.solvers)}: {len(self.rows)} rows, sweeping {swept}>"


def require_own_csv(path: str | os.PathLike[str]) -> None:
    """A study may replace an earlier study's table, and no other file."""
    atomic.require_replaceable(path, _check_table)


def _check_table(path: str | os.PathLike[str]) -> None:
    with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
        if file.readline(10_000).strip() != ",".join(COLUMNS):
            raise ValueError(f"{path} is not the table of a study")


def _median(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return statistics.median(present) if present else None
