"""Each step of reference/certificate.md alone.

Real rounding errors are far inside their bounds, and would hide a missing term. So these tests also hand each
step inputs that are as wrong as their stated errors allow, with those errors made large.
"""

import contextlib
import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from scipy import sparse

import lassocert as lc
from lassocert.certificate.column_kernels import (
    SPREAD_HI,
    SPREAD_LO,
    bound_dual,
    bound_solution,
    shifted_intercept,
    sizes,
)
from lassocert.certificate.convention import _widened
from lassocert.certificate.duality import _pinned_dual, certificates
from lassocert.certificate.fold_grams import FoldGrams
from lassocert.certificate.frame import Frame, KnownGram, OutOfReach, Sweep
from lassocert.certificate.gram import entry_error, gram, least_singular_value, sweep_from_gram
from lassocert.certificate.rounding import UNIT, gamma
from lassocert.problem.restating import Restated
from tests.certificate.campaign import in_threads, optimum_of
from tests.certificate.generated import generate, streamed
from tests.certificate.rational import RationalProblem, contradicted, ends, fractions, with_optimum

NEARLY = 1 - 1e-6


class ExactFrame:
    def __init__(self, frame):
        problem = frame.problem
        exact = RationalProblem(problem)
        self.exact, self.v, self.is_centred = exact, exact.v, problem.fit_intercept
        self.D = exact.X * fractions(frame.scale) - fractions(frame.shift)
        self.E = exact.y * mpq(frame.y_scale) - mpq(frame.y_shift)
        self.centred_D = self.centred(self.D)
        self.gram = self.centred_D.T * self.v @ self.centred_D

    def centred(self, values):
        return values - self.is_centred * (self.v @ values)

    def assert_holds(self, frame, sweep):
        residual = self.E - self.D @ fractions(sweep.coef)
        drift, (shortest, longest) = mpq(sweep.drift), fractions(sweep.length)
        assert max(shortest - drift, 0) ** 2 <= self.v @ self.centred(residual) ** 2 <= (longest + drift) ** 2
        misses = abs(self.v * residual @ self.centred_D - fractions(sweep.slopes))
        assert (misses <= fractions(frame.norm) * (mpq(sweep.slope_error) + drift)).all()
        assert not self.is_centred or abs(self.v @ residual - mpq(sweep.level)) <= sweep.level_error

    def assert_gram_holds(self, frame):
        varying = frame.unit.nonzero()[0]
        matrix, unit = gram(frame, varying), fractions(frame.unit[varying])
        lengths = fractions(frame.norm[varying]) * unit
        if np.isfinite(matrix).all():
            misses = abs(fractions(matrix) - self.gram[np.ix_(varying, varying)] * np.outer(unit, unit))
            assert (misses <= np.outer(lengths, lengths) * mpq(entry_error(frame))).all()


def signs(rng, *shape):
    return rng.choice([-NEARLY, NEARLY], shape or None)


def tiny_problem(rng):
    """With so few rows and columns, the triangle and Cauchy-Schwarz inequalities are often equalities."""
    p, fit_intercept = rng.integers(1, 3), rng.random() < 0.5
    n = p + fit_intercept + rng.integers(2)
    X = rng.standard_normal((n, p)) * 2.0 ** rng.integers(-3, 4, p) + 10 * (rng.random() < 0.2)
    return lc.Problem(
        sparse.csc_array(X) if rng.random() < 0.2 else X,
        rng.standard_normal(n) + 10 * (rng.random() < 0.2),
        rng.choice([0, 0.03, 0.3, 1]),
        fit_intercept=fit_intercept,
        l1_ratio=rng.choice([1, 1, 0.5, 0]),
        positive=rng.random() < 0.3,
        penalty_factor=rng.choice([0, 1, 1, 1], p),
        sample_weight=np.append(2.0 ** rng.choice([0, 12]), np.ones(n - 1)),
    )


def spoilt_sweep(rng, frame, coef):
    exact, honest = ExactFrame(frame), frame.sweep(coef)
    D, v = exact.centred_D.astype(float), exact.v.astype(float)
    drift, slope_error, level_error, stretch = rng.choice([1e-7, 1e-7, 0.02, 0.2], 4)
    residual = exact.centred(exact.E - exact.D @ fractions(coef)).astype(float)
    direction = residual if rng.random() < 0.5 and residual.any() else D[:, 0]
    t = residual + signs(rng) * drift * direction / np.sqrt(v @ direction**2)
    slopes = v * t @ D + signs(rng, len(coef)) * frame.norm * slope_error
    length = tuple(np.sqrt(v @ t**2) * (1 + rng.permutation([1e-9, stretch]) * [-1, 1]))
    level = honest.level + signs(rng) * level_error * frame.problem.fit_intercept
    return Sweep(coef, honest.support, slopes, slope_error, length, drift, level, level_error)


def test_certificates_allow_for_every_stated_error():
    for seed in range(250):
        rng = np.random.default_rng(seed)
        problem = tiny_problem(rng)
        truth, frame, exact = lc.solve_reference(problem), Frame(problem), RationalProblem(problem)
        for _ in range(3):
            coef, intercept = truth.rounded()
            coef = coef * rng.choice([1, 1, 1.2, 0.8, 0, -1], problem.p) + rng.choice([0, 0, 0.1], problem.p)
            coef = np.abs(coef) if problem.positive else coef
            penalty = frame.penalty(problem.lam)
            penalty *= 1 + np.array([[-0.2], [0.2], [-0.2], [0.2]]) * rng.integers(2, size=(4, 1))
            facts = with_optimum(exact.facts(coef, intercept), optimum_of(truth), ends(truth.floor), 1e9)
            for certificate in certificates(frame, penalty, spoilt_sweep(rng, frame, coef), intercept, 1e9):
                assert contradicted(certificate, facts) == [], seed


def test_a_sweep_from_the_gram_matrix_allows_for_every_stated_error():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        problem = tiny_problem(rng)
        frame, columns, error = Frame(problem), np.arange(problem.p), rng.choice([1e-9, 0.1])
        lengths = frame.norm * frame.unit
        spoilt = gram(frame, columns) + signs(rng) * error * np.outer(lengths, lengths)
        frame.known_gram = KnownGram(spoilt, error)
        frame.y_spread = frame.y_spread * (1 + rng.choice([0, 0.2], 2) * [-1, 1])
        origin, coef = spoilt_sweep(rng, frame, np.zeros(problem.p)), rng.standard_normal(problem.p)
        ExactFrame(frame).assert_holds(frame, sweep_from_gram(frame, origin, columns, spoilt, coef))


@pytest.mark.parametrize(("error", "is_proved"), [(1e-4, True), (2e-3, True), (0.05, False), (0.3, False)])
def test_the_singular_value_allows_for_the_error_of_the_gram_matrix(error, is_proved):
    """Among matrices that it could be, the worst has the error's whole norm on its least eigenvalue."""
    frame = Frame(lc.Problem(np.eye(2), [0, 0], 0, fit_intercept=False))
    bounds = []
    for least in np.geomspace(1e-4, 0.3, 60):
        frame.known_gram = KnownGram(1 - least * (1 - np.eye(2)), error)
        bounds.append(least_singular_value(frame, np.arange(2)))
        assert bounds[-1] ** 2 <= max(least - 2 * error, 0)
    assert any(bounds) == is_proved


def test_the_singular_value_does_not_trust_the_factor(monkeypatch):
    monkeypatch.setattr(np.linalg, "cholesky", lambda matrix: np.eye(len(matrix)))
    assert least_singular_value(Frame(lc.Problem([[1, 1], [2, 2]], [0, 0], 0)), np.arange(2)) == 0


@pytest.mark.parametrize(("mean", "spread"), [(0, 1), (1, 0), (1, 1), (-3, 1), (1, 0.3)])
def test_sizes_allow_for_the_error_of_the_moments(mean, spread):
    norm, g = np.hypot(mean, spread), 0.01
    for first, second in itertools.product((-g, g), repeat=2):
        bound, shortest, longest = sizes(mean + first * norm, norm**2 * (1 + second), g)
        assert norm <= bound
        assert shortest <= spread <= longest


def test_a_sweep_allows_for_the_error_of_its_sums():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        frame, g = Frame(tiny_problem(rng)), 0.01
        exact, frame.rounding = ExactFrame(frame), g
        D, E, v = (values.astype(float) for values in (exact.D, exact.E, exact.v))
        norm, p = np.sqrt(v @ E**2), frame.problem.p
        means = np.array([v @ E, v @ E**2, *(v * E @ D)])
        means += signs(rng, 2 + p) * g * norm * [1, norm, *frame.norm]
        frame.mean += signs(rng, p) * g * frame.norm * frame.problem.fit_intercept
        exact.assert_holds(frame, frame._summary(frame.point(np.zeros(p)), 0.0, means * frame.total_weight))


@pytest.mark.parametrize("positive", [False, True])
def test_the_dual_terms_are_the_least_over_each_interval(positive):
    rng = np.random.default_rng(0)
    for _ in range(200):
        coef, slopes = 4 * rng.standard_normal((2, 2)) * [rng.integers(2, size=2), [1, 1]]
        radii, l1, l2 = 4 * rng.random((3, 2)) * rng.integers(2, size=(3, 2))
        tau, total = bound_dual(coef, slopes, radii, positive, False, np.array([l1, l1 + 1, l2, l2 + 1]))
        U = tau * (slopes + np.linspace(-1, 1, 5)[:, None] * radii)
        past = np.maximum((U if positive else abs(U)) - l1, 0)
        assert not past[:, l2 == 0].any()
        terms = U * coef - past**2 / 2 / np.where(l2, l2, 1)
        assert total == pytest.approx(terms.min(axis=0).sum(), rel=1e-9, abs=1e-12)


def test_pinning_one_column_allows_for_how_it_moves_the_others():
    frame = Frame(lc.Problem([[1, 3], [-1, -3]], [2, -2], 0))
    (dual,) = _pinned_dual(frame, frame.first, np.array([0]), np.zeros(1), np.array([2.0]))
    (vague,) = _pinned_dual(
        frame, frame.first._replace(slope_error=99.0), np.array([0]), np.zeros(1), np.ones(1)
    )
    assert vague.radii[1] >= 99 * frame.norm[1]
    assert (abs(dual.slopes) <= dual.radii).all()  # Only the zero vector has no slope on the first column.
    assert dual.distance >= 2


@pytest.mark.parametrize(("l1", "l2", "largest"), [(2, 0, 4), (0, 0.25, 8), (0, 0, np.inf)])
def test_the_solution_may_be_as_large_as_its_penalty_allows(l1, l2, largest):
    frame = Frame(lc.Problem([[3], [-3]], [0, 0], 0, fit_intercept=False))
    size, _ = bound_solution(8.0, np.ones(1), frame.columns, np.array([[l1], [9.0], [l2], [9.0]]))
    assert size == pytest.approx(3 * largest, rel=1e-5)


@pytest.mark.parametrize(
    ("X", "y", "lam"),
    [([[1, 1], [1, 1.001], [0, 0]], [-1e9, -2e9, -9e9], 0), ([[2.0**-50], [0]], [2.0**-1074, 0], 1)],
    ids=["large unpenalised coefficients", "underflow"],
)
def test_the_floor_is_enclosed(X, y, lam):
    problem = lc.Problem(X, y, lam)
    truth = lc.solve_reference(problem)
    coef, intercept = truth.rounded()
    frame = Frame(problem, coef)
    *_, sharpest = certificates(frame, frame.penalty(problem.lam), frame.first, intercept, 1.0)
    assert truth.floor.hi <= sharpest.floor.hi < np.inf
    assert float(sharpest.floor.lo) == pytest.approx(16 * UNIT * np.sqrt(np.mean(np.square(y))), 1e-5, 0)


def test_the_intercept_is_shifted_in_doubled_precision():
    shift, coef = np.array([1 + 2.0**-30, 3]), np.array([1 + 2.0**-30, -(2.0**-29)])
    assert shifted_intercept(2.0**-28, 1.0, shift, coef, np.arange(2)) == (2.0**-60, 2 + 3 * 2.0**-28)
    assert shifted_intercept(-1.0, 2.0, shift, coef, np.arange(0)) == (-3, 3)


def test_a_convention_allows_for_the_stated_error_of_its_penalty():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        problem = tiny_problem(rng)
        factors = None if rng.random() < 0.5 else 30 * problem.penalty_factor
        X = problem.X * rng.choice([-30, 1, 0.01])
        problem = replace(problem, X=X, standardize=rng.random() < 0.5, penalty_factor=factors)
        coef = rng.random(problem.p) * rng.choice([0.01, 30])
        found = lc.certify(problem, coef)
        widened = _widened(found, Restated(problem, Fraction(1, 4)))
        meant = problem.with_lam(problem.lam * (1 + signs(rng) / 4))
        facts = RationalProblem(meant).facts(coef, 0)
        facts = with_optimum(facts, optimum_of(lc.solve_reference(meant)), ends(found.floor), 1e-8)
        assert contradicted(widened, facts) == [], seed
    scaled = _widened(found, Restated(problem, scale=Fraction(4)))
    assert ends(scaled.floor) == pytest.approx([2 * end for end in ends(found.floor)], rel=1e-30, abs=0)


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_a_block_of_the_gram_matrix(store):
    frame = Frame(lc.Problem(store(np.random.default_rng(0).random((1100, 4))), np.ones(1100), 0))
    columns = np.array([3, 0, 2])
    for known in (0, 1, 2):
        truth = np.corrcoef(sparse.csc_array(frame.problem.X).toarray().T[columns])[:, known:]
        assert gram(frame, columns, known) == pytest.approx(truth, abs=1e-12)


def test_numbers_that_could_magnify_an_underflow_are_out_of_reach():
    with pytest.raises(OutOfReach, match="weights span"):
        Frame(lc.Problem([[1], [-1]], [1, 2], 0, sample_weight=[1, 2.0**399]))
    with pytest.raises(OutOfReach, match="coefficient is too large"):
        Frame(lc.Problem([[0, 1], [0, -1]], [1, 2], 0), np.array([-(2.0**401), 1]))


def test_the_frame_of_generated_problems():
    for seed in range(250):
        rng = np.random.default_rng(seed)
        problem = generate(rng)
        with contextlib.suppress(OutOfReach):
            frame = Frame(problem)
            exact = ExactFrame(frame)
            squares, variances = exact.v @ exact.D**2, exact.gram.diagonal()
            assert (squares <= fractions(frame.norm) ** 2).all()
            assert ((variances == 0) == (frame.norm == 0)).all()
            lo, hi = fractions(frame.columns[[SPREAD_LO, SPREAD_HI]]) ** 2
            assert ((lo <= variances) & (variances <= hi)).all()
            scale, penalty = fractions(frame.scale), frame.penalty(problem.lam)
            true = [*exact.exact.l1 * scale * mpq(frame.y_scale), *exact.exact.l2 * scale**2]
            assert (penalty[::2] <= true[1::2]).all()
            assert (penalty[1::2] >= true[::2]).all()
            exact.assert_gram_holds(frame)
            coef = rng.standard_normal(problem.p) * frame.unit * 2.0 ** rng.choice([-1100, -30, 0, 30])
            exact.assert_holds(frame, frame.sweep(coef))


@pytest.mark.parametrize("light", 2.0 ** np.array([0, -3, -7, -10, -12]))
@pytest.mark.parametrize("store", ["C", "F", "csr", "csc", "stream"])
def test_no_sum_is_deeper_than_its_count(store, light):
    """After a heavy first row, each addition at some level of the sum loses nearly all that it can."""
    n = 20_000
    X = np.ones((n, 2), order="F" if store == "F" else "C")
    X = streamed(X, [9000, 11_000]) if store == "stream" else X
    X = sparse.coo_array(X).asformat(store) if store in ("csr", "csc") else X
    weights = np.append(1, np.full(n - 1, UNIT * light * (1 - 2.0**-10)))
    frame = Frame(lc.Problem(X, np.ones(n), 0, fit_intercept=False, sample_weight=weights))
    total = mpq(frame.weights[0]) + (n - 1) * mpq(frame.weights[1])
    for computed in (frame.total_weight, frame.first.slopes[0] * frame.total_weight):
        assert abs(mpq(computed) / total - 1) <= frame.rounding / 2


@in_threads()
def test_short_blocks_do_not_shorten_the_sum_of_the_weights():
    weights = np.append(1, np.full(1023, UNIT * (1 - 2.0**-10)))
    frame = Frame(lc.Problem(np.ones((1024, 1)), np.ones(1024), 0, sample_weight=weights))
    assert abs(mpq(frame.total_weight) / fractions(frame.weights).sum() - 1) <= frame.rounding / 2


@pytest.mark.parametrize("slope", [np.nan, np.inf])
def test_a_slope_that_is_not_finite_proves_nothing(slope):
    frame = Frame(lc.Problem([[1, 1, 0], [-1, 0, 1]], [1, -1], 9))
    frame.first.slopes[1] = slope
    with pytest.raises(OutOfReach):
        next(certificates(frame, frame.penalty(9.0), frame.first, 0.0, 1e-8))


def test_the_total_weight_of_millions_of_rows():
    """Summed run after run, the light rows would vanish beside the first."""
    height, parts = 2**16, 2**7
    weights = np.full(height * parts, 2 - 2.0**-9)
    weights[0] = 2.0**64
    X = streamed(np.zeros((len(weights), 1), np.float32), [height] * parts)
    problem = lc.Problem(X, np.ones(len(weights)), 1, fit_intercept=False, sample_weight=weights)
    assert 0.5 in lc.certify(problem, [0]).objective


@pytest.mark.parametrize(("outlier", "held_out_weight"), [(1, 1), (12, 1), (1, 300)])
def test_a_shared_gram_matrix_owns_up_to_what_it_loses(outlier, held_out_weight):
    rng, fold_of = np.random.default_rng(0), np.arange(60) % 3
    X = rng.standard_normal((60, 3)) + (fold_of == 0)[:, None] * (outlier - 1) * 2
    whole = lc.Problem(X, X[:, 0], 0, sample_weight=np.where(fold_of, 1, held_out_weight))
    frames = Frame(whole), Frame(whole.without_rows(fold_of == 0))
    known = frames[1].known_gram = FoldGrams(frames[0], fold_of, 3).without(0, frames[1])
    ExactFrame(frames[1]).assert_gram_holds(frames[1])
    loss = (frames[0].norm / frames[1].norm).max() ** 2 * (1 + held_out_weight / 2)
    assert known.error >= 6 * entry_error(frames[0]) * loss


@pytest.mark.parametrize("roundings", [1, 1000, 2**40])
def test_gamma(roundings):
    assert mpq(roundings, 2**53 - roundings) <= gamma(roundings) <= 1.001 * roundings * UNIT


def test_an_infeasible_point_gets_no_certificate():
    problem = lc.Problem([[1], [-1]], [-2, 2], 1)
    frame = Frame(replace(problem, positive=True), lc.solve(problem).coef)
    with pytest.raises(OutOfReach, match="infeasible"):
        next(certificates(frame, frame.penalty(1.0), frame.first, 0.0, 1e-8))
