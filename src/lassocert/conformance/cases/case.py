"""One problem of the suite."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lassocert.conformance.exchange import DEFAULT_OPTIONS, Request


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    """`family/name`. It never changes, and neither does the problem that it names."""
    level: str
    hunts: str
    """The fault that the case exists to find."""
    request: Request
    since: int = 1
    """The suite version that added it."""


def case(
    id: str,
    level: str,
    hunts: str,
    X: Any,
    y: Any,
    lam: Any,
    *,
    sparse: str | None = None,
    predict_at: Any = None,
    since: int = 1,
    **options: Any,
) -> Case:
    """Integers and fractions are rounded once, here, so a case is the same on every machine."""
    chosen = {
        name: value if isinstance(value, bool) else _frozen(value) if np.ndim(value) else float(value)
        for name, value in options.items()
        if np.ndim(value) or value != DEFAULT_OPTIONS[name]
    }
    rows = None if predict_at is None else _frozen(predict_at)
    request = Request(_frozen(X), _frozen(y), float(lam), chosen, id, sparse=sparse, predict_at=rows)
    return Case(id, level, hunts, request, since)


def _frozen(values: Any) -> np.ndarray:
    array = np.array(values, dtype=float, order="C")
    array.flags.writeable = False
    return array
