"""Run the precision study, and write reports/precision.md with its table and plots.

The exit status is 1 if the built-in solver, at its tightest, is behind a peer on any problem.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from lassocert.conformance.studies.table import Study
from lassocert.reports.study_plots import plot_kkt, plot_study, save_study_plot
from lassocert.support import atomic
from reports.precision import findings, page
from reports.precision.measuring import TIGHTEST, measure

FOLDER = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adelie", metavar="PYTHON", help="an interpreter that has adelie (else left out)")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes (1)")
    args = parser.parse_args()
    study = measure(args.adelie, args.jobs)
    publish(study, FOLDER)
    behind = findings.behind_a_peer(study, TIGHTEST)
    for ours, best in behind:
        print(f"Behind a peer:\n  {ours}\n  {best}", file=sys.stderr)
    return 1 if behind else 0


def publish(study: Study, folder: Path) -> None:
    study.save(folder / "study.csv")
    for design, (name, title) in page.DIGIT_PLOTS.items():
        save_study_plot(_by_solver, study.where(design=design), folder / name, title=title)
    save_study_plot(plot_kkt, findings.determined(study), folder / "kkt.png")
    atomic.write_text(folder.with_suffix(".md"), page.render(study))


def _by_solver(study: Study, figure: Any, title: str) -> Any:
    plot_study(study, lines="tol", figure=figure).suptitle(title)
    return figure


if __name__ == "__main__":
    sys.exit(main())
