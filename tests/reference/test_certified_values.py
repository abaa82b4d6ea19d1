import pytest

from lassocert.reference import solve_mpmath, solve_reference
from tests.reference.certified_values import PAGE, page


@pytest.mark.parametrize("solve", [solve_reference, solve_mpmath])
def test_the_published_values_are_current(solve):
    assert PAGE.read_text(encoding="utf-8") == page(solve)
