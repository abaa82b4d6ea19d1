"""A run as JUnit XML: one test suite a family, one test case a result."""

import math
from xml.etree.ElementTree import Element, indent, tostring

from lassocert.conformance.comparison import Comparison
from lassocert.conformance.record import Report
from lassocert.conformance.result import Result
from lassocert.reports import summary
from lassocert.reports.markup import element


def render(report: Report, comparison: Comparison | None = None) -> str:
    """It holds a failure exactly when the run fails. Failures that the baseline knows are skips."""
    suites = {
        family: [_case(report, comparison, result) for result in results]
        for family, results in summary.by_family(report).items()
    }
    about_the_run = {
        change.id: str(change)
        for change in (comparison.failures.values() if comparison else ())
        if not change.result
    }
    if not summary.score(report.results):
        about_the_run["judged something"] = "The run judged nothing."
    for name, message in about_the_run.items():
        failure = element("failure", message=message)
        suites.setdefault("run", []).append(element("testcase", failure, classname="lassocert", name=name))
    facts = [element("property", name=name, value=value) for name, value in summary.facts(report).items()]
    root = element(
        "testsuites",
        (
            element("testsuite", element("properties", facts), cases, name=name, **_totals(cases))
            for name, cases in suites.items()
        ),
        name=f"lassocert: {report.solver.name}",
    )
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(report: Report, comparison: Comparison | None, result: Result) -> Element:
    said = f"{result.verdict}. {result.reason}".strip()
    details = [*(finding.message for finding in result.findings), f"Hunts: {result.hunts}"]
    body = "\n".join([*details, f"Rerun: {report.rerun(result)}"])
    outcome: Element | None
    if comparison and (change := comparison.failures.get(result.id)):
        message = f"{change.kind}: {change.summary}. {result.reason}".strip()
        outcome = element("failure", body, type=change.kind, message=message)
    elif comparison and result.failed:
        outcome = element("skipped", message=f"known failure: {comparison.known[result.id].reason or said}")
    elif result.failed:
        outcome = element("failure", body, type=result.verdict, message=said)
    elif not result.judged:
        outcome = element("skipped", message=said)
    else:
        outcome = None if result.verdict == "right" else element("system-out", said)
    refined = element("system-err", "The solver used more than float64.") if result.extra_precision else None
    seconds = result.seconds if math.isfinite(result.seconds) else 0.0
    classname = f"{report.solver.name}.{result.family}"
    return element("testcase", outcome, refined, classname=classname, name=result.id, time=f"{seconds:.3f}")


def _totals(cases: list[Element]) -> dict[str, object]:
    return {
        "tests": len(cases),
        "failures": sum(case.find("failure") is not None for case in cases),
        "errors": 0,
        "skipped": sum(case.find("skipped") is not None for case in cases),
        "time": f"{sum(float(case.get('time', 0)) for case in cases):.3f}",
    }
