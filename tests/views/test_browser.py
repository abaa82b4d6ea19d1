import shutil

import pytest

from lassocert.conformance.record import Report
from lassocert.reports import page as pages
from tests.views.runs import EASY, MARKUP, RECORD, TIE, result, run, saying

pytestmark = pytest.mark.external
LARS = Report.load(RECORD)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page offline. It must log nothing and ask for nothing but itself."""
    heard = []

    def opened(html, **options):
        path = tmp_path / "page.html"
        path.write_text(html, "utf-8")
        page = browser.new_page(offline=True, **options)
        for event in ("console", "pageerror"):
            page.on(event, lambda said: heard.append(said))
        page.on("request", lambda request: request.url == path.as_uri() or heard.append(request))
        page.goto(path.as_uri())
        return page

    yield opened
    assert heard == []


def shown(page):
    return page.locator("[data-tags]:visible summary code").all_inner_texts()


def test_the_verdict_comes_first_and_the_first_failure_is_open(visit):
    page = visit(pages.render(LARS))
    assert page.locator("main > :first-child h1").inner_text() == "sklearn-lars failed"
    assert shown(page) == [TIE]
    assert page.locator("tr.differs:visible").inner_text().split() == ["x0", "0.5", "1.5", "1"]
    script = {}
    exec(page.locator("pre:visible").first.inner_text(), script)
    assert (script["X"].tolist(), script["lam"]) == ([[1, 0], [0, 1]], 0.25)


def test_filters_and_the_grid(visit):
    page = visit(pages.render(LARS))
    page.select_option("[name=tags]", "")
    assert shown(page) == [TIE, EASY]
    page.select_option("[name=family]", "closed-form")
    assert shown(page) == [EASY]
    page.fill("[name=words]", "IDENTITY")
    assert page.locator("output").inner_text() == "0 of 2"
    page.click("a.square.good")
    assert page.locator(f"[id='{EASY}'] .inside").is_visible()


def test_everything_shows_without_scripts(visit):
    assert shown(visit(pages.render(LARS), java_script_enabled=False)) == [TIE, EASY]


def test_side_by_side_finds_where_solvers_differ(visit):
    page = visit(pages.render_side_by_side([LARS, run(result(), result(TIE))]))
    page.select_option("[name=tags]", "differs")
    assert page.locator("[data-tags]:visible td").all_inner_texts() == ["wrong", "right"]


@pytest.mark.parametrize("width", [320, 1400])
def test_a_solvers_words_stay_text_and_never_widen_the_page(visit, width):
    report = saying(MARKUP + "x" * 200)
    for html in (pages.render(report), pages.render_side_by_side([report, LARS])):
        page = visit(html, viewport={"width": width, "height": 800})
        page.evaluate("document.querySelectorAll('details').forEach((item) => (item.open = true))")
        assert MARKUP in page.inner_text("main")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == width
