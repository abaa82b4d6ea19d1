"""Plots of a precision study."""

import math
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lassocert.conformance.baseline import MOST_DIGITS
from lassocert.conformance.studies.table import Study
from lassocert.reports.study_layout import MEASURES, Panel, label, panels
from lassocert.support.atomic import replacing
from lassocert.support.extras import require
from lassocert.support.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 24
_MARKERS = "osD^vPX<>hp"
_AXIS_LABELS = {"condition": "condition number", "lam": "lam / lambda_max", "scale": "scale of X"}
_RING: dict[str, Any] = {"marker": "o", "ms": 10, "mfc": "none", "mec": "black", "mew": 0.7, "ls": ""}
_LIMIT: dict[str, Any] = {"color": "0.45", "ls": "--", "lw": 1.2}
_LEAST_ERROR = 1e-17


def plot_study(
    study: Study, measure: str = "coef", along: str | None = None, figure: "Figure | None" = None
) -> "Figure":
    """Each solver's median correct digits, over the limit that the problem's own conditioning sets.

    `measure` is "coef", "fit" or "objective". Each design runs along `along`, or else along the axis that it
    sweeps most finely, and every combination of the other axes gets a panel.
    """
    if measure not in MEASURES:
        raise ValueError(f"there is no measure {measure!r}; choose from {', '.join(MEASURES)}")
    parts = panels(study, along)
    if len(parts) > MOST_PANELS:
        raise ValueError(f"{len(parts)} panels are too many to plot; pick some rows with Study.where")
    across = len(parts) if len(parts) <= 3 else 2 if len(parts) == 4 else 3
    down = math.ceil(len(parts) / across)
    figure = _figure(figure, 2.4 + (6.2 if len(parts) == 1 else 4.6) * across, 0.6 + 4 * down)
    for at, panel in enumerate(parts):
        ax = figure.add_subplot(down, across, at + 1)
        _draw_digits(ax, panel, measure, study.solvers)
        if at % across == 0:
            ax.set_ylabel(MEASURES[measure])
    _legend(figure, study, {"limit set by\nthe conditioning": _LIMIT})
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
    _legend(figure, study, {"error = residual": _LIMIT})
    return figure


def save_study_plot(
    plot: Callable[..., "Figure"], study: Study, path: str | os.PathLike[str], **options: Any
) -> None:
    """Needs no display."""
    figure = plot(study, figure=require("matplotlib.figure", "plots").Figure(), **options)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=130)


def _draw_digits(ax: "Axes", panel: Panel, measure: str, solvers: list[str]) -> None:
    steps = panel.steps
    if not any(isinstance(value, str) for value in steps):
        steps = dict(sorted(steps.items()))
    x = _positions(ax, list(steps))
    limit = np.array([rows.median(f"{measure}_limit") for rows in steps.values()], float)
    ax.fill_between(x, limit, MOST_DIGITS + 1, color="0.93", linewidth=0)
    ax.plot(x, limit, marker="_" if len(x) == 1 else None, ms=40, **_LIMIT)
    for at, solver in enumerate(solvers):
        runs = [rows.where(solver=solver) for rows in steps.values()]
        digits = np.array([rows.median(f"{measure}_digits") for rows in runs], float)
        warned, refined = (
            np.array([True in rows.values(name) for rows in runs]) for name in ("warned", "beyond_float64")
        )
        ax.plot(x, digits, color=_style(at)["color"], lw=1.3)
        _draw_marks(ax, x, digits, warned, refined, _style(at))
    ax.set(
        ylim=(-0.6, MOST_DIGITS + 0.7),
        yticks=range(0, 17, 4),
        xlabel=_AXIS_LABELS.get(panel.axis, panel.axis),
    )
    ax.set_title(panel.title, fontsize="medium")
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
    return {"color": f"C{position}", "marker": _MARKERS[position % len(_MARKERS)], "ms": 4.5}


def _legend(figure: "Figure", study: Study, more: dict[str, dict[str, Any]]) -> None:
    entries = [(printable(solver)[:40], _style(at)) for at, solver in enumerate(study.solvers)]
    entries += more.items()
    if True in study.values("warned"):
        entries.append(
            ("hollow: it warned", {"color": "0.3", "marker": "o", "mfc": "white", "ms": 4.5, "ls": ""})
        )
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
