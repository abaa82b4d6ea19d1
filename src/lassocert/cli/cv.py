"""Choose lambda for a data file by cross-validation, and solve there with proof.

example:
  lassocert cv examples/bread.csv --target volume --standardize --rule 1se --plot cv.png
"""

import argparse
from typing import TYPE_CHECKING, Any

from lassocert.cli import data_options, fit_outputs
from lassocert.cli.fit_outputs import plain, show
from lassocert.cli.path import add_grid, grid_settings, spread_over
from lassocert.cli.solve import add_solver
from lassocert.files import results

if TYPE_CHECKING:
    from lassocert.paths.cross_validation import CrossValidation

_LAMS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("folds")
    group.add_argument("--folds", type=int, default=5, metavar="K", help="default: 5")
    either = group.add_mutually_exclusive_group()
    either.add_argument("--seed", type=int, default=0, help="of the shuffle of the rows (default: 0)")
    either.add_argument("--no-shuffle", action="store_true", help="make each fold a block of rows")
    group.add_argument(
        "--rule",
        choices=("min", "1se"),
        default="min",
        help="the least error (default), or the largest lambda within one standard error of it",
    )
    group.add_argument("--jobs", type=int, metavar="N", help="folds to run at once")
    add_grid(parser)
    add_solver(parser)
    data_options.add_data(parser)
    data_options.add_model(parser)
    fit_outputs.add_outputs(parser, csv="the error at each lambda", plot="the error curve")


def run(args: argparse.Namespace) -> int:
    fit_outputs.prepare(args)
    data = data_options.load_data(args)
    problem = data_options.build_problem(args, data, 0.0)
    from lassocert.paths.cross_validation import cross_validate
    from lassocert.reports.path_plots import plot_cross_validation, save_plot

    seed = None if args.no_shuffle else args.seed
    result = cross_validate(
        problem, cv=args.folds, seed=seed, rule=args.rule, n_jobs=args.jobs, **grid_settings(args)
    )
    fit = result.fit
    curve = list(
        zip(*(a.tolist() for a in (result.lams, result.mean_error, result.standard_error)), strict=True)
    )

    def content() -> dict[str, Any]:
        return fit_outputs.answer_json(problem.with_lam(result.lam), fit.certificate) | {
            "beyond_float64": result.beyond_float64,
            "cross_validation": {
                "rule": result.rule,
                "seed": seed,
                "lam_min": plain(result.lam_min),
                "lam_1se": plain(result.lam_1se),
                "lams": list(map(plain, result.lams.tolist())),
                "mean_error": result.mean_error,
                "standard_error": result.standard_error,
                "fold_errors": result.fold_errors,
            },
        }

    fit_outputs.save(
        args,
        json=fit_outputs.json_writer(results.FIT, problem, content),
        csv=fit_outputs.csv_writer(lambda: [("lam", "mean_error", "standard_error"), *curve]),
        plot=lambda file: save_plot(plot_cross_validation, result, file),
    )
    fit_outputs.show_data(args, data)
    _show_curve(result, curve)
    show(
        f"{len(result.fold_errors)} folds and the rule {result.rule} choose lam = {result.lam}. On all rows:"
    )
    fit_outputs.show_coefficients(problem, fit.coef, float(fit.intercept))
    if result.beyond_float64:
        show(fit_outputs.BEYOND_FLOAT64)
    show(f"\n{fit.certificate}")
    return 0


def _show_curve(result: "CrossValidation", curve: list[tuple[Any, ...]]) -> None:
    kept, rows = spread_over(range(len(curve)), _LAMS_SHOWN), []
    for k, (lam, mean, error) in enumerate(curve):
        rules = [rule for rule, chosen in (("min", result.lam_min), ("1se", result.lam_1se)) if lam == chosen]
        if rules or k in kept:
            rows.append((f"{float(lam):.6g}", f"{mean:.6g}", f"{error:.3g}", ", ".join(rules)))
    fit_outputs.show_table(("lam", "mean squared error", "standard error", "chosen by"), rows)
