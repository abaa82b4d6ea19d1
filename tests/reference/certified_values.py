"""Writes reference/certified-values.md: `python -m tests.reference.certified_values`."""

import hashlib
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
from sklearn.datasets import load_diabetes

from lassocert import Problem
from lassocert.reference import solve_reference

PAGE = Path(__file__).parents[2] / "reference" / "certified-values.md"
DIGITS = 40


def page(solve=solve_reference):
    lines = [
        "# Certified values",
        "",
        "Each problem has an unpenalised intercept and minimises `RSS / (2n) + lam * sum_j |b_j|`.",
        "Each solution is proved unique. `python -m tests.reference.certified_values` writes this page.",
    ]
    return "\n".join([*lines, *_textbook(solve), *_diabetes(solve), ""])


def _textbook(solve):
    yield "\n## The textbook example\n"
    yield "x1 = (1, 1, -1, -1), x2 = (1, -1, 1, -1), y = (3, 1, -1, -3). The values are exact.\n"
    yield "| lam | intercept | b1 | b2 | objective |\n|---|---|---|---|---|"
    for lam in map(Fraction, ("0", "1/2", "1", "6/5", "2")):
        truth = solve(Problem([[1, 1], [1, -1], [-1, 1], [-1, -1]], [3, 1, -1, -3], lam))
        assert truth.unique
        yield _row(lam, truth.exact_intercept, *truth.exact_coef, truth.exact_objective)


def _diabetes(solve):
    data = load_diabetes(scaled=False)
    # The file holds decimals of at most four places, so this recovers them exactly.
    X = [[Fraction(f"{value:.4f}") for value in row] for row in data.data]
    nearest = np.array(X, "<f8")
    assert np.allclose(data.data, nearest, rtol=1e-15, atol=0)  # Some releases ship entries one ulp off.
    digest = hashlib.sha256(nearest.tobytes() + data.target.astype("<f8").tobytes())
    yield "\n## Diabetes\n"
    yield "The 442 x 10 data of Efron, Hastie, Johnstone and Tibshirani (2004), in its original units, as in"
    yield "scikit-learn's `load_diabetes(scaled=False)`. Each entry means its decimal, not the nearest float."
    yield "With `standardize`, the penalty is on each coefficient times its column's centred RMS."
    yield f"Values are rounded to {DIGITS} significant digits, and zeros are exact.\n"
    yield f"SHA-256 of X by rows and then y, as little-endian float64: `{digest.hexdigest()}`"
    for lam, standardize in ((0, False), (10, False), (1, True), (10, True)):
        truth = solve(Problem(X, data.target, lam, standardize=standardize), DIGITS + 20)
        assert truth.unique
        yield f"\n### lam = {lam}{', standardize' * standardize}\n\n| | Value |\n|---|---|"
        names = ["objective", "intercept", *data.feature_names]
        for name, bounds in zip(
            names, [truth.objective_bounds, truth.intercept_bounds, *truth.coef_bounds], strict=True
        ):
            (text,) = {mpmath.nstr(end, DIGITS, strip_zeros=False) for end in (bounds.lo, bounds.hi)}
            yield _row(name, text if bounds.lo else 0)


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
