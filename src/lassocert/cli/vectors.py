"""Export the cases, their true solutions, the acceptance bounds and the JSON Schemas.

To grade a file of answers to them, use `lassocert check --answers FILE`.

examples:
  lassocert vectors my-vectors --level core
  ./my-driver < my-vectors/requests.jsonl > answers.jsonl
  lassocert check --answers answers.jsonl --level core
"""

import argparse

from lassocert.conformance import vectors
from lassocert.conformance.cases import SUITE_VERSION, select
from lassocert.conformance.result import LEVELS


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default="conformance", metavar="FOLDER", help="where to write (conformance)")
    add("--level", choices=LEVELS, default=LEVELS[-1], help="the highest level to export (extreme)")
    add("--case", action="append", metavar="GLOB", help="only this id, glob or family; may be repeated")
    add("--suite-version", type=int, default=SUITE_VERSION, metavar="N", help="leave out later cases")


def run(args: argparse.Namespace) -> int:
    cases = select(args.level, args.case, args.suite_version)
    vectors.export(args.folder, cases, args.suite_version)
    print(f"Wrote {len(cases)} cases of suite version {args.suite_version} to {args.folder}.")
    return 0
