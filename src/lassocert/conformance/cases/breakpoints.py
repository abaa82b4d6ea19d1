"""A lam exactly where the support changes, and one float to either side. n is a power of two throughout."""

import math
from collections.abc import Iterator

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, TEXTBOOK, backwards, lambda_max, regression


def cases() -> Iterator[Case]:
    for end, intercept in INTERCEPTS.items():
        for name, hunts, X, y, knot in _knots(intercept):
            sides = {"below": math.nextafter(knot, 0), "at": knot, "above": math.nextafter(knot, math.inf)}
            for side, lam in sides.items():
                yield case(
                    f"breakpoints/{side}-{name}{end}", "core", hunts, X, y, lam, fit_intercept=intercept
                )


def _knots(intercept: bool) -> Iterator[tuple]:
    X, y = regression("knots", 16, 5)
    yield "lambda-max", "an empty or nearly empty support", X, y, float(lambda_max(X, y, intercept))
    yield "textbook-entry", "a strict comparison where a column enters", *TEXTBOOK, 1.0
    X, y = backwards("one", [2, 0, -1, 0], [1, 1, -1, 0.5])
    yield "one-tight", "a zero coefficient whose correlation equals lam", X, y, 1.0
    X, y = backwards("all", [0, 3, 0, 0, 0], [-1, 1, 1, -1, 1])
    yield "all-tight", "several columns that reach the threshold together", X, y, 1.0
