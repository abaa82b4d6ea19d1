"""Finding the nearby problem that given coefficients do solve: another convention, option or lam."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from lassocert.conformance.screen import Screen, column_variances
from lassocert.problem import Problem
from lassocert.problem.conventions import Convention, every_convention
from lassocert.problem.reading import Reading

_MOST_TO_PROVE = 3
_SHORT_DIGITS = (1, 2, 3, 4, 6, 9)
_VALUES_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class Support:
    """Weighted statistics of some columns, in plain floats."""

    means: np.ndarray
    variances: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, problem: Problem, columns: np.ndarray) -> "Support":
        weights = _weights(problem)
        means, variances = np.zeros(len(columns)), np.zeros(len(columns))
        step = max(1, _VALUES_AT_ONCE // problem.n)
        for part in (slice(start, start + step) for start in range(0, len(columns), step)):
            block = problem.X[:, columns[part]]
            means[part] = block.T @ weights
            variances[part] = column_variances(block, weights, means[part])
        factors = np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor
        return cls(means, variances, factors[columns].astype(float))

    def scales(self, centred: bool) -> np.ndarray:
        return np.sqrt(self.variances + (0 if centred else self.means**2))


def other_problem(
    problem: Problem, coef: np.ndarray, intercept: float, convention: Convention, tolerances: Sequence[float]
) -> str | None:
    """A sentence with flags under which the answer is proved optimal, at one of `tolerances`."""
    variants = list(_variants(problem, coef, intercept))
    for tol in tolerances:
        at = "" if tol == tolerances[0] else f" --tol {tol:g}"
        for variant, meaning, flags in variants[1:]:
            if _is_optimal(Screen(variant, coef, intercept), convention, tol):
                return f"These coefficients are optimal {meaning}: {flags}{at and ' and' + at}."
        if found := other_convention(problem, coef, intercept, tol):
            return (
                f"These coefficients are optimal for the problem with {found.description}:"
                f" use --convention {found}{at}."
            )
        for variant, meaning, flags in variants:
            for fit_ratio in (False, True):
                if words := _other_penalty(variant, coef, intercept, convention, tol, fit_ratio):
                    both = f", {meaning}: {flags}, and" if flags else ":"
                    return f"These coefficients are optimal for another penalty{both} use {words}{at}."
    return None


def other_convention(problem: Problem, coef: np.ndarray, intercept: float, tol: float) -> Convention | None:
    """One that is not the canonical one, and under which this answer is proved optimal."""
    screen = Screen(problem, coef, intercept)
    distinct = dict.fromkeys(filter(None, map(screen.reading.effective, every_convention())))
    likeliest = sorted(distinct, key=screen.violation)[:_MOST_TO_PROVE]
    return next((convention for convention in likeliest if _is_optimal(screen, convention, tol)), None)


def _variants(problem: Problem, coef: np.ndarray, intercept: float) -> Iterator[tuple[Problem, str, str]]:
    yield problem, "", ""
    if problem.standardize:
        yield replace(problem, standardize=False), "without standardisation", "leave out --standardize"
    else:
        yield replace(problem, standardize=True), "with standardised columns", "add --standardize"
    if problem.fit_intercept and not intercept:
        yield replace(problem, fit_intercept=False), "without an intercept", "add --no-intercept"
    if problem.positive:
        yield replace(problem, positive=False), "when they may be negative", "leave out --positive"
    elif coef.min() >= 0 and coef.any():
        yield replace(problem, positive=True), "when none may be negative", "add --positive"
    if problem.sample_weight is not None:
        yield replace(problem, sample_weight=None), "without weights", "leave out the weights"


def _other_penalty(
    problem: Problem, coef: np.ndarray, intercept: float, convention: Convention, tol: float, fit_ratio: bool
) -> str | None:
    """The flags for the lam, and with `fit_ratio` the l1_ratio, in as few digits as keep the proof."""
    with np.errstate(all="ignore"), suppress(ValueError, ArithmeticError):
        lam, ratio = _implied_penalty(problem, coef, intercept, convention, fit_ratio)

        def holds(lam: float, ratio: float) -> bool:
            other = replace(problem, lam=lam, l1_ratio=ratio) if fit_ratio else problem.with_lam(lam)
            return _is_optimal(Screen(other, coef, intercept), convention, tol)

        if holds(lam, ratio):
            shorter = ((float(f"{lam:.{d}g}"), float(f"{ratio:.{d}g}")) for d in _SHORT_DIGITS)
            lam, ratio = next((pair for pair in shorter if holds(*pair)), (lam, ratio))
            return f"--lam {lam!r}" + f" --l1-ratio {ratio!r}" * fit_ratio + " or more" * (not coef.any())
    return None


def _implied_penalty(
    problem: Problem, coef: np.ndarray, intercept: float, convention: Convention, fit_ratio: bool
) -> tuple[float, float]:
    """At an optimum, g_j = f_j (l1 s_j sign(b_j) + l2 s_j^2 b_j) wherever b_j is not 0. Fit that."""
    ratio, reading = float(problem.l1_ratio), Reading(problem)
    columns = np.flatnonzero(coef)
    if len(columns) < 3 * fit_ratio:
        raise ValueError("too few coefficients to tell two strengths apart")
    l1, l2, _ = map(float, reading.multipliers(convention))
    if not len(columns):
        from lassocert.join import lambda_max

        return lambda_max(problem) / l1, ratio
    weights, stats = _weights(problem), Support.of(problem, columns)
    residual = problem.y - intercept - problem.X @ coef
    residual -= problem.fit_intercept * (weights @ residual)
    slopes = (problem.X.T @ (weights * residual))[columns]
    spreads = stats.scales(problem.fit_intercept or "centred-sd" in convention)
    scales = spreads if reading.standardizes(convention) else np.ones(len(columns))
    terms = stats.factors * np.array([l1 * scales * np.sign(coef[columns]), l2 * scales**2 * coef[columns]])
    terms = terms if fit_ratio else np.array([[ratio, 1 - ratio]]) @ terms
    design = np.asarray_chkfinite(np.vstack([terms, slopes]) / spreads).T
    strengths = np.maximum(np.linalg.lstsq(design[:, :-1], design[:, -1])[0], 0)
    return float(strengths.sum()), float(strengths[0] / strengths.sum()) if fit_ratio else ratio


def _is_optimal(screen: Screen, convention: Convention, tol: float) -> bool:
    from lassocert.join import certify

    # A violation v costs at least about v^2 P0 in the objective, so a large one is not worth a proof.
    if screen.violation(convention) > 2 * np.sqrt(tol) + 1e-6:
        return False
    try:
        found = certify(screen.reading.problem, screen.coef, screen.intercept, tol, convention=convention)
    except (ValueError, ArithmeticError, RuntimeError):  # That problem is undefined here, or out of reach.
        return False
    return found.verdict == "optimal"


def _weights(problem: Problem) -> np.ndarray:
    weights = np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight
    return weights / weights.sum()
