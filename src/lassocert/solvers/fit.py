"""What a solve returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lassocert.certificate.verdict import Certificate
from lassocert.problem.inputs import Scalar


@dataclass(frozen=True, eq=False)
class Trace:
    """One entry for each iteration, from the starting point on. `gap` bounds the excess from above."""

    iteration: np.ndarray
    coef: np.ndarray
    objective: np.ndarray
    gap: np.ndarray

    @classmethod
    def of(cls, certificates: list[Certificate]) -> "Trace":
        return cls(
            np.arange(len(certificates)),
            np.array([certificate.coef for certificate in certificates]),
            np.array([float(certificate.objective) for certificate in certificates]),
            np.array([float(certificate.excess.hi) for certificate in certificates]),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A solution in the original units, proved optimal by its `certificate`."""

    certificate: Certificate
    lam: Scalar
    spreads: np.ndarray
    """s_j: each column's weighted RMS, centred when there is an intercept."""
    feature_names: Sequence[str] | None
    iterations: int
    beyond_float64: bool = False
    """Whether it took higher precision to find or prove this answer."""
    trace: Trace | None = None

    @cached_property
    def coef(self) -> np.ndarray:
        return self.certificate.coef.copy()

    @property
    def intercept(self) -> float:
        return self.certificate.intercept

    @property
    def standardized_coef(self) -> np.ndarray:
        """s_j b_j, the coefficients of the standardised columns."""
        return self.coef * self.spreads

    def __repr__(self) -> str:
        precision = ", refined beyond float64" if self.beyond_float64 else ""
        return (
            f"Fit(lam={self.lam}, {np.count_nonzero(self.coef)} of {len(self.coef)} coefficients non-zero, "
            f"intercept={self.intercept:.6g}, {self.certificate.verdict}{precision})"
        )
