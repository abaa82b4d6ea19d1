import numpy as np
import pytest

import lassocert as lc
from lassocert.conformance.studies.accuracy import true_solution
from lassocert.conformance.studies.designs import DESIGNS, autoregressive, near_duplicates, spectrum
from lassocert.conformance.studies.plan import Point, Source, points_of

AXES = dict.fromkeys(["columns", "condition", "correlation"])
AXES |= {"design": "spectrum", "scale": 1, "offset": 0, "lam": 0.1, "dtype": "float64"}
SOURCE = Source(rows=20, seed=0)


def request(**axes):
    return SOURCE.request(points_of(AXES | axes, 1, SOURCE)[0])


def test_the_spectrum_is_as_prescribed_and_the_solution_uses_all_of_it():
    X, _ = spectrum(np.random.default_rng(0), 20, 6, 1e6)
    singular = np.linalg.svd(X[:, :4] - X[:, :4].mean(axis=0), compute_uv=False)
    np.testing.assert_allclose(singular / np.sqrt(20), [1, 1e-2, 1e-4, 1e-6], rtol=1e-8)
    assert np.flatnonzero(true_solution(request(columns=6, condition=1e6, lam=1e-3)).coef).tolist() == [
        0,
        1,
        2,
        3,
    ]


def test_the_other_designs_are_what_they_say():
    rng = np.random.default_rng(0)
    assert np.linalg.cond(near_duplicates(rng, 2000, 4, 1e6)[0]) == pytest.approx(1e6, rel=0.1)
    assert np.corrcoef(autoregressive(rng, 5000, 3, 0.8)[0].T)[0] == pytest.approx([1, 0.8, 0.64], abs=0.03)
    assert request(design="hilbert").X[:2].tolist() == [[1, 1 / 2], [1 / 2, 1 / 3]]
    assert request(design="vandermonde").X[1] == pytest.approx([1 / 19, 1 / 19**2])


def test_each_design_sweeps_only_its_own_axes():
    points = points_of(
        AXES | {"design": ["spectrum", "ar1"], "condition": [1, 10], "correlation": 0.5}, 1, SOURCE
    )
    assert [(point.condition, point.correlation) for point in points] == [(1, None), (10, None), (None, 0.5)]
    assert points_of(AXES, 2, SOURCE)[-1] == Point("spectrum", 12, 1e16, None, 1, 0, 0.1, "float64", 1)


@pytest.mark.parametrize("design", DESIGNS)
def test_lam_is_a_fraction_of_lambda_max(design):
    made = request(design=design, lam=0.25)
    assert made.lam == pytest.approx(np.abs(made.X.T @ (made.y - made.y.mean())).max() / 20 / 4)


def test_scale_offset_and_dtype():
    plain = request().X
    np.testing.assert_allclose(request(scale=1e9, offset=3).X, 1e9 * (plain + 3 * plain.std(axis=0)))
    assert np.array_equal(request(dtype=np.float32).X, plain.astype(np.float32))


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"design": "spiral"}, "no design 'spiral'"),
        ({"condition": 0.5}, "at least 1"),
        ({"condition": []}, "no values"),
        ({"correlation": 0.5}, "applies to ar1"),
        ({"lam": float("nan")}, "lam is nan"),
        ({"tol": "loose"}, "default, tight, or a number"),
        ({"dtype": "float16"}, "no dtype"),
        ({"repeats": 0}, "at least 1"),
        ({"repeats": 10**12}, "over 100,000 problems"),
        ({"samples": 10**9}, "too many"),
        ({"samples": 5}, "more than 8 samples"),
        ({"scale": [1, 1e40], "dtype": "float32"}, "overflows float32"),
        ({"design": (np.eye(3), np.ones(3)), "condition": 10}, "does not apply"),
    ],
)
def test_bad_settings_are_refused_before_any_solver_runs(keywords, complaint):
    with pytest.raises(ValueError, match=complaint):
        lc.study(lambda X, y, lam: pytest.fail("it ran"), **keywords)
