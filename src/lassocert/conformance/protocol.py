"""The lines that lassocert and a driver exchange, as specified in conformance/README.md.

A message is a JSON object on one line that has a marking key. Everything else is stray output.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lassocert.conformance.exchange import Answer, Request, encoded
from lassocert.conformance.solver import Solver
from lassocert.support.text import printable

VERSION = 1
GREETING, REPLY = "lassocert", "reply_to"
LONGEST_MESSAGE = 4 * 2**20

_MOST_FALSE_STARTS = 20
_LONGEST_TEXT = 500
_OPENING, _DECODER = re.compile(r'\{\s*"'), json.JSONDecoder()


def line(message: Mapping[str, Any]) -> bytes:
    return json.dumps(encoded(message), allow_nan=False, separators=(",", ":")).encode() + b"\n"


def greeting(solver: Solver) -> dict[str, Any]:
    return {GREETING: VERSION, **solver.to_json()}


def question(request: Request, id: str) -> dict[str, Any]:
    """Every option is spelled out, so that a driver needs no defaults."""
    return {"id": id, **replace(request, id=id, options=request.all_options).to_json()}


def reply(answer: Answer, id: str) -> dict[str, Any]:
    return {REPLY: id, **answer.to_json()}


def find_message(text: bytes, key: str) -> dict[str, Any] | None:
    """The object with `key` in one line, or None. Stray text may come before it, as unfinished lines do.

    Raises ValueError if the line has the key and is not JSON.
    """
    marked = re.search(rf'"{key}"\s*:'.encode(), text)
    if marked is None:
        return None
    if len(text) - marked.start() > LONGEST_MESSAGE:
        raise ValueError(f"it is longer than {LONGEST_MESSAGE // 2**20} MiB")
    decoded = text[-LONGEST_MESSAGE:].decode(errors="replace")
    position = 0
    faults: list[Exception] = []
    while len(faults) < _MOST_FALSE_STARTS and (opening := _OPENING.search(decoded, position)):
        try:
            message, position = _DECODER.raw_decode(decoded, opening.start())
        except (ValueError, RecursionError) as error:
            faults.append(error)
            position = opening.end()
        else:
            if key in message:
                return message
    if position and not faults:
        return None  # The key is inside some other object.
    why = faults[0] if faults else "a message is a whole object on one line"
    raise ValueError(f"it is not valid JSON ({why}): {excerpt(decoded)}")


def read_greeting(message: Mapping[str, Any]) -> Solver:
    """Raises ValueError unless `message` describes a solver."""
    version = message[GREETING]
    if type(version) not in (int, float) or not version >= 1:
        raise ValueError(f'"{GREETING}" must be the version of the protocol, {VERSION}')
    if version > VERSION:
        raise ValueError(f"it is of version {version}, and this release reads {VERSION}; upgrade lassocert")
    for name, kind, called in _GREETING_FIELDS:
        if message.get(name) is not None and not isinstance(message[name], kind):
            raise ValueError(f'"{name}" must be {called}')
    try:
        solver = Solver.from_json({**message, "name": one_line(message.get("name") or "driver")})
        _require_sound_fixed(solver.fixed)
    except TypeError as error:
        raise ValueError(str(error)) from error
    if not solver.tolerances:
        raise ValueError('"tolerances" names no tier')
    versions = {one_line(name): one_line(str(number)) for name, number in solver.versions.items()}
    return replace(solver, versions=versions)


def read_reply(message: Mapping[str, Any]) -> Answer:
    """Whatever is wrong with `message` makes the answer `malformed`."""
    try:
        answer = Answer.from_json(message)
        if answer.status == "answered" and answer.coef is None:
            raise ValueError('it has no "coef"')
        if any(array is not None and array.ndim != 1 for array in (answer.coef, answer.predictions)):
            raise ValueError('"coef" and "predictions" must be flat lists of numbers')
    except (ValueError, TypeError, RecursionError) as error:
        return malformed(str(error))
    return replace(
        answer,
        message=one_line(answer.message),
        warnings=tuple(map(one_line, answer.warnings[:5])),
        changed_inputs=tuple(map(one_line, answer.changed_inputs[:5])),
        seconds=answer.seconds if 0 <= answer.seconds < float("inf") else 0.0,
    )


def malformed(why: str) -> Answer:
    return Answer(status="malformed", message=one_line(f"the reply cannot be read: {why}"))


def one_line(text: str) -> str:
    """Short, and with nothing in it that a terminal would obey."""
    return printable(" ".join(text[: 4 * _LONGEST_TEXT].split()))[:_LONGEST_TEXT]


def excerpt(text: str) -> str:
    return one_line(text if len(text) <= 120 else f"{text[:80]} ... {text[-40:]}")


def _require_sound_fixed(fixed: Mapping[str, Any]) -> None:
    for name, value in fixed.items():
        if name == "l1_ratio":
            sound = type(value) in (int, float) and 0 <= value <= 1
        else:
            sound = value is None if name in ("sample_weight", "penalty_factor") else isinstance(value, bool)
        if not sound:
            raise ValueError(f"{name} cannot be fixed at {excerpt(repr(value))}")


_GREETING_FIELDS: tuple[tuple[str, Any, str], ...] = (
    ("name", str, "text"),
    ("options", list, "a list"),
    ("fixed", dict, "an object"),
    ("tolerances", dict, "an object"),
    ("sparse", bool, "true or false"),
    ("float32", bool, "true or false"),
    ("convention", str, "text"),
    ("promise", (str, dict), "text or an object"),
    ("versions", dict, "an object"),
)
