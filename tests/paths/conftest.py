import numpy as np
import pytest


@pytest.fixture
def data():
    """Correlated columns of unequal scale and offset, three of which matter."""
    rng = np.random.default_rng(0)
    X = (rng.standard_normal((43, 8)) + 0.5 * rng.standard_normal((43, 1))) * np.geomspace(0.5, 4, 8) + 3
    return X, X[:, [0, 3, 6]] @ [2.0, -1.0, 0.5] + 2 * rng.standard_normal(43) + 10
