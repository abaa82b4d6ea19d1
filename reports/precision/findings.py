"""The figures that the page quotes, each computed from the table."""

from collections.abc import Callable
from itertools import takewhile

from lassocert.conformance.studies.table import Row, Study
from reports.precision.measuring import OURS, TIGHTEST

SLACK, DETERMINED = 0.5, 3
"""In digits: how far ours may trail a peer, and how many the data must fix for an error to count."""
GROSS_ERROR = 0.1


def keeps_up_to(study: Study, digits: float) -> float | None:
    """The largest condition number up to which every median has `digits`."""
    steps = sorted(study.grouped(["condition"]).items())
    kept = list(takewhile(lambda step: step[1].digits() >= digits, steps))
    return kept[-1][0][0] if kept else None


def determined(study: Study) -> Study:
    """The answers, at both tiers, to problems whose coefficients survive a one-ulp change of the data."""
    answers = _kept(study, lambda row: row["coef_error"] is not None and row["coef_limit"] >= DETERMINED)
    # A solver with no tolerance gives one answer, which counts once.
    return _kept(answers, lambda row: row["tol"] == "default" or row["solver_tol"] not in (None, TIGHTEST))


def looking_right(study: Study, kkt: float) -> Study:
    return _kept(study, lambda row: row["kkt"] <= kkt and not row["warned"])


def grossly_wrong(study: Study) -> Study:
    return _kept(study, lambda row: row["coef_error"] > GROSS_ERROR)


def behind_a_peer(study: Study, tol: float | str) -> list[tuple[Row, Row]]:
    """Our row and the best peer's, for each problem on which ours at `tol` trails by more than `SLACK`."""
    pairs = []
    for problem in study.grouped(["design", "condition", "repeat"]).values():
        (ours,) = problem.where(solver=OURS, tol=tol).rows
        best = max((row for row in problem.rows if row["solver"] != OURS), key=digits_of)
        if digits_of(ours) < digits_of(best) - SLACK:
            pairs.append((ours, best))
    return pairs


def digits_of(row: Row) -> float:
    return row["coef_digits"] or 0.0


def _kept(study: Study, holds: Callable[[Row], bool]) -> Study:
    return Study(tuple(filter(holds, study.rows)))
