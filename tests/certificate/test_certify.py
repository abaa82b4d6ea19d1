import ctypes
import platform
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Lasso

import lassocert as lc
from lassocert.certificate import rounding
from lassocert.certificate.duality import certificates
from lassocert.certificate.exact import exact_bounds
from lassocert.certificate.fold_grams import FoldGrams
from lassocert.certificate.frame import Frame
from lassocert.certificate.gram import gram, least_singular_value, sweep_from_gram
from lassocert.certificate.verdict import PointBounds
from lassocert.problem.streams import Part, Stream
from tests import datasets
from tests.certificate.campaign import ROUTES, in_threads, misses, trial
from tests.certificate.rational import RationalProblem, ends

TEXTBOOK = lc.Problem([[1, 1], [1, -1], [-1, 1], [-1, -1]], [3, 1, -1, -3], 1.2)
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


def exact_certificate(problem, coef, intercept):
    truth = lc.solve_reference(problem)
    point = exact_bounds(problem, coef, intercept)
    return lc.Certificate(coef, intercept, 1e-8, point, truth.objective_bounds, truth.floor, "")


def test_a_slice_of_the_soundness_campaign():
    results = [trial(seed) for seed in range(400)]
    assert {seed: result.faults for seed, result in enumerate(results) if result.faults} == {}
    assert {route for result in results for route in result.checked} == set(ROUTES)
    assert {result[:2] for result in results} == {
        (verdict, how) for verdict in ("optimal", "suboptimal") for how in ("float64", "exact arithmetic")
    }


def test_the_campaign_notices_unbounded_rounding(monkeypatch):
    monkeypatch.setattr("lassocert.certificate.frame.gamma", lambda _: 2.0**-90)
    assert any(trial(seed).faults for seed in range(400))


@pytest.mark.parametrize(
    ("coef", "objective", "kkt", "verdict"),
    [((0.8, 0), 2.18, 0, "optimal"), ((0, 0), 2.5, 0.8, "suboptimal"), ((2, 1), 3.6, 1.2, "suboptimal")],
)
def test_textbook_points(coef, objective, kkt, verdict):
    certificate = lc.certify(TEXTBOOK, coef)
    assert certificate.verdict == verdict
    assert repr(certificate).startswith(verdict)
    found = [float(certificate.objective), float(certificate.excess), float(certificate.kkt)]
    assert found == pytest.approx([objective, objective - 2.18, kkt], abs=1e-12)


@pytest.mark.parametrize(("factor", "verdict"), [(1 - 1e-9, "optimal"), (1 + 1e-9, "suboptimal")])
def test_the_verdict_turns_exactly_at_the_tolerance(factor, verdict):
    error = np.sqrt(2 * 1e-8 * 2.18) * factor
    assert lc.certify(TEXTBOOK, [0.8 + error, 0]).verdict == verdict
    assert lc.certify(TEXTBOOK, [0.8, 0], error).verdict == verdict


@pytest.mark.parametrize(
    "store", [np.ascontiguousarray, np.asfortranarray, sparse.csr_array, sparse.csc_array]
)
@pytest.mark.parametrize("lam", [0, 0.05])
@in_threads()
def test_enclosures_hold_over_many_blocks_and_threads(store, lam):
    X, y = datasets.autoregressive(9001, 11, 0.9)
    problem = lc.Problem(store(X * (X > 0) + np.eye(11)[3] * 1e6), y, lam, sample_weight=np.abs(y).round(1))
    fit = lc.solve(problem)
    for coef, verdict in ((fit.coef, "optimal"), (fit.coef * 1.01, "suboptimal")):
        certificate = lc.certify(problem, coef, fit.intercept)
        assert (certificate.verdict, "float64" in certificate.proof) == (verdict, True)
        assert misses(certificate, exact_certificate(problem, coef, fit.intercept)) == []


def test_enclosures_hold_when_threads_share_the_columns(monkeypatch):
    monkeypatch.setattr("lassocert.certificate.design._ENTRIES_PER_THREAD", 100)
    monkeypatch.setattr("lassocert.certificate.design.thread_count", lambda: 3)
    X, y = datasets.autoregressive(37, 101, 0.5)
    problem = lc.Problem(np.asfortranarray(X), y, 1.0)
    fit = lc.solve(problem)
    for coef, verdict in ((fit.coef, "optimal"), (fit.coef + np.eye(101)[-1], "suboptimal")):
        certificate = lc.certify(problem, coef, fit.intercept)
        assert (certificate.verdict, "float64" in certificate.proof) == (verdict, True)
        assert misses(certificate, exact_certificate(problem, coef, fit.intercept)) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_sweep_from_the_gram_matrix_is_sound(seed):
    rng = np.random.default_rng(seed)
    X, y = datasets.autoregressive(50, 6, 1 - 10.0 ** -(seed % 10), seed=seed)
    X = (X + 10.0 ** (seed % 7)) * 10 ** rng.uniform(-3, 3, 6)
    store = sparse.csc_array if seed % 2 else np.asarray
    problem = lc.Problem(store(X), y, 1e-5, sample_weight=rng.random(50), fit_intercept=seed % 3 > 0)
    fit, frame, columns = lc.solve(problem), Frame(problem), np.arange(6)
    sweep = sweep_from_gram(frame, frame.first, columns, gram(frame, columns), fit.coef)
    for certificate in certificates(frame, frame.penalty(problem.lam), sweep, fit.intercept, 1e-8):
        assert misses(certificate, exact_certificate(problem, fit.coef, fit.intercept)) == []


@pytest.mark.parametrize("seed", range(12))
def test_a_gram_matrix_shared_between_folds_is_sound(seed):
    rng = np.random.default_rng(seed)
    X, y = datasets.autoregressive(60, 6, 1 - 10.0 ** -(seed % 10), seed=seed)
    X = (X + 10.0 ** (seed % 7)) * 10 ** rng.uniform(-3, 3, 6)
    X[np.arange(60) % 3 > 0, 5] = X[1, 5]  # Constant in the training rows alone.
    whole = lc.Problem(X, y, 1e-5, sample_weight=rng.random(60), fit_intercept=seed % 3 > 0)
    problem = whole.without_rows(np.arange(0, 60, 3))
    fit, frame = lc.solve(problem), Frame(problem)
    columns, own = frame.unit.nonzero()[0], gram(frame, frame.unit.nonzero()[0])
    frame.known_gram = FoldGrams(Frame(whole), np.arange(60) % 3, 3).without(0, frame)
    assert frame.known_gram is not None
    assert gram(frame, columns) == pytest.approx(own, abs=1e-12)
    sweep = sweep_from_gram(frame, frame.first, columns, gram(frame, columns), fit.coef)
    for certificate in certificates(frame, frame.penalty(problem.lam), sweep, fit.intercept, 1e-8):
        assert misses(certificate, exact_certificate(problem, fit.coef, fit.intercept)) == []


def test_a_held_out_outlier_stops_the_sharing():
    X, y = datasets.autoregressive(60, 6, 0.5)
    X[3, 2] = 1e9
    whole = lc.Problem(X, y, 0.1)
    grams = FoldGrams(Frame(whole), np.arange(60) % 3, 3)
    shared = [grams.without(fold, Frame(whole.without_rows(np.arange(fold, 60, 3)))) for fold in range(3)]
    assert [known is not None for known in shared] == [False, True, True]


@pytest.mark.parametrize("gap", [1, 1e-2, 1e-4, 1e-7, 0])
def test_the_singular_value_bound_is_below_the_truth(gap):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((30, 4))
    X[:, 3] = X[:, 0] + gap * X[:, 3]
    truth = np.linalg.svd(datasets.standardised(X, X[:, 0])[0] / np.sqrt(30), compute_uv=False)[-1]
    bound = least_singular_value(Frame(lc.Problem(X, X[:, 0], 0)), np.arange(4))
    assert bound <= truth
    assert (bound > 0) == (gap >= 1e-4)


@pytest.mark.parametrize("name", ["diabetes", "meats", "permeability_qsar"])
@pytest.mark.filterwarnings("ignore:Objective did not converge")
def test_scikit_learn_is_graded_on_real_data(name):
    X, y = datasets.standardised(*datasets.real(name))
    problem = lc.Problem(X, y, datasets.lambda_max(X, y) / 10)
    for settings, verdict in (
        ({"max_iter": 1}, "suboptimal"),
        ({"max_iter": 10**5, "tol": 1e-10}, "optimal"),
    ):
        model = Lasso(problem.lam, **settings).fit(X, y)
        assert lc.certify(problem, model.coef_, model.intercept_).verdict == verdict


def test_the_changed_column_is_named_first():
    X, y = datasets.real("diabetes")
    problem = lc.Problem(X, y, 0.1)
    fit = lc.solve(problem)
    for column in range(10):
        certificate = lc.certify(problem, fit.coef + 30 * np.eye(10)[column], fit.intercept)
        assert (certificate.verdict, certificate.worst_columns[0].column) == ("suboptimal", column)


@pytest.mark.parametrize("words", [("centred-sd",), ("rss/2",), ("n-1", "penalized-intercept")])
def test_a_convention_widens_the_worst_columns(words):
    X, y = [[1, 2], [3, 1], [0, 5]], [1, 4, 2]
    problem = lc.Problem(X, y, 3.1, l1_ratio=0.3, standardize=True, fit_intercept=len(words) > 1)
    exact = RationalProblem(problem, words).facts([1, 1], 0)
    for tol in (1e-8, 0):
        certificate = lc.certify(problem, [1, 1], 0, tol, convention=",".join(words))
        assert len(certificate.worst_columns) >= 2
        for column, _, size in certificate.worst_columns:
            assert ends(size)[0] <= exact[column][0] <= ends(size)[1]


@pytest.mark.parametrize(
    ("options", "x_scale", "y_scale"),
    [({"l1_ratio": 0.5}, 1, 1)]
    + [
        (options, 2.0 ** (7 * power), 2.0 ** (3 * power))
        for options in ({}, {"standardize": True}, {"positive": True})
        for power in (0, 100, -100)
    ],
)
def test_float64_is_sharp_on_ordinary_data(options, x_scale, y_scale):
    X, y = datasets.autoregressive(30, 6, 0.5)
    X = X * [1, 3, 0.5, 1, 2, 0] + [0, 0, 0, 0, 0, 1]
    lam = 0.1 * y_scale * (1 if "standardize" in options else x_scale)
    problem = lc.Problem(X * x_scale, y * y_scale, lam, **options)
    fit, rng = lc.solve(problem), np.random.default_rng(0)
    assert not fit.beyond_float64
    frame = Frame(problem, fit.coef * (1 + 1e-7))  # Loose enough that it may take a pinned dual point.
    *_, sharpest = certificates(frame, frame.penalty(lam), frame.first, fit.intercept, 1e-8)
    assert sharpest.verdict == "optimal"
    for _ in range(4):
        coef = rng.uniform(0 if problem.positive else -1, 1, 6) * [1, 1, 1, 1, 0, 0] * (y_scale / x_scale)
        found, exact = lc.certify(problem, coef, y_scale), exact_bounds(problem, coef, y_scale)
        assert (found.verdict, "float64" in found.proof) == ("suboptimal", True)
        assert [worst.column for worst in found.worst_columns] == [worst.column for worst in exact.worst]
        for lo, hi in map(ends, (found.objective, found.kkt, found.optimum)):
            assert hi - lo <= hi / 10**9


@pytest.mark.parametrize(("value", "text"), [(Fraction(2, 3), "[0.666, 0.667]"), (-0.1, "[-0.101, -0.100]")])
def test_an_enclosure_is_printed_outward(value, text):
    assert lc.Enclosure.of(value).text() == text


@pytest.mark.parametrize(
    ("objective", "verdict"),
    [
        ((2, 3), "optimal"),
        ((2, 3.5), "undecided"),
        ((9, 10), "undecided"),
        ((13, 13), "undecided"),
        ((13.5, 14), "suboptimal"),
    ],
)
def test_a_verdict_must_hold_at_the_worst_end_of_each_enclosure(objective, verdict):
    """The allowance is in [2, 11]."""
    between = lc.Enclosure.between
    point = PointBounds(between(*objective), between(0, 0), ())
    found = lc.Certificate(np.zeros(1), 0.0, 1.5, point, between(1, 2), between(1, 4), "")
    assert found.verdict == verdict


def test_huge_cancelling_coefficients_buy_no_pardon():
    problem = lc.Problem([[1, 1], [2, 2], [4, 4]], [1, 2, 3], 0)
    assert lc.certify(problem, [2.0**60, -(2.0**60)]).verdict == "suboptimal"


def test_a_negative_coefficient_is_infeasible_under_positive():
    certificate = lc.certify(lc.Problem(TEXTBOOK.X, TEXTBOOK.y, 1.2, positive=True), [0.8, -1e-300])
    assert (certificate.verdict, certificate.worst_columns[0].column) == ("suboptimal", 1)


def test_data_changed_after_the_problem_was_built_is_seen():
    X = TEXTBOOK.X.copy()
    problem = lc.Problem(X, TEXTBOOK.y, 1.2)
    assert lc.certify(problem, [0.8, 0]).verdict == "optimal"
    X *= 2
    assert lc.certify(problem, [0.8, 0]).verdict == "suboptimal"
    X[0, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        lc.certify(problem, [0.8, 0])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1],), "coef needs"),
        (([np.nan, 0],), "finite"),
        (([0, 0], 1), "fit_intercept=False"),
        (([0, 0], 0, -1), "tol"),
    ],
)
def test_bad_answers_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        lc.certify(lc.Problem(TEXTBOOK.X, TEXTBOOK.y, 1, fit_intercept=False), *arguments)


@pytest.mark.skipif((platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="sets x86 modes")
@pytest.mark.parametrize("mode", [0x400, 0x800, 0xC00], ids=["down", "up", "to zero"])
def test_another_rounding_mode_where_the_data_is_read_proves_nothing(mode):
    set_rounding = ctypes.CDLL("libm.so.6").fesetround

    def read():
        set_rounding(mode)
        return [TEXTBOOK.X]

    problem = lc.Problem(Stream([Part(4, read)], 2), TEXTBOOK.y, 1.2, fit_intercept=False)
    try:
        with pytest.raises(RuntimeError, match="rounding mode"):
            lc.certify(problem, [0.8, 0])
    finally:
        set_rounding(0)


@given(FLOATS)
def test_up_and_down_pass_the_neighbouring_floats(value):
    with np.errstate(all="ignore"):
        assert rounding.down(value) <= np.nextafter(value, -np.inf)
        assert rounding.up(value) >= np.nextafter(value, np.inf)


@given(FLOATS.map(abs), FLOATS.map(abs))
def test_directed_products(left, right):
    assert (
        rounding.product_down(left, right)
        <= Fraction(left) * Fraction(right)
        <= rounding.product_up(left, right)
    )


@given(FLOATS, st.integers(-3000, 3000))
def test_an_enclosure_holds_exactly_its_float(value, exponent):
    exact = Fraction(value) * Fraction(2) ** exponent
    enclosure = lc.Enclosure.between(value, value, exponent)
    assert exact in enclosure
    assert exact + Fraction(1, 2**5000) not in enclosure
    assert exact - Fraction(1, 2**5000) not in enclosure
    assert exact + Fraction(1, 3) in enclosure + lc.Enclosure.between(0, 1)
