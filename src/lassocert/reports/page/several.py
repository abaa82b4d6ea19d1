"""The page of several runs: scores by family, then every case with each solver's verdict."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.reports import summary
from lassocert.reports.markup import element
from lassocert.reports.page import frame


def render_side_by_side(reports: Sequence[Report]) -> str:
    labels = summary.labels(reports)
    headline = f"{sum(report.passed for report in reports)} of {len(reports)} runs passed"
    cards = [
        element(
            "div",
            element("b", f"{label} {'passed' if report.passed else 'failed'}"),
            (element("p", sentence) for sentence in summary.sentences(report)),
            class_="good" if report.passed else "bad",
        )
        for label, report in zip(labels, reports, strict=True)
    ]
    families = (
        element("tr", element("th", family, scope="row"), map(_score, cells))
        for family, cells in summary.family_table(reports).items()
    )
    runs = [
        (element("h3", label), frame.definitions(summary.facts(report)))
        for label, report in zip(labels, reports, strict=True)
    ]
    return frame.document(
        headline,
        element("h1", headline),
        element("div", cards, class_="cards"),
        frame.section(
            "Results that pass, of those judged", frame.table(["Family", *labels], families, "matrix")
        ),
        frame.section("Cases", _cases(reports, labels)),
        frame.section("Verdicts", frame.definitions(frame.MEANINGS)),
        frame.section("The runs", runs),
    )


def _score(results: list[Result]) -> Element:
    failed = any(result.failed for result in results)
    score = summary.score(results)
    label = element("span", score, class_=f"label {'bad' if failed else 'good'}") if score else None
    return element("td", label, title=summary.counted(results))


def _cases(reports: Sequence[Report], labels: list[str]) -> list[Element]:
    by_id: dict[str, dict[str, Result]] = {}
    for label, report in zip(labels, reports, strict=True):
        for result in report.results:
            by_id.setdefault(result.id, {})[label] = result
    every = [result for report in reports for result in report.results]
    groups = {"failed": "failures", "differs": "where the verdicts differ"}
    controls = frame.filters(every, groups, "failed" if any(result.failed for result in every) else "")
    rows = (_case(results, labels) for results in by_id.values())
    return [controls, frame.table(["Case", *labels], rows, "matrix")]


def _case(results: dict[str, Result], labels: list[str]) -> Element:
    first = next(iter(results.values()))
    tags = sorted({result.verdict for result in results.values()})
    marks = {
        "failed": any(result.failed for result in results.values()),
        "differs": len({result.verdict for result in results.values() if result.judged}) > 1,
    }
    reasons = {label: result.reason for label, result in results.items() if result.judged and result.reason}
    about = element(
        "details",
        element("summary", element("code", first.id)),
        frame.definitions({"hunts": first.hunts} | reasons),
    )
    return element(
        "tr",
        element("th", about, scope="row"),
        (element("td", _verdict(results.get(label))) for label in labels),
        **frame.filtered(first, [*tags, *(mark for mark, holds in marks.items() if holds)]),
    )


def _verdict(result: Result | None) -> list[Element | None]:
    if result is None:
        return [element("span", "not run", class_="quiet")]
    refined = element("abbr", "*", title="used more than float64") if result.extra_precision else None
    return [frame.verdict_label(result), refined]
