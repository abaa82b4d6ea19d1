"""The suite's own share of a full check: building the cases, proving every truth, and judging both tiers."""

from lassocert.conformance import cases, truth
from lassocert.conformance.exchange import DEFAULT_OPTIONS, Answer
from lassocert.conformance.runner import check
from lassocert.conformance.solver import Solver

EVERYTHING = Solver(
    "replay", tuple(DEFAULT_OPTIONS), tolerances={"default": None, "tight": None}, sparse=True
)


def _right_answer(request):
    known = truth.truth_of(request)
    return (
        Answer(status="refused") if isinstance(known, truth.NoAnswer) else Answer(known.coef, known.intercept)
    )


def _forget():
    cases._all_cases.cache_clear()
    truth._truth.cache_clear()


def test_harness_share(benchmark):
    answers = {case.id: _right_answer(case.request) for case in cases.select()}

    def replay():
        return check(EVERYTHING, ask=lambda request: answers[request.id])

    report = benchmark.pedantic(replay, setup=_forget, rounds=5)
    assert report.passed and len(report.results) == 2 * len(answers)
