"""Approximate solvers for a support's scaled Hessian, each with a proved bound on its least eigenvalue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import rationals
from lassocert.certificate.exact_products import objects
from lassocert.certificate.surds import power_of_two, rational
from lassocert.reference import limits
from lassocert.reference.floats import EPSILON, FloatView
from lassocert.reference.scaled import Scaled, nearest_floats, root_exponent

_BALL_BITS = (320, 1280)
_WIDEST_BALL = power_of_two(-16)


@dataclass(frozen=True)
class Factor:
    solve: Callable[[np.ndarray], np.ndarray]
    """From a vector of `mpq` to another."""
    least_eigenvalue: mpq
    """A positive lower bound."""
    name: str


def factorise(scaled: Scaled, floats: FloatView, support: np.ndarray) -> Factor | None:
    """None if the columns are dependent, or too nearly so."""
    if factor := _float_factor(*floats.hessian(support)):
        return factor
    limits.require_hard_support(len(support))
    return next(filter(None, (_ball_factor(scaled.hessian(support), bits) for bits in _BALL_BITS)), None)


def _float_factor(matrix: np.ndarray, error: float) -> Factor | None:
    """For any L, with A the true matrix: A - shift I = L L' + E, so its eigenvalues are >= shift - |E|."""
    from scipy.linalg import cho_solve

    size = len(matrix)
    rounding = (size + 16) * EPSILON
    shift = 8 * (error + rounding * float(matrix.trace()))
    if not 0 < shift < 1:
        return None
    shifted = matrix - shift * np.eye(size)
    try:
        witness, root = np.linalg.cholesky(shifted), np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return None
    with np.errstate(under="ignore"):
        mismatch = 2 * np.linalg.norm(shifted - witness @ witness.T) + rounding * np.square(witness).sum()
    if not error + mismatch + EPSILON < shift / 2:
        return None

    def solve(vector: np.ndarray) -> np.ndarray:
        unit = power_of_two(root_exponent(abs(vector).max() ** 2))
        solution = cho_solve((root.T, False), nearest_floats(vector / unit), check_finite=False)
        # A common last place keeps the exact products short.
        place = int(np.frexp(abs(solution).max())[1]) - 53
        with np.errstate(under="ignore"):
            return rationals(np.rint(np.ldexp(solution, -place))) * (unit * power_of_two(place))

    return Factor(solve, rational(shift / 4), "a float64 factorisation")


def _ball_factor(matrix: np.ndarray, bits: int) -> Factor | None:
    """A semidefinite matrix with an inverse is definite, and 1 / trace(inverse) is at most any eigenvalue."""
    from flint import ctx

    inverse = ball_inverse(matrix, bits)
    if inverse is None:
        return None
    diagonal = [inverse[j, j] for j in range(len(matrix))]
    if not all(
        entry.is_finite() and dyadic(entry.rad()) < dyadic(entry.mid()) * _WIDEST_BALL for entry in diagonal
    ):
        return None
    trace = sum(dyadic(entry.mid()) + dyadic(entry.rad()) for entry in diagonal)
    middle = inverse.mid()

    def solve(vector: np.ndarray) -> np.ndarray:
        with ctx.workprec(bits):
            return objects(dyadic(entry.mid()) for entry in (middle * _balls(vector[:, None])).entries())

    return Factor(solve, 1 / trace, f"a {bits}-bit ball inverse")


def ball_inverse(matrix: np.ndarray, bits: int) -> Any:
    """An `arb_mat` that holds the inverse of a rational matrix, or None."""
    from flint import ctx

    with ctx.workprec(bits):
        try:
            return _balls(matrix).inv()
        except ZeroDivisionError:
            return None


def dyadic(exact_ball: Any) -> mpq:
    mantissa, exponent = exact_ball.man_exp()
    return int(mantissa) * power_of_two(int(exponent))


def _balls(matrix: np.ndarray) -> Any:
    from flint import arb, arb_mat

    return arb_mat([[arb(int(entry.numerator)) / int(entry.denominator) for entry in row] for row in matrix])
