"""Solve the Lasso on a data file, and prove the answer optimal.

example:
  lassocert solve examples/bread.csv --target volume --lam 5 --csv fit.csv
"""

import argparse

from lassocert.cli import data_options, fit_outputs
from lassocert.cli.fit_outputs import show
from lassocert.files import results


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_lam(parser)
    add_solver(parser)
    data_options.add_data(parser)
    data_options.add_model(parser)
    fit_outputs.add_outputs(parser, csv="the coefficients", save=True)


def add_solver(parser: argparse.ArgumentParser) -> None:
    data_options.add_tol(parser)
    parser.add_argument("--method", choices=("auto", "cd", "fista"), default="auto", help="default: auto")


def run(args: argparse.Namespace) -> int:
    fit_outputs.prepare(args)
    data = data_options.load_data(args)
    problem = data_options.build_problem(args, data, args.lam)
    from lassocert.join import solve

    fit = solve(problem, args.method, args.tol)
    fit_outputs.save(
        args,
        json=fit_outputs.json_writer(
            results.FIT,
            problem,
            lambda: (
                fit_outputs.answer_json(problem, fit.certificate) | {"beyond_float64": fit.beyond_float64}
            ),
        ),
        csv=fit_outputs.csv_writer(
            lambda: fit_outputs.coefficient_rows(problem, fit.coef.tolist(), float(fit.intercept))
        ),
        save=fit_outputs.certificate_writer(args, problem, fit.certificate),
    )
    fit_outputs.show_data(args, data)
    fit_outputs.show_coefficients(problem, fit.coef, float(fit.intercept))
    if fit.beyond_float64:
        show(fit_outputs.BEYOND_FLOAT64)
    show(f"\n{fit.certificate}")
    return 0
