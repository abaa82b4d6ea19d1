"""How a study splits into panels, for its plots and its tables."""

from dataclasses import dataclass
from typing import Any

from lassocert.conformance.studies.table import AXES, Study

MEASURES = {
    "coef": "correct digits in the coefficients",
    "fit": "correct digits in the fit",
    "objective": "correct digits in the objective",
}


@dataclass(frozen=True)
class Panel:
    """Rows that differ only in solver, repeat and `axis`."""

    title: str
    axis: str
    study: Study

    @property
    def steps(self) -> dict[Any, Study]:
        return {key[0]: rows for key, rows in self.study.grouped([self.axis]).items()}


def panels(study: Study, along: str | None = None) -> list[Panel]:
    """Each design runs along `along`, or else along the axis that it sweeps most finely."""
    if along is not None and along not in AXES[1:]:
        raise ValueError(f"there is no axis {along!r}; choose from {', '.join(AXES[1:])}")
    if not study.rows:
        raise ValueError("the study has no rows")
    found = []
    for (design,), rows in study.grouped(["design"]).items():
        axis = along if along and rows.values(along) else next(iter(rows.swept), "lam")
        others = [other for other in rows.swept if other != axis]
        for values, part in rows.grouped(others).items():
            named = (f"{name} {label(value)}" for name, value in zip(others, values, strict=True))
            found.append(Panel(", ".join([f"{design} design", *named]), axis, part))
    return found


def label(value: Any) -> str:
    """Short, without making two values of a sweep look alike."""
    if isinstance(value, str):
        return value
    short = f"{value:.3g}"
    return (
        (short if float(short) == value else repr(value))
        .replace("e+0", "e")
        .replace("e+", "e")
        .replace("e-0", "e-")
    )


def cell(rows: Study, measure: str = "coef") -> str:
    """The median digits, with each mark of `LEGEND` that any of the runs earned."""
    digits = rows.median(f"{measure}_digits")
    marks = {
        "!": True in rows.values("warned"),
        "x": bool(set(rows.values("status")) - {"answered", "skipped"}),
        "*": True in rows.values("beyond_float64"),
    }
    return ("-" if digits is None else f"{digits:.1f}") + "".join(
        mark for mark, holds in marks.items() if holds
    )


LEGEND = (
    "Medians over the repeats. limit: the digits that survive moving the data by one ulp."
    " !: warned. x: gave no finite answer. *: used more than float64. -: not measured."
)


def grid(panel: Panel, measure: str = "coef") -> list[list[str]]:
    """A header, then a line for each value of the panel's axis."""
    solvers = panel.study.solvers
    lines = [[panel.axis, "limit", *solvers]]
    for value, rows in panel.steps.items():
        limit = rows.median(f"{measure}_limit")
        cells = (cell(rows.where(solver=solver), measure) for solver in solvers)
        lines.append([label(value), "-" if limit is None else f"{limit:.1f}", *cells])
    return lines
