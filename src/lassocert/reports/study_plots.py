"""Plots of a precision study."""

import math
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lassocert.conformance.baseline import MOST_DIGITS
from lassocert.conformance.studies.table import Study
from lassocert.reports.study_layout import MEASURES, Panel, label, named, panels
from lassocert.support.atomic import replacing
from lassocert.support.extras import require
from lassocert.support.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 24
_MARKERS = "osD^vPX<>hp*"
_COLOURS = (*(f"C{at}" for at in range(10)), "navy", "gold", "black")
_AXIS_LABELS = {"condition": "condition number", "lam": "lam / lambda_max", "scale": "scale of X"}
_RING: dict[str, Any] = {"marker": "o", "ms": 10, "mfc": "none", "mec": "black", "mew": 0.7, "ls": ""}
_HOLLOW: dict[str, Any] = {"color": "0.3", "marker": "o", "mfc": "white", "ms": 4.5, "ls": ""}
_LIMIT: dict[str, Any] = {"color": "0.45", "ls": "--", "lw": 1.2}
_LEAST_ERROR = 1e-17


def plot_study(
    study: Study,
    measure: str = "coef",
    along: str | None = None,
    lines: str = "solver",
    figure: "Figure | None" = None,
) -> "Figure":
    """Each solver's median correct digits, over the limit that the problem's own conditioning sets.

    `measure` is "coef", "fit" or "objective". Each design runs along `along`, or else along the axis that it
    sweeps most finely, and every combination of the other axes gets a panel. With an axis as `lines`, such as
    "tol", each of its values gets a line and each solver a panel.
    """
    if measure not in MEASURES:
        raise ValueError(f"there is no measure {measure!r}; choose from {', '.join(MEASURES)}")
    parts = panels(study, along, lines)
    if len(parts) > MOST_PANELS:
        raise ValueError(f"{len(parts)} panels are too many to plot; pick some rows with Study.where")
    across = len(parts) if len(parts) <= 3 else math.ceil(math.sqrt(len(parts)))
    down = math.ceil(len(parts) / across)
    width, height = (6.2, 4) if across == 1 else (4.4, 3.6) if across == 2 else (2.5, 2.1)
    figure = _figure(figure, 2.4 + width * across, 0.6 + height * down)
    shares_axis = len({panel.axis for panel in parts}) == 1
    for at, panel in enumerate(parts):
        ax = figure.add_subplot(down, across, at + 1)
        _draw_digits(ax, panel, measure, lines, study.values(lines))
        if not shares_axis or at + across >= len(parts):
            ax.set_xlabel(_AXIS_LABELS.get(panel.axis, panel.axis))
    figure.supylabel(MEASURES[measure], fontsize="medium")
    _legend(figure, study, lines, {"limit set by\nthe conditioning": _LIMIT}, study.any_unanswered)
    return figure


def plot_kkt(study: Study, figure: "Figure | None" = None) -> "Figure":
    """The error in the coefficients against the KKT residual, one mark an answer."""
    figure = _figure(figure, 8.6, 4.8)
    ax = figure.add_subplot()
    for at, solver in enumerate(study.solvers):
        rows = [row for row in study.where(solver=solver).rows if row["coef_error"] is not None]
        x, y = (
            np.clip([row[name] for row in rows], _LEAST_ERROR, 1 / _LEAST_ERROR)
            for name in ("kkt", "coef_error")
        )
        warned, refined = (
            np.array([row[name] for row in rows], bool) for name in ("warned", "beyond_float64")
        )
        _draw_marks(ax, x, y, warned, refined, _style(at) | {"alpha": 0.75, "ms": 4})
    ax.axline((1, 1), (10, 10), **_LIMIT)
    ax.set(
        xscale="log",
        yscale="log",
        xlabel="relative KKT residual",
        ylabel="relative error in the coefficients",
    )
    ax.set_title("Up and to the left: wrong, with a residual that looks right", fontsize="medium")
    ax.grid(alpha=0.25)
    _legend(figure, study, "solver", {"error = residual": _LIMIT})
    return figure


def save_study_plot(
    plot: Callable[..., "Figure"], study: Study, path: str | os.PathLike[str], **options: Any
) -> None:
    """Needs no display."""
    figure = plot(study, figure=require("matplotlib.figure", "plots").Figure(), **options)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=130)


def _draw_digits(ax: "Axes", panel: Panel, measure: str, lines: str, values: list[Any]) -> None:
    steps = panel.steps
    if not any(isinstance(value, str) for value in steps):
        steps = dict(sorted(steps.items()))
    x = _positions(ax, list(steps))
    limit = np.array([rows.median(f"{measure}_limit") for rows in steps.values()], float)
    ax.fill_between(x, limit, MOST_DIGITS + 1, color="0.93", linewidth=0)
    ax.plot(x, limit, marker="_" if len(x) == 1 else None, ms=40, **_LIMIT)
    for at, value in enumerate(values):
        runs = [rows.where(**{lines: value}) for rows in steps.values()]
        digits = np.array([rows.digits(measure) for rows in runs], float)
        warned = np.array([True in rows.values("warned") or rows.any_unanswered for rows in runs])
        refined = np.array([True in rows.values("beyond_float64") for rows in runs])
        ax.plot(x, digits, color=_style(at)["color"], lw=1.3)
        # Settings of one solver often give the same digits, and must not hide each other.
        size = {} if lines == "solver" else {"ms": 3.5 if at else 7}
        _draw_marks(ax, x, digits, warned, refined, _style(at) | size)
    ax.set(ylim=(-1, MOST_DIGITS + 1), yticks=range(0, 17, 4))
    ax.set_title(printable(panel.title), fontsize="medium", parse_math=False, usetex=False)
    ax.grid(alpha=0.25)


def _draw_marks(ax: "Axes", x: Any, y: Any, warned: Any, refined: Any, style: dict[str, Any]) -> None:
    ax.plot(x[~warned], y[~warned], ls="", **style)
    ax.plot(x[warned], y[warned], ls="", mfc="white", **style)
    ax.plot(x[refined], y[refined], **_RING)


def _positions(ax: "Axes", values: list[Any]) -> np.ndarray:
    """Logarithmic where the values span decades, and otherwise evenly spaced."""
    if all(not isinstance(value, str) and value > 0 for value in values) and values[-1] >= 100 * values[0]:
        ax.set_xscale("log")
        return np.array(values, float)
    labels = list(map(label, values))
    crowded = sum(map(len, labels)) > 36
    ax.set_xticks(range(len(values)), labels, rotation=40 * crowded, ha="right" if crowded else "center")
    return np.arange(len(values))


def _style(position: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[position % len(_COLOURS)],
        "marker": _MARKERS[position % len(_MARKERS)],
        "ms": 4.5,
    }


def _legend(
    figure: "Figure", study: Study, lines: str, more: dict[str, dict[str, Any]], unanswered: bool = False
) -> None:
    names = (printable(named(lines, value))[:40] for value in study.values(lines))
    entries = [(name, _style(at)) for at, name in enumerate(names)]
    entries += more.items()
    if unanswered or True in study.values("warned"):
        entries.append(("hollow: it warned" + "\nor gave no answer" * unanswered, _HOLLOW))
    if True in study.values("beyond_float64"):
        entries.append(("used more\nthan float64", _RING))
    line = require("matplotlib.lines", "plots").Line2D
    handles = [line([], [], **style) for _, style in entries]
    legend = figure.legend(handles, [""] * len(handles), loc="outside right center", frameon=False)
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, parse_math=False, usetex=False)  # A name with $ or a leading _ stays as it is.


def _figure(figure: "Figure | None", width: float, height: float) -> "Figure":
    figure = figure or require("matplotlib.pyplot", "plots").figure()
    figure.set(size_inches=(width, height), layout_engine="constrained")
    return figure
