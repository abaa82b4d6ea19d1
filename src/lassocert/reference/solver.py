"""Search at rising precision until a proof accepts what was found."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lassocert.certificate.exact import ExactView, rationals
from lassocert.certificate.exact_products import objects
from lassocert.problem import Problem, inputs
from lassocert.problem.streams import ExactLimitError
from lassocert.reference import limits
from lassocert.reference.enclosing import Failure, prove_by_enclosure
from lassocert.reference.exact_kkt import prove_exactly
from lassocert.reference.floats import FloatView
from lassocert.reference.proof import Proof
from lassocert.reference.result import Reference, bits_for, rounding_floor
from lassocert.reference.scaled import Scaled
from lassocert.reference.search import (
    CANCELLED_BITS,
    FLOAT64,
    Arithmetic,
    Point,
    mpfr_arithmetic,
    mpmath_arithmetic,
    search,
)
from lassocert.reference.uniqueness import is_unique

_FIRST_BITS = 256
_ALWAYS_EXACT = 10
"""Up to this many non-zeros the exact proof is the quicker one."""
_CANCELLATION = 64
_ORIGIN = Point(np.empty(0, np.intp), objects([]))


def solve_reference(problem: Problem, digits: int = 50, guess: Any = None) -> Reference:
    """A solution with `digits` proved digits. A `guess` at the coefficients only saves time."""
    check_limits(problem, digits)
    start = _start(problem, guess)
    scaled = Scaled(ExactView(problem))
    floats = FloatView(scaled)

    def solve_from(point: Point) -> Reference:
        return _solve(scaled, floats, _candidates(scaled, floats, point), int(digits))

    found = solve_from(start)
    if found.unique or not len(start.support) or not _cancels(scaled, found):
        return found
    # Unpenalised columns can cancel at no cost, as can a mean and the intercept. A guess must not buy itself
    # a higher floor that way.
    return min(solve_from(_ORIGIN), found, key=lambda reference: reference.floor.hi)


def solve_mpmath(problem: Problem, digits: int = 50) -> Reference:
    """The slow cross-check: a search in mpmath numbers and an exact proof, with no BLAS, FLINT or guess."""
    check_limits(problem, digits)
    limits.require_within(problem.n * problem.p, limits.MPMATH_ENTRIES, "entries of X in solve_mpmath")
    scaled = Scaled(ExactView(problem, plain=True))
    floats = FloatView(scaled)
    return _solve(scaled, floats, _rising(scaled, floats, _ORIGIN, mpmath_arithmetic), int(digits))


def check_limits(problem: Problem, digits: int) -> None:
    """Refuse a job that is too large before any work, a guess included, is spent on it."""
    if isinstance(digits, bool) or not isinstance(digits, numbers.Integral) or digits < 1:
        raise ValueError(f"digits is {digits!r}; it must be a whole number, at least 1")
    limits.require_within(int(digits), limits.DIGITS, "digits")
    limits.require_within(problem.X.size, limits.ENTRIES, "stored entries of X")
    if not (problem.positive or (problem.lam and problem.l1_ratio)):
        # Without an l1 term nothing makes the solution sparse.
        count = problem.p if problem.lam else min(problem.n, problem.p)
        limits.require_within(count, limits.SUPPORT, "non-zero coefficients")


def _start(problem: Problem, guess: Any) -> Point:
    if guess is None:
        return _ORIGIN
    values = inputs.as_vector(guess, "guess", problem.p, "column")
    support = np.flatnonzero(values > 0 if problem.positive else values)
    limits.require_within(len(support), limits.SUPPORT, "non-zero coefficients")
    return Point(support, rationals(values[support]))


def _candidates(scaled: Scaled, floats: FloatView, start: Point) -> Iterator[Point]:
    view = scaled.view
    if min(view.n, view.p) > _ALWAYS_EXACT:
        found = search(scaled, floats, start, FLOAT64)
        yield found
        if len(start.support):  # At a tiny lam, float64 can spoil a guess that had the right signs.
            yield start
        start = min(found, start, key=lambda point: view.profiled_objective(point.values, point.support))
    yield from _rising(scaled, floats, start, mpfr_arithmetic)


def _rising(
    scaled: Scaled, floats: FloatView, point: Point, arithmetic: Callable[[int], Arithmetic]
) -> Iterator[Point]:
    bits = _FIRST_BITS
    while bits <= limits.BITS:
        point = search(scaled, floats, point, arithmetic(bits))
        yield point
        bits *= 4


def _solve(scaled: Scaled, floats: FloatView, candidates: Iterator[Point], digits: int) -> Reference:
    view, bits, refuted = scaled.view, bits_for(digits), set()
    for point in candidates:
        signs = point.signs(view.p)
        if signs.tobytes() not in refuted and (proof := prove(scaled, floats, signs, bits)):
            signs = Point(proof.support, objects(lo for lo, _ in proof.coef)).signs(view.p)
            signs.flags.writeable = False
            unique = is_unique(view, signs, proof)
            floor = rounding_floor(view, floats, proof, bits)
            return Reference(digits, unique, signs, view.problem.feature_names, proof, floor)
        refuted.add(signs.tobytes())
    raise ExactLimitError(f"the reference is limited to {limits.BITS:,} bits; this problem needs more")


def prove(scaled: Scaled, floats: FloatView, signs: np.ndarray, bits: int) -> Proof | None:
    """None if these are not the signs of a solution on independent columns."""
    view = scaled.view
    # With `standardize` the exact proof passes over the rows once for each square root.
    most_exact = 0 if view.problem.standardize and not view.is_small else _ALWAYS_EXACT
    if np.count_nonzero(signs) > most_exact and not view.plain:
        outcome = prove_by_enclosure(scaled, floats, signs, bits)
        if outcome is not Failure.UNDECIDED:
            return outcome if isinstance(outcome, Proof) else None
    return prove_exactly(scaled, floats, signs, bits)


def _cancels(scaled: Scaled, reference: Reference) -> bool:
    support = np.flatnonzero(reference.signs)
    sizes = abs(rationals([reference.coef[j] for j in support]))
    if sizes.dot(abs(scaled.view.means(support))) > 2**CANCELLED_BITS * scaled.y_unit:
        return True
    is_penalised = all(scaled.view.thresholds(support))
    return not is_penalised and sizes.dot(scaled.units(support)) > _CANCELLATION * scaled.y_unit
