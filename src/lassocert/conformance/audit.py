"""Checking what a solver reports about its own answer."""

import math
from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import rationals
from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.measures import Measures, shown
from lassocert.conformance.result import Finding
from lassocert.conformance.rules import allowed_excess, allowed_step
from lassocert.conformance.truth import FLOOR_FACTOR, roundoff

_SAME_LAM = 1e-6  # Wider than the rounding of float32, or of a rescaling and its inverse.


def false_gap(answer: Answer, found: Measures) -> Iterator[Finding]:
    """A gap bounds the excess. As a difference of rounded objectives, it has the floor at first order."""
    if answer.gap is None or not answer.gap < math.inf:
        return
    truth = found.truth
    rounding = truth.floor * truth.y_scale + FLOOR_FACTOR * roundoff(truth.dtype)[1]
    if answer.gap == -math.inf or mpq(answer.gap) < found.excess - allowed_excess(truth, "tight") - rounding:
        yield Finding(
            "gap",
            f"It reports a duality gap of {answer.gap:.3g}, but no gap is less than the excess over the"
            f" optimum, which is {shown(found.excess)}.",
        )


def other_lambda(answer: Answer, request: Request) -> Iterator[Finding]:
    if answer.lam is not None and not math.isclose(answer.lam, request.lam, rel_tol=_SAME_LAM):
        yield Finding("lambda", f"It solved for lam = {answer.lam:.9g}, not the {request.lam:.9g} asked for.")


def changed_inputs(answer: Answer) -> Iterator[Finding]:
    if answer.changed_inputs:
        yield Finding("inputs", f"It overwrote the caller's {' and '.join(answer.changed_inputs)}.")


def false_predictions(answer: Answer, request: Request, found: Measures) -> Iterator[Finding]:
    """Predictions must follow from the returned coefficients, whether or not those are right."""
    if answer.predictions is None or request.predict_at is None:
        return
    predictions, rows = np.asarray(answer.predictions, dtype=float), len(request.predict_at)
    if predictions.shape != (rows,) or not np.isfinite(predictions).all():
        yield Finding("predict", f"It did not return one finite prediction for each of the {rows} rows.")
        return
    unit = FLOOR_FACTOR * roundoff(request.dtype)[0]
    for index, (row, prediction) in enumerate(zip(request.predict_at, predictions.tolist(), strict=True)):
        terms = np.append(rationals(row) * found.coef, found.intercept)
        if abs(mpq(prediction) - terms.sum()) > allowed_step(found.truth, "tight") + unit * abs(terms).sum():
            yield Finding(
                "predict",
                f"It predicts {prediction:.9g} for row {index},"
                f" but its coefficients give {shown(terms.sum(), 9)}.",
            )
            return
