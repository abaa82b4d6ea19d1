"""The text of reports/precision.md."""

from lassocert.conformance.studies.table import Study
from lassocert.reports import study_layout
from lassocert.reports.markdown import table
from lassocert.reports.study_layout import label
from reports.precision import findings
from reports.precision.findings import DETERMINED, GROSS_ERROR, SLACK
from reports.precision.measuring import OURS, TIGHTEST

DIGIT_PLOTS = {
    "spectrum": ("digits.png", "How many digits each Lasso solver keeps as the conditioning worsens"),
    "near-duplicates": ("near-duplicates.png", "The same, when two columns are nearly equal"),
}
_USEFUL_DIGITS, _MODEST_CONDITION = 3, 1e3
_RESIDUALS = (1e-3, 1e-6, 1e-9, 1e-12, 1e-15)


def render(study: Study) -> str:
    return "\n\n".join([_opening(study), _digits(study), _kkt(study), _ours(study), _method(study)]) + "\n"


def _opening(study: Study) -> str:
    problems = len(study.grouped(["design", "condition", "repeat"]))
    return f"""\
# Precision of Lasso solvers

{len(study.solvers)} solvers met the same {problems} problems, and each answer was measured against a proved \
solution.
[study.csv](precision/study.csv) has every answer's figures, which [the manual](../docs/studies.md) defines.
This command writes the page:

```sh
python -m reports.precision --adelie ENV/bin/python    # needs the peers and plots extras, and R with glmnet
```"""


def _digits(study: Study) -> str:
    spectrum = study.where(design="spectrum")
    reaches = [
        [solver, *(_reach(spectrum.where(solver=solver, tol=tol)) for tol in ("default", "tight"))]
        for solver in study.solvers
    ]
    at_defaults = spectrum.where(tol="default", condition=_MODEST_CONDITION)
    lost = [runs for runs in at_defaults.grouped(["solver"]).values() if runs.digits() < 1]
    silent = [runs for runs in lost if True not in runs.values("warned")]
    limit = at_defaults.median("coef_limit")
    return f"""\
## How many digits does each solver keep?

At condition number {label(_MODEST_CONDITION)} the data fixes {limit:.0f} digits of the coefficients.
With default settings, {len(lost)} of the {len(study.solvers)} solvers keep \
less than one digit there, and {len(silent)} of those give no warning.

![Correct digits against condition number, one panel a solver](precision/digits.png)

The dashed line is the number of digits that survive moving the data by one ulp. A solver that works
in float64 cannot be asked for more.
This is the largest condition number up to which each keeps {_USEFUL_DIGITS} digits:

{table(["Solver", "Default tolerance", "Tight tolerance"], reaches)}

The second design makes two columns nearly equal. Where the limit climbs back, the true solution keeps only
one of them: its coefficients are well determined again, but a solver must find the right column.

![The same for near-duplicate columns](precision/near-duplicates.png)"""


def _reach(study: Study) -> str:
    condition = findings.keeps_up_to(study, _USEFUL_DIGITS)
    if condition is None:
        return "none"
    refined = any(row["beyond_float64"] for row in study.rows if row["condition"] <= condition)
    return label(condition) + ", with more than float64" * refined


def _kkt(study: Study) -> str:
    answers = findings.determined(study)
    bands = [(kkt, findings.looking_right(answers, kkt)) for kkt in _RESIDUALS]
    counts = [
        [
            label(kkt),
            str(len(quiet.rows)),
            str(len(findings.grossly_wrong(quiet).rows)),
            f"{max(quiet.values('coef_error'), default=0):.2g}",
        ]
        for kkt, quiet in bands
    ]
    silent = findings.grossly_wrong(answers).where(warned=False)
    least = [min(rows.rows, key=lambda row: row["kkt"]) for rows in silent.grouped(["solver"]).values()]
    least.sort(key=lambda row: row["kkt"])
    examples = [
        [row["solver"], f"{row['kkt']:.1e}", f"{row['coef_error']:.2f}"]
        + [label(row[name]) for name in ("design", "condition", "tol")]
        for row in least
    ]
    header = ["KKT residual at most", "Answers with no warning", f"Error over {GROSS_ERROR}", "Largest error"]
    return f"""\
## How wrong can coefficients be while the KKT residual looks tiny?

One answer has a relative residual of {least[0]["kkt"]:.0e}, no warning, and a relative error of \
{least[0]["coef_error"]:.2f}.
An error of 1 is as large as the largest true coefficient.
This section counts only problems whose data fixes at least {DETERMINED} digits.

![Error in the coefficients against the KKT residual](precision/kkt.png)

{table(header, counts)}

Each solver's smallest residual on an answer with an error over {GROSS_ERROR} and no warning:

{table(["Solver", "KKT residual", "Error", "Design", "Condition", "Tolerance"], examples)}

Such an answer need not be a fault: its objective can be within the tolerance that was asked for. But no small
residual, step or duality gap shows, by itself, that the coefficients are right. To prove that, use
[`coefficient_errors`](../docs/solution-sets.md)."""


def _ours(study: Study) -> str:
    rows = []
    for tol in study.values("tol"):
        runs, behind = study.where(solver=OURS, tol=tol), findings.behind_a_peer(study, tol)
        gaps = [findings.digits_of(best) - findings.digits_of(ours) for ours, best in behind]
        refined = len(runs.where(beyond_float64=True).rows)
        worst = f"{max(gaps):.1f}" if gaps else "-"
        rows.append(
            [label(runs.rows[0]["solver_tol"]), *map(str, [len(runs.rows), len(behind), worst, refined])]
        )
    header = [
        "`tol`",
        "Problems",
        f"Over {SLACK} digits behind",
        "Most digits behind",
        "Used more than float64",
    ]
    return f"""\
## The built-in solver against the best peer

On each problem the best peer is whichever other solver, at either tolerance, kept the most digits.

{table(header, rows)}

`tol={label(TIGHTEST)}` is its tightest setting. Where float64 cannot prove the tolerance, `solve` returns the
reference solution, rounded, and says so. Those points are ringed in the plots. They show what extra
precision buys, and are no comparison of float64 algorithms."""


def _method(study: Study) -> str:
    first = study.rows[0]
    settings = [
        [solver, runs.rows[0]["versions"], *(_tolerance(runs.where(tol=tol)) for tol in ("default", "tight"))]
        for (solver,), runs in study.grouped(["solver"]).items()
    ]
    medians = []
    for panel in study_layout.panels(study):
        header, *lines = study_layout.grid(panel)
        cells = table(header, lines).replace("*", r"\*")
        medians.append(f"<details><summary>{panel.title}</summary>\n\n{cells}\n\n</details>")
    return "\n\n".join(
        [
            f"""\
## Method

X is {first["samples"]} x {first["columns"]}, in float64, with an intercept and `lam = {label(first["lam"])} \
lambda_max`. y has no noise, so that the hard
columns stay in the solution. A point is the median of {len(study.values("repeat"))} seeded draws, and has \
a mark if any draw earned it.
Each solver runs through its [adapter](../docs/adapters.md), which sets its iteration limit. Another CPU or
BLAS can move a figure. These designs are small and made to be hard: they say nothing of large problems.""",
            table(["Solver", "Versions", "Default `tol`", "Tight `tol`"], settings),
            "### Correct digits in the coefficients",
            study_layout.LEGEND.replace("*", r"\*"),
            *medians,
        ]
    )


def _tolerance(study: Study) -> str:
    return ", ".join(map(label, study.values("solver_tol"))) or "has none"
