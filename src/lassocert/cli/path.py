"""Solve the Lasso on a data file at a sequence of lambdas, and prove each answer optimal.

example:
  lassocert path examples/bread.csv --target volume --standardize --csv path.csv --plot path.png
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lassocert.cli import data_options, fit_outputs
from lassocert.cli.fit_outputs import plain, show
from lassocert.cli.solve import add_solver
from lassocert.files import results
from lassocert.problem import Problem

if TYPE_CHECKING:
    from lassocert.paths.path import SolutionPath

MOST_LAMS = 10_000
_NAMES_SHOWN = 4


def configure(parser: argparse.ArgumentParser) -> None:
    add_grid(parser)
    add_solver(parser)
    data_options.add_data(parser)
    data_options.add_model(parser)
    fit_outputs.add_outputs(parser, csv="one row of coefficients for each lambda", plot="the coefficients")


def add_grid(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "lambdas", "By default, down from the least that leaves every coefficient 0."
    )
    either = group.add_mutually_exclusive_group()
    either.add_argument("--lams", type=_lams, metavar="A,B,C", help="exactly these")
    either.add_argument("--count", type=_count, default=100, metavar="N", help="how many (default: 100)")
    group.add_argument(
        "--min-ratio", type=float, default=1e-3, metavar="R", help="the last over the first (default: 1e-3)"
    )


def grid_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("lams", "count", "min_ratio", "method", "tol")}


def run(args: argparse.Namespace) -> int:
    fit_outputs.prepare(args)
    data = data_options.load_data(args)
    problem = data_options.build_problem(args, data, 0.0)
    from lassocert.paths.path import solve_path
    from lassocert.reports.path_plots import plot_path, save_plot

    path = solve_path(problem, **grid_settings(args))

    def content() -> dict[str, Any]:
        return {
            "tol": args.tol,
            "lams": list(map(plain, path.lams.tolist())),
            "intercepts": path.intercepts,
            "coefs": path.coefs,
            "verdicts": [certificate.verdict for certificate in path.certificates],
            "beyond_float64": [fit.beyond_float64 for fit in path],
        }

    fit_outputs.save(
        args,
        json=fit_outputs.json_writer(results.PATH, problem, content),
        csv=fit_outputs.csv_writer(lambda: _saved_rows(problem, path)),
        plot=lambda file: save_plot(plot_path, path, file),
    )
    fit_outputs.show_data(args, data)
    _show_path(problem, path)
    show(f"All {len(path):,} fits are proved optimal at tol = {args.tol:g}.")
    if path.beyond_float64:
        show(fit_outputs.BEYOND_FLOAT64)
    return 0


def spread_over(rows: Sequence[int], most: int) -> list[int]:
    """At most `most` of `rows`, evenly, with the first and the last."""
    return [rows[k] for k in np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def _saved_rows(problem: Problem, path: "SolutionPath") -> Iterator[Sequence[Any]]:
    yield ["lam", results.INTERCEPT, *fit_outputs.feature_names(problem)]
    for lam, fit in zip(path.lams.tolist(), path, strict=True):
        yield [lam, float(fit.intercept), *fit.coef.tolist()]


def _show_path(problem: Problem, path: "SolutionPath") -> None:
    """A long path is shown where its set of non-zero coefficients changes."""
    supports = [set(np.flatnonzero(fit.coef).tolist()) for fit in path]
    kept = list(range(len(path)))
    if len(path) > fit_outputs.MOST_ROWS_SHOWN:
        changes = [k for k in kept if k in (0, kept[-1]) or supports[k] != supports[k - 1]]
        kept = spread_over(changes, fit_outputs.MOST_ROWS_SHOWN)
    rows, before = [], set[int]()
    for k in kept:
        moves = [f"+{problem.column_name(j)}" for j in sorted(supports[k] - before)]
        moves += [f"-{problem.column_name(j)}" for j in sorted(before - supports[k])]
        more = f" and {len(moves) - _NAMES_SHOWN:,} more" if len(moves) > _NAMES_SHOWN else ""
        numbers = f"{float(path.lams[k]):.6g}", f"{float(path[k].certificate.objective):.8g}"
        rows.append((*numbers, str(len(supports[k])), " ".join(moves[:_NAMES_SHOWN]) + more))
        before = supports[k]
    fit_outputs.show_table(("lam", "objective", "not zero", "enter (+) and leave (-)"), rows)
    if len(kept) < len(path):
        show(f"Shown: {len(kept)} of the lambdas. --csv or --json saves every one, with its coefficients.")


def _lams(text: str) -> list[Any]:
    words = text.split(",")
    _count(str(len(words)))
    return list(map(data_options.number, words))


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= MOST_LAMS):
        raise argparse.ArgumentTypeError(
            f"the number of lambdas is {text}; it must be from 1 to {MOST_LAMS:,}"
        )
    return int(text)
