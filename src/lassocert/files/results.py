"""Saving results as JSON. A float is written in the shortest form that reads back to the same bits."""

import json
from collections.abc import Mapping
from typing import Any

from lassocert.conformance.exchange import encoded

FIT, PATH, VERSION = "lassocert-fit", "lassocert-path", 1
INTERCEPT = "(Intercept)"


class Numeral(str):
    """Text that is a number, with more digits than a float holds."""


def json_text(kind: str, content: Mapping[str, Any]) -> str:
    return json.dumps({"format": kind, "version": VERSION, **encoded(content)}, allow_nan=False) + "\n"
