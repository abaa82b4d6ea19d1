"""The true coefficients, and an answer's errors. The argument is in reference/solution-sets.md."""

import html
import math
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np

from lassocert import join
from lassocert.certificate.enclosure import Enclosure
from lassocert.certificate.surds import rational
from lassocert.problem import Problem, inputs
from lassocert.reference.result import bits_for
from lassocert.reference.solution_set import SolutionSet

_SHOWN_ROWS = 20
_HEADINGS = ("", "answer", "truth", "error at most", "digits", "sign")
_CELL_STYLE = 'style="text-align:right;padding:0.2em 0.6em"'
_TRUE_SIGN = {-1: "negative", 0: "0", 1: "positive"}


def solution_set(problem: Problem, digits: int = 50) -> SolutionSet:
    """Whether the solution is unique; if not, the tied columns, their ranges and two witnesses."""
    return SolutionSet.around(problem, join.solve_reference(problem, digits))


@dataclass(frozen=True, eq=False, repr=False)
class CoefficientErrors:
    """Proved facts about each coefficient of an answer. Errors are from the nearest solution."""

    names: tuple[str, ...]
    coef: np.ndarray
    intercept: Any
    truth: np.ndarray
    """The nearest solution, as mpmath numbers."""
    true_intercept: mpmath.mpf
    unique: bool
    bounds: np.ndarray
    """|coef - truth| is at most this."""
    intercept_bound: float
    digits: np.ndarray
    """-log10(|coef - truth| / |truth|) is at least this: 0 if no digit is right, infinite if exact."""
    intercept_digits: float
    signs_proved: np.ndarray
    """The coefficient is not 0, and every solution has its sign."""
    zeros_proved: np.ndarray
    """The coefficient is 0, as it is in every solution."""
    signs_wrong: np.ndarray
    """No solution has the coefficient's sign, counting 0 as a sign."""

    def _summary(self) -> list[str]:
        zeros, wrong = int(np.count_nonzero(self.coef == 0)), int(self.signs_wrong.sum())
        fewest = self.digits.min()
        extremes = {
            math.inf: "every coefficient is exact",
            0: "no correct digit is proved in some coefficient",
        }
        lines = [
            extremes.get(fewest, f"at least {fewest:.1f} correct digits in every coefficient"),
            f"proved: {self.signs_proved.sum()} of {len(self.coef) - zeros} signs and"
            f" {self.zeros_proved.sum()} of {zeros} zeros; wrong: {wrong}",
        ]
        return lines + ["the solution is not unique: errors are from the nearest one"] * (not self.unique)

    def _table(self) -> tuple[list[tuple[str, ...]], list[str]]:
        """The worst columns, in their own order; and a note on the rest."""
        listed = np.flatnonzero(~self.zeros_proved).tolist()
        worst = sorted(listed, key=lambda j: (not self.signs_wrong[j], self.digits[j]))[:_SHOWN_ROWS]
        rows = [
            (
                self.names[j],
                *_cells(self.coef[j], self.truth[j], self.bounds[j], self.digits[j]),
                self._sign(j),
            )
            for j in sorted(worst)
        ]
        if self.intercept or self.true_intercept:
            cells = _cells(self.intercept, self.true_intercept, self.intercept_bound, self.intercept_digits)
            rows.append(("intercept", *cells, ""))
        hidden = len(listed) - len(worst)
        return rows, [f"and {hidden} more, with no fewer digits"] * bool(hidden)

    def _sign(self, j: int) -> str:
        if self.signs_wrong[j]:
            return f"wrong: should be {_TRUE_SIGN[int(mpmath.sign(self.truth[j]))]}"
        return "proved" if self.signs_proved[j] else "differs between solutions"

    def __repr__(self) -> str:
        rows, notes = self._table()
        table = [_HEADINGS, *rows] if rows else []
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(format, row, map("{}{}".format, "<>>>><", widths))).rstrip() for row in table]
        return "\n  ".join([*self._summary(), *lines, *notes])

    def _repr_html_(self) -> str:
        rows, notes = self._table()
        headline, *details = self._summary()
        body = "".join(
            "<tr>" + "".join(f"<{tag} {_CELL_STYLE}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, row in [("th", _HEADINGS), *(("td", row) for row in rows)]
        )
        summary = "<br>".join([f"<strong>{headline}</strong>", *details])
        return f"<p>{summary}</p><table>{body}</table>" + "".join(f"<p>{note}</p>" for note in notes)


def coefficient_errors(
    problem: Problem, coef: Any, intercept: Any = 0.0, digits: int = 50
) -> CoefficientErrors:
    """Bound each coefficient's error against a truth proved to `digits` digits, and judge its sign."""
    coef, intercept = (
        inputs.as_vector(coef, "coef", problem.p, "column"),
        inputs.as_scalar(intercept, "intercept"),
    )
    solutions = solution_set(problem, digits)
    nearest, bits = solutions.nearest_bounds(coef), bits_for(digits)
    bounds, correct = np.array([_error(b, true, bits) for b, true in zip(coef, nearest.coef, strict=True)]).T
    intercept_bound, intercept_digits = _error(intercept, nearest.intercept, bits)
    signs = np.sign(coef).astype(int)
    least, greatest = np.array([[_sign_of(end) for end in ends] for ends in solutions.ranges]).T
    always = (least == signs) & (signs == greatest)
    return CoefficientErrors(
        names=tuple(map(problem.column_name, range(problem.p))),
        coef=coef,
        intercept=intercept,
        truth=np.array([true.mid for true in nearest.coef], dtype=object),
        true_intercept=nearest.intercept.mid,
        unique=solutions.unique,
        bounds=bounds,
        intercept_bound=intercept_bound,
        digits=correct,
        intercept_digits=intercept_digits,
        signs_proved=always & (signs != 0),
        zeros_proved=always & (signs == 0),
        signs_wrong=(signs < least) | (signs > greatest),
    )


def _sign_of(value: mpmath.mpf) -> int:
    return (1 if value > 0 else -1) if value else 0


def _error(value: Any, truth: Enclosure, bits: int) -> tuple[float, float]:
    """The error rounded up to a float, and the log relative error rounded down to a tenth."""
    if not (value or truth.lo or truth.hi) or not (error := abs(Enclosure.of(value, bits) - truth).hi):
        return 0.0, math.inf
    bound = float(error)
    bound = bound if bound >= error else math.nextafter(bound, math.inf)
    ratio = rational(abs(truth).lo) / rational(error)
    if ratio <= 1:
        return bound, 0.0
    logarithm = math.log10(int(ratio.numerator)) - math.log10(int(ratio.denominator))
    return bound, max(math.floor(10 * logarithm - 1e-6), 0) / 10  # The margin covers log10's rounding.


def _cells(value: Any, truth: mpmath.mpf, bound: float, digits: float) -> tuple[str, ...]:
    numbers = (mpmath.nstr(number, 12).removesuffix(".0") for number in (Enclosure.of(value).mid, truth))
    upper = Enclosure.of(float(bound)).text(2)[:-1].split()[1]
    return *numbers, upper, "exact" if math.isinf(digits) else f"{digits:.1f}"
