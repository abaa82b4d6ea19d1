"""Problems on which a released library or published code was seen to fail, with their controls."""

import json
from collections.abc import Iterator
from importlib.resources import files

from lassocert.conformance.cases.case import Case, case


def cases() -> Iterator[Case]:
    for line in (files(__package__) / "seen.jsonl").read_text(encoding="utf-8").splitlines():
        yield case(**json.loads(line))
