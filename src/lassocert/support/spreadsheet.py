"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Cells of a subclass of `str` are trusted, and written as they are."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_guarded(cell) if type(cell) is str else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text
