"""What a solver is asked and what it answers, as plain values that survive JSON unchanged."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

import numpy as np

DEFAULT_OPTIONS: Mapping[str, Any] = {
    "fit_intercept": True,
    "standardize": False,
    "l1_ratio": 1.0,
    "sample_weight": None,
    "penalty_factor": None,
    "positive": False,
}
TIERS = ("default", "tight")

Status = Literal["answered", "refused", "unsupported", "malformed", "crashed", "timeout"]


@dataclass(frozen=True, eq=False)
class Request:
    """One problem, unchecked: some are invalid on purpose. Arrays are dense float64."""

    X: np.ndarray
    y: np.ndarray
    lam: float
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `Problem`. Those left out have their defaults."""
    id: str = ""
    tier: str = "default"
    tol: float | None = None
    """The solver's own setting for this tier. None leaves its default alone."""
    sparse: str | None = None
    """"csc" or "csr": how X is to be stored for the solver."""
    dtype: str = "float64"
    """What the arrays are cast to for the solver. The cast is exact."""
    predict_at: np.ndarray | None = None
    """Rows to predict, for a solver that can."""

    @property
    def all_options(self) -> dict[str, Any]:
        return {**DEFAULT_OPTIONS, **self.options}

    def to_json(self) -> dict[str, Any]:
        return {**encoded(vars(self)), "shape": list(self.X.shape)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Request:
        options = dict(data.get("options", {}))
        for name, decode in (
            ("l1_ratio", as_float),
            ("sample_weight", as_array),
            ("penalty_factor", as_array),
        ):
            if options.get(name) is not None:
                options[name] = decode(options[name])
        values = _decoded(cls, data, y=as_array, lam=as_float, tol=as_float, predict_at=as_array)
        return cls(**{**values, "X": as_array(data["X"]).reshape(data["shape"]), "options": options})


@dataclass(frozen=True, eq=False)
class Answer:
    """What came back. A solver may return one of these to report on itself; the judge audits its claims."""

    coef: Any = None
    intercept: float | None = None
    """None when the solver returned coefficients alone, which means an intercept of 0."""
    status: Status = "answered"
    """`refused`: it raised. `unsupported`: it declines this mix of options. `malformed`: not an answer."""
    message: str = ""
    """Why there is no answer."""
    warnings: Sequence[str] = ()
    converged: bool | None = None
    gap: float | None = None
    """The solver's own bound on P - P*, in the units of the canonical objective."""
    lam: float | None = None
    """The lambda that the solver says it solved for."""
    predictions: Any = None
    changed_inputs: Sequence[str] = ()
    extra_precision: bool = False
    """Whether the solver used more than float64."""
    seconds: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return encoded(vars(self))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Answer:
        """Raises ValueError or TypeError if `data` is no answer."""
        numbers = dict.fromkeys(("intercept", "gap", "lam", "seconds"), as_float)
        arrays = dict.fromkeys(("coef", "predictions"), as_array)
        texts = dict.fromkeys(("warnings", "changed_inputs"), _as_texts)
        flags = dict.fromkeys(("converged", "extra_precision"), _as_flag)
        answer = cls(**_decoded(cls, data, message=str, **numbers, **arrays, **texts, **flags))
        if answer.status not in get_args(Status):
            raise ValueError(f"status is {answer.status!r}; it must be one of {', '.join(get_args(Status))}")
        return answer


Ask = Callable[[Request], Answer]
"""All that the runner needs of a solver: a function here, a worker, another program or a file of answers."""


def encoded(value: Any) -> Any:
    """`value` as valid JSON data. Finite floats print exactly; "nan", "inf" and "-inf" are text."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, (list, tuple)):
        return [encoded(item) for item in value]
    if isinstance(value, Mapping):
        return {key: encoded(item) for key, item in value.items()}
    return value


def as_float(value: Any) -> float:
    """From a number, or from text: decimal, C's hexadecimal, "nan", "inf" or "-inf"."""
    if isinstance(value, bool):
        raise TypeError(f"{value} is not a number")
    try:
        return float.fromhex(value) if isinstance(value, str) and "x" in value.lower() else float(value)
    except OverflowError as error:
        raise ValueError("a number is too large for float64") from error


def as_array(values: Any) -> np.ndarray:
    if not isinstance(values, list):
        raise TypeError(f"expected a list of numbers, not {type(values).__name__}")
    return np.array([as_array(item) if isinstance(item, list) else as_float(item) for item in values], float)


def _as_texts(values: Any) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(map(str, values))


def _as_flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"expected true or false, not {value!r}")
    return value


def _decoded(cls: type, data: Mapping[str, Any], **decoders: Callable[[Any], Any]) -> dict[str, Any]:
    """The fields of `cls` that `data` sets. Unknown keys are left for later versions."""
    if not isinstance(data, Mapping):
        raise TypeError(f"expected a JSON object, not {type(data).__name__}")
    present = [item.name for item in fields(cls) if data.get(item.name) is not None]
    return {name: decoders[name](data[name]) if name in decoders else data[name] for name in present}
