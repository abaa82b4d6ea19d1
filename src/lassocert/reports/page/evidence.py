"""Why one result got its verdict: the data, expected against returned, and code that repeats it."""

from xml.etree.ElementTree import Element

import numpy as np

from lassocert.conformance.exchange import Request
from lassocert.conformance.record import Report
from lassocert.conformance.result import Evidence, Result
from lassocert.reports import reproduction
from lassocert.reports.markup import Child, element
from lassocert.reports.page import frame

_MOST_ROWS, _MOST_COLUMNS = 10, 8
_VISIBLE_DIFFERENCE = 1e-6


def explanation(report: Report, result: Result) -> Element:
    figures = ", ".join(f"{name} {value:.2g}" for name, value in result.figures.items())
    parts: list[Child] = [
        element("ul", (element("li", finding.message) for finding in result.findings[1:])),
        element("p", f"This {result.level} case hunts: {result.hunts}."),
        element("p", f"Relative errors: {figures}.", class_="quiet") if figures else None,
    ]
    if result.evidence:
        panels = element("div", _answer(result.evidence), _data(result.evidence.request), class_="panels")
        parts += [panels, element("h3", "Reproduce it"), _code(reproduction.script(report, result))]
    return element("div", parts, _code(report.rerun(result)) if result.judged else None, class_="inside")


def _code(source: str) -> Element:
    return element("div", element("pre", source), class_="code")


def _data(request: Request) -> Element:
    X, y = np.atleast_2d(request.X), np.ravel(request.y)
    settings = {"lam": request.lam, **request.options, "tol": request.tol, "sparse": request.sparse}
    stated = [
        f"{name} = {np.asarray(value).tolist()}" for name, value in settings.items() if value is not None
    ]
    shown = X[:_MOST_ROWS, :_MOST_COLUMNS]
    rows = (
        element("tr", (element("td", _number(value)) for value in (*row, *y[at : at + 1])))
        for at, row in enumerate(shown)
    )
    cut = element("p", "The code below has all the data.", class_="quiet") if shown.size < X.size else None
    return element(
        "div",
        element("h3", f"The data: {' x '.join(map(str, request.X.shape))}, {request.dtype}"),
        frame.table([*(f"x{column}" for column in range(shown.shape[1])), "y"], rows, "numbers"),
        element("p", element("code", ", ".join(stated))),
        cut,
    )


def _answer(evidence: Evidence) -> Element:
    answer = evidence.answer
    said = [
        element("p", "The solver said: ", element("q", words))
        for words in (answer.message, *answer.warnings)
        if words
    ]
    notes = []
    if evidence.coef is None:
        notes.append("No answer is right here: only a refusal or a warning passes.")
    elif not evidence.unique:
        many = "There may be other solutions" if evidence.unique is None else "There are many solutions"
        notes.append(f"{many}. This is one; any other would pass too.")
    expected = _named(evidence.coef, evidence.intercept)
    returned = _named(answer.coef, answer.intercept)
    names = list({**expected, **returned})
    worst = sorted(names, key=lambda name: -_distance(expected.get(name), returned.get(name)))[:_MOST_ROWS]
    if len(worst) < len(names):
        notes.append(f"These are the {len(worst)} of {len(names)} values that differ most.")
    rows = [_compared(name, expected.get(name), returned.get(name)) for name in names if name in worst]
    return element(
        "div",
        element("h3", "Expected against returned"),
        frame.table(["", "expected", "returned", "difference"], rows, "numbers") if rows else None,
        (element("p", note, class_="quiet") for note in notes),
        said,
    )


def _named(coef: np.ndarray | None, intercept: float | None) -> dict[str, float]:
    if coef is None:
        return {}
    return {"intercept": intercept or 0.0} | {
        f"x{at}": value for at, value in enumerate(np.ravel(coef).tolist())
    }


def _distance(expected: float | None, returned: float | None) -> float:
    if expected is None or returned is None or np.isnan(returned - expected):
        return np.inf
    return abs(returned - expected)


def _compared(name: str, expected: float | None, returned: float | None) -> Element:
    both = expected is not None and returned is not None
    distance = _distance(expected, returned)
    cells = [_number(expected), _number(returned), f"{distance:.2g}" if both else ""]
    differs = both and distance > _VISIBLE_DIFFERENCE * abs(expected or 0.0)
    heading = element("th", name, scope="row")
    return element(
        "tr", heading, (element("td", cell) for cell in cells), class_="differs" if differs else None
    )


def _number(value: float | None) -> str:
    """The shortest text that reads back as the same float."""
    return "" if value is None else repr(float(value)).removesuffix(".0")
