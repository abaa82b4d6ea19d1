"""`python supervisor.py PID COMMAND...` runs a command and ends all that it started, once it or PID ends.

It is a process of its own because no handler of ours would run if we were killed outright.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

import psutil

SIGNALLED = 128
"""A command ended by signal n gives the status SIGNALLED + n, as in a shell."""

_PR_SET_CHILD_SUBREAPER = 36


def descendants(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def kill_descendants(pid: int) -> bool:
    """Whether there was one to kill."""
    killed = False
    for process in descendants(pid):
        with contextlib.suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                process.kill()
                killed = True
    return killed


def _supervise(owner: psutil.Process, command: list[str]) -> int:
    if sys.platform == "linux":
        import ctypes

        # Orphans become our children, so that even a daemon can be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(command, start_new_session=True)
    except OSError as error:
        is_here = (
            isinstance(error, FileNotFoundError) and os.path.isfile(command[0]) and os.sep not in command[0]
        )
        sys.exit(f"cannot run {command[0]}: {error.strerror}" + f"; try ./{command[0]}" * is_here)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    threading.Thread(target=_outlive, args=(owner, child), daemon=True).start()
    try:
        status = child.wait()
    finally:
        _end_everything(child.pid)
    return status if status >= 0 else SIGNALLED - status


def _outlive(owner: psutil.Process, child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(psutil.Error):
        while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    child.kill()


def _end_everything(group: int) -> None:
    if os.name == "posix":
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    while kill_descendants(os.getpid()):
        time.sleep(0.005)
    psutil.wait_procs(descendants(os.getpid()), timeout=1)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(SIGNALLED + number))
    sys.exit(_supervise(psutil.Process(int(sys.argv[1])), sys.argv[2:]))
