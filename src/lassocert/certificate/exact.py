"""A problem in exact arithmetic, and the exact objective and KKT violation of a point."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz

from lassocert.certificate import surds
from lassocert.certificate.enclosure import DEFAULT_BITS, INFINITE
from lassocert.certificate.exact_products import IntegerColumns, LimbColumns, RationalVector, objects
from lassocert.certificate.surds import Exact, rational
from lassocert.certificate.verdict import WORST_COLUMNS, PointBounds, Violation
from lassocert.problem import Problem

Columns = Any
"""A sequence of column numbers, or None for all of them."""

SMALL_ENTRIES = 2_000
"""Up to this size, arithmetic on big integers beats the fixed cost of limbs."""


def rationals(values: Any) -> np.ndarray:
    return objects(map(rational, values.tolist() if isinstance(values, np.ndarray) else values))


class ExactView:
    """Exact statistics of a problem, as `mpq` and object arrays of `mpq`, computed as they are asked for.

    Everything is weighted. "Centred" means centred when there is an intercept: without one, `means` are 0.
    """

    def __init__(self, problem: Problem, *, plain: bool = False) -> None:
        """`plain` keeps to big integers at any size, for a cross-check that does not rest on BLAS."""
        self.plain, problem = plain, problem.in_memory()
        self.problem, self.n, self.p = problem, problem.n, problem.p
        self.lam = rational(problem.lam)
        self._y = RationalVector.of(problem.y)
        if problem.sample_weight is None:
            counts = np.full(self.n, mpz(1), dtype=object)
        else:
            counts = RationalVector.of(problem.sample_weight).numerators
        self._weights = RationalVector(counts, counts.sum())
        self.is_small = plain or problem.X.dtype == object or self.n * self.p <= SMALL_ENTRIES
        self._all: IntegerColumns | LimbColumns
        if self.is_small:
            self._all = IntegerColumns.of(problem.X)
        else:
            self._all = LimbColumns(problem.X.tocsc() if problem.is_sparse else problem.X, np.arange(self.p))
        self._latest: tuple[bytes | None, Any] = (None, None)
        self._known: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def y(self) -> np.ndarray:
        return self._y.values()

    @cached_property
    def weights(self) -> np.ndarray:
        return self._weights.values()

    @cached_property
    def y_mean(self) -> mpq:
        return self.mean(self._y) if self.problem.fit_intercept else mpq(0)

    @cached_property
    def y_mean_square(self) -> mpq:
        return self.mean_square(self._y)

    @cached_property
    def y_variance(self) -> mpq:
        return self.y_mean_square - self.y_mean**2

    def column(self, column: int) -> np.ndarray:
        return self._all.select(np.array([column])).times(objects([mpq(1)])).values()

    def means(self, columns: Columns = None) -> np.ndarray:
        if not self.problem.fit_intercept:
            return np.full(len(self._indices(columns)), mpq(0), dtype=object)
        return self.remembered("means", columns, lambda new: self._select(new).dots(self._weights))

    def mean_squares(self, columns: Columns = None) -> np.ndarray:
        return self.remembered("squares", columns, lambda new: self._select(new).squares(self._weights))

    def variances(self, columns: Columns = None) -> np.ndarray:
        return self.remembered(
            "variances", columns, lambda new: self.mean_squares(new) - self.means(new) ** 2
        )

    def targets(self, columns: Columns = None) -> np.ndarray:
        """The centred correlations with y."""
        return self.remembered("targets", columns, lambda new: self.correlations(self._y, new))

    def thresholds(self, columns: Columns = None) -> np.ndarray:
        """What multiplies |b_j| in the penalty. Under `standardize` it can be a `Surd`."""

        def compute(new: np.ndarray) -> np.ndarray:
            strengths = self._strengths(new, rational(self.problem.l1_ratio))
            if self.problem.standardize and strengths.any():
                return objects(map(surds.sqrt, self.variances(new))) * strengths
            return strengths

        return self.remembered("thresholds", columns, compute)

    def ridges(self, columns: Columns = None) -> np.ndarray:
        """What multiplies b_j^2 / 2 in the penalty."""
        strengths = self._strengths(self._indices(columns), 1 - rational(self.problem.l1_ratio))
        return (
            strengths * self.variances(columns) if self.problem.standardize and strengths.any() else strengths
        )

    def gram(self, rows: Columns, columns: Columns) -> np.ndarray:
        """The centred Gram block, without the ridge term."""
        raw = self._select(rows).gram(self._select(columns), self._weights)
        return raw - np.outer(self.means(rows), self.means(columns)) if self.problem.fit_intercept else raw

    def combination(self, values: np.ndarray, columns: Columns) -> RationalVector:
        """`X[:, columns] @ values`, for rational values."""
        return self._select(columns).times(values)

    def residual(self, coef: Any, intercept: Any, columns: Columns = None) -> RationalVector:
        """At a float or rational point. With `columns`, `coef` lists only their coefficients."""
        if columns is None:
            columns = np.flatnonzero(coef)
            coef = [coef[j] for j in columns]
        return (self._y - self.combination(rationals(coef), columns)).minus(rational(intercept))

    def mean(self, vector: RationalVector) -> mpq:
        return self._weights.dot(vector)

    def mean_square(self, vector: RationalVector) -> mpq:
        return self._weights.dot(vector * vector)

    def centred(self, vector: RationalVector) -> RationalVector:
        return vector.minus(self.mean(vector)) if self.problem.fit_intercept else vector

    def dual(self, residual: RationalVector) -> RationalVector:
        """The weighted, centred residual: its plain product with column j is g_j."""
        return self.centred(residual) * self._weights

    def correlations(self, residual: RationalVector, columns: Columns = None) -> np.ndarray:
        """g_j, the centred correlation of each column with the residual."""
        return self._select(columns).dots(self.dual(residual))

    def penalty(self, coef: Any) -> Exact:
        support = np.flatnonzero(coef)
        return self._penalty(rationals([coef[j] for j in support]), support)

    def _penalty(self, values: np.ndarray, support: np.ndarray) -> Exact:
        return surds.total(self.thresholds(support) * abs(values) + self.ridges(support) * values**2 / 2)

    def objective(self, coef: Any, intercept: Any) -> Exact:
        """The constraint of `positive` is left to the caller."""
        return self.penalty(coef) + self.mean_square(self.residual(coef, intercept)) / 2

    def profiled_objective(self, values: np.ndarray, columns: np.ndarray) -> Exact:
        """With these rational coefficients, zero elsewhere, and the best intercept."""
        loss = self.mean_square(self.centred(self.residual(values, 0, columns))) / 2
        return self._penalty(values, columns) + loss

    def _strengths(self, columns: np.ndarray, share: mpq) -> np.ndarray:
        factors = self.problem.penalty_factor
        if factors is None:
            return np.full(len(columns), self.lam * share, dtype=object)
        return rationals(factors[columns]) * (self.lam * share)

    def _indices(self, columns: Columns) -> np.ndarray:
        return np.arange(self.p) if columns is None else np.asarray(columns, dtype=np.intp)

    def _select(self, columns: Columns) -> Any:
        """The latest selection is kept, since cutting it into limbs costs more than a product."""
        if columns is None:
            return self._all
        indices = self._indices(columns)
        if indices.tobytes() != self._latest[0]:
            self._latest = (indices.tobytes(), self._all.select(indices))
        return self._latest[1]

    def remembered(self, name: str, columns: Columns, compute: Callable[[np.ndarray], Any]) -> np.ndarray:
        if name not in self._known:
            self._known[name] = (np.empty(self.p, dtype=object), np.zeros(self.p, dtype=bool))
        values, known = self._known[name]
        indices = self._indices(columns)
        new = indices[~known[indices]]
        if len(new):
            values[new], known[new] = compute(new), True
        return values[indices]


def exact_bounds(problem: Problem, coef: Any, intercept: Any, bits: int = DEFAULT_BITS) -> PointBounds:
    """The objective and KKT violation of a float or rational point, each to `bits` relative bits."""
    view, point = ExactView(problem), rationals(coef)
    residual = view.residual(point, intercept)
    slopes = view.correlations(residual) - view.ridges() * point
    violations = [
        _violation(b, slope, threshold, problem.positive)
        for b, slope, threshold in zip(point, slopes, view.thresholds(), strict=True)
    ]
    infeasible = [j for j in range(view.p) if problem.positive and point[j] < 0]
    sizes = [surds.bracket(violation, bits + 2) for violation in violations]
    violating = [j for j in range(view.p) if sizes[j][1] or (problem.positive and point[j] < 0)]
    with gmpy2.context():
        steps = map(
            _proximal_step,
            point[violating],
            slopes[violating],
            view.thresholds(violating),
            view.ridges(violating),
            view.variances(violating),
            [problem.positive] * len(violating),
        )
        ranked = sorted(zip(violating, steps, strict=True), key=lambda pair: -pair[1])
    worst = tuple(
        Violation(
            j,
            problem.column_name(j),
            INFINITE if j in infeasible else surds.enclose_between(*sizes[j], bits + 3),
        )
        for j, _ in ranked[:WORST_COLUMNS]
    )
    if infeasible:
        return PointBounds(INFINITE, INFINITE, worst)
    if problem.fit_intercept:
        sizes.append((abs(view.mean(residual)),) * 2)
    kkt = surds.enclose_between(max(lo for lo, _ in sizes), max(hi for _, hi in sizes), bits + 3)
    return PointBounds(surds.enclose(view.penalty(point) + view.mean_square(residual) / 2, bits), kkt, worst)


def _violation(b: mpq, slope: mpq, threshold: Exact, positive: bool) -> Exact:
    """The distance from the slope, g_j less the ridge term, to the subdifferential of threshold * |b|."""
    if b:
        return abs(threshold - slope if b > 0 else threshold + slope)
    pull = slope if positive else abs(slope)
    return pull - threshold if threshold < pull else mpq(0)


def _proximal_step(b: mpq, slope: mpq, threshold: Exact, ridge: mpq, variance: mpq, positive: bool) -> Any:
    """s_j times the move to the best b_j with the others fixed. It only ranks columns, so it may round."""
    if not variance:
        return gmpy2.inf()
    curvature = variance + ridge
    pull = curvature * b + slope
    shrunk = max((pull if positive else abs(pull)) - threshold, mpq(0)) * surds.sign(pull)
    return abs(surds.bracket(shrunk / curvature - b, 8)[0]) * gmpy2.sqrt(variance)
