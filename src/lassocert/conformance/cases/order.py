"""The same problems with rows and columns reordered. Each is judged against its own truth."""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, regression


def cases() -> Iterator[Case]:
    X, y = regression("order", 20, 7, mpq(1, 2))
    rows, columns = np.arange(20), np.arange(7)
    orders = {
        "original": (rows, columns),
        "rows-reversed": (rows[::-1], columns),
        "rows-sorted-by-y": (np.argsort(y, kind="stable"), columns),
        "columns-reversed": (rows, columns[::-1]),
        "both-shuffled": (rows * 7 % 20, (columns * 3 + 2) % 7),
    }
    hunts = "an answer that depends on the order of the rows or columns"
    for end, intercept in INTERCEPTS.items():
        for name, (down, across) in orders.items():
            yield case(
                f"order/{name}{end}",
                "core",
                hunts,
                X[down][:, across],
                y[down],
                0.25,
                fit_intercept=intercept,
            )
