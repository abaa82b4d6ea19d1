"""The loop that all methods share: sweep, stop if a certificate holds, improve."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from lassocert.certificate.column_kernels import L1_LO, L2_LO
from lassocert.certificate.duality import best_intercept, certificates
from lassocert.certificate.frame import Frame, OutOfReach, Sweep
from lassocert.certificate.gram import sweep_from_gram
from lassocert.certificate.verdict import Certificate
from lassocert.solvers.auto import Auto
from lassocert.solvers.coordinate import TextbookDescent
from lassocert.solvers.fista import Fista
from lassocert.solvers.survey import survey

DEFAULT_ITERATIONS = {"auto": 500, "cd": 2_000, "fista": 10_000}
_PATIENCE = 4


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    tol: float = 1e-8
    max_iter: int | None = None
    trace: bool = False
    selection: str = "cyclic"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in DEFAULT_ITERATIONS:
            raise ValueError(f"method is {self.method!r}; it must be 'auto', 'cd' or 'fista'")
        if self.selection not in ("cyclic", "random"):
            raise ValueError(f"selection is {self.selection!r}; it must be 'cyclic' or 'random'")
        if self.max_iter is not None and not (
            isinstance(self.max_iter, int | np.integer) and self.max_iter > 0
        ):
            raise ValueError(f"max_iter is {self.max_iter!r}; it must be a positive integer")


class Descent:
    """Keeps its point and its factors from one lam to the next."""

    def __init__(self, frame: Frame, settings: Settings, lam_count: int = 1) -> None:
        self.frame, self.settings, self.sweep = frame, settings, _starting_point(frame)
        self.auto = Auto(frame, lam_count)
        self.iterations = 0
        self.history: list[Certificate] = []

    def solve(self, lam: float) -> Certificate:
        with self.frame.design.cores():
            return self._solve(lam)

    def _solve(self, lam: float) -> Certificate:
        frame, settings = self.frame, self.settings
        penalty, method = frame.penalty(lam), self._method()
        self.auto.begin(lam)
        self.history, caution = [], 1.0
        best_objective = best_violation = np.inf
        idle, trusts_gram = 0, True
        for self.iterations in range((settings.max_iter or DEFAULT_ITERATIONS[settings.method]) + 1):
            state = survey(frame, penalty, self.sweep, settings.tol * caution)
            if settings.trace:
                self.history.extend(islice(self._certificates(penalty), 1))
            progressed = state.objective < best_objective * (1 - 1e-12) or state.worst < best_violation / 2
            idle = 0 if progressed or not self.auto.is_exact else idle + 1
            best_objective, best_violation = (
                min(best_objective, state.objective),
                min(best_violation, state.worst),
            )
            is_stuck = state.worst <= state.noise or idle >= _PATIENCE
            if state.worst <= max(state.goal, _PATIENCE * state.noise):
                can_improve = not is_stuck and state.worst > _PATIENCE * state.noise
                for certificate in self._attempts(penalty, can_improve):
                    if certificate.verdict == "optimal":
                        self.history[-1:] = [certificate]
                        return certificate
                caution /= 8
                if not self.sweep.drift:  # It came from the Gram matrix, and a pass over X proves more.
                    self.sweep, trusts_gram = frame.sweep(self.sweep.coef), False
                    continue
            if is_stuck:
                raise OutOfReach("rounding errors in float64 are too large")
            x = method.improve(state)
            with np.errstate(over="ignore"):  # The sweep refuses a point that is too large.
                x = x * frame.unit
            self.sweep = self._sweep(x, trusts_gram)
        if settings.method == "auto" and settings.max_iter is None:
            raise OutOfReach("float64 makes too little progress")
        raise RuntimeError(
            f"method {settings.method!r} did not reach tol = {settings.tol:g} in {self.iterations} iterations"
        )

    def _method(self) -> Any:
        settings = self.settings
        if settings.method == "cd":
            is_random = settings.selection == "random"
            return TextbookDescent(self.frame, np.random.default_rng(settings.seed) if is_random else None)
        return Fista(self.frame) if settings.method == "fista" else self.auto

    def _sweep(self, coef: np.ndarray, trusts_gram: bool) -> Sweep:
        frame, known = self.frame, self.auto.working_set
        is_tall = frame.problem.X.size > 2 * frame.problem.p**2 + 10**5
        if trusts_gram and is_tall and known.full_gram is not None and not frame.first.coef.any():
            return sweep_from_gram(frame, frame.first, known.columns, known.full_gram, coef)
        return frame.sweep(coef)

    def _attempts(self, penalty: np.ndarray, can_improve: bool) -> Iterator[Certificate]:
        """The sharpest certificate needs the support's Gram matrix, and a round of `auto` costs less."""
        remaining = self._certificates(penalty)
        yield next(remaining)
        if self.settings.method != "auto" or not can_improve:
            yield from remaining
        elif not (penalty[L1_LO] + penalty[L2_LO]).all():  # Unpenalised columns always need the second.
            yield from islice(remaining, 1)

    def _certificates(self, penalty: np.ndarray) -> Any:
        intercept = best_intercept(self.frame, self.sweep)
        return certificates(self.frame, penalty, self.sweep, intercept, self.settings.tol)


def _starting_point(frame: Frame) -> Sweep:
    """The frame's first point, made feasible; or zero, where that is the better start."""
    first, problem = frame.first, frame.problem
    if not first.coef.any():
        return first
    coef = (np.maximum(first.coef, 0) if problem.positive else first.coef) * (frame.unit != 0)
    is_too_dense = problem.l1_ratio == 1 and np.count_nonzero(coef) > 2 * problem.n
    if (
        is_too_dense
        or first.length[1] > frame.y_spread[1]
        or frame.point(coef).fit_size > 2.0**30 * frame.y_norm
    ):
        coef[:] = 0
    return first if (coef == first.coef).all() else frame.sweep(coef)
