"""A file of answers to the test vectors: what a driver would have printed, saved."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import IO

import numpy as np

from lassocert.conformance import protocol
from lassocert.conformance.cases import select
from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.result import result_id
from lassocert.conformance.solver import Solver

LARGEST_FILE = 64 * 2**20


@dataclass(frozen=True)
class AnswerFile:
    solver: Solver
    answers: Mapping[str, Answer]
    """By result id."""

    def ask(self, request: Request) -> Answer:
        """A missing answer fails, or else a file that was cut short would pass."""
        if _is_restated(request):
            if request.options.keys() <= {"fit_intercept"}:  # Skipping these would leave a hollow pass.
                raise ValueError(
                    "this convention changes the lam of even a plain Lasso, and the file has answered the"
                    " exported one: convert lam in the driver, or let lassocert run it with --command"
                )
            why = "The file answers the exported case, which means another problem under this convention."
            return Answer(status="unsupported", message=why)
        missing = Answer(status="crashed", message="the file has no answer to this case")
        return self.answers.get(result_id(request.id, request.tier), missing)


def read_answers(path: str | os.PathLike[str]) -> AnswerFile:
    """The tight tier is graded if the file has any answer for it."""
    solver: Solver | None = None
    answers: dict[str, Answer] = {}
    with open(path, "rb") as file:
        for number, text in enumerate(_lines(file), 1):
            try:
                if solver is None:
                    solver = _solver_in(text)
                else:
                    _add_answer(text, answers)
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error}") from error
    if solver is None or not answers:
        raise ValueError(
            f"{path} is not a file of answers. That is UTF-8 text with a line such as"
            ' {"lassocert": 1}, and then a line {"reply_to": ID, "coef": [...]} for each case'
        )
    tolerances = {"default": solver.tolerances.get("default")}
    if any(id.endswith(":tight") for id in answers):
        tolerances["tight"] = solver.tolerances.get("tight")
    return AnswerFile(replace(solver, tolerances=tolerances), answers)


def _is_restated(request: Request) -> bool:
    """Whether the runner changed the penalty to suit a convention, as it can for a live solver."""
    exported = _exported().get(request.id, request)
    penalties = [np.array([one.lam, one.all_options["l1_ratio"]]) for one in (request, exported)]
    with np.errstate(over="ignore"):
        asked, answered = (penalty.astype(request.dtype) for penalty in penalties)
    return not np.array_equal(asked, answered, equal_nan=True)


@cache
def _exported() -> dict[str, Request]:
    return {case.id: case.request for case in select()}


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    room = LARGEST_FILE
    while text := file.readline(room + 1):
        if (room := room - len(text)) < 0:
            raise ValueError(f"{file.name} is over {LARGEST_FILE // 2**20} MiB, the limit for answers")
        yield text


def _solver_in(text: bytes) -> Solver | None:
    message = protocol.find_message(text, protocol.GREETING)
    if message is None:
        if protocol.find_message(text, protocol.REPLY):
            raise ValueError('a line such as {"lassocert": 1} must come before the first answer')
        return None
    return protocol.read_greeting(message)


def _add_answer(text: bytes, answers: dict[str, Answer]) -> None:
    message = protocol.find_message(text, protocol.REPLY)
    if message is None:
        return
    id = message[protocol.REPLY]
    if not isinstance(id, str):
        raise ValueError(f'"{protocol.REPLY}" must be the id of a case, as text')
    if id in answers:
        raise ValueError(f"{protocol.excerpt(id)} is answered twice")
    answers[id] = protocol.read_reply(message)
