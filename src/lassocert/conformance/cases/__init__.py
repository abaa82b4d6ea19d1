"""The cases of the suite. Each family is a module here whose `cases()` yields them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module

from lassocert.conformance.cases.case import Case
from lassocert.conformance.result import LEVELS

SUITE_VERSION = 1
"""Raised whenever cases are added; each new case states it as `since`."""

FAMILIES = (
    "closed-form",
    "correlated",
    "breakpoints",
    "ties",
    "dependent",
    "degenerate",
    "options",
    "order",
    "predict",
    "conditioning",
    "scale",
    "offset",
    "overflow",
    "invalid",
    "seen",
)


def select(
    level: str = "extreme", cases: str | Iterable[str] | None = None, suite_version: int | None = None
) -> list[Case]:
    """The cases up to `level` and `suite_version` that match any of `cases`: ids, globs or family names."""
    if level not in LEVELS:
        raise ValueError(f"there is no level {level!r}; choose from {', '.join(LEVELS)}")
    version = SUITE_VERSION if suite_version is None else suite_version
    if version not in range(1, SUITE_VERSION + 1):
        raise ValueError(f"there is no suite version {version!r}; this release has 1 to {SUITE_VERSION}")
    levels = LEVELS[: LEVELS.index(level) + 1]
    offered = [item for item in _all_cases() if item.level in levels and item.since <= version]
    if cases is None:
        return offered
    patterns = [cases] if isinstance(cases, str) else list(cases)
    if not patterns:
        raise ValueError("no case is named; leave `cases` out to run them all")
    chosen: set[Case] = set()
    for pattern in patterns:
        glob = f"{pattern}/*" if pattern in FAMILIES else pattern
        matches = [item for item in offered if fnmatchcase(item.id, glob)]
        if not matches:
            raise ValueError(
                f"no case up to level {level} matches {pattern!r}; an id is family/name,"
                f" and the families are {', '.join(FAMILIES)}"
            )
        chosen.update(matches)
    return [item for item in offered if item in chosen]


@cache
def _all_cases() -> tuple[Case, ...]:
    modules = (import_module(f"{__name__}.{family.replace('-', '_')}") for family in FAMILIES)
    return tuple(item for module in modules for item in module.cases())
