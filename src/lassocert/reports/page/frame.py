"""The parts that every page has."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from lassocert.conformance.result import LEVELS, VERDICTS, Result
from lassocert.reports.markup import Child, element

MEANINGS = {
    "right": "Meets the rules, or rightly refuses invalid input.",
    "loose": "Misses the rules, but keeps the stopping rule that the solver declares. Passes.",
    "inconclusive": "Rounding alone can explain any answer here, so a pass proves nothing.",
    "skipped": "Needs an option that the solver lacks.",
    "warned": "Misses the rules, and says so. Fails only on core cases.",
    "refused": "Raises an error on a valid problem. Fails only on core cases.",
    "wrong": "Misses the rules silently, or makes a claim that is false.",
    "timeout": "Ran out of time.",
    "crashed": "The process died.",
}


def document(title: str, *body: Child) -> str:
    """The page's own policy lets it run its one script and fetch nothing."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("meta", http_equiv="Content-Security-Policy", content=policy),
        element("title", f"{title} | lassocert"),
        element("link", rel="icon", href="data:,"),
        element("style", style),
    )
    page = element("html", head, element("body", element("main", body), element("script", script)), lang="en")
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def section(title: str, *children: Child) -> Element:
    return element("section", element("h2", title), children)


def tone(result: Result) -> str:
    """The CSS class of a result."""
    if result.failed:
        return "bad"
    return "good" if result.verdict == "right" else "fair" if result.judged else "none"


def verdict_label(result: Result) -> Element:
    return element("span", result.verdict, class_=f"label {tone(result)}", title=MEANINGS[result.verdict])


def table(header: Sequence[Child], rows: Iterable[Element], kind: str | None = None) -> Element:
    """A table too wide for the window scrolls by itself."""
    head = element("thead", element("tr", (element("th", name, scope="col") for name in header)))
    return element("div", element("table", head, element("tbody", rows), class_=kind), class_="scrolls")


def definitions(terms: Mapping[str, str]) -> Element:
    return element("dl", ((element("dt", term), element("dd", words)) for term, words in terms.items()))


def filters(results: Sequence[Result], groups: Mapping[str, str], chosen: str) -> Element:
    """Controls for the elements that carry `filtered`'s attributes. `groups` names the page's own tags."""
    verdicts = {result.verdict for result in results}
    shows = {"": "everything", **groups}
    shows.update((name, name) for name in VERDICTS if name in verdicts)
    families = {"": "all", **{result.family: result.family for result in results}}
    return element(
        "form",
        _choice("Show", "tags", shows, chosen),
        _choice("Family", "family", families),
        _choice("Level", "level", {"": "all", **{level: level for level in LEVELS}}),
        element(
            "label", "Search", element("input", type="search", name="words", placeholder="id or message")
        ),
        element("output"),
        id="filters",
        hidden="",
    )


def filtered(result: Result, tags: Iterable[str]) -> dict[str, str]:
    return {"data_tags": " ".join(tags), "data_family": result.family, "data_level": result.level}


def _choice(label: str, name: str, options: Mapping[str, str], chosen: str = "") -> Element:
    listed = (
        element("option", words, value=value, selected="" if value == chosen else None)
        for value, words in options.items()
    )
    return element("label", label, element("select", listed, name=name))
