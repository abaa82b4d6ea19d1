"""Plots of a coefficient path, a cross-validation curve and a solver's convergence."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from lassocert.support.atomic import replacing
from lassocert.support.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lassocert.paths import CrossValidation, SolutionPath
    from lassocert.solvers.fit import Fit

NAMED_COLUMNS = 10
LONGEST_NAME = 30
_FIGURE = {"figsize": (8, 4.5), "layout": "constrained"}
_REFINED = " (refined beyond float64)"


def plot_path(path: "SolutionPath", ax: "Axes | None" = None) -> "Axes":
    """Each coefficient against lam. The ten that grow largest are named, and the rest are grey."""
    ax = _axes(ax)
    order = np.argsort(path.lams)
    lams, size = path.lams[order].astype(float), np.abs(path.coefs).max(axis=0)
    ranked = np.argsort(-size, kind="stable")[: np.count_nonzero(size)]
    named, others = ranked[:NAMED_COLUMNS], ranked[NAMED_COLUMNS:]
    marker = "o" if len(lams) < 10 else None
    ax.axhline(0, color="black", linewidth=0.6)
    lines = ax.plot(lams, path.coefs[np.ix_(order, named)], marker=marker, zorder=3)
    labels = [f"x{j}" if path.feature_names is None else path.feature_names[j] for j in named]
    if len(others):
        # One line with breaks in it draws far faster than thousands of lines.
        broken = np.vstack([path.coefs[np.ix_(order, others)], np.full(len(others), np.nan)])
        along = np.tile(np.append(lams, np.nan), len(others))
        lines += ax.plot(along, broken.T.ravel(), color="0.7", linewidth=0.6, marker=marker)
        labels.append(f"{len(others):,} more")
    _legend(
        ax, lines, [name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…" for name in labels]
    )
    _lam_axis(ax, lams)
    ax.set(ylabel="coefficient", title="Coefficient path" + _REFINED * path.beyond_float64)
    return ax


def plot_cross_validation(result: "CrossValidation", ax: "Axes | None" = None) -> "Axes":
    """The held-out error against lam, with one standard error either side and both choices marked."""
    ax = _axes(ax)
    order = np.argsort(result.lams)
    lams, mean, spread = (
        result.lams[order].astype(float),
        result.mean_error[order],
        result.standard_error[order],
    )
    handles = [
        *ax.plot(lams, mean, color="C0", marker="."),
        ax.fill_between(lams, mean - spread, mean + spread, color="C0", alpha=0.2, linewidth=0),
    ]
    labels = ["mean of the folds", "± one standard error"]
    for rule, lam in (("min", float(result.lam_min)), ("1se", float(result.lam_1se))):
        chosen = rule == result.rule
        handles.append(ax.axvline(lam, color="C3" if chosen else "0.3", linestyle="-" if chosen else "--"))
        labels.append(f"lam_{rule} = {lam:.3g}" + " (chosen)" * chosen)
    _legend(ax, handles, labels)
    _lam_axis(ax, lams)
    title = f"{len(result.fold_errors)}-fold cross-validation" + _REFINED * result.beyond_float64
    ax.set(ylabel="held-out mean squared error", title=title)
    return ax


def plot_convergence(fits: "Fit | Mapping[str, Fit]", ax: "Axes | None" = None) -> "Axes":
    """The duality gap by iteration, for one fit made with `trace=True` or for several by name."""
    named = fits if isinstance(fits, Mapping) else {"duality gap": fits}
    traces = [fit.trace for fit in named.values() if fit.trace is not None]
    if not traces or len(traces) < len(named):
        raise ValueError("plot_convergence needs fits made with trace=True")
    ax = _axes(ax)
    lines = []
    for trace in traces:
        # Below the rounding of the objective a computed gap is noise, and may be 0.
        gap = np.maximum(trace.gap, np.spacing(trace.objective))
        lines += ax.plot(trace.iteration, gap, marker="." if len(gap) < 100 else None)
    _legend(ax, lines, [f"{name}{_REFINED * fit.beyond_float64}" for name, fit in named.items()])
    ax.set(xlabel="iteration", ylabel="duality gap", yscale="log", title="Convergence")
    ax.locator_params(axis="x", integer=True)
    return ax


def save_plot(plot: Callable[..., Any], subject: Any, file: str | os.PathLike[str]) -> None:
    """Draw `subject` with one of the plots above, in the format that the suffix names. Needs no display."""
    figure = require("matplotlib.figure", "plots").Figure(**_FIGURE)
    plot(subject, figure.subplots())
    with replacing(file) as scratch:
        figure.savefig(scratch, format=os.path.splitext(file)[1][1:] or "png", dpi=130)


def _axes(ax: "Axes | None") -> "Axes":
    return require("matplotlib.pyplot", "plots").subplots(**_FIGURE)[1] if ax is None else ax


def _legend(ax: "Axes", handles: list[Any], labels: list[str]) -> None:
    if handles:
        legend = ax.legend(
            handles, [""] * len(handles), loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            # A name with $ or a leading _ stays as it is.
            text.set(text=label, parse_math=False, usetex=False)


def _lam_axis(ax: "Axes", lams: np.ndarray) -> None:
    if lams[0] > 0:
        ax.set_xscale("log")
    elif lams[-1] > 0:
        ax.set_xscale("symlog", linthresh=lams[lams > 0][0])
        ax.set_xlim(left=0)
    ax.set_xlabel("lam")
