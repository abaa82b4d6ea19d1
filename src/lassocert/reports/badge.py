"""A run as an SVG badge."""

from xml.etree.ElementTree import tostring

from lassocert.conformance.comparison import Comparison
from lassocert.conformance.record import Report
from lassocert.reports import summary
from lassocert.reports.markup import element

_CHARACTER_WIDTH, _PADDING = 6.4, 7


def render(report: Report, comparison: Comparison | None = None) -> str:
    """Green needs every judged result to pass. Failures that a baseline excuses make it amber."""
    score = summary.score(report.results)
    colour = (
        "#b3261e" if not summary.passed(report, comparison) else "#1a7f37" if report.passed else "#9a6700"
    )
    message = f"{score} pass" if score else "nothing judged"
    shapes, left = [], 0
    for words, fill in ((f"lassocert suite {report.suite_version}", "#555"), (message, colour)):
        length = round(_CHARACTER_WIDTH * len(words))
        shapes += [
            element("rect", x=left, width=length + 2 * _PADDING, height=20, fill=fill),
            element("text", words, x=left + _PADDING, y=14, textLength=length, fill="#fff"),
        ]
        left += length + 2 * _PADDING
    badge = element(
        "svg",
        element("title", f"{summary.headline(report, comparison)}: {message}"),
        shapes,
        xmlns="http://www.w3.org/2000/svg",
        role="img",
        width=left,
        height=20,
        font_family="Verdana,DejaVu Sans,sans-serif",
        font_size=11,
    )
    return tostring(badge, encoding="unicode") + "\n"
