"""The ends of float64's range: squares that overflow or vanish, and answers that do not fit."""

import sys
from collections.abc import Iterator

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import everyday, exact, ten_to


def cases() -> Iterator[Case]:
    for name, hunts, X, y, lam, options in _problems():
        yield case(f"overflow/{name}", "extreme", hunts, X, y, lam, **options)


def _problems() -> Iterator[tuple]:
    X, y, lam = everyday()
    for power in (-300, -160, 160, 300):
        unit, hunts = ten_to(power), f"a sum of squares that {'overflows' if power > 0 else 'underflows'}"
        yield f"y-1e{power}", hunts, X, y * unit, lam * unit, {}
        yield f"X-1e{power}", hunts, X * unit, y, lam * unit, {}
        yield f"standardized-1e{power}", hunts, X * unit, y, lam, {"standardize": True}
    for power in (-150, 150):
        unit = ten_to(power)
        yield f"both-1e{power}", "a squared gradient out of range", X * unit, y * unit, lam * unit**2, {}
    for power in (-307, 307):
        weights = [ten_to(power) * (1 + row % 3) for row in range(len(y))]
        yield f"weights-1e{power}", "a sum of weights out of range", X, y, lam, {"sample_weight": weights}
    huge, tiny = ten_to(200), ten_to(-200)
    mixed = X * exact([huge, tiny, 1, 1])
    yield "mixed-columns", "one rescaling for columns at both ends of the range", mixed, y, lam * tiny, {}
    yield "subnormal-y", "flushing subnormal numbers to zero", X, y * ten_to(-310), lam * ten_to(-310), {}
    yield "largest-lam", "n times lam overflows", X, y, sys.float_info.max, {}
    yield "largest-lam-elastic", "infinity times zero", X, y, sys.float_info.max, {"l1_ratio": 0.5}
    yield "smallest-lam", "a division by lam overflows", X, y, 5e-324, {}
    hunts = "a silent answer where the true one overflows"
    yield "coef-overflows", hunts, X * tiny, y * huge, lam, {}
    yield "coef-overflows-no-intercept", hunts, X * tiny, y * huge, lam, {"fit_intercept": False}
    yield "intercept-overflows", hunts, X + ten_to(10), y * ten_to(300), lam * ten_to(300), {}
    yield "coef-underflows", "NaN where the true answer rounds to zero", X * huge, y * tiny, lam, {}
