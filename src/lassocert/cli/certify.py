"""Prove that coefficients from any program are optimal for a data file, or that they are not.

example:
  lassocert certify examples/bread.csv --target volume --lam 5 --standardize --coef examples/bread_glmnet.csv

Exit status: 0 proved optimal, 1 not proved optimal, 2 bad usage or input.
"""

import argparse
import math

import numpy as np

from lassocert.cli import FAILED, data_options, fit_outputs
from lassocert.cli.fit_outputs import show, signed
from lassocert.files import results
from lassocert.files.coefficients import Coefficients, read_coefficients
from lassocert.files.dataset import Dataset
from lassocert.files.explanations import Explanation, explain
from lassocert.files.matching import align
from lassocert.problem import Problem, conventions

_PLACES = ("first", "last")


def configure(parser: argparse.ArgumentParser) -> None:
    data_options.add_lam(parser)
    data_options.add_tol(parser)
    group = parser.add_argument_group("coefficients")
    group.add_argument(
        "--coef", metavar="FILE", required=True, help="in any format of DATA, as JSON, or a saved Spark model"
    )
    group.add_argument("--coef-column", metavar="NAME", help="which column, if FILE has several")
    group.add_argument(
        "--intercept",
        type=_intercept,
        metavar="B0",
        help="if FILE does not name it: a number, first or last (its place in FILE), or best (computed)",
    )
    group.add_argument("--absent-are-zero", action="store_true", help="FILE lists only non-zero coefficients")
    group.add_argument("--convention", metavar="WORDS", help=conventions.HELP)
    group.add_argument("--errors", action="store_true", help="prove each coefficient's correct digits")
    data_options.add_reading(parser, "coef-")
    data_options.add_data(parser)
    data_options.add_model(parser)
    fit_outputs.add_outputs(parser, csv=None, save=True)


def run(args: argparse.Namespace) -> int:
    convention = conventions.Convention.parse(args.convention)
    if args.intercept == "best" and "penalized-intercept" in convention:
        raise ValueError("--intercept best finds a free intercept, and this convention penalises it")
    fit_outputs.prepare(args, args.coef)
    with data_options.reading_options(args, "coef-") as options:
        found = read_coefficients(args.coef, args.coef_column, options)
    data = data_options.load_data(args)
    problem = data_options.build_problem(args, data, args.lam)
    coef, intercept, note = _answer(args, found, data, problem)
    if args.errors or args.save:
        from lassocert.problem.reading import Reading

        if Reading(problem).effective(convention):
            raise ValueError(f"--errors and --save need the canonical problem, and {convention} changes it")
    from lassocert.join import certify

    certificate = certify(problem, coef, intercept, args.tol, convention=convention)
    why = explain(problem, coef, intercept, certificate, convention)
    errors = None
    if args.errors:
        from lassocert import coefficient_errors

        errors = coefficient_errors(problem, coef, intercept)

    def content() -> dict[str, object]:
        extra: dict[str, object] = {"convention": str(convention), "explanations": why.sentences}
        if errors is not None:
            extra["correct_digits"] = errors.digits
        return fit_outputs.answer_json(problem, certificate) | extra

    fit_outputs.save(
        args,
        json=fit_outputs.json_writer(results.FIT, problem, content),
        save=fit_outputs.certificate_writer(args, problem, certificate),
    )
    fit_outputs.show_data(args, data)
    show(f"{args.coef}: {note}\n\n{certificate}")
    _show_explanation(why)
    if errors is not None:
        show(f"\n{errors!r}")
    return 0 if certificate.verdict == "optimal" else FAILED


def _answer(
    args: argparse.Namespace, found: Coefficients, data: Dataset, problem: Problem
) -> tuple[np.ndarray, float, str]:
    """The coefficients in the order of the features, the intercept, and how they were found."""
    place = args.intercept if args.intercept in _PLACES else None
    names = data.feature_names if data.named else None
    matched = align(found, problem.p, names, intercept_at=place, absent_are_zero=args.absent_are_zero)
    intercept, note = matched.intercept, matched.note
    if args.intercept == "best" and problem.fit_intercept:
        residual = problem.y - problem.X @ matched.coef
        intercept = float(np.average(residual, weights=problem.sample_weight))
        note += f"; the best intercept for them is {intercept!r}"
    elif isinstance(args.intercept, float):
        if intercept not in (None, args.intercept):
            raise ValueError(f"{found.source} has its own intercept, {intercept!r}; leave out --intercept")
        intercept = args.intercept
    if intercept is None and problem.fit_intercept:
        raise ValueError(
            f"{found.source} has no intercept; pass --intercept NUMBER, --intercept best to judge the"
            " coefficients alone, or --no-intercept if the model has none"
        )
    if intercept and not problem.fit_intercept:
        raise ValueError(f"the intercept is {intercept!r}, but --no-intercept says that the model has none")
    return matched.coef, intercept or 0.0, note


def _show_explanation(why: Explanation) -> None:
    if why.furthest:
        rows = [(name, signed(f"{given:.10g}"), signed(f"{best:.10g}")) for name, given, best in why.furthest]
        fit_outputs.show_table(("furthest off", " given", " optimal"), rows)
    elif why.sentences:
        show()
    for sentence in why.sentences:
        show(sentence)


def _intercept(text: str) -> str | float:
    if text in (*_PLACES, "best"):
        return text
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number, first, last or best")
    return value
