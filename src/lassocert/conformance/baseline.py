"""What a solver is known to do on each case, in a file made to be committed and edited."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lassocert.conformance.record import Report, read_versioned
from lassocert.conformance.result import VERDICTS, Result, Verdict
from lassocert.support import atomic

FORMAT, VERSION = "lassocert-baseline", 1
MOST_DIGITS = 16.0


@dataclass(frozen=True)
class Entry:
    verdict: Verdict
    failed: bool
    digits: float | None = None
    reason: str = ""
    """The user's own words."""
    flaky: bool = False
    """The outcome varies with rounding or by chance. The entry is the worst, and a better one is no news."""

    @classmethod
    def of(cls, result: Result) -> "Entry":
        return cls(result.verdict, result.failed, digits_of(result))

    def __str__(self) -> str:
        return self.verdict if self.digits is None else f"{self.verdict}, {self.digits:.1f} digits"

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"verdict": self.verdict}
        if self.digits is not None:
            data["digits"] = self.digits
        if self.flaky:
            data["flaky"] = True
        if self.reason or self.failed:
            data["reason"] = self.reason
        return data


@dataclass(frozen=True)
class Baseline:
    solver: str
    suite_version: int
    entries: Mapping[str, Entry]
    """By result id. Skipped cases have none."""

    @classmethod
    def of(cls, report: Report) -> "Baseline":
        entries = {result.id: Entry.of(result) for result in report.results if result.verdict != "skipped"}
        return cls(report.solver.name, report.suite_version, entries)

    def save(self, path: str | os.PathLike[str]) -> None:
        """JSON with one case a line, sorted, so that a change to one case is a change to one line."""
        head = {
            "format": FORMAT,
            "version": VERSION,
            "solver": self.solver,
            "suite_version": self.suite_version,
        }
        parts = [f"  {_dumped(key)}: {_dumped(value)}" for key, value in head.items()]
        for section, failed in _SECTIONS.items():
            lines = ",".join(
                f"\n    {_dumped(id)}: {_dumped(entry.to_json())}"
                for id, entry in sorted(self.entries.items())
                if entry.failed == failed
            )
            parts.append(f'  "{section}": {{{lines}\n  }}')
        atomic.write_text(path, "{\n" + ",\n".join(parts) + "\n}\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Baseline":
        data = read_versioned(path, FORMAT, VERSION)
        entries: dict[str, Entry] = {}
        try:
            for section, failed in _SECTIONS.items():
                for id, entry in _field(data, section, dict).items():
                    if id in entries:
                        raise ValueError(f"{id} is among both the failures and the passes")
                    entries[id] = _entry(id, entry, failed)
            return cls(_field(data, "solver", str), _field(data, "suite_version", int), entries)
        except ValueError as error:
            raise ValueError(f"{path} is a damaged baseline: {error}") from error


_SECTIONS = {"failures": True, "passes": False}
_ENTRY_FIELDS: dict[str, Any] = {"verdict": str, "digits": int | float, "reason": str, "flaky": bool}


def digits_of(result: Result) -> float | None:
    """Correct digits in the worst of objective, KKT conditions and fit.

    Digits under the rounding floor are luck that another machine need not share, so they do not count.
    """
    if not result.figures:
        return None
    errors = [result.figures.get(name, 0.0) for name in ("excess", "kkt", "fit_error", "floor")]
    return round(min(map(correct_digits, errors)), 1)


def correct_digits(relative_error: float) -> float:
    """From 0 to 16. NaN has none."""
    return -math.log10(max(relative_error, 10**-MOST_DIGITS)) if relative_error < 1 else 0.0


def _entry(id: str, data: Any, failed: bool) -> Entry:
    try:
        if not isinstance(data, dict):
            raise ValueError('expected an object, such as {"verdict": "wrong"}')
        if unknown := data.keys() - _ENTRY_FIELDS:  # Otherwise an update would drop a misspelt reason.
            raise ValueError(f"unknown key {min(unknown)!r}; the keys are {', '.join(_ENTRY_FIELDS)}")
        if _field(data, "verdict", str) not in VERDICTS:
            raise ValueError(f"unknown verdict {data['verdict']!r}")
        entry = Entry(failed=failed, **{key: _field(data, key, _ENTRY_FIELDS[key]) for key in data})
        if entry.digits is not None and not 0 <= entry.digits <= MOST_DIGITS:
            raise ValueError(f"digits must be from 0 to {MOST_DIGITS:g}")
    except ValueError as error:
        raise ValueError(f"{id}: {error}") from None
    return entry


def _field(data: Mapping[str, Any], key: str, kind: Any) -> Any:
    if not isinstance(data.get(key), kind):
        raise ValueError(f'"{key}" is {"of the wrong type" if key in data else "missing"}')
    return data[key]


def _dumped(value: Any) -> str:
    """Reasons stay readable in any language. A lone surrogate keeps its JSON escape."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
