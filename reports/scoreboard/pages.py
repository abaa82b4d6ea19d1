"""The scoreboard and the list of faults, as Markdown."""

from collections.abc import Sequence

from lassocert.conformance.exchange import TIERS
from lassocert.conformance.result import LEVELS, VERDICTS
from lassocert.reports.markdown import code, table, text
from reports.scoreboard.rows import SWEEPS, Row

SECONDS = 60
_LONGEST_SCRIPT = 2500
_COMMAND = "Made by `python -m reports.scoreboard --adelie ENV/bin/python`"


def scoreboard(rows: Sequence[Row]) -> str:
    suites = " and ".join(sorted({str(row["suite_version"]) for row in rows}))
    wrong, confirmed = (
        sum(row["counts"].get("wrong", 0) for row in rows),
        sum(row["confirmed"] for row in rows),
    )
    refined = [f"{row['name']} for {row['extra_precision']}" for row in rows if row["extra_precision"]]
    blocks = [
        "# Scoreboard",
        f"{_COMMAND}, with suite version {suites} and {SECONDS} s allowed for a case."
        " [Judging](../docs/judging.md) defines the levels, tiers and verdicts, and"
        " [Adapters](../docs/adapters.md) says how each library is called.",
        f"Of the {wrong} `wrong` results, {confirmed} were repeated by a direct call of the library with no"
        " lassocert in the process. [Faults](faults.md) shows those calls.",
        "## Results that pass, of those judged",
        "Solvers take different options, so they are judged on different numbers of cases. The"
        " `extreme` level has overflow, underflow and invalid input, which few libraries claim to handle.",
        table(["Solver", "Versions", "Tier", "tol", *LEVELS], _level_rows(rows)),
        *[f"More than float64 was used by {', '.join(refined)} of their results."] * bool(refined),
        "## Verdicts",
        table(["Solver", "Tier", *VERDICTS], _by_tier(rows, "counts", VERDICTS)),
        "## Where each can be trusted",
        "One easy problem is put in other units, from 1e-100 to 1e100, or shifted by a constant. A cell is"
        " the unbroken range of tried powers of ten over which every answer is `right`: not `loose`, `warned`"
        " or `refused`. Offsets too large for the rules to have power are left out. It is evidence from"
        " one problem, not a guarantee.",
        table(["Solver", "Tier", *SWEEPS], _range_rows(rows)),
    ]
    for tier in TIERS:
        having = [row for row in rows if tier in row["tiers"]]
        scores = [row["tiers"][tier]["families"] for row in having]
        families = dict.fromkeys(family for each in scores for family in each)
        grid = [[family, *(_marked(each.get(family, "")) for each in scores)] for family in families]
        blocks += [
            f"## By family, at the {tier} tier",
            table(["Family", *(row["name"] for row in having)], grid),
        ]
    return "\n\n".join(blocks) + "\n"


def faults(rows: Sequence[Row]) -> str:
    blocks = [
        "# Faults",
        f"{_COMMAND}. A `wrong` is a miss that came with no error or warning, or with a false claim. For"
        " each library and family of cases this is the smallest one, as the script that was run and what it"
        " printed. The expected values are proved, and rounded to float64. Some of these are limits that the"
        " library documents.",
    ]
    for row in (row for row in rows if row["faults"]):
        listing = [
            [code(fault["id"]), fault["level"], str(fault["count"]), text(fault["reason"])]
            for fault in row["faults"]
        ]
        blocks += [
            f"## {row['name']}",
            _versions(row),
            table(["Case", "Level", "In family", "Miss"], listing),
        ]
        for fault in (fault for fault in row["faults"] if len(fault["script"]) <= _LONGEST_SCRIPT):
            blocks += [
                f"<details><summary>{fault['id']}</summary>",
                f"```{'r' if row['name'] == 'glmnet' else 'python'}\n{fault['script']}```",
                f"```text\n{fault['printed']}\n```",
                f"Expected: {text(fault['expected'])}.",
                "</details>",
            ]
    return "\n\n".join(blocks) + "\n"


def _level_rows(rows: Sequence[Row]) -> list[list[str]]:
    return [
        [
            *([row["name"], _versions(row)] if tier == TIERS[0] else ["", ""]),
            tier,
            "none" if found["tol"] is None else f"{found['tol']:g}",
            *map(_marked, found["levels"].values()),
        ]
        for row in rows
        for tier, found in row["tiers"].items()
    ]


def _by_tier(rows: Sequence[Row], part: str, keys: Sequence[str]) -> list[list[str]]:
    return [
        [row["name"] * (tier == TIERS[0]), tier, *(str(found[part].get(key, "")) for key in keys)]
        for row in rows
        for tier, found in row["tiers"].items()
    ]


def _range_rows(rows: Sequence[Row]) -> list[list[str]]:
    return [
        [row["name"] * (tier == TIERS[0]), tier, *(_range(*each) for each in found["ranges"].items())]
        for row in rows
        for tier, found in row["tiers"].items()
    ]


def _range(title: str, powers: Sequence[int] | None) -> str:
    if powers is None:
        return ""
    low, high = (f"1e{power}" if power else "1" for power in powers)
    if title.startswith("Offset"):
        return f"up to {high}" if powers[1] else "none"
    return f"{low} to {high}"


def _marked(score: str) -> str:
    passed, _, judged = score.partition("/")
    return score if passed == judged else f"**{score}**"


def _versions(row: Row) -> str:
    return ", ".join(f"{name} {version}" for name, version in row["versions"].items())
