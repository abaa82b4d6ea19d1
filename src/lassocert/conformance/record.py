"""The record of one run. Every view is derived from it."""

import json
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lassocert.conformance.exchange import as_float, encoded
from lassocert.conformance.result import LEVELS, Result, Verdict, tally, tally_text
from lassocert.conformance.solver import Solver
from lassocert.support import atomic

FORMAT, VERSION = "lassocert-record", 1


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    solver: Solver
    results: tuple[Result, ...]
    suite_version: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    """`level`, `tiers` and `cases` (globs) as chosen, and `arguments`: the words that name the solver to
    `lassocert check`, or None if it was given as an object."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """Of lassocert and what it ran on. The solver's own are in `solver.versions`."""
    notes: tuple[str, ...] = ()
    """Sentences about the run as a whole."""
    explained: bool = False
    """Whether the first note accounts for the failures, by naming another convention."""

    @property
    def passed(self) -> bool:
        """A run that judged nothing has not passed."""
        return not self.failures and any(result.judged for result in self.results)

    @property
    def failures(self) -> list[Result]:
        """The most telling first: by level, then silent before announced, then the smallest problem."""
        return sorted((result for result in self.results if result.failed), key=_telling_first)

    @property
    def counts(self) -> dict[Verdict, int]:
        return tally(result.verdict for result in self.results)

    def __getitem__(self, result_id: str) -> Result:
        return {result.id: result for result in self.results}[result_id]

    def rerun(self, result: Result) -> str:
        """The command, or else the line of Python, that runs this one case again."""
        arguments = self.settings.get("arguments")
        if arguments is None:
            return f"lassocert.check(solver, cases={result.case!r}, tier={result.tier!r})"
        return shlex.join(["lassocert", "check", *arguments, "--case", result.case, "--tier", result.tier])

    def __repr__(self) -> str:
        counts = tally_text(self.counts)
        lines = [f"{self.solver.name} {'passed' if self.passed else 'FAILED'}: {counts}", *self.notes]
        return "\n  ".join([*lines, *map(repr, self.failures[:3])])

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "passed": self.passed,
            **encoded({**vars(self), "solver": self.solver.to_json()}),
            "results": [result.to_json() for result in self.results],
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        atomic.write_text(path, json.dumps(self.to_json(), allow_nan=False) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Report":
        data = read_versioned(path, FORMAT, VERSION)
        try:
            return cls(
                solver=_read_solver(data["solver"]),
                results=tuple(map(Result.from_json, data["results"])),
                suite_version=int(data["suite_version"]),
                settings=_read_settings(data["settings"]),
                versions=dict(data["versions"]),
                notes=tuple(map(str, data["notes"])),
                explained=bool(data.get("explained")),
            )
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise ValueError(f"{path} is a damaged record: {type(error).__name__}: {error}") from error


def read_versioned(path: str | os.PathLike[str], kind: str, newest: int) -> dict[str, Any]:
    """The JSON object in `path`, whose "format" must be `kind` and whose "version" at most `newest`."""
    what = kind.replace("-", " ")
    try:
        data = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a {what}: it is cut short, or is not JSON ({error})") from error
    if not isinstance(data, dict) or data.get("format") != kind or not isinstance(data.get("version"), int):
        raise ValueError(f"{path} is not a {what}")
    if data["version"] > newest:
        raise ValueError(
            f"{path} is a {what} of version {data['version']}, and this release reads up to {newest};"
            " upgrade lassocert"
        )
    return data


def _read_solver(data: Mapping[str, Any]) -> Solver:
    solver = Solver.from_json(data)
    return replace(
        solver,
        name=str(solver.name),
        tolerances={tier: tol and as_float(tol) for tier, tol in solver.tolerances.items()},
        versions={name: str(number) for name, number in solver.versions.items()},
    )


def _read_settings(data: Mapping[str, Any]) -> dict[str, Any]:
    arguments = data.get("arguments")
    return {**data, "arguments": None if arguments is None else list(map(str, arguments))}


def _telling_first(result: Result) -> tuple[Any, ...]:
    size = result.evidence.request.X.size if result.evidence else 0
    return LEVELS.index(result.level), result.verdict in ("warned", "refused"), result.tier != "default", size
