"""Measure the digits that solvers keep as a problem gets harder, against the proved solution.

Every combination of the axes is run. Give an axis a list (1,10,100), or a range of decades (1..1e16).
An interrupted study resumes when the same command is given again.

examples:
  lassocert study
  lassocert study sklearn glmnet my_lasso.py:fit --tol default,tight --dtype float64,float32
  lassocert study sklearn --design ar1 --correlation 0.9 --scale 1e-8..1e8
  lassocert study sklearn --data meats.csv --target fat --ignore water,protein
"""

import argparse
import math
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import joblib
from rich.console import Console
from rich.table import Column, Table

from lassocert.cli import data_options
from lassocert.conformance.driver import split_command
from lassocert.conformance.studies import run as studies
from lassocert.conformance.studies.designs import DESIGNS
from lassocert.conformance.studies.plan import OWN
from lassocert.conformance.studies.table import Study
from lassocert.reports import study_layout, study_plots
from lassocert.support.extras import MissingExtra
from lassocert.support.text import printable

# Each worker starts its own copy of every solver, which costs more than it saves on a small study.
MOST_DEFAULT_JOBS = 4

_TABLE = "study.csv"
_PLOTS: dict[str, Any] = {
    "kkt.png": (study_plots.plot_kkt, {}),
    **{f"{name}.png": (study_plots.plot_study, {"measure": name}) for name in study_layout.MEASURES},
}
_AXES = {
    "design": f"{', '.join(DESIGNS)} (spectrum)",
    "condition": "the condition number of spectrum and near-duplicates (1..1e16)",
    "correlation": "of neighbouring columns in ar1 (0 to 0.99999999)",
    "columns": "the width of a built-in design (12; hilbert and vandermonde sweep it)",
    "scale": "multiplies X (1)",
    "offset": "standard deviations added to each column of X (0)",
    "lam": "as a fraction of lambda_max (1e-3; 1e-6..1e-1 with --data)",
    "tol": "default, tight, or a number to pass to each solver (tight)",
    "dtype": "float64, float32 (float64)",
}
_SETTINGS = {
    "samples": (int, "N", f"the rows of a built-in design ({studies.DEFAULT_SAMPLES})"),
    "repeats": (int, "N", f"random draws of each design ({studies.DEFAULT_REPEATS}; 1 with --data)"),
    "seed": (int, "N", "for the draws (0)"),
    "timeout": (float, "SECONDS", "the time allowed for one fit (60)"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    named = f"known names, module:name or file.py:name ({' '.join(studies.DEFAULT_SOLVERS)})"
    parser.add_argument("solvers", nargs="*", metavar="SOLVER", help=named)
    program = "a program that speaks the protocol; may be repeated"
    parser.add_argument("--command", action="append", default=[], metavar="TEXT", help=program)
    out = "the folder for study.csv and the plots (lassocert-study)"
    parser.add_argument("--out", type=Path, default="lassocert-study", metavar="FOLDER", help=out)
    jobs = min(joblib.cpu_count(), MOST_DEFAULT_JOBS)
    parser.add_argument("--jobs", type=int, default=jobs, metavar="N", help=f"worker processes ({jobs})")
    for name, (kind, metavar, words) in _SETTINGS.items():
        parser.add_argument(f"--{name}", type=kind, metavar=metavar, help=words)
    axes = parser.add_argument_group("the axes")
    for name, words in _AXES.items():
        axes.add_argument(f"--{name}", type=_values, action="extend", metavar="LIST", help=words)
    data_options.add_data(parser, "--data")
    data_options.add_model(parser)


def run(args: argparse.Namespace) -> int:
    chosen: dict[str, Any] = {
        name: value for name in (*_AXES, *_SETTINGS) if (value := getattr(args, name)) is not None
    }
    if args.data is not None:
        if args.design:
            raise ValueError("--data and --design each give the design; give only one")
        chosen["design"] = data_options.build_problem(args, data_options.load_data(args), 0.0)
    else:
        _refuse_data_flags(args)
    solvers = [*args.solvers, *map(split_command, args.command)] or studies.DEFAULT_SOLVERS
    _refuse_foreign_plots(args.out)
    args.out.mkdir(parents=True, exist_ok=True)
    try:
        study = studies.study(solvers, csv=args.out / _TABLE, n_jobs=args.jobs, **chosen)
    finally:
        if not any(args.out.iterdir()):
            args.out.rmdir()
    _show(study)
    print(f"Wrote {', '.join([_TABLE, *_plotted(study, args.out)])} in {args.out}")
    return 0


def _values(text: str) -> list[str]:
    return [
        value for item in text.split(",") for value in (_decades(item) if ".." in item else [item.strip()])
    ]


def _decades(text: str) -> list[str]:
    try:
        first, last = map(Decimal, text.split(".."))
        count = math.floor(abs((last / first).log10())) + 1
    except (ArithmeticError, ValueError):
        count = 0
    if not 0 < count < 700:
        raise argparse.ArgumentTypeError(f"{text} is not a range of decades, such as 1e-8..1e8")
    return [str(first.scaleb(power if abs(last) > abs(first) else -power)) for power in range(count)]


def _refuse_data_flags(args: argparse.Namespace) -> None:
    parser = argparse.ArgumentParser()
    data_options.add_data(parser, "--data")
    data_options.add_model(parser)
    if any(getattr(args, name) != default for name, default in vars(parser.parse_args([])).items()):
        raise ValueError("the flags for a data file and its model need --data FILE")


def _refuse_foreign_plots(folder: Path) -> None:
    for name in _PLOTS:
        if (folder / name).exists() and not (folder / _TABLE).exists():
            raise ValueError(f"{folder / name} is not from an earlier study; name another folder with --out")


def _show(study: Study) -> None:
    console = Console(markup=False, emoji=False, highlight=False, width=10_000)
    for panel in study_layout.panels(study):
        header, *lines = study_layout.grid(panel)
        table = Table(
            *(Column(printable(name), justify="right") for name in header), box=None, pad_edge=False
        )
        for line in lines:
            table.add_row(*line)
        console.print(f"Correct digits in the coefficients: {panel.title}", table, "", sep="\n")
    print(study_layout.LEGEND)
    if len(conditions := study.where(design=OWN).values("measured_condition")) == 1:
        print(f"The condition number of X is {study_layout.label(conditions[0])}.")
    for (solver, status), rows in study.grouped(["solver", "status"]).items():
        if status != "answered":
            why = rows.rows[0]["message"]
            print(printable(f"{solver}: {status} in {len(rows.rows)} runs{f'. {why}' if why else ''}"))


def _plotted(study: Study, folder: Path) -> list[str]:
    """The table is saved by now, so a plot that cannot be made fails nothing."""
    for name in _PLOTS:
        (folder / name).unlink(missing_ok=True)  # An earlier study's plot must not pass for this one's.
    try:
        for name, (plot, options) in _PLOTS.items():
            study_plots.save_study_plot(plot, study, folder / name, **options)
    except (MissingExtra, ValueError) as error:
        print(f"lassocert: not every plot was made: {error}", file=sys.stderr)
    return [name for name in _PLOTS if (folder / name).exists()]
