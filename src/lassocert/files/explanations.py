"""Why coefficients from a file are not optimal: few digits, another problem, or a few values that are off."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lassocert.certificate.verdict import Certificate
from lassocert.files import results
from lassocert.files.other_problems import Support, other_problem
from lassocert.files.printed_digits import printed_digits
from lassocert.problem import Problem
from lassocert.problem.conventions import Convention
from lassocert.problem.restating import restate

FURTHEST = 5
LOOSE_TOL = 1e-5
"""About where solvers stop by default."""

_TIGHT_TOL = 1e-10
_NOT_SEARCHED = (
    "Other readings of the problem were not tried, as each takes passes over the file. Check --lam,"
    " --standardize and --convention."
)


@dataclass(frozen=True)
class Explanation:
    sentences: tuple[str, ...] = ()
    furthest: tuple[tuple[str, float, float], ...] = ()
    """A name, the given value and the optimal one, for the values whose error moves the fit most."""


def explain(
    problem: Problem, coef: np.ndarray, intercept: float, certificate: Certificate, convention: Convention
) -> Explanation:
    """Advice only: the verdict is the certificate's. Every claim of optimality in it is itself certified."""
    if certificate.verdict == "optimal":
        return Explanation()
    least = float(certificate.optimum.lo)
    needed = float(certificate.excess.hi) / least if least > 0 else math.inf
    looser = []
    if 0 < needed < 1e-2:
        looser.append(f"The answer counts as optimal with --tol {10 ** math.ceil(math.log10(needed)):.0e}.")
    if problem.is_streamed:
        return Explanation((*looser, _NOT_SEARCHED))
    given, sentences, furthest = np.append(coef, intercept), [], []
    only_rounded = False
    # An optimum that float64 cannot hold leaves less to say, and must not hide the verdict.
    with np.errstate(all="ignore"), suppress(ArithmeticError, RuntimeError, ValueError):
        best = _optimum(problem, convention)
        excess = float(certificate.excess)
        if math.isfinite(excess) and (printed := printed_digits(given)) is not None:
            only_rounded = printed.could_print(best)
            sentences.append(printed.sentence(problem, best, excess, only_rounded))
        furthest = _furthest(problem, given, best)
    if not only_rounded:
        tolerances = [certificate.tol] + [LOOSE_TOL] * (certificate.tol < LOOSE_TOL < needed / 100)
        if other := other_problem(problem, coef, intercept, convention, tolerances):
            return Explanation((other,))
    return Explanation((*sentences, *looser), () if only_rounded else tuple(furthest))


def _optimum(problem: Problem, convention: Convention) -> np.ndarray:
    """The coefficients, and then the intercept."""
    from lassocert.join import solve

    restated = restate(problem, convention)
    fit = solve(restated.problem, tol=_TIGHT_TOL)
    return fit.coef if restated.intercept_is_last else np.append(fit.coef, fit.intercept)


def _furthest(problem: Problem, given: np.ndarray, best: np.ndarray) -> list[tuple[str, float, float]]:
    columns = np.flatnonzero((given != best)[:-1])
    stats = Support.of(problem, columns)
    errors = (given - best)[columns]
    # The intercept is charged only with the shift that the coefficients' errors do not call for.
    shift = abs(given[-1] - best[-1])
    shift = min(shift, abs(given[-1] - best[-1] + stats.means @ errors))
    sizes = np.append(np.abs(errors) * stats.scales(problem.fit_intercept), shift)
    names = [*map(problem.column_name, columns.tolist()), results.INTERCEPT]
    places = [*columns, problem.p]
    order = [k for k in np.argsort(-sizes)[:FURTHEST] if sizes[k] > sizes.max() / 100]
    return [(names[k], float(given[places[k]]), float(best[places[k]])) for k in order]
