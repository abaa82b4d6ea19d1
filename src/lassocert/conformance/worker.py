"""The driver for Python solvers: `python worker.py SPEC`. It runs in any environment that has NumPy."""

from __future__ import annotations

import faulthandler
import importlib.util
import json
import os
import platform
import sys
from pathlib import Path
from typing import Any, BinaryIO


def serve(spec: str) -> int:
    requests, replies = _take_standard_streams()
    faulthandler.enable()
    from lassocert.conformance import protocol
    from lassocert.conformance.calling import call
    from lassocert.conformance.exchange import Request
    from lassocert.conformance.loading import as_solver, find

    def send(message: dict[str, Any]) -> None:
        replies.write(protocol.line(message))
        replies.flush()

    try:
        found = find(spec)
        solver = as_solver(found)
    except (ValueError, OSError, ImportError) as error:
        send({protocol.GREETING: protocol.VERSION, "error": str(error)})
        return 1
    send({**protocol.greeting(solver), **_for_bug_reports(found)})
    for text in requests:
        request = Request.from_json(json.loads(text))
        send(protocol.reply(call(solver, request), request.id))
    return 0


def _for_bug_reports(found: Any) -> dict[str, Any]:
    """What only this process knows, since lassocert never imports a user's solver itself."""
    import numpy as np

    from lassocert.conformance.estimator import interface_of

    facts: dict[str, Any] = {"runtime": {"python": platform.python_version(), "numpy": np.__version__}}
    if hasattr(found, "fit"):
        is_class = isinstance(found, type)
        _, strength, fit_keywords = interface_of(found() if is_class else found)
        facts["estimator"] = {"is_class": is_class, "strength": strength, "fit_keywords": fit_keywords}
    return facts


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Afterwards the solver, even in C, reads nothing and prints to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def _import_lassocert_alone() -> None:
    """Putting its parent folder on the path would bring along our NumPy, which is not the solver's."""
    here = Path(__file__).resolve().parent
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != here]
    spec: Any = importlib.util.spec_from_file_location("lassocert", here.parent / "__init__.py")
    sys.modules["lassocert"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


if __name__ == "__main__":
    if importlib.util.find_spec("numpy") is None:
        sys.exit("NumPy is not installed in this Python")
    _import_lassocert_alone()
    sys.exit(serve(sys.argv.pop()))
