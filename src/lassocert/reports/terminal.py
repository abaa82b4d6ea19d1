"""A run in the terminal: the most telling failures, a table by family and level, and the verdict."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lassocert.conformance.record import Report
from lassocert.conformance.result import LEVELS, Evidence, Result
from lassocert.reports import reproduction, summary
from lassocert.support.text import printable

Line = tuple[str, str]
"""Text, and its style in a terminal."""

_MOST_FAILURES, _MOST_FINDINGS, _MOST_VALUES, _LONGEST_DATA = 5, 4, 8, 72


def show(report: Report) -> None:
    from rich.console import Console

    console = Console()
    for text, style in _lines(report):
        console.out(printable(text), style=style, highlight=False)


def render(report: Report) -> str:
    return "".join(f"{printable(text)}\n" for text, _ in _lines(report))


def _lines(report: Report) -> Iterator[Line]:
    alone = len({result.case for result in report.results}) == 1
    if alone:
        shown = [result for result in report.results if result.findings]
    else:
        shown = [] if report.explained else _varied(report.failures)
    for result in shown:
        yield from _explanation(report, result)
        yield "", ""
    if alone and shown and shown[0].evidence:
        yield reproduction.script(report, shown[0]), ""
    if not alone:
        yield from _table(report)
        yield "", ""
    yield summary.headline(report), "bold green" if report.passed else "bold red"
    for sentence in summary.sentences(report):
        yield sentence, ""
    if shown and (hidden := len(report.failures) - len(shown)) > 0:
        yield f"{hidden} more failed. --case ID shows any one in full, and --html FILE shows them all.", ""


def _varied(failures: Sequence[Result]) -> list[Result]:
    """The most telling failure of each family, so that one fault does not fill the screen."""
    firsts: dict[str, Result] = {}
    for result in failures:
        firsts.setdefault(result.family, result)
    return list(firsts.values())[:_MOST_FAILURES]


def _table(report: Report) -> Iterator[Line]:
    """Each cell is the results that pass, of those judged."""
    levels = [level for level in LEVELS if any(result.level == level for result in report.results)]
    families = summary.by_family(report)
    width = max(map(len, ["family", *families]))
    yield f"{'family':<{width}}" + "".join(f"{level:>9}" for level in levels), "bold"
    for family, results in families.items():
        cells = (summary.score(result for result in results if result.level == level) for level in levels)
        others = summary.counted(result for result in results if result.verdict != "right")
        text = f"{family:<{width}}" + "".join(f"{cell or '-':>9}" for cell in cells) + f"   {others}"
        yield text.rstrip(), "red" if any(result.failed for result in results) else ""


def _explanation(report: Report, result: Result) -> Iterator[Line]:
    yield f"{result.id}: {result.verdict} ({result.level})", "bold red" if result.failed else "bold"
    rows = [("hunts", result.hunts), *(_compared(result.evidence) if result.evidence else [])]
    findings = result.findings
    if len(findings) > _MOST_FINDINGS:  # What the solver said comes last, and decides the verdict.
        findings = (*findings[: _MOST_FINDINGS - 1], findings[-1])
    rows += [(finding.rule, finding.message) for finding in findings]
    for label, text in [*rows, ("rerun", report.rerun(result))]:
        yield f"  {label:<13}{text}", ""


def _compared(evidence: Evidence) -> Iterator[tuple[str, str]]:
    request, answer = evidence.request, evidence.answer
    settings = {"lam": request.lam, **request.options, "tol": request.tol, "sparse": request.sparse}
    stated = [f"{name} = {_brief(value)}" for name, value in settings.items() if value is not None]
    data = f"X = [{', '.join(map(_brief, request.X))}], y = {_brief(request.y)}"
    if len(data) > _LONGEST_DATA:
        data = f"X is {' x '.join(map(str, request.X.shape))}"
    yield "problem", ", ".join([data, *stated])
    if evidence.coef is None:
        yield "expected", "a refusal or a warning"
    else:
        among = "" if evidence.unique else " (one solution; any passes)"
        yield "expected", f"coef = {_brief(evidence.coef)}, intercept = {_brief(evidence.intercept)}{among}"
    if answer.coef is not None:
        yield "returned", f"coef = {_brief(answer.coef)}, intercept = {_brief(answer.intercept or 0.0)}"


def _brief(value: Any) -> str:
    if np.ndim(value):
        values = np.ravel(value).tolist()
        return f"[{', '.join(map(_brief, values[:_MOST_VALUES]))}{', ...' * (len(values) > _MOST_VALUES)}]"
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)
