"""A run as GitHub-flavoured Markdown, short enough for a job summary."""

import re
from collections.abc import Iterable, Sequence

from lassocert.conformance.comparison import Comparison
from lassocert.conformance.record import Report
from lassocert.conformance.result import LEVELS, Result
from lassocert.reports import summary
from lassocert.support.text import printable

# GitHub drops a job summary of over 1 MiB.
_MOST_ROWS, _LONGEST_TEXT = 50, 600
# Markdown's own marks, and those with which GitHub makes links, mentions, emoji and formulas.
_MARKS = re.compile(r"[\\`*_\[\]<>|&~#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")


def render(report: Report, comparison: Comparison | None = None) -> str:
    blocks = [f"## {text(summary.headline(report, comparison))}"]
    blocks += map(text, summary.sentences(report, comparison))
    if comparison and comparison.changes:
        blocks += ["### Changes", changes(comparison)]
    elif not comparison and report.failures:
        rows = [[code(result.id), result.verdict, text(result.reason)] for result in report.failures]
        blocks += ["### Failures", _listing(["Case", "Verdict", "Why"], rows)]
    failing = [change.result for change in comparison.failures.values()] if comparison else report.failures
    if failing and failing[0]:
        blocks.append(f"Run the first again: {code(report.rerun(failing[0]), in_table=False)}")
    levels = [level for level in LEVELS if any(result.level == level for result in report.results)]
    grid = [
        [text(family), *(_score([result for result in results if result.level == level]) for level in levels)]
        for family, (results,) in summary.family_table([report]).items()
    ]
    blocks += ["### Results that pass", table(["Family", *levels], grid)]
    if comparison and comparison.known:
        rows = [
            [code(id), report[id].verdict, text(entry.reason or report[id].reason)]
            for id, entry in list(comparison.known.items())[:_MOST_ROWS]
        ]
        listing = _listing(["Case", "Verdict", "Reason"], rows, len(comparison.known))
        blocks += ["<details><summary>Known failures</summary>", listing, "</details>"]
    blocks.append("\n".join(f"- {name}: {text(value)}" for name, value in summary.facts(report).items()))
    return "\n\n".join(blocks) + "\n"


def render_side_by_side(reports: Sequence[Report]) -> str:
    rows = [["verdict", *("passed" if report.passed else "**failed**" for report in reports)]]
    rows += [[text(name), *map(_score, cells)] for name, cells in summary.family_table(reports).items()]
    grid = table(["Family", *map(text, summary.labels(reports))], rows)
    return f"## Results that pass, of those judged\n\n{grid}\n"


def changes(comparison: Comparison) -> str:
    rows = [
        [
            code(change.id),
            change.kind,
            text(f"{change.summary}. {change.result.reason if change.result else ''}"),
        ]
        for change in comparison.changes
    ]
    return _listing(["Case", "Change", "Details"], rows)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def text(words: str) -> str:
    """Markdown that shows `words` as they are, on one line."""
    return _MARKS.sub(r"\\\g<0>", _one_line(words))


def code(words: str, in_table: bool = True) -> str:
    line = _one_line(words)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    line = f" {line} " if "`" in line else line
    return fence + (line.replace("|", r"\|") if in_table else line) + fence


def _one_line(words: str) -> str:
    line = printable(" ".join(words.split()))
    return line if len(line) <= _LONGEST_TEXT else f"{line[:_LONGEST_TEXT]}..."


def _score(results: list[Result]) -> str:
    score = summary.score(results)
    return f"**{score}**" if any(result.failed for result in results) else score


def _listing(header: Sequence[str], rows: Sequence[Sequence[str]], total: int | None = None) -> str:
    more = (total or len(rows)) - _MOST_ROWS
    return table(header, rows[:_MOST_ROWS]) + f"\n\nAnd {more} more." * (more > 0)
