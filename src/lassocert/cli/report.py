"""Show records saved by `lassocert check --json`, and write them in other forms.

One record is shown as the run showed it, with the run's exit status. Several are set side by side, and the
exit status is 0 only if all passed.

    lassocert report run.json --html run.html --junit run.xml
    lassocert report sklearn.json glmnet.json --html both.html
"""

import argparse

from lassocert.cli import FAILED, outputs
from lassocert.conformance.record import Report
from lassocert.reports import markdown, page, side_by_side
from lassocert.support import atomic


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", metavar="RECORD", nargs="+", help="a file from `lassocert check --json`")
    outputs.configure(parser, new_run=False)


def run(args: argparse.Namespace) -> int:
    if len(args.records) > 1:
        for flag in ("junit", "badge", "baseline"):
            if getattr(args, flag) is not None:
                raise ValueError(f"--{flag} takes one record, and {len(args.records)} were given")
    outputs.prepare(args, args.records)
    reports = [Report.load(path) for path in args.records]
    if len(reports) == 1:
        return outputs.finish(args, reports[0])
    for path, view in ((args.html, page), (args.markdown, markdown)):
        if path is not None:
            atomic.write_text(path, view.render_side_by_side(reports))
    side_by_side.show(reports)
    return 0 if all(report.passed for report in reports) else FAILED
