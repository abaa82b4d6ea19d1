import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import lassocert as lc
from lassocert.join import lambda_max, solve_each
from lassocert.support.jit import kernel
from lassocert.support.threads import thread_count
from tests import datasets
from tests.certificate.campaign import generate

METHODS = ("auto", "cd", "fista")
TEXTBOOK = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]]), np.array([3.0, 1, -1, -3])
OPTIONS = {
    "plain": {},
    "origin": {"fit_intercept": False},
    "standardize": {"standardize": True},
    "net": {"l1_ratio": 0.3, "standardize": True},
    "ridge": {"l1_ratio": 0},
    "positive": {"positive": True},
    "weights": {"sample_weight": np.arange(40) % 3},
    "factors": {"penalty_factor": np.arange(12) % 3},
}
STORAGE = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "float32": np.float32,
    "csr": sparse.csr_array,
    "csc": sparse.csc_matrix,
}


def integers(n, p, seed=0):
    rng = np.random.default_rng(seed)
    X = (rng.integers(-9, 10, (n, p)) * rng.integers(2, size=(n, p))).astype(float)
    return X, X[:, :5] @ [3, -2, 1, 0.5, 0.25] + rng.integers(-3, 4, n) + 7


def assert_matches_reference(fit, problem, error=1e-9):
    coef, intercept = lc.solve_reference(problem, 20).rounded()
    assert fit.coef == pytest.approx(coef, abs=error * np.abs(coef).max())
    assert fit.intercept == pytest.approx(intercept, rel=100 * error, abs=100 * error)
    assert ((fit.coef == 0) == (coef == 0)).all()
    assert not fit.beyond_float64


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("lam", "coef", "objective"),
    [(1.2, (0.8, 0), 2.18), (0.5, (1.5, 0.5), 1.25), (2, (0, 0), 2.5), (9, (0, 0), 2.5)],
)
def test_textbook_example(method, lam, coef, objective):
    fit = lc.solve(lc.Problem(*TEXTBOOK, lam), method)
    assert fit.coef == pytest.approx(coef, rel=1e-14, abs=0)
    assert fit.intercept == 0
    assert float(fit.certificate.objective) == pytest.approx(objective, rel=1e-14)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_storage_and_method(option, storage, method):
    X, y = integers(40, 12)
    problem = lc.Problem(STORAGE[storage](X), y, 0.4, **OPTIONS[option])
    assert_matches_reference(lc.solve(problem, method), problem, 1e-7)


@pytest.mark.parametrize(
    ("n", "p", "lam", "options"),
    [
        (6000, 30, 0.05, {}),  # From the Gram matrix alone.
        (6000, 30, 0, {"sample_weight": np.arange(6000) % 4}),
        (320, 900, 0.3, {}),  # A Gram matrix on a changing working set.
        (40, 3000, 1e-3, {}),  # As many non-zeros as rows.
        (30, 260, 0.5, {"l1_ratio": 0.01}),  # Newton on the dual.
        (30, 260, 1e-3, {"l1_ratio": 0, "penalty_factor": np.arange(260) > 2}),
        (30, 600, 0.1, {"l1_ratio": 0, "positive": True}),
    ],
)
@pytest.mark.parametrize("storage", ["rows", "csc"])
def test_each_strategy_of_auto(n, p, lam, options, storage):
    X, y = integers(n, p)
    problem = lc.Problem(STORAGE[storage](X), y, lam, **options)
    assert_matches_reference(lc.solve(problem), problem, 1e-5)


@pytest.mark.parametrize("name", ["diabetes", "meats", "permeability_qsar"])
@pytest.mark.parametrize("divisor", [10, 1000])
def test_real_data_is_solved_in_float64(name, divisor):
    X, y = datasets.standardised(*datasets.real(name))
    lam = datasets.lambda_max(X, y) / divisor
    fit = lc.solve(lc.Problem(X, y, lam))
    correlations = X.T @ (y - fit.intercept - X @ fit.coef) / len(y)
    assert not fit.beyond_float64
    assert np.abs(correlations).max() <= lam * (1 + 1e-9)
    assert correlations[fit.coef != 0] == pytest.approx(lam * np.sign(fit.coef[fit.coef != 0]), rel=1e-9)


def test_generated_problems_are_solved_or_out_of_range():
    for seed in range(300):
        problem = generate(np.random.default_rng(seed))
        truth = lc.solve_reference(problem)
        try:
            fit = lc.solve(problem)
        except ArithmeticError:
            assert truth.overflows or truth.underflows or not truth.unique, seed
        else:
            assert fit.certificate.verdict == "optimal", seed
            assert fit.certificate.optimum.lo <= truth.objective_bounds.hi, seed


@pytest.mark.parametrize(
    ("x_scale", "y_scale"), [(1e300, 1), (1e-300, 1), (1, 1e300), (1e150, 1e150), (1e-200, 1e-100)]
)
def test_any_scale(x_scale, y_scale):
    fit = lc.solve(lc.Problem(TEXTBOOK[0] * x_scale, TEXTBOOK[1] * y_scale, 1.2 * x_scale * y_scale))
    assert fit.coef == pytest.approx([0.8 * y_scale / x_scale, 0], rel=1e-14, abs=0)
    assert not fit.beyond_float64


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "cause"), [(1e-300, "overflows"), (1e300, "underflows")])
def test_an_answer_out_of_range_is_refused(method, scale, cause):
    with pytest.raises(ArithmeticError, match=cause):
        lc.solve(lc.Problem(TEXTBOOK[0] * scale, TEXTBOOK[1] / scale, 1.2), method)


@pytest.mark.parametrize("storage", ["rows", "csr", "csc"])
def test_large_offsets_and_constant_columns(storage):
    X, y = integers(40, 12)
    X[:, 1] += 2**30
    X[:, 7], X[:, 8] = 0.1, 0
    problem = lc.Problem(STORAGE[storage](X), y, 0.4)
    assert_matches_reference(lc.solve(problem), problem, 1e-7)


def test_higher_precision_is_used_and_declared_where_float64_fails():
    X = np.vander(np.linspace(0, 1, 30), 16)
    problem = lc.Problem(X, np.arange(30.0) % 2, 0, fit_intercept=False)
    fit = lc.solve(problem)
    assert fit.beyond_float64
    assert "beyond float64" in repr(fit)
    assert (fit.coef == lc.solve_reference(problem).rounded()[0]).all()
    for method in METHODS[1:]:
        with pytest.raises(RuntimeError, match="did not reach"):
            lc.solve(problem, method, max_iter=50)


@pytest.mark.parametrize("lam", [Fraction(6, 5), Decimal("1.2")])
def test_exact_input_gets_the_rounded_solution(lam):
    fit = lc.solve(lc.Problem(*TEXTBOOK, lam))
    assert fit.coef.tolist() == fit.standardized_coef.tolist() == [0.8, 0]
    assert Fraction(109, 50) in fit.certificate.optimum


@pytest.mark.parametrize("trap", ["none", "sorted", "rare", "duplicates", "constant", "unweighted"])
def test_a_misleading_sample_of_tall_data_changes_no_answer(trap, monkeypatch):
    X, y = datasets.latent_factors(9000, 100)
    weights = None
    if trap == "sorted":
        X = np.cumsum(X, axis=0) / 1000
    elif trap == "rare":
        X[:, :50], y[200:250] = np.eye(9000, 50, -200) * 90, 500
    elif trap == "duplicates":
        X[:, 50:] = X[:, :50]
    elif trap == "constant":
        X[:, ::2] = 3
    elif trap == "unweighted":
        weights = np.arange(9000) % 384 > 200
    problem = lc.Problem(X, y, datasets.lambda_max(X, y) / 30, sample_weight=weights)
    fit = lc.solve(problem)
    monkeypatch.setattr("lassocert.solvers.sketch._WIDTHS", ())
    direct = lc.solve(problem)
    assert fit.iterations > direct.iterations
    assert not fit.beyond_float64
    assert X @ fit.coef == pytest.approx(X @ direct.coef, abs=1e-7)


def test_many_equal_violations_from_columns_that_differ():
    fit = lc.solve(lc.Problem(np.eye(512, 1500), np.ones(512), 2.0**-10, fit_intercept=False))
    assert fit.coef == pytest.approx(np.repeat([0.5, 0], [512, 988]), abs=1e-15)
    assert fit.iterations < 12


@pytest.mark.parametrize(("rows", "l1_ratio"), [(400, 0), (200, 0), (400, 0.01)])
def test_a_large_support_is_factored_afresh_at_each_lam(rows, l1_ratio):
    X, y = datasets.latent_factors(rows, 150)
    problem = lc.Problem(X, y, 0, l1_ratio=l1_ratio)
    for fit in solve_each(problem, [1, 0.1]):
        assert_matches_reference(fit, problem.with_lam(fit.lam))


def test_a_tiny_lam_on_wide_data_needs_no_high_precision_search(monkeypatch):
    monkeypatch.setattr("lassocert.reference.solver._rising", None)
    X, y = datasets.latent_factors(60, 600)
    tiny, small = (lc.solve(lc.Problem(X, y, lam)) for lam in (1e-13, 1e-7))
    assert tiny.beyond_float64
    assert (np.sign(tiny.coef) == np.sign(small.coef)).all()


def test_long_sparse_rows_do_not_blur_the_proof():
    X, y = datasets.random_sparse(20_000, 30_000, 1e-4)
    X = sparse.hstack([X, X[:, :50], np.random.default_rng(0).integers(2, size=(20_000, 1)) * 30], "csr")
    problem = lc.Problem(X, y, 2e-5)
    fit = lc.solve(problem)
    assert not fit.beyond_float64
    assert "float64" in lc.certify(problem, fit.coef, fit.intercept).proof


@pytest.mark.parametrize("tol", [0.3, 1e-2, 1e-4])
def test_a_loose_tolerance_buys_no_costlier_proof(tol, monkeypatch):
    monkeypatch.setattr("lassocert.certificate.duality.least_singular_value", None)
    X, y = datasets.latent_factors(400, 1500)
    fit = lc.solve(lc.Problem(X, y, datasets.lambda_max(X, y) / 30), tol=tol)
    assert not fit.beyond_float64


def test_standardized_coefficients():
    X, y = integers(40, 12)
    fit = lc.solve(lc.Problem(X, y, 0.4, standardize=True))
    assert fit.standardized_coef == pytest.approx(lc.solve(lc.Problem(X / X.std(axis=0), y, 0.4)).coef)


@pytest.mark.parametrize("method", METHODS)
def test_warm_starts_help_and_never_harm(method):
    problem = lc.Problem(*integers(40, 12), 0.4, positive=True)
    cold = lc.solve(problem, method)
    assert lc.solve(problem, method, warm_start=cold).iterations == 0 < cold.iterations
    for start in (np.full(12, 1e300), -cold.coef, cold.coef - 0.01):
        assert lc.solve(problem, method, warm_start=start).coef == pytest.approx(cold.coef, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_trace(method):
    fit = lc.solve(lc.Problem(*integers(40, 12), 0.4), method, trace=True)
    trace = fit.trace
    assert trace.iteration.tolist() == list(range(fit.iterations + 1))
    assert not trace.coef[0].any()
    assert (trace.coef[-1] == fit.coef).all()
    assert (trace.objective - trace.objective[-1] <= trace.gap).all()
    assert trace.gap[-1] < 1e-8 * trace.objective[-1] < trace.gap[0]


def test_random_order_follows_the_seed():
    problem = lc.Problem(*integers(40, 30), 0.04)
    first, again, other = (lc.solve(problem, "cd", selection="random", seed=seed).coef for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("option", sorted(OPTIONS.keys() - {"ridge"}))
def test_lambda_max_is_where_the_first_penalised_column_enters(option):
    problem = lc.Problem(*integers(40, 12), 0, **OPTIONS[option])
    penalised = slice(None) if problem.penalty_factor is None else problem.penalty_factor > 0
    lam = lambda_max(problem)
    at, below = solve_each(problem, [lam, lam * (1 - 1e-6)])
    assert not at.coef[penalised].any()
    assert below.coef[penalised].any()


@pytest.mark.parametrize("storage", ["rows", "columns", "float32", "mapped", "csc"])
def test_x_is_neither_changed_nor_copied(storage, tmp_path):
    X, y = integers(3000, 700)
    if storage == "mapped":
        np.save(tmp_path / "X.npy", X)
    stored = np.load(tmp_path / "X.npy", mmap_mode="r") if storage == "mapped" else STORAGE[storage](X.copy())
    lc.solve(lc.Problem(stored, y, 1))
    tracemalloc.start()
    fit = lc.solve(lc.Problem(stored, y, 1))
    lc.certify(lc.Problem(stored, y, 1), fit.coef, fit.intercept)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (stored.data.nbytes + stored.indices.nbytes if storage == "csc" else X.nbytes / 2)
    assert (stored == X).all()


def test_ctrl_c_stops_a_long_solve():
    X, y = datasets.standardised(*datasets.real("meats"))
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        lc.solve(lc.Problem(X, y, 0), "fista", max_iter=10**6)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"method": "lars"}, "method"),
        ({"tol": -1}, "tol"),
        ({"tol": np.nan}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"selection": "greedy"}, "selection"),
        ({"warm_start": [1]}, "warm_start"),
    ],
)
def test_bad_settings_are_named(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        lc.solve(lc.Problem(*TEXTBOOK, 1), **keywords)


def test_solves_in_several_threads_give_blas_its_threads_back():
    X, y = datasets.latent_factors(2200, 500)
    problem, before = lc.Problem(X, y, 0.1), thread_count()
    with ThreadPoolExecutor(3) as pool:
        fits = list(pool.map(lc.solve, [problem] * 6))
    assert thread_count() == before
    assert all(fit.coef == pytest.approx(fits[0].coef) for fit in fits)


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert kernel(lambda x: 2 * x)(21) == 42
