"""The points of a study, and the problem at each."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np

from lassocert.conformance.exchange import DEFAULT_OPTIONS, TIERS, Request
from lassocert.conformance.studies.designs import DESIGNS
from lassocert.join import lambda_max
from lassocert.problem import Problem

OWN = "own"
MOST_POINTS, MOST_ENTRIES = 100_000, 2_000_000
SHAPING = ("columns", "condition", "correlation")
"""The axes that only some designs have."""

# axis: what a value must be, in words and as a test
_NUMBERS: dict[str, tuple[str, Callable[[float], bool]]] = {
    "columns": ("a whole number, at least 2", lambda value: value >= 2 and value == int(value)),
    "condition": ("at least 1", lambda value: value >= 1),
    "correlation": ("from -1 to 1", lambda value: abs(value) <= 1),
    "scale": ("positive", lambda value: value > 0),
    "offset": ("finite", lambda value: True),
    "lam": ("a fraction of lambda_max, not negative", lambda value: value >= 0),
    "tol": ("default, tight, or a number that is not negative", lambda value: value >= 0),
}
_WORDS = {"design": tuple(DESIGNS), "tol": TIERS, "dtype": ("float64", "float32")}


@dataclass(frozen=True)
class Point:
    """One problem. Every solver meets it at every tolerance."""

    design: str
    columns: int
    condition: float | None
    correlation: float | None
    scale: float
    offset: float
    lam: float
    dtype: str
    repeat: int


@dataclass(frozen=True)
class Source:
    """What turns a point into data."""

    rows: int
    seed: int
    own: Problem | None = None

    def request(self, point: Point) -> Request:
        X, y, options = self.data(point)
        lam = _stored(point.lam * lambda_max(Problem(X, y, 0.0, **options)), point)
        return Request(X, y, float(lam), options, id="study/point", dtype=point.dtype)

    def data(self, point: Point) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        """A repeat has the same random draws at every point, so that a curve varies one thing."""
        if self.own is None:
            design = DESIGNS[point.design]
            shape = {axis: getattr(point, axis) for axis in design.axes}
            X, coef = design.make(np.random.default_rng([self.seed, point.repeat]), self.rows, **shape)
            y, options = X @ coef, {}
        else:
            X, y = self.own.X.toarray() if self.own.is_sparse else self.own.X, self.own.y
            given = self.own.options.items()
            options = {
                name: value for name, value in given if np.ndim(value) or value != DEFAULT_OPTIONS[name]
            }
        X = np.asarray(X, float)
        with np.errstate(over="ignore"):
            X = _stored((X + point.offset * X.std(axis=0) if point.offset else X) * point.scale, point)
        y = _stored(y, point)
        options = {
            name: _stored(value, point) if np.ndim(value) else value for name, value in options.items()
        }
        return X, y, options


def points_of(axes: Mapping[str, Any], repeats: int, source: Source) -> list[Point]:
    """Every combination of the axes that a design has. An axis that is None takes the design's default."""
    points = list(islice(_combinations(axes, repeats, source), MOST_POINTS + 1))
    if len(points) > MOST_POINTS:
        raise ValueError(f"the study has over {MOST_POINTS:,} problems; sweep fewer values at once")
    if source.rows * max(point.columns for point in points) > MOST_ENTRIES:
        raise ValueError(f"X has over {MOST_ENTRIES:,} entries, which is too many for a study; take a subset")
    return points


def values_of(axis: str, given: Any) -> list[Any]:
    """One value or several, checked, without repeats."""
    values = [given] if isinstance(given, str) or not np.iterable(given) else given
    checked = list(dict.fromkeys(_checked(axis, value) for value in islice(values, MOST_POINTS + 1)))
    if not checked:
        raise ValueError(f"{axis} has no values")
    return checked


def _combinations(axes: Mapping[str, Any], repeats: int, source: Source) -> Iterator[Point]:
    if source.own is None:
        shapes = {name: DESIGNS[name].axes for name in values_of("design", axes["design"])}
    else:
        shapes = {OWN: {}}
    for axis in SHAPING:
        if axes[axis] is not None and not any(axis in shape for shape in shapes.values()):
            having = ", ".join(name for name, design in DESIGNS.items() if axis in design.axes)
            raise ValueError(
                f"{axis} does not apply to the design {', '.join(shapes)}; it applies to {having}"
            )
    common = [values_of(axis, axes[axis]) for axis in ("scale", "offset", "lam", "dtype")]
    fixed = {"columns": source.own and source.own.p}
    for name, shape in shapes.items():
        shaping = [
            values_of(axis, shape[axis] if axes[axis] is None else axes[axis])
            if axis in shape
            else [fixed.get(axis)]
            for axis in SHAPING
        ]
        for values in product(*shaping, *common):
            for repeat in range(repeats):
                stated: list[Any] = [name, *values, repeat]
                yield Point(*stated)


def _checked(axis: str, value: Any) -> Any:
    if axis == "dtype" and isinstance(value, type | np.dtype):
        value = np.dtype(value).name
    if isinstance(value, str) and value in _WORDS.get(axis, ()):
        return value
    if axis not in _NUMBERS:
        raise ValueError(f"there is no {axis} {value!r}; choose from {', '.join(_WORDS[axis])}")
    words, holds = _NUMBERS[axis]
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not (math.isfinite(number) and holds(number)):
        raise ValueError(f"{axis} is {value!r}; it must be {words}")
    return int(number) if axis == "columns" else number


def _stored(values: Any, point: Point) -> np.ndarray:
    with np.errstate(over="ignore"):
        rounded = np.array(values, point.dtype, order="C").astype(float)
    if not np.isfinite(rounded).all():
        raise ValueError(
            f"the data overflows {point.dtype} at scale {point.scale:g} and offset {point.offset:g}"
        )
    return rounded
