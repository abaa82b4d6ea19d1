"""The solution at each of many values of lam."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lassocert import join
from lassocert.certificate.verdict import Certificate
from lassocert.paths.grid import lam_grid, largest_first
from lassocert.problem import Problem
from lassocert.solvers.fit import Fit
from lassocert.support.progress import with_progress


@dataclass(frozen=True, eq=False, repr=False)
class SolutionPath:
    """One certified fit for each of `lams`."""

    lams: np.ndarray
    fits: tuple[Fit, ...]
    feature_names: Sequence[str] | None

    @cached_property
    def coefs(self) -> np.ndarray:
        """One row for each lam."""
        return np.array([certificate.coef for certificate in self.certificates])

    @property
    def intercepts(self) -> np.ndarray:
        return np.array([fit.intercept for fit in self.fits])

    @property
    def certificates(self) -> tuple[Certificate, ...]:
        return tuple(fit.certificate for fit in self.fits)

    @property
    def beyond_float64(self) -> bool:
        """Whether any fit was refined in higher precision."""
        return any(fit.beyond_float64 for fit in self.fits)

    def __len__(self) -> int:
        return len(self.fits)

    def __getitem__(self, index: int) -> Fit:
        return self.fits[index]

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.fits)

    def __repr__(self) -> str:
        sizes = [np.count_nonzero(certificate.coef) for certificate in self.certificates]
        return (
            f"SolutionPath({len(self)} certified fits, "
            f"lam from {float(self.lams[0]):.4g} to {float(self.lams[-1]):.4g}, "
            f"{min(sizes)} to {max(sizes)} non-zeros{', refined beyond float64' * self.beyond_float64})"
        )


def solve_path(
    problem: Problem,
    lams: Any = None,
    *,
    count: int = 100,
    min_ratio: float = 1e-3,
    method: str = "auto",
    tol: float = 1e-8,
    progress: bool | None = None,
) -> SolutionPath:
    """Solve and certify `problem` at each of `lams`, which replace its own lam and may come in any order.

    Without `lams`, take `count` log-spaced values, from the least lam at which every penalised coefficient is
    zero down to `min_ratio` of it. By default a slow run shows progress in a terminal or a notebook.
    """
    grid = lam_grid(problem, lams, count, min_ratio)
    order = largest_first(grid)
    solving = join.solve_each(problem, grid[order].tolist(), method, tol)
    fits = list(with_progress(solving, len(grid), "Path", progress))
    return SolutionPath(grid, tuple(fits[rank] for rank in np.argsort(order)), problem.feature_names)
