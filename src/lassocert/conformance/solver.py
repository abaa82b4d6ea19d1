"""What the suite must know about a solver, and the wrapper that declares it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from lassocert.conformance.exchange import DEFAULT_OPTIONS, TIERS

DEFAULT_TOL, TIGHT_TOL, TIGHT_TOL_FLOAT32 = 1e-6, 1e-12, 1e-6

PROMISE_RULES = {
    "gap": "the duality gap is at most tol P0",
    "mixed_gap": "the duality gap is at most tol max(1, P0)",
    "conic": "the duality gap and the primal and dual residuals are at most tol, relative to 1 or more",
    "kkt": "no KKT violation is over tol",
    "kkt_sum": "the KKT violations, on columns as given or of unit RMS, sum to at most tol",
    "step": "a sweep moves no coefficient by more than tol",
    "scaled_step": "a sweep has no step with (s_j step)^2 over tol s_y^2",
}


@dataclass(frozen=True)
class Promise:
    """A stopping rule from `PROMISE_RULES`, in which tol is `factor` times the tier's tolerance."""

    rule: str
    factor: float = 1.0
    tol: float | None = None
    """The tolerance that holds when the tier sets none."""

    def __post_init__(self) -> None:
        if self.rule not in PROMISE_RULES:
            raise ValueError(f"there is no promise {self.rule!r}; choose from {', '.join(PROMISE_RULES)}")
        _require_tolerance(self.factor, "a promise's factor")
        _require_tolerance(self.tol, "a promise's tol")


@dataclass(frozen=True)
class Solver:
    """A solver's description. All but `function` is plain data, which a worker or a record can carry."""

    name: str
    options: tuple[str, ...] = ()
    """The keywords of `Problem` that it takes."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Options that it does not take and that differ from the default, such as `fit_intercept=False`."""
    tolerances: Mapping[str, float | None] = field(default_factory=lambda: {"default": None})
    """Its tiers, each with the `tol` to pass, or None to pass nothing."""
    sparse: bool = False
    float32: bool = False
    """It works in float32: it gets every problem rounded to float32, and is judged with that floor."""
    convention: str | None = None
    promise: Promise | None = None
    versions: Mapping[str, str] = field(default_factory=dict)
    function: Callable[..., Any] | None = field(default=None, compare=False, repr=False)
    """`function(X, y, lam, **options)`. None when the solver lives in another process."""

    def __post_init__(self) -> None:
        for what, names, known in (
            ("option", [*self.options, *self.fixed], DEFAULT_OPTIONS),
            ("tier", self.tolerances, TIERS),
        ):
            for name in names:
                if name not in known:
                    raise ValueError(f"there is no {what} {name!r}; choose from {', '.join(known)}")
        for tier, tol in self.tolerances.items():
            _require_tolerance(tol, f"the tolerance of the {tier} tier")
        if self.promise and self.promise.tol is None and None in self.tolerances.values():
            raise ValueError(f"{self.name} makes a promise, so each tier (or the promise) needs a tolerance")

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """A decorated function still works as it did."""
        if self.function is None:
            raise TypeError(f"{self.name} runs in another process")
        return self.function(*args, **keywords)

    def to_json(self) -> dict[str, Any]:
        data = {name: value for name, value in vars(self).items() if name != "function"}
        return {**data, "options": list(self.options), "promise": self.promise and asdict(self.promise)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Solver:
        values = {name: data[name] for name in cls.__dataclass_fields__ if data.get(name) is not None}
        values.pop("function", None)
        values["options"] = tuple(values.get("options", ()))
        if "promise" in values:
            promise = values["promise"]
            values["promise"] = Promise(promise) if isinstance(promise, str) else Promise(**promise)
        return cls(**values)


def declare(
    function: Callable[..., Any] | None = None,
    *,
    name: str | None = None,
    options: Iterable[str] | None = None,
    fixed: Mapping[str, Any] | None = None,
    tolerances: Mapping[str, float | None] | None = None,
    sparse: bool = False,
    float32: bool = False,
    convention: str | None = None,
    promise: Promise | str | None = None,
    versions: Mapping[str, str] | None = None,
) -> Any:
    """Describe `function(X, y, lam, ...)` as a `Solver`. It also works as a decorator.

    The options are the keywords of `Problem` that the function names. Naming `tol` adds the tight tier.
    """
    described = {key: value for key, value in locals().items() if key != "function"}
    if function is None:
        return partial(declare, **described)
    keywords = keywords_of(function)
    if tolerances is None and "tol" in keywords:
        own = keywords["tol"].default
        default = DEFAULT_TOL if own is inspect.Parameter.empty else own
        tolerances = tiers_from(default, float32)
    return Solver(
        name=name or getattr(function, "__name__", type(function).__name__),
        options=tuple([key for key in DEFAULT_OPTIONS if key in keywords] if options is None else options),
        fixed=dict(fixed or {}),
        tolerances=dict(tolerances or {"default": None}),
        sparse=sparse,
        float32=float32,
        convention=convention,
        promise=Promise(promise) if isinstance(promise, str) else promise,
        versions=dict(versions or {}),
        function=function,
    )


def tiers_from(default: Any, float32: bool = False) -> dict[str, float | None]:
    """Both tiers, for a solver whose own `tol` is `default`."""
    tight = TIGHT_TOL_FLOAT32 if float32 else TIGHT_TOL
    if default is None:
        return {"default": None, "tight": tight}
    return {"default": float(default), "tight": min(float(default), tight)}


def keywords_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # Compiled functions may have no signature.
        return {}


def _require_tolerance(value: float | None, name: str) -> None:
    if value is not None and not (isinstance(value, (int, float)) and 0 <= value < math.inf):
        raise ValueError(f"{name} is {value!r}; it must be a finite number, not negative")
