"""What a search found, as Markdown that can be filed as it is."""

import re
from importlib.metadata import version

from lassocert.conformance import translation
from lassocert.conformance.exchange import Request
from lassocert.conformance.fuzzing import Search
from lassocert.conformance.measures import shown
from lassocert.conformance.runner import pose
from lassocert.conformance.truth import Truth, truth_of
from lassocert.reports import standalone
from lassocert.reports.markdown import code, table, text
from lassocert.reports.reproduction import literal, problem_source

FOOTER = "Found and proved by `lassocert fuzz`."

_HEADLINES = {"wrong": "gives a wrong answer to", "crashed": "crashes on", "timeout": "does not finish"}
_OBJECTIVE = """\
The solution minimises, over the intercept b0 and the coefficients b,

    1/2 sum_i v_i (y_i - b0 - x_i.b)^2 + lam sum_j f_j (a |b_j| + (1 - a)/2 b_j^2)

where v is `sample_weight` over its sum, f is `penalty_factor` and a is `l1_ratio`. Each is 1 unless given."""


def render(search: Search, origin: standalone.Origin, rerun: str) -> str:
    """`search` has found a failure. `rerun` is the command that searches again."""
    solver, case, result = search.solver, search.case, search.result
    assert case and result and result.evidence
    translated = translation.translate(pose(solver, case, result.tier), solver)
    asked, judged, answer = translated.asked, translated.judged, result.evidence.answer
    truth = truth_of(judged)
    language, source = standalone.script(origin, solver, asked, _expected(truth, asked))
    blocks = [
        f"# {text(solver.name)} {_HEADLINES[result.verdict]} a {len(asked.X)} x {asked.X.shape[1]} problem",
        "\n".join(f"- {text(finding.message)}" for finding in result.findings),
        "## To reproduce",
        _fenced(language, source),
    ]
    if isinstance(truth, Truth):
        blocks += ["## The exact answer", _OBJECTIVE]
        if judged is not asked:
            convention = code(str(solver.convention), in_table=False)
            blocks += [f"Under the solver's convention, {convention}, the call above states this problem:"]
            blocks += [_fenced("python", problem_source(judged))]
        returned = [] if answer.coef is None else [answer.intercept or 0.0, *answer.coef]
        blocks += _comparison(truth, returned)
    listed = {**solver.versions, **(origin.runtime or {}), "lassocert": version("lassocert")}
    blocks += ["## Versions", "\n".join(f"- {text(name)} {text(number)}" for name, number in listed.items())]
    return "\n\n".join([*blocks, f"{FOOTER} To search again: {code(rerun, in_table=False)}"]) + "\n"


def _expected(truth: object, asked: Request) -> tuple[object, float] | None:
    if not isinstance(truth, Truth):
        return None
    if len(truth.coef) > asked.X.shape[1]:  # A penalised intercept is judged as a last column.
        return truth.coef[:-1], truth.coef[-1]
    return truth.coef, truth.intercept


def _comparison(truth: Truth, returned: list[float]) -> list[str]:
    reference = truth.reference
    if reference.exact_coef is None:
        values = [reference.intercept, *reference.coef, reference.objective]
        *exact, objective = (shown(value, 25) for value in values)
    else:
        *exact, objective = map(
            str, [reference.exact_intercept, *reference.exact_coef, reference.exact_objective]
        )
    names = ["intercept", *(f"coefficient {j}" for j in range(len(truth.coef)))]
    given = map(literal, returned) if len(returned) == len(names) else ["none"] * len(names)
    rows = list(zip(names, exact, map(literal, [truth.intercept, *truth.coef]), given, strict=True))
    which = (
        "This is the only solution." if truth.unique else "This is one solution; all have the same objective."
    )
    return [table(["", "Exact", "Rounded", "Returned"], rows), f"{which} The least objective is {objective}."]


def _fenced(language: str, source: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", source)), default=0))
    return f"{fence}{language}\n{source.rstrip()}\n{fence}"
