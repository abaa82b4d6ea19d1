"""Solutions that can be written down. They use fractions alone and share no code with any solver."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from lassocert.problem import Problem


@dataclass(frozen=True)
class ClosedForm:
    coef: tuple[Fraction, ...]
    intercept: Fraction
    loss: Fraction
    penalty: Fraction
    correlations: tuple[Fraction, ...]
    """Of each centred column with the residual."""

    @property
    def objective(self) -> Fraction:
        return self.loss + self.penalty


class _Terms:
    def __init__(self, problem: Problem) -> None:
        if problem.standardize:
            raise ValueError("the closed forms are rational, so they do not cover standardize=True")
        X, y = _fractions(problem.X.toarray() if problem.is_sparse else problem.X), _fractions(problem.y)
        weights = _fractions(np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight)
        self.factors = _fractions(
            np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor
        )
        self.weights = weights / weights.sum()
        self.means, self.y_mean = (self.weights @ part * problem.fit_intercept for part in (X, y))
        self.X, self.y = X - self.means, y - self.y_mean
        self.thresholds = self.factors * Fraction(problem.lam) * Fraction(problem.l1_ratio)
        self.ridges = self.factors * Fraction(problem.lam) - self.thresholds
        targets = self.weights * self.y @ self.X
        self.pulls = np.maximum(targets, 0) if problem.positive else targets

    def gram(self) -> np.ndarray:
        return self.X.T * self.weights @ self.X


def evaluate(problem: Problem, coef: Any) -> ClosedForm:
    """Any coefficients, optimal or not, with the best intercept for them."""
    terms, point = _Terms(problem), _fractions(coef)
    residual = terms.y - terms.X @ point
    return ClosedForm(
        tuple(point),
        terms.y_mean - terms.means @ point,
        terms.weights @ residual**2 / 2,
        terms.thresholds @ abs(point) + terms.ridges @ point**2 / 2,
        tuple(terms.weights * residual @ terms.X),
    )


def orthogonal(problem: Problem) -> ClosedForm:
    """For one column, or orthogonal centred ones of any norm: b_j = soft(c_j, t_j) / (s_j^2 + ridge_j)."""
    terms = _Terms(problem)
    gram = terms.gram()
    if np.count_nonzero(gram) > np.count_nonzero(gram.diagonal()):
        raise ValueError("the columns are not orthogonal")
    shrunk = terms.pulls - np.clip(terms.pulls, -terms.thresholds, terms.thresholds)
    curvatures = gram.diagonal() + terms.ridges
    return evaluate(problem, [top and top / bottom for top, bottom in zip(shrunk, curvatures, strict=True)])


def lambda_max(problem: Problem) -> Fraction:
    """The least lam at which every coefficient is zero: max_j |c_j| / (l1_ratio f_j)."""
    terms = _Terms(problem)
    if not (problem.l1_ratio and terms.factors.all()):
        raise ValueError("this closed form needs an l1 penalty on every column")
    return max(abs(terms.pulls) / terms.factors) / Fraction(problem.l1_ratio)


def duplicated(problem: Problem, solution: ClosedForm, column: int) -> tuple[Problem, ClosedForm]:
    """The problem with a copy of one column at the end, and the solution that splits the coefficient evenly.

    Every split with the same sign is as good: it keeps both the fit and the l1 norm.
    """
    if problem.l1_ratio != 1:
        raise ValueError("a ridge term gains from the split, so l1_ratio must be 1")
    columns, factors = [*range(problem.p), column], problem.penalty_factor
    wider = replace(
        problem,
        X=problem.X[:, columns],
        penalty_factor=None if factors is None else factors[columns],
        feature_names=None,
    )
    return wider, evaluate(wider, [solution.coef[j] / (2 if j == column else 1) for j in columns])


def backwards(X: Any, coef: Any, lam: Any, intercept: Any = 0, **options: Any) -> tuple[Problem, ClosedForm]:
    """A problem whose only solution is the one chosen. The centred columns must be independent.

    Optimality fixes the correlations g of the non-zeros; the zeros get half their threshold. The residual
    X G^-1 g has just those, so y is the chosen fit plus that.
    """
    from flint import fmpq, fmpq_mat

    design = Problem(X, np.zeros(np.shape(X)[0]), lam, **options)
    terms, point = _Terms(design), _fractions(coef)
    if (design.positive and min(point) < 0) or (intercept and not design.fit_intercept):
        raise ValueError("the options rule out the chosen solution")
    slopes = terms.thresholds * (2 * np.sign(point) + (point == 0)) / 2 + terms.ridges * point
    gram, rhs = (
        fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in row] for row in part])
        for part in (terms.gram(), slopes[:, None])
    )
    if gram.rank() < design.p:
        raise ValueError("the centred columns are linearly dependent")
    shares = np.array([Fraction(int(entry.p), int(entry.q)) for entry in gram.solve(rhs).entries()])
    problem = replace(design, y=terms.X @ (point + shares) + terms.means @ point + Fraction(intercept))
    return problem, evaluate(problem, point)


def _fractions(values: Any) -> np.ndarray:
    return np.frompyfunc(Fraction, 1, 1)(np.array(values, dtype=object))
