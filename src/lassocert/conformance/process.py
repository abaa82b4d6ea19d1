"""A child process that is held to limits on time, memory and output, and that never outlives us."""

import contextlib
import math
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import psutil

from lassocert.conformance import supervisor
from lassocert.conformance.exchange import Status
from lassocert.conformance.protocol import one_line

MOST_OUTPUT = 64 * 2**20

_TICK, _GRACE = 0.05, 1.0
_CHUNK, _KEPT, _SHOWN = 2**16, 2**12, 300


@dataclass(frozen=True)
class Limits:
    seconds: float = 60.0
    """For one case."""
    megabytes: float = 4096.0
    """Resident, over the process and its descendants. Address space would be unfair to Java, Go and Node."""
    start_seconds: float = 120.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise ValueError(f"the limit in {name} is {value}; it must be positive and finite")


class Lost(Exception):
    """The process has ended, or has been stopped."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class Process:
    """Threads move the bytes, so no read or write can block past a limit."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], megabytes: float, echo: bool) -> None:
        supervised = [sys.executable, "-P", supervisor.__file__, str(os.getpid()), *command]
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            supervised, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True
        )
        self._megabytes, self._echo = megabytes, echo
        self._checked = time.monotonic()
        self._stopped = False
        self._lines: list[bytes] = []
        self._unfinished = bytearray()
        self._last_words = {"stdout": b"", "stderr": b""}
        self._open_streams = set(self._last_words)
        self._incoming: queue.Queue[tuple[str, bytes]] = queue.Queue(maxsize=16)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        for name in self._last_words:
            threading.Thread(target=self._read, args=(name,), daemon=True).start()
        threading.Thread(target=self._write, args=(self._child.stdin,), daemon=True).start()

    def send(self, data: bytes) -> None:
        self._last_words = dict.fromkeys(self._last_words, b"")
        self._outgoing.put(data)

    def lines_with(self, mark: bytes, seconds: float) -> Iterator[bytes]:
        """Yield the lines of stdout that hold `mark`. It ends only by raising Lost."""
        deadline, printed = time.monotonic() + seconds, 0
        while True:
            while self._lines:
                if mark in (line := self._lines.pop()):
                    yield line
            if not self._open_streams:
                raise self._lost("crashed", self._ending())
            if printed > MOST_OUTPUT:
                raise self._lost("crashed", f"it printed over {MOST_OUTPUT // 2**20} MiB, and was stopped")
            if time.monotonic() > deadline:
                raise self._lost("timeout", f"it gave no reply in {seconds:g} s")
            printed += self._receive(mark)
            if time.monotonic() - self._checked > _TICK:
                self._check_memory()

    def stop(self, *, gently: bool = False) -> None:
        """Gently: close its input first, so that it may clean up."""
        self._stopped = True
        self._outgoing.put(b"")
        try:
            if gently:
                self._wait(_GRACE)
        finally:
            while self._child.poll() is None:
                supervisor.kill_descendants(self._child.pid)
                self._wait(_TICK)

    def _receive(self, mark: bytes) -> int:
        try:
            name, chunk = self._incoming.get(timeout=_TICK)
        except queue.Empty:
            return 0
        if not chunk:
            self._open_streams.remove(name)
        elif self._echo:
            sys.stderr.write(chunk.decode(errors="replace"))
        self._last_words[name] = (self._last_words[name] + chunk)[-_KEPT:]
        if name == "stdout":
            head, newline, rest = (chunk or b"\n").rpartition(b"\n")
            if newline:
                self._unfinished += head
                if mark in self._unfinished:
                    self._lines = bytes(self._unfinished).split(b"\n")[::-1]
                self._unfinished.clear()
            self._unfinished += rest
        return len(chunk)

    def _check_memory(self) -> None:
        resident = 0
        for process in supervisor.descendants(self._child.pid):
            with contextlib.suppress(psutil.Error):
                resident += process.memory_info().rss
        if resident > self._megabytes * 2**20:
            raise self._lost("crashed", f"it used over {self._megabytes:g} MiB of memory, and was stopped")
        self._checked = time.monotonic()

    def _wait(self, seconds: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._child.wait(seconds)
        return None

    def _ending(self) -> str:
        status = self._wait(_GRACE)
        if status is None:
            return "it closed its output"
        if (number := status - supervisor.SIGNALLED) in signal.valid_signals():
            return f"it was ended by signal {number} ({signal.strsignal(number)})"
        return f"it exited with status {status}"

    def _lost(self, status: Status, message: str) -> Lost:
        self.stop()
        words = (self._last_words["stderr"].strip() or self._last_words["stdout"]).decode(errors="replace")
        if flat := " ".join(words.split()):
            message += f"; its last output: {'... ' * (len(flat) > _SHOWN)}{one_line(flat[-_SHOWN:])}"
        return Lost(status, message)

    def _read(self, name: str) -> None:
        with getattr(self._child, name) as stream:
            for chunk in iter(lambda: stream.read(_CHUNK), b""):
                self._hand_over(name, chunk)
        self._hand_over(name, b"")

    def _hand_over(self, name: str, chunk: bytes) -> None:
        while not self._stopped:
            with contextlib.suppress(queue.Full):
                return self._incoming.put((name, chunk), timeout=_TICK)
        return None

    def _write(self, stream: IO[Any]) -> None:
        with contextlib.suppress(OSError), stream:
            for data in iter(self._outgoing.get, b""):
                rest = memoryview(data)
                while rest:
                    rest = rest[stream.write(rest) :]
