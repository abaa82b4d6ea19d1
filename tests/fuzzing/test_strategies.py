import numpy as np
import pytest
from hypothesis import find, given, settings

from lassocert.problem.model import OPTIONS
from lassocert.strategies import problems


@settings(max_examples=30)
@given(problems(["l1_ratio"], max_rows=3, max_columns=2, fit_intercept=False))
def test_only_the_named_options_vary(problem):
    assert 2 <= problem.n <= 3
    assert 1 <= problem.p <= 2
    assert not (problem.fit_intercept or problem.positive or problem.standardize)
    assert problem.sample_weight is problem.penalty_factor is None


def test_every_option_and_extreme_units_are_reached():
    seen = set()

    @settings(max_examples=60)
    @given(problems(OPTIONS, units=True))
    def note(problem):
        seen.update(name for name, value in problem.options.items() if np.any(value) and name != "l1_ratio")
        seen.update(["l1_ratio"] * (problem.l1_ratio < 1), ["tiny"] * int(0 < abs(problem.X).max() < 1e-6))

    note()
    assert seen == {*OPTIONS, "tiny"}


def test_problems_shrink_to_the_least():
    problem = find(problems(), lambda problem: problem.X.any())
    assert (problem.X.shape, abs(problem.X).sum(), problem.y.any(), problem.lam) == ((2, 1), 1, False, 1)


@pytest.mark.parametrize("keywords", [{"options": ["weights"]}, {"alpha": 1}, {"max_rows": 1}])
def test_bad_arguments_are_refused_at_once(keywords):
    with pytest.raises(ValueError, match=r"no option|at least 2"):
        problems(**keywords)
