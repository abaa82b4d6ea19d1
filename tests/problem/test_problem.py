from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import lassocert as lc

GOOD = {"X": [[1.0, 2], [3, 5]], "y": [1.0, 2], "lam": 0.1}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": [[1, np.nan], [3, 4]]}, r"X\[0, 1\] is nan"),
        ({"X": sparse.csr_array([[1, 0], [np.inf, 4]])}, r"X\[1, 0\] is inf"),
        ({"X": [[1, 2], [3]]}, "ragged"),
        ({"X": np.empty((2, 0))}, "empty"),
        ({"X": [1, 2]}, "2-D"),
        ({"X": [["a", "b"], ["c", "d"]]}, "not a real number"),
        ({"X": [[1j, 2], [3, 4]]}, "not a real number"),
        ({"X": np.ma.masked_equal([[1, 2], [3, 4]], 2)}, "masked"),
        ({"y": [1, 2, 3]}, "each of the 2 rows"),
        ({"y": [1, np.inf]}, r"y\[1\] is inf"),
        ({"lam": -1}, "negative"),
        ({"lam": np.nan}, "finite"),
        ({"lam": Decimal("1e999999999")}, "limited"),
        ({"l1_ratio": 1.5}, "between 0 and 1"),
        ({"sample_weight": [1, -1]}, r"sample_weight\[1\]"),
        ({"sample_weight": [0, 0]}, "at least one"),
        ({"penalty_factor": [1]}, "each of the 2 columns"),
        ({"positive": "no"}, "True or False"),
        ({"feature_names": ["a"]}, "feature_names"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        lc.Problem(**GOOD | change)


def test_large_arrays_are_checked_too():
    X = np.full((300, 100), 1e300)
    assert lc.Problem(X, np.ones(300), 1).X is X
    X[7, 8] = np.nan
    with pytest.raises(ValueError, match=r"X\[7, 8\]"):
        lc.Problem(X, np.ones(300), 1)


def test_damaged_sparse_indices_never_reach_a_kernel():
    X = sparse.csr_array(np.eye(2))
    X.indices[1] = 9
    with pytest.raises(ValueError, match="damaged"):
        lc.Problem(X, [1, 2], 1)


def test_repeated_sparse_entries_are_summed_in_a_copy():
    X = sparse.csr_array(([1.0, 2.0], [0, 0], [0, 2, 2]), shape=(2, 1))
    assert lc.Problem(X, [1, 2], 1).X.data.tolist() == [3]
    assert X.data.tolist() == [1, 2]


@pytest.mark.parametrize(
    "build", [lambda rows: rows, pd.DataFrame, lambda rows: pl.DataFrame(rows, orient="row")]
)
def test_nothing_is_rounded(build):
    problem = lc.Problem(build([[2**53 + 1, 0.5], [3, 1.5]]), [Fraction(1, 3), 1], Decimal("0.1"))
    assert (problem.X[0, 0], problem.y[0], problem.lam) == (2**53 + 1, Fraction(1, 3), Fraction(1, 10))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_column_names_reach_the_results(frame):
    problem = lc.Problem(frame({"age": [1, 2, 4], "<b>": [1.0, 0, 1]}), [1, 2, 3], 0.1)
    certificate = lc.certify(problem, [0, 5])
    assert lc.solve(problem).feature_names == ("age", "<b>")
    assert certificate.worst_columns[0].name == "<b>"
    assert "&lt;b&gt;" in certificate._repr_html_()


def test_tidying_a_sparse_integer_matrix_later_does_not_change_the_problem():
    X = sparse.csr_array([[9, 1], [2, 3], [4, 0]])
    X.data[0] = 0
    problem = lc.Problem(X, [1, 2, 3], 0.1)
    X.eliminate_zeros()
    assert problem.X.toarray().tolist() == [[0, 1], [2, 3], [4, 0]]
