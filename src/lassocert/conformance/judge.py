"""From one answer to one verdict."""

from collections.abc import Sequence

import numpy as np

from lassocert.conformance import audit, promises, rules
from lassocert.conformance.cases.case import Case
from lassocert.conformance.coefficients import closeness
from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.measures import Measures, measure
from lassocert.conformance.result import Evidence, Finding, Result, Verdict
from lassocert.conformance.solver import Promise
from lassocert.conformance.truth import NoAnswer, Truth, truth_of

Ruling = tuple[Verdict, Sequence[Finding]]


def judge(
    case: Case, answer: Answer, request: Request | None = None, promise: Promise | None = None
) -> Result:
    """`request` is the case as it was put to the solver, with its tier, tolerance and precision."""
    request = request or case.request
    if answer.status == "unsupported":
        reason = Finding("option", answer.message or "The solver declines this problem.")
        return Result(case.id, request.tier, case.level, case.hunts, "skipped", (reason,))
    truth, found = truth_of(request), None
    if answer.status != "answered":
        verdict, findings = _unanswered(answer, truth)
    elif isinstance(truth, NoAnswer):
        verdict, findings = _unanswerable(answer, truth)
    elif flaw := _flaw(answer, truth):
        verdict, findings = _missed(answer, [*audit.other_lambda(answer, request), flaw], truth)
    else:
        found = measure(truth, np.asarray(answer.coef, dtype=float), answer.intercept or 0.0)
        verdict, findings = _measured(answer, request, found, promise)
    if verdict not in ("crashed", "timeout") and (overwritten := list(audit.changed_inputs(answer))):
        verdict, findings = "wrong", [*overwritten, *findings]
    return Result(
        case=case.id,
        tier=request.tier,
        level=case.level,
        hunts=case.hunts,
        verdict=verdict,
        findings=tuple(findings),
        figures=found.figures if found else {},
        seconds=answer.seconds,
        extra_precision=answer.extra_precision,
        evidence=_evidence(request, answer, truth) if findings else None,
    )


def _unanswered(answer: Answer, truth: Truth | NoAnswer) -> Ruling:
    if answer.status == "crashed" or answer.status == "timeout":
        return answer.status, [Finding("status", f"No answer came: {answer.message}")]
    if answer.status == "malformed":
        return "wrong", [Finding("shape", f"What came back is not an answer: {answer.message}")]
    if isinstance(truth, NoAnswer) or truth.underflows:
        return "right", []
    return "refused", [Finding("status", f"It refused a problem that has an answer: {answer.message}")]


def _unanswerable(answer: Answer, truth: NoAnswer) -> Ruling:
    if _warning(answer):
        return "right", []
    return "wrong", [Finding("refusal", f"It answered with no error or warning, though {truth.reason}.")]


def _flaw(answer: Answer, truth: Truth) -> Finding | None:
    """Why the answer cannot even be measured."""
    shape, p = np.shape(answer.coef), truth.problem.p
    if shape != (p,):
        return Finding("shape", f"X has {p} columns, but the coefficients have shape {shape}.")
    values = np.append(answer.coef, answer.intercept or 0.0)
    if np.isfinite(values).all():
        return None
    first = int(np.argmin(np.isfinite(values)))
    return Finding(
        "finite", f"{'The intercept' if first == p else f'Coefficient {first}'} is {values[first]}."
    )


def _measured(answer: Answer, request: Request, found: Measures, promise: Promise | None) -> Ruling:
    truth = found.truth
    misses = [*rules.optimality(found, request.tier), *closeness(found, request.tier)]
    gap = list(audit.false_gap(answer, found))
    # A solver that disowns its answer is not held to the gap that it computed for it.
    lies = [*(gap if answer.converged is not False else []), *audit.false_predictions(answer, request, found)]
    # No stopping rule explains these.
    faults = [*(audit.other_lambda(answer, request) if misses else []), *rules.constraints(found)]
    if lies:
        return "wrong", [*lies, *faults, *misses]
    if not misses and not faults:
        return "inconclusive" if truth.powerless else "right", []
    if promise and not faults:
        wording = promises.wording(promise, request.tol)
        if promises.keeps(promise, request.tol, found):
            return "loose", [*misses, Finding("promise", f"It keeps its own stopping rule: {wording}.")]
        misses.append(Finding("promise", f"It breaks its own stopping rule: {wording}."))
    return _missed(answer, [*faults, *misses, *gap], truth)


def _missed(answer: Answer, findings: list[Finding], truth: Truth) -> Ruling:
    if answer.converged:
        return "wrong", [*findings, Finding("convergence", "It reports that it converged.")]
    warning = _warning(answer)
    if warning is None:
        return "wrong", findings
    return ("right", []) if truth.underflows else ("warned", [*findings, warning])


def _warning(answer: Answer) -> Finding | None:
    if answer.warnings:
        return Finding("warning", f"It warned: {answer.warnings[0]}")
    return Finding("warning", "It reports that it did not converge.") if answer.converged is False else None


def _evidence(request: Request, answer: Answer, truth: Truth | NoAnswer) -> Evidence:
    if isinstance(truth, NoAnswer):
        return Evidence(request, answer)
    return Evidence(request, answer, truth.coef, truth.intercept, truth.unique)
