"""The page of one run: the verdict, a grid by family, then every result."""

from xml.etree.ElementTree import Element

from lassocert.conformance.comparison import Change, Comparison
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.reports import summary
from lassocert.reports.markup import element
from lassocert.reports.page import evidence, frame

_LEGEND = {
    "good": "right",
    "fair": "passes, but not right",
    "bad": "fails",
    "none": "not judged",
}


def render(report: Report, comparison: Comparison | None = None) -> str:
    headline = summary.headline(report, comparison)
    banner = element(
        "header",
        element("h1", headline),
        (element("p", sentence) for sentence in summary.sentences(report, comparison)),
        class_="good" if summary.passed(report, comparison) else "bad",
    )
    stale = [change for change in comparison.changes if not change.result] if comparison else []
    listed = element("ul", (element("li", str(change)) for change in stale))
    return frame.document(
        headline,
        banner,
        frame.section("By family", _grid(report, comparison)),
        frame.section("Results", _results(report, comparison)),
        frame.section("Stale entries of the baseline", listed) if stale else None,
        frame.section("Verdicts", frame.definitions({name: frame.MEANINGS[name] for name in report.counts})),
        frame.section("This run", frame.definitions(summary.facts(report))),
    )


def _grid(report: Report, comparison: Comparison | None) -> list[Element]:
    rows = [
        element(
            "div",
            element("span", family),
            element("span", summary.score(results), class_="score"),
            element("span", (_square(result, comparison) for result in results), class_="squares"),
        )
        for family, results in summary.by_family(report).items()
    ]
    tones = {**_LEGEND, "bad": "fails the baseline", "known": "known failure"} if comparison else _LEGEND
    legend = (element("span", element("i", class_=f"square {tone}"), words) for tone, words in tones.items())
    return [element("p", legend, class_="legend"), element("div", rows, class_="grid")]


def _square(result: Result, comparison: Comparison | None) -> Element:
    tone, title = frame.tone(result), f"{result.id}: {result.verdict}"
    if comparison and (change := comparison.failures.get(result.id)):
        tone, title = "bad", str(change)
    elif comparison and result.failed:
        tone = "known"
    return element("a", href=f"#{result.id}", title=title, tabindex=-1, class_=f"square {tone}")


def _results(report: Report, comparison: Comparison | None) -> list[Element]:
    changes = {change.id: change for change in comparison.changes if change.result} if comparison else {}
    ordered = {
        result.id: result
        for result in (*(change.result for change in changes.values()), *report.failures, *report.results)
        if result
    }
    groups = {"changed": "changes"} if changes else {}
    if report.failures:
        groups["failed"] = "failures"
    rows = [
        _result(report, result, changes.get(id), comparison, is_first=at == 0)
        for at, (id, result) in enumerate(ordered.items())
    ]
    return [frame.filters(report.results, groups, next(iter(groups), "")), *rows]


def _result(
    report: Report, result: Result, change: Change | None, comparison: Comparison | None, is_first: bool
) -> Element:
    known = comparison.known.get(result.id) if comparison else None
    marks = [
        change and f"{change.kind}: {change.summary}",
        known and f"known failure{': ' * bool(known.reason)}{known.reason}",
        result.extra_precision and "used more than float64",
    ]
    line = element(
        "summary",
        frame.verdict_label(result),
        element("code", result.id),
        (element("span", mark, class_="mark") for mark in marks if mark),
        element("span", result.reason, class_="reason") if result.reason else None,
    )
    tags = [result.verdict, *["failed"] * result.failed, *["changed"] * bool(change)]
    return element(
        "details",
        line,
        evidence.explanation(report, result),
        id=result.id,
        open="" if is_first and (change or (result.failed and not known)) else None,
        **frame.filtered(result, tags),
    )
