"""The problem's quadratic, in units where each column and y have a size near 1."""

from typing import Any

import numpy as np
from gmpy2 import mpq

from lassocert.certificate.exact import ExactView
from lassocert.certificate.exact_products import objects
from lassocert.certificate.surds import power_of_two


def root_exponent(square: mpq) -> int:
    """An e with `4**(e - 2) < square <= 4**e`; 0 for 0."""
    return (square.numerator.bit_length() - square.denominator.bit_length() + 2) // 2 if square else 0


def nearest_float(value: Any) -> float:
    """Python divides integers with one correct rounding, subnormal results included."""
    try:
        return int(value.numerator) / int(value.denominator)
    except OverflowError:
        return np.inf if value > 0 else -np.inf


def nearest_floats(values: np.ndarray) -> np.ndarray:
    return np.fromiter(map(nearest_float, values.flat), float).reshape(values.shape)


class Scaled:
    """H is the centred Gram matrix plus the ridge terms; D = diag(units) makes diag(D^-1 H D^-1) <= 1."""

    def __init__(self, view: ExactView) -> None:
        self.view = view
        self.y_unit = power_of_two(root_exponent(view.y_variance))
        self._places: dict[int, int] = {}
        self._hessian = np.empty((0, 0), dtype=object)

    def curvatures(self, columns: np.ndarray) -> np.ndarray:
        return self.view.remembered(
            "curvatures", columns, lambda new: self.view.variances(new) + self.view.ridges(new)
        )

    def exponents(self, columns: np.ndarray) -> np.ndarray:
        return np.fromiter(map(root_exponent, self.curvatures(columns)), int)

    def units(self, columns: np.ndarray) -> np.ndarray:
        return self.view.remembered(
            "units", columns, lambda new: objects(map(power_of_two, self.exponents(new).tolist()))
        )

    def hessian(self, columns: np.ndarray) -> np.ndarray:
        """That block of D^-1 H D^-1, exactly. The proof asks for a part of the block that the search used."""
        if not all(column in self._places for column in columns.tolist()):
            block, units = self.view.gram(columns, columns), self.units(columns)
            np.fill_diagonal(block, self.curvatures(columns))
            self._hessian = block / units / units[:, None]
            self._places = {column: place for place, column in enumerate(columns.tolist())}
        places = [self._places[column] for column in columns.tolist()]
        return self._hessian[places][:, places]
