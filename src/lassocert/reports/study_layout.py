"""How a study splits into panels, for its plots and its tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lassocert.conformance.studies.plan import OWN
from lassocert.conformance.studies.table import AXES, Study

MEASURES = {
    "coef": "correct digits in the coefficients",
    "fit": "correct digits in the fit",
    "objective": "correct digits in the objective",
}


@dataclass(frozen=True)
class Panel:
    """Rows that differ only in repeat, `axis` and the column that makes the lines."""

    title: str
    axis: str
    study: Study

    @property
    def steps(self) -> dict[Any, Study]:
        return {key[0]: rows for key, rows in self.study.grouped([self.axis]).items()}


def panels(study: Study, along: str | None = None, lines: str = "solver") -> list[Panel]:
    """Each design runs along `along`, or else along the axis that it sweeps most finely."""
    for name, known in ((along, AXES[1:]), (lines, ("solver", *AXES[1:]))):
        if name is not None and name not in known:
            raise ValueError(f"there is no axis {name!r}; choose from {', '.join(known)}")
    if along == lines:
        raise ValueError(f"{lines} cannot make the lines and also run along them")
    if not study.rows:
        raise ValueError("the study has no rows")
    found = []
    for (design,), rows in study.grouped(["design"]).items():
        swept = [axis for axis in rows.swept if axis != lines]
        axis = along if along and rows.values(along) else next(iter(swept), "lam")
        others = [other for other in ("solver", *swept) if other not in (axis, lines)]
        heading = ["your data" if design == OWN else f"{design} design"]
        if lines != "solver" and len(study.values("design")) == 1:
            heading = []
        for values, part in rows.grouped(others).items():
            found.append(Panel(", ".join([*heading, *map(named, others, values)]), axis, part))
    return found


def named(column: str, value: Any) -> str:
    return value if column == "solver" else f"{column} {label(value)}"


def label(value: Any) -> str:
    """Short, without making two values of a sweep look alike."""
    if isinstance(value, str):
        return value
    if value == 0 or 0.01 <= abs(value) < 1000:
        return np.format_float_positional(value, trim="-")
    return np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")


def _cell(rows: Study) -> str:
    """The median digits, with each mark of `LEGEND` that any of the runs earned."""
    digits = rows.digits()
    marks = {
        "!": True in rows.values("warned"),
        "x": rows.any_unanswered,
        "*": True in rows.values("beyond_float64"),
    }
    return ("-" if digits is None else f"{digits:.1f}") + "".join(
        mark for mark, holds in marks.items() if holds
    )


LEGEND = (
    "Medians over the repeats. limit: the digits that survive moving the data by one ulp.\n"
    "!: warned. x: gave no finite answer, which counts as 0. *: used more than float64. -: not measured."
)


def grid(panel: Panel) -> list[list[str]]:
    """A header, then a line for each value of the panel's axis."""
    solvers = panel.study.solvers
    lines = [[panel.axis, "limit", *solvers]]
    for value, rows in panel.steps.items():
        limit = rows.median("coef_limit")
        cells = (_cell(rows.where(solver=solver)) for solver in solvers)
        lines.append([label(value), "-" if limit is None else f"{limit:.1f}", *cells])
    return lines
