"""How finely values were printed, and what that rounding can cost."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from lassocert.files.other_problems import Support
from lassocert.problem import Problem

MOST_DIGITS = 12
"""More than these cannot matter at any tolerance that float64 can meet."""


@dataclass(frozen=True, eq=False)
class Printed:
    values: np.ndarray
    """The coefficients, and then the intercept."""
    half_units: np.ndarray
    """The most that printing can have moved each."""
    precision: str

    def could_print(self, optimum: np.ndarray) -> bool:
        return bool((np.abs(self.values - optimum) <= 1.01 * self.half_units).all())

    def cost(self, problem: Problem, optimum: np.ndarray) -> float:
        """The most excess that rounding `optimum` can cause.

        Rounding changes no sign and keeps zeros, so the linear terms vanish, and by the triangle inequality
        the excess is at most ((h_0 + sum_j h_j rms(x_j))^2 + sum_j ridge_j h_j^2) / 2.
        """
        columns = np.flatnonzero(optimum[:-1])
        stats, steps = Support.of(problem, columns), self.half_units[columns]
        fit = problem.fit_intercept * self.half_units[-1] + steps @ stats.scales(centred=False)
        scales = stats.scales(problem.fit_intercept) if problem.standardize else 1.0
        ridge = float(problem.lam * (1 - problem.l1_ratio)) * (stats.factors @ (scales * steps) ** 2)
        return float(fit**2 + ridge) / 2

    def sentence(self, problem: Problem, optimum: np.ndarray, excess: float, only_rounded: bool) -> str:
        start, advice = f"The values have only {self.precision}.", "Export them with 17 significant digits."
        if only_rounded:
            return f"{start} They are the optimum, so rounded: that explains all of the excess. {advice}"
        cost = self.cost(problem, optimum)
        if cost >= excess:
            share = "which could be all of the excess, but they are not the optimum so rounded"
        else:
            share = "under 1% of it" if cost < excess / 100 else f"{cost / excess:.0%} of it"
        return f"{start} Such rounding explains an excess of at most {cost:.2g}, {share}."


def printed_digits(values: np.ndarray) -> Printed | None:
    """None if they look unrounded.

    Under a fixed number of decimals the largest value has the most digits, and under a fixed number of digits
    the smallest has the most decimals. So the coarser of the two readings is the true one for each value.
    """
    places = np.flatnonzero(values)
    decimals = [Decimal(repr(value)) for value in values[places].tolist()]
    shapes = [
        ("".join(map(str, number.as_tuple().digits)).rstrip("0"), number.adjusted()) for number in decimals
    ]
    digits = max((len(shown) for shown, _ in shapes), default=MOST_DIGITS + 1)
    if digits > MOST_DIGITS:
        return None
    finest = min(0, *(leading - len(shown) + 1 for shown, leading in shapes))
    last_places = np.full(len(values), float(finest))
    last_places[places] = [max(finest, leading - digits + 1) for _, leading in shapes]
    fixed = sum(leading - len(shown) + 1 == finest for shown, leading in shapes)
    significant = sum(len(shown) == digits for shown, _ in shapes)
    count, unit = (-finest, "decimal") if fixed > significant else (digits, "significant digit")
    return Printed(values, 10.0**last_places / 2, f"{count} {unit}{'s' * (count != 1)}")
