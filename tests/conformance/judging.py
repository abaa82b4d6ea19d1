"""Small problems with round answers, for testing each rule at its edge."""

from dataclasses import replace

import numpy as np

from lassocert.conformance.cases.case import case
from lassocert.conformance.exchange import Answer
from lassocert.conformance.judge import judge
from lassocert.conformance.measures import measure
from lassocert.conformance.truth import truth_of

U, V, W = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
Y = 4 * U + 3 * V  # s_y = 5 and P0 = 12.5.
INSIDE, OUTSIDE = 0.99, 1.01


def problem(columns=(2 * U, 2 * V), y=Y, lam=2, level="core", **options):
    """By default s_j = 2, the solution is (1.5, 1), and P* = 6."""
    return case("test/case", level, "a fault", np.column_stack(columns), y, lam, **options)


def judged(
    item, coef=None, intercept=0.0, *, tier="default", tol=None, dtype="float64", promise=None, **said
):
    request = replace(item.request, tier=tier, tol=tol, dtype=dtype)
    answer = Answer(None if coef is None else np.array(coef, dtype=float), intercept, **said)
    return judge(item, answer, request, promise)


def outcome(*args, **keywords):
    """The verdict, then the rules named."""
    result = judged(*args, **keywords)
    return " ".join([result.verdict, *(finding.rule for finding in result.findings)])


def measured(item, coef, intercept=0.0):
    return measure(truth_of(item.request), np.array(coef, dtype=float), intercept)
