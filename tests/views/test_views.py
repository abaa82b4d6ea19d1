import html
import re
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest
from markdown_it import MarkdownIt

from lassocert.conformance.baseline import Baseline
from lassocert.conformance.comparison import compare
from lassocert.conformance.record import Report
from lassocert.conformance.result import Finding
from lassocert.reports import badge, changes, junit, markdown, page
from tests.views.runs import BASELINE, EASY, MARKUP, OTHER, RECORD, TIE, UNPRINTABLE, result, run, saying

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LARS, KNOWN = Report.load(RECORD), Baseline.load(BASELINE)


def outcomes(xml):
    return {case.get("name"): [part.tag for part in case] for case in fromstring(xml).iter("testcase")}


def test_junit_has_a_case_for_each_result():
    xml = junit.render(run(result(), result(TIE, "wrong", 0.1), result(OTHER, "skipped", None)))
    assert outcomes(xml) == {EASY: [], OTHER: ["skipped"], TIE: ["failure"]}
    totals = [
        [suite.get(key) for key in ("name", "tests", "failures", "skipped")] for suite in fromstring(xml)
    ]
    assert totals == [["closed-form", "2", "0", "1"], ["seen", "1", "1", "0"]]
    assert f"lassocert check mine --case {TIE}" in fromstring(xml).find(".//failure").text


def test_junit_skips_a_known_failure_with_its_reason():
    root = fromstring(junit.render(LARS, compare(KNOWN, LARS)))
    assert root.find(".//failure") is None
    assert root.find(".//skipped").get("message") == "known failure: ties enter one at a time"


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "now", [result(), result(error=1e-5), result(verdict="skipped", error=None), result(TIE, "wrong", 0.1)]
)
def test_junit_fails_exactly_when_the_run_does(now, strict):
    comparison = compare(Baseline.of(run(result(), result("gone/case"))), run(now), strict)
    assert ("<failure" in junit.render(run(now), comparison)) != comparison.passed
    assert ("<failure" in junit.render(run(now))) != run(now).passed


def test_the_badge_tells_three_states_apart():
    badges = [badge.render(run(result())), badge.render(LARS, compare(KNOWN, LARS)), badge.render(LARS)]
    assert len({fromstring(svg)[3].get("fill") for svg in badges}) == 3
    assert [fromstring(svg)[4].text for svg in badges] == ["1/1 pass", "1/2 pass", "1/2 pass"]


def test_the_grid_tells_regressions_from_known_failures():
    now = run(result(error=1e-5), result(OTHER), result(TIE, "wrong", 0.1))
    comparison = compare(Baseline.of(run(result(), *now.results[1:])), now)
    squares = r'<a [^>]*class="square (\w+)"'
    assert re.findall(squares, page.render(now)) == ["good", "good", "bad"]
    assert re.findall(squares, page.render(now, comparison)) == ["bad", "good", "known"]


def test_markdown_gives_the_verdict_first_then_the_failure():
    text = markdown.render(LARS)
    assert text.startswith("## sklearn-lars failed\n")
    assert f"| `{TIE}` | wrong |" in text
    assert "| seen | **0/1** |" in text
    assert "ties enter one at a time" in markdown.render(LARS, compare(KNOWN, LARS))


def test_markdown_stays_within_a_job_summary():
    wordy = replace(result(verdict="wrong"), findings=(Finding("kkt", "*" * 2000),))
    text = markdown.render(run(*(replace(wordy, case=f"many/{at}") for at in range(1000))))
    assert "And 950 more." in text
    assert len(text.encode()) < 2**20


@pytest.mark.parametrize("words", [MARKUP, "- a", "# a", "1. a", "a\\", "``a`", "~~a~~", "<!--"])
def test_markdown_shows_text_as_it_is(words):
    for cell, tags in ((markdown.text(words), ""), (markdown.code(words), "code")):
        shown = GITHUB.render(markdown.table(["head"], [[cell]])).partition("<td>")[2].rpartition("</td>")[0]
        assert shown == (f"<code>{_escaped(words)}</code>" if tags else _escaped(words))
    assert GITHUB.render(markdown.text(words)) == f"<p>{_escaped(words)}</p>\n"


def _escaped(words):
    return html.escape(words).replace("&#x27;", "'")


def test_a_solvers_words_stay_text_in_every_view():
    report = saying(MARKUP + UNPRINTABLE)
    comparison = compare(Baseline("mine", 1, {}), report)
    for xml in (junit.render(report), badge.render(report)):
        assert MARKUP in "".join(fromstring(xml.encode()).itertext())
    pages = [page.render(report), page.render(report, comparison), page.render_side_by_side([report, LARS])]
    texts = [markdown.render(report, comparison), markdown.render_side_by_side([report, LARS])]
    for shown in (*pages, *map(GITHUB.render, texts)):
        assert "&lt;img src=x" in shown
        assert "<img" not in shown
    for shown in (*pages, *texts, changes.render(comparison)):
        assert not set(shown) & set("\x00\x1b\ud800\u202e")


@pytest.mark.parametrize("view", [page, markdown, junit])
def test_extra_precision_is_reported(view):
    assert "more than float64" in view.render(run(result(extra_precision=True)))
    assert "more than float64" not in view.render(run(result()))


def test_side_by_side_tells_two_versions_of_a_solver_apart():
    newer = replace(LARS, solver=replace(LARS.solver, versions={"sklearn": "9.9"}), results=(result(TIE),))
    header, _, verdicts, *rows = markdown.render_side_by_side([LARS, newer]).splitlines()[2:]
    assert header.endswith("| sklearn-lars 9.9 |")
    assert verdicts == "| verdict | **failed** | passed |"
    assert rows == ["| closed-form | 1/1 |  |", "| seen | **0/1** | 1/1 |", "| all | **1/2** | 1/1 |"]
