"""Printing and saving what the commands on data files find."""

import argparse
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from lassocert.certificate.verdict import Certificate
from lassocert.cli.data_options import input_files
from lassocert.files import results
from lassocert.files.dataset import Dataset
from lassocert.files.names import listed
from lassocert.problem import Problem
from lassocert.support import atomic
from lassocert.support.extras import require
from lassocert.support.spreadsheet import csv_text
from lassocert.support.text import printable

MOST_ROWS_SHOWN = 40
BEYOND_FLOAT64 = "float64 was not enough here: the solver refined its answer in higher precision."

_FLAGS = ("json", "csv", "plot", "save")
_CERTIFIED_DIGITS = 20

Writer = Callable[[Path], object]


def add_outputs(parser: argparse.ArgumentParser, csv: str | None, plot: str = "", save: bool = False) -> None:
    group = parser.add_argument_group("files to write")
    group.add_argument("--json", metavar="FILE", help="the whole result")
    if csv:
        group.add_argument("--csv", metavar="FILE", help=csv)
    if plot:
        group.add_argument("--plot", metavar="FILE", help=f"{plot}, as .png, .svg or .pdf")
    if save:
        group.add_argument("--save", metavar="FILE", help="a certificate that `lassocert verify` rechecks")
        group.add_argument("--include-data", action="store_true", help="put the data in it, not just a hash")
    parser.set_defaults(**dict.fromkeys(_FLAGS))


def prepare(args: argparse.Namespace, *other_inputs: str) -> None:
    """Refuse, before any work, what could not be saved."""
    written = [path for flag in _FLAGS if (path := getattr(args, flag)) is not None]
    if getattr(args, "include_data", False) and args.save is None:
        raise ValueError("--include-data needs --save FILE")
    if not written:
        return
    from lassocert.cli.outputs import require_apart

    require_apart(written, [*input_files(args), *other_inputs])
    for path in written:
        atomic.require_replaceable(path, lambda _: None)
    if args.plot is not None:
        formats = require("matplotlib.backend_bases", "plots").FigureCanvasBase.get_supported_filetypes()
        if os.path.splitext(args.plot)[1][1:].lower() not in formats:
            raise ValueError(f"cannot tell what kind of picture {args.plot} is; end it in .png, .svg or .pdf")


def save(args: argparse.Namespace, **writers: Writer) -> None:
    """Write each file that was asked for. None takes an old file's place until all are written."""
    with ExitStack() as stack:
        for flag, write in writers.items():
            if getattr(args, flag) is not None:
                write(stack.enter_context(atomic.replacing(getattr(args, flag))))


def json_writer(kind: str, problem: Problem, content: Callable[[], Mapping[str, Any]]) -> Writer:
    return lambda path: atomic.write_text(path, results.json_text(kind, {**_settings(problem), **content()}))


def csv_writer(rows: Callable[[], Iterable[Sequence[Any]]]) -> Writer:
    return lambda path: atomic.write_text(path, csv_text(rows()))


def certificate_writer(args: argparse.Namespace, problem: Problem, certificate: Certificate) -> Writer:
    def write(path: Path) -> None:
        from lassocert.archive import save_certificate

        save_certificate(path, problem, certificate, include_data=args.include_data)

    return write


def answer_json(problem: Problem, certificate: Certificate) -> dict[str, Any]:
    """Enclosures are pairs of decimals, rounded outward."""
    enclosures = {
        name: getattr(certificate, name).text(_CERTIFIED_DIGITS)[1:-1].split(", ")
        for name in ("objective", "excess", "allowance", "kkt")
    }
    return {
        "lam": plain(problem.lam),
        "intercept": certificate.intercept,
        "coef": certificate.coef,
        "certificate": {
            "verdict": certificate.verdict,
            "tol": certificate.tol,
            **enclosures,
            "worst_columns": [worst.name for worst in certificate.worst_columns],
            "proof": certificate.proof,
        },
    }


def coefficient_rows(problem: Problem, coef: Iterable[Any], intercept: Any) -> list[tuple[str, Any]]:
    named = zip(feature_names(problem), coef, strict=True)
    return [("name", "coef"), (results.INTERCEPT, intercept), *named]


def feature_names(problem: Problem) -> list[str]:
    return list(map(problem.column_name, range(problem.p)))


def plain(value: Any) -> Any:
    """A ratio is kept exact as text, such as "6/5"."""
    return str(value) if isinstance(value, Fraction) else value


def show_data(args: argparse.Namespace, data: Dataset) -> None:
    rows, width = data.X.shape
    names = f": {listed(data.feature_names)}" if data.feature_names else ""
    show(f"{args.data}: {rows:,} row{'s' * (rows > 1)}, {width:,} feature{'s' * (width > 1)}{names}")
    for note in data.notes:
        show(note)


def show_coefficients(problem: Problem, coef: Any, intercept: Any, text: Callable[[Any], str] = repr) -> None:
    """Those that are not zero, in the order of the columns."""
    support = np.flatnonzero(coef).tolist()
    values = coef.tolist() if isinstance(coef, np.ndarray) else coef
    rows = [(results.INTERCEPT, intercept)] * problem.fit_intercept
    rows += [(problem.column_name(j), values[j]) for j in support[:MOST_ROWS_SHOWN]]
    show_table(("name", "coefficient"), [(name, signed(text(value))) for name, value in rows])
    if len(support) > MOST_ROWS_SHOWN:
        show(f"... and {len(support) - MOST_ROWS_SHOWN:,} more, which --csv or --json saves")
    show(f"{len(support):,} of {problem.p:,} coefficients are not zero.")


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len

    lines = [[printable(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        print("  " + "  ".join(padded).rstrip())
    print()


def signed(number: str) -> str:
    """Leaves room for a minus sign, so that digits line up."""
    return number if number.startswith("-") else f" {number}"


def show(subject: object = "") -> None:
    print(printable(str(subject)))


def _settings(problem: Problem) -> dict[str, Any]:
    factors = problem.penalty_factor
    return {
        "rows": problem.n,
        "feature_names": problem.feature_names,
        "options": {
            "fit_intercept": problem.fit_intercept,
            "standardize": problem.standardize,
            "l1_ratio": plain(problem.l1_ratio),
            "positive": problem.positive,
            "weighted": problem.sample_weight is not None,
            "penalty_factor": None if factors is None else list(map(plain, factors.tolist())),
        },
    }
