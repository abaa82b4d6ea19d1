"""An exact point, as it is handed to users."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from mpmath import mpf

from lassocert.certificate import surds
from lassocert.certificate.exact import ExactView
from lassocert.certificate.surds import Exact
from lassocert.reference.result import bits_for


class Point(NamedTuple):
    coef: np.ndarray
    intercept: Any


def point_of(
    view: ExactView, scaled: Mapping[int, Exact], divide: Callable[[Exact, Exact], Any], scale: Exact = 1
) -> Point:
    """The coefficients `scaled / scale`, 0 where none is given, and the best intercept for them."""
    shifts = (mean * value for mean, value in zip(view.means(list(scaled)), scaled.values(), strict=True))
    coef = np.full(view.p, divide(mpq(0), scale), dtype=object)
    for j, value in scaled.items():
        coef[j] = divide(value, scale)
    return Point(coef, divide(scale * view.y_mean - surds.total(shifts), scale))


def rounded(top: Exact, bottom: Exact, digits: int) -> mpf:
    bits = bits_for(digits) + 2
    return surds.enclose(top, bits).divided_by(surds.enclose(bottom, bits), bits).mid
