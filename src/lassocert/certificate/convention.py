"""Certifying an answer to a problem that is stated under another convention."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from lassocert.certificate.enclosure import ZERO, Enclosure
from lassocert.certificate.verdict import Certificate, PointBounds
from lassocert.problem import Problem
from lassocert.problem.conventions import Convention
from lassocert.problem.restating import Restated, restate

Certify = Callable[[Problem, Any, Any, float], Certificate]


def certify_under(
    convention: Convention, certify: Certify, problem: Problem, coef: Any, intercept: Any, tol: float
) -> Certificate:
    """Certify the canonical problem that `problem` means, then allow for whatever restating it rounded."""
    for rounded in (True, False):
        restated = restate(problem, convention, rounded=rounded)
        found = certify(restated.problem, *restated.point(coef, intercept), tol)
        certificate = _widened(found, restated)
        if certificate.verdict != "undecided" or found.verdict == "undecided":
            break
    proof = f"{certificate.proof}; under the convention {convention}"
    if restated.error:
        proof += f", with the rounding of its penalty ({float(restated.error):.0e}) enclosed"
    if restated.intercept_is_last:
        return replace(certificate, coef=found.coef[:-1], intercept=found.coef[-1], proof=proof)
    return replace(certificate, proof=proof)


def _widened(certificate: Certificate, restated: Restated) -> Certificate:
    """Every term is non-negative and within a factor `scale (1 +- e)` of the restated one, at every point.

    So the objective is within that factor, and so is its least value. A violation moves by at most e
    times the penalty's slope. The floor is a part of the tolerance and not a claim; it is that of the
    restated problem.
    """
    scale, error = Enclosure.of(restated.scale), restated.error
    factor = scale * (Enclosure.of(1) + _either_way(error))
    slack = _either_way(error * _steepest_inexact_term(restated, certificate.coef) if error else error)

    def violation(size: Enclosure) -> Enclosure:
        return (scale * (size + slack)).maximum(ZERO)

    worst = tuple(each._replace(size=violation(each.size)) for each in certificate.worst_columns)
    point = PointBounds(certificate.objective * factor, violation(certificate.kkt), worst)
    floor = certificate.floor * scale.sqrt()
    return replace(certificate, point=point, optimum=certificate.optimum * factor, floor=floor)


def _steepest_inexact_term(restated: Restated, coef: np.ndarray) -> Fraction:
    """A bound on any slope of the penalty: s_j <= 2 max |x_ij|, and a ridge row weighs under 1."""
    problem = restated.problem
    scale = 2 * Fraction(_largest(problem.X)) if problem.standardize else 1
    factor = 1 if problem.penalty_factor is None else Fraction(_largest(problem.penalty_factor))
    size = Fraction(_largest(coef))
    return Fraction(problem.lam) * factor * (scale + scale * scale * size) + size * (restated.scale != 1)


def _largest(values: Any) -> Any:
    size = max(values.max(), -values.min())
    return size if isinstance(size, Fraction) else float(size)


def _either_way(size: Fraction) -> Enclosure:
    bound = Enclosure.of(size)
    return Enclosure((-bound).lo, bound.hi)
