import math
from fractions import Fraction

import numpy as np
import pytest

import lassocert as lc


def orthogonal(y, **options):
    """Its solution is y moved one towards zero."""
    return lc.Problem(np.eye(len(y)), y, Fraction(1, len(y)), fit_intercept=False, **options)


def test_bounds_digits_signs_and_zeros():
    problem = orthogonal([Fraction(4, 3), 3, -3, 0.5, 0.5, 2, 2], feature_names="abcdefg")
    errors = lc.coefficient_errors(problem, [1 / 3, 2, -2.0021, 0, 1e-9, 0, -1])
    exact = Fraction(1, 3) - Fraction(1 / 3)
    assert math.nextafter(errors.bounds[0], 0) < exact <= errors.bounds[0]
    assert list(errors.digits) == [16.2, math.inf, 2.9, math.inf, 0, 0, 0]
    assert list(errors.signs_proved) == [1, 1, 1, 0, 0, 0, 0]
    assert list(errors.zeros_proved) == [0, 0, 0, 1, 0, 0, 0]
    assert list(errors.signs_wrong) == [0, 0, 0, 0, 1, 1, 1]
    lines = [" ".join(line.split()) for line in repr(errors).splitlines()]
    assert lines[1] == "proved: 3 of 5 signs and 1 of 2 zeros; wrong: 3"
    assert "c -2.0021 -2 0.0021 2.9 proved" in lines
    assert "f 0 1 1 0.0 wrong: should be positive" in lines


def test_the_intercept_is_bounded_too():
    errors = lc.coefficient_errors(lc.Problem([[1], [-1]], [13, 7], 1), [2], 10.125)
    assert (errors.intercept_bound, errors.intercept_digits) == (0.125, 1.9)
    assert repr(errors).startswith("every coefficient is exact")


def test_any_split_of_a_duplicate_is_right_but_proves_no_sign():
    errors = lc.coefficient_errors(lc.Problem([[1, 1, 1]], [3], 1, fit_intercept=False), [0.5, 1.5, 0])
    assert not errors.bounds.any()
    assert not (errors.signs_proved | errors.zeros_proved | errors.signs_wrong).any()
    assert "not unique" in repr(errors)


@pytest.mark.parametrize(("exponent", "bound"), [(-2000, 5e-324), (2000, math.inf)])
def test_an_error_outside_the_range_of_floats_is_rounded_up(exponent, bound):
    errors = lc.coefficient_errors(orthogonal([1 + Fraction(2) ** exponent]), [0])
    assert errors.bounds[0] == bound
    assert "should be positive" in repr(errors)


def test_a_long_table_keeps_the_worst_and_names_stay_text():
    problem = orthogonal([3] * 30, feature_names=[f"<b>{j}" for j in range(30)])
    errors = lc.coefficient_errors(problem, [2] * 29 + [-2])
    page = errors._repr_html_()
    assert "&lt;b&gt;29" in page
    assert "<b>" not in page
    assert "and 10 more" in page


def test_a_non_finite_answer_is_refused():
    with pytest.raises(ValueError, match=r"coef\[0\] is nan"):
        lc.coefficient_errors(orthogonal([1]), [math.nan])
