"""The scoreboard and the list of faults, as Markdown."""

from collections.abc import Sequence
from typing import Any

from lassocert.conformance.exchange import TIERS
from lassocert.conformance.result import LEVELS
from lassocert.reports.markdown import code, table, text
from reports.scoreboard.causes import INVALID, cause_of
from reports.scoreboard.rows import SWEEPS, Row

SECONDS = 600
_MISSES = ("wrong", "crashed", "timeout", "refused", "warned", "loose")
_COMMAND = "Made by `python -m reports.scoreboard --adelie ENV/bin/python`"


def scoreboard(rows: Sequence[Row]) -> str:
    suites = " and ".join(sorted({str(row["suite_version"]) for row in rows}))
    refined = [f"{row['extra_precision']} of {row['name']}" for row in rows if row["extra_precision"]]
    blocks = [
        "# Scoreboard",
        f"{_COMMAND}, with suite version {suites} and {SECONDS} s allowed for a case."
        " [Judging](../docs/judging.md) defines the levels, tiers and verdicts, and"
        " [Adapters](../docs/adapters.md) says how each library is called.",
        "This is no ranking. The cases hunt for faults, some were written for a fault of a library here,"
        " and the `builtin` solvers were developed against them. Solvers take different options, so each is"
        " judged on a different number of cases.",
        "## Cases that pass, at the default tier",
        "`core` is ordinary data, with ties and constant columns; a warning or a refusal fails there."
        " `robust` adds units, offsets and conditioning, and `extreme` adds overflow and invalid input, which"
        " few libraries claim to handle; on those two, a miss passes if the solver says so. At every level, a"
        " miss that keeps the solver's own stopping rule passes as `loose`. The last columns count the"
        " misses, at all levels.",
        _levels(rows, "default"),
        f"At the two tiers there are {sum(row['counts'].get('wrong', 0) for row in rows)} `wrong` results, of"
        f" which {sum(row['confirmed'] for row in rows)} were repeated by a direct call of the library with"
        " no lassocert in the process. [Faults](faults.md) groups them by cause.",
        *[f"Some results used more than float64: {', '.join(refined)}."] * bool(refined),
        "## Where each can be trusted, at the default tier",
        "One easy problem is put in other units, from 1e-100 to 1e100, or shifted by a constant. A cell is"
        " the unbroken range of tried powers of ten over which every answer is `right`: not `loose`, `warned`"
        " or `refused`. The least offset tried is 100, and those too large for the rules to have power are"
        " left out. It is evidence from one problem, not a guarantee.",
        _ranges(rows, "default"),
        "## The tight tier, and by family",
        _folded("Cases that pass, at the tight tier", _levels(rows, "tight")),
        _folded("Where each can be trusted, at the tight tier", _ranges(rows, "tight")),
        *(_folded(f"By family, at the {tier} tier", _families(rows, tier)) for tier in TIERS),
        _folded("Versions", table(["Solver", "Versions"], [[row["name"], _versions(row)] for row in rows])),
    ]
    return "\n\n".join(blocks) + "\n"


def faults(rows: Sequence[Row]) -> str:
    blocks = [
        "# Faults",
        f"{_COMMAND}. A `wrong` is a miss that came with no error or warning, or with a false claim. Some are"
        " limits that the library documents, and few at the `extreme` level will be met in practice. Each"
        " cause has its lowest level, its number of cases, and the script that was run for the smallest,"
        " with what it printed. The expected values are proved, and rounded to float64.",
        "<!-- fmt: off -->",
    ]
    for row in (row for row in rows if row["faults"]):
        blocks += [f"## {row['name']}", _versions(row)]
        blocks += [_fault(row["name"], fault) for fault in row["faults"]]
    return "\n\n".join(blocks) + "\n"


def _fault(solver: str, fault: dict[str, Any]) -> str:
    cause, count = cause_of(solver, fault["case"]), len(fault["cases"])
    summary = f"**{cause.title}** ({fault['level']}, {count} case{'s' * (count > 1)}). {cause.note}"
    if cause is INVALID:
        kinds = ", ".join(code(id.partition("/")[2]) for id in fault["cases"])
        return f"{summary} In lassocert's terms: {kinds}."
    evidence = _folded(
        fault["id"],
        f"```{'r' if solver == 'glmnet' else 'python'}\n{fault['script']}```",
        f"```text\n{fault['printed']}\n```",
        f"Expected: {text(fault['expected'])}. {text(fault['reason'])}",
    )
    return f"{summary}\n\n{evidence}"


def _levels(rows: Sequence[Row], tier: str) -> str:
    found = [row["tiers"][tier] for row in rows]
    verdicts = [verdict for verdict in _MISSES if any(verdict in each["counts"] for each in found)]
    grid = [
        [
            f"[{row['name']}](faults.md#{row['name']})" if row["faults"] else row["name"],
            "none" if each["tol"] is None else f"{each['tol']:g}",
            *map(_marked, each["levels"].values()),
            *(str(each["counts"].get(verdict, "")) for verdict in verdicts),
        ]
        for row, each in zip(rows, found, strict=True)
    ]
    return table(["Solver", "tol", *LEVELS, *verdicts], grid)


def _ranges(rows: Sequence[Row], tier: str) -> str:
    grid = [[row["name"], *(_range(*each) for each in row["tiers"][tier]["ranges"].items())] for row in rows]
    return table(["Solver", *SWEEPS], grid)


def _families(rows: Sequence[Row], tier: str) -> str:
    scores = {row["name"]: row["tiers"][tier]["families"] for row in rows}
    families = dict.fromkeys(family for each in scores.values() for family in each)
    grid = [[name, *(_marked(each.get(family, "")) for family in families)] for name, each in scores.items()]
    return table(["Solver", *families], grid)


def _folded(title: str, *blocks: str) -> str:
    return "\n\n".join([f"<details><summary>{title}</summary>", *blocks, "</details>"])


def _range(title: str, powers: Sequence[int] | None) -> str:
    if powers is None:
        return "not taken"
    low, high = (f"1e{power}" if power else "1" for power in powers)
    if title.startswith("Offset"):
        return f"up to {high}" if powers[1] else "under 1e2"
    return f"{low} to {high}"


def _marked(score: str) -> str:
    passed, _, judged = score.partition("/")
    return score if passed == judged else f"**{score}**"


def _versions(row: Row) -> str:
    return ", ".join(f"{name} {version}" for name, version in row["versions"].items())
