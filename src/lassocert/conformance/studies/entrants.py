"""The solvers of a study, each opened once by every worker that needs it."""

import inspect
import os
import threading
from dataclasses import dataclass, field, replace
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from lassocert.conformance import translation
from lassocert.conformance.calling import call
from lassocert.conformance.driver import from_command, python_worker
from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.loading import as_solver
from lassocert.conformance.runner import lacking
from lassocert.conformance.solver import Solver

_worker = threading.local()


@dataclass(frozen=True)
class Entrant:
    """Plain enough to send to a worker. A name or a command runs in its own process, under `timeout`."""

    spec: Any
    timeout: float
    study: str
    """Marks one call of `study`. Workers outlive it, and must not answer the next with older code."""
    position: int

    def describe(self) -> Solver:
        return replace(self._opened().solver, function=None)

    def ask(self, request: Request, tol: float | str) -> tuple[float | None, Answer]:
        """The solver's own tolerance for `tol`, and its answer to the canonical problem."""
        opened = self._opened()
        solver = opened.solver
        own_tol = _own_tolerance(solver, tol)
        request = replace(request, tol=own_tol)
        try:
            translated = _translated(solver, request)
        except NotImplementedError as error:
            return own_tol, Answer(status="unsupported", message=str(error))
        answer = call(solver, translated.asked)
        if request.dtype not in opened.warm and answer.status == "answered":
            opened.warm.add(request.dtype)
            answer = replace(answer, seconds=call(solver, translated.asked).seconds)  # Without compilation.
        return own_tol, translated.answer(answer)

    def source(self) -> list[Any]:
        """What can be seen of its code and settings, so that a study never resumes with an edited solver."""
        if isinstance(self.spec, list):
            return [self.spec, *map(_contents, self.spec)]
        if isinstance(self.spec, str):
            where = self.spec.rpartition(":")[0]
            module = PathFinder.find_spec(
                where.rpartition(".")[2], [str(Path(*where.split(".")[:-1]).absolute())]
            )
            return [self.spec, _contents(where), _contents(module.origin if module else None)]
        code: Any = self.spec.function if isinstance(self.spec, Solver) else self.spec
        if hasattr(code, "fit"):
            return [
                repr(code.get_params()) if hasattr(code, "get_params") and not inspect.isclass(code) else None
            ]
        try:
            return [inspect.getsource(code)]
        except (OSError, TypeError):
            return []

    def _opened(self) -> "_Opened":
        if getattr(_worker, "study", None) != self.study:
            _worker.study, _worker.opened = self.study, {}
        if self.position not in _worker.opened:
            command = python_worker(self.spec) if isinstance(self.spec, str) else self.spec
            is_program = isinstance(command, list)
            solver = from_command(command, timeout=self.timeout) if is_program else as_solver(self.spec)
            _worker.opened[self.position] = _Opened(solver)
        return _worker.opened[self.position]


@dataclass
class _Opened:
    solver: Solver
    warm: set[str] = field(default_factory=set)


def close_all() -> None:
    """A program ends when its solver is dropped."""
    vars(_worker).clear()


def _own_tolerance(solver: Solver, tol: float | str) -> float | None:
    if isinstance(tol, str):
        return solver.tolerances.get(tol, solver.tolerances.get("default"))
    return tol if any(value is not None for value in solver.tolerances.values()) else None


def _translated(solver: Solver, request: Request) -> translation.Translation:
    if reason := lacking(solver, request):
        raise NotImplementedError(reason)
    if solver.float32 and request.dtype != "float32":
        raise NotImplementedError("It works only in float32.")
    translated = translation.translate(request, solver)
    if translated.restated:
        raise NotImplementedError(f"Under its convention, {solver.convention}, it solves another problem.")
    return translated


def _contents(path: str | None) -> bytes | None:
    return Path(path).read_bytes() if path and os.path.isfile(path) else None
