"""Compute the true solution for a data file, with every digit proved.

example:
  lassocert reference examples/bread.csv --target volume --lam 1/10 --digits 30

The data, and a decimal lam, are taken as the nearest float64. A ratio such as 1/10 is exact.
"""

import argparse
from typing import Any

import mpmath

from lassocert.cli import data_options, fit_outputs
from lassocert.cli.fit_outputs import show
from lassocert.files import results
from lassocert.reference.limits import DIGITS

_UNIQUENESS = {
    True: "It is the only solution.",
    False: "It is one of many solutions, which --solution-set describes.",
    None: "Whether it is the only solution could not be decided.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_lam(parser)
    parser.add_argument("--digits", type=_digits, default=50, help=f"up to {DIGITS:,} (default: 50)")
    parser.add_argument("--solution-set", action="store_true", help="find the range of each tied coefficient")
    data_options.add_data(parser)
    data_options.add_model(parser)
    fit_outputs.add_outputs(parser, csv="the coefficients")


def run(args: argparse.Namespace) -> int:
    fit_outputs.prepare(args)
    data = data_options.load_data(args)
    problem = data_options.build_problem(args, data, args.lam)
    import lassocert

    truth = lassocert.solve_reference(problem, args.digits)
    solutions = lassocert.solution_set(problem, args.digits) if args.solution_set else None

    def text(value: mpmath.mpf) -> results.Numeral:
        return results.Numeral(mpmath.nstr(value, args.digits) if value else "0")

    def content() -> dict[str, Any]:
        ranges = {} if solutions is None else {"ranges": [list(map(text, ends)) for ends in solutions.ranges]}
        return {
            "lam": fit_outputs.plain(problem.lam),
            "digits": args.digits,
            "unique": truth.unique,
            "objective": text(truth.objective),
            "intercept": text(truth.intercept),
            "coef": list(map(text, truth.coef)),
            **ranges,
        }

    fit_outputs.save(
        args,
        json=fit_outputs.json_writer(results.FIT, problem, content),
        csv=fit_outputs.csv_writer(
            lambda: fit_outputs.coefficient_rows(problem, map(text, truth.coef), text(truth.intercept))
        ),
    )
    fit_outputs.show_data(args, data)
    fit_outputs.show_coefficients(problem, truth.coef, truth.intercept, text)
    show(f"The objective is {text(truth.objective)}.")
    show(f"Proved to {args.digits:,} digits: {truth.proof}.")
    show(_UNIQUENESS[truth.unique] if solutions is None else f"\n{solutions!r}")
    return 0


def _digits(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= DIGITS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to the limit of {DIGITS:,}")
    return int(text)
