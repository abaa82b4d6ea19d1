"""Nearly dependent columns, up to a condition number of 1e15."""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import everyday, exact, hadamard, integers, ten_to


def cases() -> Iterator[Case]:
    left = hadamard(16)
    axis = exact([1, 2, -1, 3])
    right = exact(np.eye(4)) - 2 * np.outer(axis, axis) / axis.dot(axis)  # A reflection, so orthogonal.
    target = left[:, :5].dot(exact([2, -1, 1, 1, 0.5]))
    for power in (2, 4, 6, 8, 10, 12, 15):
        spectrum = exact([ten_to(-(power * k // 3)) for k in range(4)])
        X = (left[:, :4] * spectrum).dot(right)
        lams = {"large": mpq(1, 8), "middle": spectrum[2] / 8, "small": spectrum[3] / 8}
        for name, lam in lams.items():
            hunts = (
                "slow progress taken for convergence, or normal equations that square the condition number"
            )
            yield case(f"conditioning/spectrum-1e{power}-{name}-lam", "robust", hunts, X, target, lam)
    X, y, lam = everyday()
    for power in (2, 5, 8, 11, 14):
        twin = X[:, 0] + integers("twin", 4, 16) * ten_to(-power)
        hunts = "a pivot threshold that takes a near copy for a copy"
        design = np.column_stack([X, twin])
        yield case(f"conditioning/near-copy-1e-{power}", "robust", hunts, design, y, lam)
    for p in (4, 8):
        hunts, y = "a loss of digits on a classic ill-conditioned design", integers("classic", 9, 12)
        hilbert = [[mpq(1, i + j + 1) for j in range(p)] for i in range(12)]
        yield case(f"conditioning/hilbert-{p}", "robust", hunts, hilbert, y, ten_to(-p), fit_intercept=False)
        powers = [[i**j for j in range(1, p + 1)] for i in range(1, 13)]
        yield case(f"conditioning/powers-{p}", "robust", hunts, powers, y, mpq(1, 100))
