"""Problems whose solution can be written down."""

from collections.abc import Iterator

from gmpy2 import mpq

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import INTERCEPTS, TEXTBOOK, backwards, exact, hadamard


def cases() -> Iterator[Case]:
    for end, intercept in INTERCEPTS.items():
        for name, hunts, X, y, lam, options in _problems():
            yield case(
                f"closed-form/{name}{end}", "core", hunts, X, y, lam, fit_intercept=intercept, **options
            )


def _problems() -> Iterator[tuple]:
    for lam in (0.5, 1.2, 3):
        yield f"textbook-lam-{lam}", "a soft threshold at the wrong multiple of lam", *TEXTBOOK, lam, {}
    signs = hadamard(8)
    y = signs.dot(exact([3, -2, 1, -0.5, 0.25, 0, 1]))
    for name, norms in {"unit": [1] * 5, "long": [2, 3, 4, 5, 6], "mixed": [4, 0.25, 1, 3, 0.5]}.items():
        X = signs[:, :5] * exact(norms)
        yield f"orthogonal-{name}", "an update that assumes columns of unit norm", X, y, 0.75, {}
        hunts = "a ridge term with the wrong weight"
        yield f"orthogonal-{name}-elastic", hunts, X, y, 0.75, {"l1_ratio": 0.5}
    for name, sign in (("rising", 1), ("falling", -1)):
        hunts = "a lost sign, or an intercept left out of the update"
        yield f"one-feature-{name}", hunts, [[1], [2], [4], [5]], sign * exact([1, 3, 4, 8]), 0.5, {}
    chosen = {
        "sparse": ([2, 0, 0, -1, 0], [1, 0.5, -0.25, -1, 0]),
        "dense": ([1, -2, 3, -1, 2], [1, -1, 1, -1, 1]),
        "weak": ([4, 0, 0.125, 0, -0.125], [1, 0.875, 1, -0.875, -1]),
    }
    for name, (coef, slopes) in chosen.items():
        X, y = backwards(name, coef, exact(slopes) / 2)
        yield f"backwards-{name}", "a wrong support on correlated columns", X, y, mpq(1, 2), {}
