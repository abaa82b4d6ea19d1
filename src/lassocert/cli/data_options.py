"""The flags that turn a data file into a problem."""

import argparse
import codecs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from lassocert.files import dataset
from lassocert.files.arrays import ArrayTable
from lassocert.files.columns import LABEL, Selection, all_names, choose
from lassocert.files.dataset import Dataset
from lassocert.files.formats import FORMATS, open_table
from lassocert.files.names import NameIndex, listed
from lassocert.files.table import ReadOptions, Table
from lassocert.problem import Problem

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_READING_FLAGS = re.compile(r"--(?=(format|sheet|array|encoding|separator|decimal|header-row|rows)\b)")


def add_data(parser: argparse.ArgumentParser, flag: str | None = None, optional: bool = False) -> None:
    """DATA is a positional argument, unless a `flag` is given for it."""
    about = "a CSV, TSV, Parquet, xlsx, .npy, .npz, .mat, Matrix Market or svmlight file"
    if flag is None:
        parser.add_argument("data", metavar="DATA", nargs="?" if optional else None, help=about)
    else:
        parser.add_argument(flag, dest="data", metavar="DATA", help=about)
    group = parser.add_argument_group("columns", "Columns without names are x0, x1, ...")
    for role, what in (("target", "y"), ("weights", "the rows' weights")):
        either = group.add_mutually_exclusive_group()
        either.add_argument(f"--{role}", metavar="NAME", help=f"the column or array that holds {what}")
        either.add_argument(f"--{role}-file", metavar="FILE", help=f"a file that holds only {what}")
    for name, what in (("features", "in this order (default: all the others)"), ("ignore", "to leave out")):
        group.add_argument(
            f"--{name}", metavar="NAMES", action="append", default=[], help=f"names or globs, a,b,c* {what}"
        )
    for prefix in ("", "target-", "weights-"):
        add_reading(parser, prefix)


def add_reading(parser: argparse.ArgumentParser, prefix: str) -> None:
    """Each file has these flags, under its own prefix. Help lists them once."""
    about = "For another file than DATA, put its role first, as in --target-decimal or --coef-sheet."
    group = parser if prefix else parser.add_argument_group("where a file is ambiguous", about)

    def add(*names: str, about: str, **settings: object) -> None:
        flags = [f"--{prefix}{name}" for name in names]
        group.add_argument(*flags, help=argparse.SUPPRESS if prefix else about, **settings)  # type: ignore[arg-type]

    add("format", choices=FORMATS, metavar="NAME", about=f"{', '.join(FORMATS)} (default: by suffix)")
    add("sheet", "array", metavar="NAME", about="the part of a workbook, .npz or .mat file")
    add("encoding", type=_encoding, default="utf-8", metavar="NAME", about="of text (default: utf-8)")
    add("separator", type=_separator, metavar="MARK", about="one character, tab or space")
    add("decimal", choices=_MARKS, metavar="MARK", about="point or comma")
    add("header-row", type=_row_number, metavar="N", about="counted from 1; 0 if there is no header")
    add("rows", type=_rows, default=(None, None), metavar="FIRST:LAST", about="the file's rows that are data")


@contextmanager
def reading_options(args: argparse.Namespace, prefix: str = "") -> Iterator[ReadOptions]:
    """The options of one file. An error in the block names that file's own flags."""
    names = ("format", "sheet", "encoding", "separator", "decimal", "header_row", "rows")
    *given, decimal, header_row, rows = (getattr(args, prefix.replace("-", "_") + name) for name in names)
    try:
        yield ReadOptions(*given, _MARKS.get(decimal), header_row, *rows)  # type: ignore[call-arg]
    except ValueError as error:
        raise ValueError(_READING_FLAGS.sub(f"--{prefix}", str(error))) from error


def input_files(args: argparse.Namespace) -> list[str]:
    return [path for path in (args.data, args.target_file, args.weights_file) if path is not None]


def selection_of(args: argparse.Namespace, table: Table) -> Selection:
    target = args.target
    if target is None and args.target_file is None:
        if LABEL not in table.vectors:
            known = listed([*table.vectors, *all_names(table)])
            raise ValueError(f"say where y is with --target or --target-file; {table.source} has {known}")
        target = LABEL
    return Selection(target, args.weights, args.features, args.ignore)


def load_data(args: argparse.Namespace) -> Dataset:
    with reading_options(args) as options:
        table = open_table(args.data, options)
    columns = choose(table, selection_of(args, table))
    return dataset.load(table, columns, _vector_file(args, "target"), _vector_file(args, "weights"))


def add_model(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--no-intercept", action="store_true", help="fix the intercept at 0")
    group.add_argument("--standardize", action="store_true", help="penalise in units of each column's spread")
    group.add_argument("--l1-ratio", type=number, default=1.0, metavar="A", help="1 Lasso (default), 0 ridge")
    group.add_argument("--positive", action="store_true", help="allow no negative coefficient")
    group.add_argument(
        "--penalty-factor",
        type=_factor,
        action="append",
        default=[],
        metavar="NAME=F",
        help="multiply one feature's penalty; may be repeated",
    )


def add_lam(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lam", "--lambda", type=number, required=True, help="the penalty's weight beside RSS / 2n"
    )


def add_tol(parser: argparse.ArgumentParser) -> None:
    about = "the excess allowed, relative to the least objective (default: 1e-8)"
    parser.add_argument("--tol", type=_tolerance, default=1e-8, help=about)


def build_problem(args: argparse.Namespace, data: Dataset, lam: float | Fraction) -> Problem:
    factors = None
    if args.penalty_factor:
        names = data.feature_names or [f"x{j}" for j in range(data.X.shape[1])]
        index, factors = NameIndex(names, "the model"), np.ones(len(names), object)
        for name, factor in args.penalty_factor:
            factors[index.require(name, "feature")] = factor
    return Problem(
        data.X,
        data.y,
        lam,
        fit_intercept=not args.no_intercept,
        standardize=args.standardize,
        l1_ratio=args.l1_ratio,
        sample_weight=data.weights,
        penalty_factor=factors,
        positive=args.positive,
        feature_names=data.feature_names,
    )


def number(text: str) -> float | Fraction:
    """The nearest float64 to a decimal; a ratio of whole numbers, such as 6/5, stays exact."""
    try:
        value = Fraction(text) if "/" in text else float(text)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more, such as 0.1, 1e-3 or 6/5")
    return value


def _vector_file(args: argparse.Namespace, role: str) -> Table | None:
    path = getattr(args, f"{role}_file")
    if path is None:
        return None
    with reading_options(args, f"{role}-") as options:
        table = open_table(path, options)
        vector = ArrayTable(table.source, dataset.only_vector(table))
    vector.notes = table.notes
    return vector


def _tolerance(text: str) -> float:
    return float(number(text))


def _factor(text: str) -> tuple[str, float | Fraction]:
    name, equals, factor = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=FACTOR")
    return name, number(factor)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not an encoding of text") from None
    return codecs.lookup(name).name


def _separator(text: str) -> str:
    mark = _SEPARATORS.get(text, text)
    if len(mark) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one character, tab or space")
    return mark


def _row_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a row's number")
    return int(text)


def _rows(text: str) -> tuple[int | None, int | None]:
    match = re.fullmatch(r"([1-9][0-9]{0,9})?:([1-9][0-9]{0,9})?", text)
    if match is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIRST:LAST, such as 3:120, 3: or :120")
    first, last = (int(end) if end else None for end in match.groups())
    return first, last
