"""A solver in another process. A hang, crash or exit costs one case, and the program is started again."""

import os
import shlex
import sys
import time
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from lassocert.conformance import protocol
from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.process import Limits, Lost, Process
from lassocert.conformance.result import result_id
from lassocert.conformance.solver import Solver
from lassocert.problem.inputs import is_sparse

MOST_LOSSES_IN_A_ROW = 5

_HERE = Path(__file__).parent
_DEFAULT_LIMITS = Limits()


class Driver:
    """Starts `command` and reads its greeting, or raises ValueError. `echo` copies its output to stderr."""

    def __init__(self, command: Sequence[str], limits: Limits = _DEFAULT_LIMITS, echo: bool = False) -> None:
        if not command:
            raise ValueError("the command is empty")
        self.command, self.limits, self._echo = list(command), limits, echo
        self._process: Process | None = None
        self._asked = self._losses_in_a_row = 0
        self._last_served: Request | None = None
        self.greeting: dict[str, Any] = {}
        self.solver = self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, interruption: Any, *_: Any) -> None:
        self.close(gently=interruption is None)

    def close(self, *, gently: bool = True) -> None:
        if self._process:
            self._process.stop(gently=gently)
        self._process = None

    def ask(self, request: Request) -> Answer:
        if self._losses_in_a_row >= MOST_LOSSES_IN_A_ROW and self._last_served:
            # Hard cases come in runs, so only a driver that also fails where it once did not is given up.
            easy, self._last_served = self._last_served, None
            self._attempt(easy)
        if self._losses_in_a_row >= MOST_LOSSES_IN_A_ROW:
            why = (
                f"Not asked, since it had stopped replying: {MOST_LOSSES_IN_A_ROW} cases in a row were lost."
            )
            return Answer(status="unsupported", message=why)
        return self._attempt(request)

    def _attempt(self, request: Request) -> Answer:
        self._asked += 1
        self._losses_in_a_row += 1
        try:
            if self._process is None:
                self._start()
        except ValueError as error:
            return Answer(status="crashed", message=str(error))
        started = time.perf_counter()
        try:
            answer = self._exchange(request)
        except Lost as lost:
            self._process = None
            answer = Answer(status=lost.status, message=str(lost))
        else:
            self._losses_in_a_row, self._last_served = 0, request
        return replace(answer, seconds=answer.seconds or time.perf_counter() - started)

    def _exchange(self, request: Request) -> Answer:
        assert self._process
        id = f"{self._asked} {result_id(request.id, request.tier)}"
        self._process.send(protocol.line(protocol.question(request, id)))
        lines = self._process.lines_with(protocol.REPLY.encode(), self.limits.seconds)
        while True:
            try:
                message = protocol.find_message(next(lines), protocol.REPLY)
            except ValueError as error:
                return protocol.malformed(str(error))
            if message is None or self._is_stale(message[protocol.REPLY]):
                continue
            if message[protocol.REPLY] != id:
                given = protocol.excerpt(repr(message[protocol.REPLY]))
                return protocol.malformed(f'"{protocol.REPLY}" is {given}, and the request had id {id!r}')
            return protocol.read_reply(message)

    def _is_stale(self, id: Any) -> bool:
        """A second reply to an earlier request must not be taken for this one's."""
        serial = str(id).partition(" ")[0]
        return (
            isinstance(id, str) and serial.isdecimal() and len(serial) < 12 and 0 < int(serial) < self._asked
        )

    def _start(self) -> Solver:
        env = {**os.environ, "LASSOCERT_SERVE_R": str(_HERE / "serve.R")}
        self._process = process = Process(self.command, env, self.limits.megabytes, self._echo)
        try:
            return self._read_greeting(process)
        except BaseException:
            self.close(gently=False)
            raise

    def _read_greeting(self, process: Process) -> Solver:
        lines = process.lines_with(protocol.GREETING.encode(), self.limits.start_seconds)
        try:
            message = next(filter(None, (protocol.find_message(line, protocol.GREETING) for line in lines)))
            if not message.get("error"):
                self.greeting = message
                return protocol.read_greeting(message)
        except Lost as lost:
            hint = '. A driver first prints, and flushes, a line such as {"lassocert": 1}'
            raise ValueError(
                f"{shlex.join(self.command)} did not start: {lost}{hint * (lost.status == 'timeout')}"
            ) from None
        except ValueError as error:
            raise ValueError(f"the greeting of {shlex.join(self.command)} is faulty: {error}") from error
        raise ValueError(protocol.one_line(str(message["error"])))


def python_worker(spec: str, python: str | os.PathLike[str] | None = None) -> list[str]:
    """The command that serves the solver named by `spec`, in this interpreter or in `python`."""
    return [os.fspath(python or sys.executable), "-u", str(_HERE / "worker.py"), spec]


def split_command(text: str) -> list[str]:
    """Into words, as a shell would. No shell runs, so nothing is expanded."""
    try:
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise ValueError(f"cannot split the command {text!r} into words: {error}") from error


def from_command(
    command: str | Sequence[str], *, timeout: float = Limits.seconds, megabytes: float = Limits.megabytes
) -> Solver:
    """A program that speaks the protocol, as a solver. It ends when the solver is dropped."""
    words = split_command(command) if isinstance(command, str) else [os.fspath(word) for word in command]
    driver = Driver(words, Limits(timeout, megabytes))

    def fit(X: Any, y: Any, lam: float, *, tol: Any = None, predict_at: Any = None, **options: Any) -> Answer:
        sparse = X.format if is_sparse(X) else None
        dense = np.asarray(X.toarray() if sparse else X, float)
        request = Request(
            dense,
            np.asarray(y, float),
            float(lam),
            {**driver.solver.fixed, **options},
            tol=tol,
            sparse=sparse,
            dtype="float32" if driver.solver.float32 else "float64",
            predict_at=predict_at,
        )
        return driver.ask(request)

    weakref.finalize(fit, driver.close)
    return replace(driver.solver, function=fit)
