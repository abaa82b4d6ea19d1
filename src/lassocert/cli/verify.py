"""Recheck a saved certificate in exact arithmetic, trusting nothing in it.

    lassocert verify fit.json                        # the file includes its data
    lassocert verify fit.json data.csv --target y    # it holds only a hash

lam and the model's options are read from the certificate. The exit status is 0 if every claim in it is
proved, whatever its verdict, and 1 if one is not.
"""

import argparse

from lassocert import archive
from lassocert.certificate import checker
from lassocert.cli import FAILED, data_options
from lassocert.problem import Problem
from lassocert.support import atomic


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="CERTIFICATE", help="the saved certificate")
    data_options.add_data(parser, optional=True)
    parser.add_argument(
        "--save-data", metavar="FILE", help="also write DATA as the stand-alone checker reads it"
    )


def run(args: argparse.Namespace) -> int:
    document = checker.load(args.certificate)
    checker.require_format(document, checker.CERTIFICATE_FORMAT)
    if args.data is None and "data" not in document:
        raise ValueError(f"{args.certificate} holds only a hash of its data; name DATA and --target as well")
    if args.save_data is not None:
        if args.data is None:
            raise ValueError("--save-data needs DATA")
        atomic.require_replaceable(args.save_data, _require_saved_data)
    data = None
    if args.data is not None:
        dataset = data_options.load_data(args)
        problem = Problem(dataset.X, dataset.y, 0, sample_weight=dataset.weights)
        data = archive.data_of(problem)
        if args.save_data is not None:
            archive.save_data(args.save_data, problem)
    verification = archive.verify_document(document, data)
    print(verification)
    return 0 if verification else FAILED


def _require_saved_data(path: str) -> None:
    checker.require_format(checker.load(path), checker.DATA_FORMAT)
