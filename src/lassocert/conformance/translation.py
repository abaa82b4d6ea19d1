"""Putting a case to a solver that follows another convention."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.solver import Solver
from lassocert.problem import Problem
from lassocert.problem.conventions import BEYOND_LAM, Convention
from lassocert.problem.reading import Reading
from lassocert.problem.restating import Restated, float_if_normal, lam_and_ratio, restate

# A millionth of the tightest rule, so that rounding cannot decide a verdict.
MOST_ROUNDING = 1e-14


@dataclass(frozen=True, eq=False)
class Translation:
    asked: Request
    """What the solver is given."""
    judged: Request
    """The canonical problem that `asked` means. It is the case itself if some call means the case."""
    restated: Restated | None = None

    def answer(self, answer: Answer) -> Answer:
        """An answer to `asked`, as an answer to `judged`."""
        if answer.lam == self.asked.lam:
            answer = replace(answer, lam=self.judged.lam)
        elif answer.lam is not None and self.asked.lam > 0:
            answer = replace(answer, lam=answer.lam * (self.judged.lam / self.asked.lam))
        if self.restated is None or answer.status != "answered":
            return answer
        if answer.gap is not None:
            answer = replace(answer, gap=answer.gap * float(1 / self.restated.scale))
        if self.restated.intercept_is_last and np.ndim(answer.coef) == 1:
            answer = replace(answer, coef=np.append(answer.coef, answer.intercept or 0.0), intercept=0.0)
        return answer


def translate(request: Request, solver: Solver) -> Translation:
    """Raises NotImplementedError if the convention, or float64, cannot state the case."""
    convention = Convention.parse(solver.convention)
    problem = _problem(request) if convention else None
    if problem is None:
        return Translation(request, request)
    try:
        return _translate(request, problem, convention, "l1_ratio" in solver.options)
    except ValueError as error:
        raise NotImplementedError(str(error)) from error


def note(solver: Solver) -> str | None:
    convention = Convention.parse(solver.convention)
    if not convention:
        return None
    return (
        f"Judged under the convention {convention}. Problems are shown with the canonical lam; the solver got"
        f" its own, rounded by at most {MOST_ROUNDING:g} of itself."
    )


def _translate(request: Request, problem: Problem, convention: Convention, takes_ratio: bool) -> Translation:
    reading = Reading(problem)
    convention = reading.effective(convention)
    if not convention:
        return Translation(request, request)
    on_l1, on_l2, _ = reading.multipliers(convention)
    keeps_case = not convention.words & BEYOND_LAM
    if not takes_ratio and 0 < problem.l1_ratio < 1 and on_l1 != on_l2:
        on_l2, keeps_case = on_l1, False
    l1 = Fraction(problem.lam) * Fraction(problem.l1_ratio)
    lam, ratio, error = lam_and_ratio(l1 / on_l1, (Fraction(problem.lam) - l1) / on_l2, float_if_normal)
    _require_floats(isinstance(lam, float) and isinstance(ratio, float), error)
    options = {**request.options, "l1_ratio": ratio} if lam and ratio != problem.l1_ratio else request.options
    asked = replace(request, lam=lam, options=options)
    if keeps_case:
        return Translation(asked, request)
    restated = restate(Problem(asked.X, asked.y, lam, **options), convention)
    meant = restated.problem
    _require_floats(meant.is_float and not meant.is_sparse, restated.error)
    rows = request.predict_at if meant.p == problem.p else None
    judged = replace(request, X=meant.X, y=meant.y, lam=meant.lam, options=meant.options, predict_at=rows)
    return Translation(replace(asked, predict_at=rows), judged, restated)


def _problem(request: Request) -> Problem | None:
    """None for invalid input, which is invalid under every convention."""
    try:
        return Problem(request.X, request.y, request.lam, **request.options)
    except ValueError:
        return None


def _require_floats(are_floats: bool, error: Fraction) -> None:
    if not are_floats or error > MOST_ROUNDING:
        raise NotImplementedError("float64 cannot hold this case's penalty under the solver's convention")
