"""Inferring a convention from answers alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from lassocert.conformance.calling import call
from lassocert.conformance.exchange import Ask, Request
from lassocert.conformance.loading import as_solver
from lassocert.conformance.screen import Screen
from lassocert.conformance.solver import Solver
from lassocert.problem import Problem
from lassocert.problem.conventions import BEYOND_LAM, Convention, every_convention
from lassocert.problem.reading import Reading

# In units of s_y. On some probe, the solution under one convention misses any other by over twice this.
MOST_VIOLATION = 2e-3

# Few rows, so that n and n - 1 differ; columns nearly orthogonal, so that a default tolerance is enough;
# and means and scales all different, so that every way of centring and scaling shows.
_X = np.array(
    [
        [3.5, -0.25, 2.5],
        [3.0, -1.0, -1.0],
        [-1.5, 0.25, 2.0],
        [-2.0, -0.75, -0.5],
        [4.0, 0.5, 0.0],
        [-1.0, -1.25, 2.5],
    ]
)
_Y = np.array([11.0, 10.5, -1.0, 1.0, 4.5, 8.0])
_LAMS = (0.25, 1.0, 4.0)
_VARIATIONS: tuple[dict[str, Any], ...] = (
    {"l1_ratio": 0.25},
    {"penalty_factor": np.array([3.0, 1.0, 2.0])},
    {"sample_weight": np.array([2.0, 1.0, 1.0, 3.0, 1.0, 2.0])},
)


@dataclass(frozen=True, repr=False)
class Diagnosis:
    convention: Convention | None
    """The simplest one that explains every answer, or None."""
    sentence: str
    as_stated: bool = False
    """Whether it is the convention that the solver was said to follow."""

    def __repr__(self) -> str:
        return self.sentence


def diagnose(solver: Any, ask: Ask | None = None) -> Diagnosis:
    """Find the convention of a solver from its answers to a few small problems.

    This is evidence and not proof: `check` under that convention is the test.
    """
    solver = as_solver(solver)
    ask = ask or partial(call, solver)
    screens: list[Screen] = []
    excuse = ""
    for request in probes(solver):
        answer = ask(request)
        if answer.status in ("unsupported", "refused") or answer.converged is False:
            excuse = answer.message or "it did not converge"
        elif answer.status != "answered" or np.shape(answer.coef) != (_X.shape[1],):
            excuse, screens = answer.message or f"its coefficients have shape {np.shape(answer.coef)}", []
            break
        else:
            problem = Problem(request.X, request.y, request.lam, **request.options)
            screens.append(Screen(problem, answer.coef, answer.intercept or 0.0))
    if len(screens) < len(_LAMS):
        return Diagnosis(None, f"None fits: {solver.name} did not answer small, easy problems ({excuse}).")
    found, misses = _nearest(screens)
    if found is None or misses:
        nearest = f" The nearest, {found}, explains {len(screens) - misses} of {len(screens)}."
        sentence = f"None fits: no known convention explains all the answers of {solver.name}."
        return Diagnosis(None, sentence + nearest * (found is not None))
    solves = f"the problem with {found.description}" if found else "the canonical problem"
    if _are_alike(found, Convention.parse(solver.convention), solver):
        return Diagnosis(
            found, f"{solver.name} solves {solves}{', as stated' * bool(found)}.", as_stated=True
        )
    return Diagnosis(found, f"{solver.name} solves {solves}: use --convention {found}")


def advice(solver: Solver, ask: Ask | None = None) -> str | None:
    """What to tell the user of a solver that failed, if it follows another convention than the stated one."""
    diagnosis = diagnose(solver, ask)
    return None if diagnosis.convention is None or diagnosis.as_stated else diagnosis.sentence


def probes(solver: Solver) -> Iterator[Request]:
    """The plain problem, then each option that the solver takes, at its tightest tolerance."""
    tier = "tight" if "tight" in solver.tolerances else "default"
    dtype = "float32" if solver.float32 else "float64"
    variations = [{}, *(each for each in _VARIATIONS if set(each) <= set(solver.options))]
    intercepts = [{}, {"fit_intercept": False}][: 1 + ("fit_intercept" in solver.options)]
    scalings = [{}, {"standardize": True}][: 1 + ("standardize" in solver.options)]
    chosen = [{**solver.fixed, **a, **b, **c} for a in variations for b in intercepts for c in scalings]
    for index, (options, lam) in enumerate((options, lam) for options in chosen for lam in _LAMS):
        yield Request(_X, _Y, lam, options, f"diagnosis/{index}", tier, solver.tolerances[tier], dtype=dtype)


def _nearest(screens: list[Screen]) -> tuple[Convention | None, int]:
    """The simplest convention with the fewest misses, and their number. None if all miss over a quarter."""
    best, fewest = None, len(screens) // 4 + 1
    for convention in every_convention():
        missed = (screen for screen in screens if screen.violation(convention) > MOST_VIOLATION)
        misses = len(list(islice(missed, fewest)))
        if misses < fewest:
            best, fewest = convention, misses
    return best, fewest


def _are_alike(one: Convention, other: Convention, solver: Solver) -> bool:
    """Words about options that the solver lacks make no difference."""
    readings = (Reading(Problem(probe.X, probe.y, probe.lam, **probe.options)) for probe in probes(solver))
    return all(_meaning(reading, one) == _meaning(reading, other) for reading in readings)


def _meaning(reading: Reading, convention: Convention) -> tuple[Any, ...]:
    structure = reading.effective(convention).words & BEYOND_LAM
    return structure, reading.multipliers(convention)
