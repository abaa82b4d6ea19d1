"""Each convention's objective and a solver for it, from the definitions and without lassocert."""

import numpy as np


def terms(
    words,
    X,
    y,
    lam,
    fit_intercept=True,
    standardize=False,
    l1_ratio=1.0,
    sample_weight=None,
    penalty_factor=None,
):
    """Row weights, and the L1 and L2 weights of the coefficients and the intercept, for a loss over 2n.

    It works on floats, or on mpmath numbers in object arrays.
    """
    p = X.shape[1]
    w = 1 + 0 * y if sample_weight is None else sample_weight
    v = w / w.sum()
    divisor = 1 - v @ v if "n-1" in words else 1

    def spread(values, centred):
        return (v @ (values - centred * (v @ values)) ** 2 / divisor) ** 0.5

    loss = {"rss/n": 2, "rss/2": w.sum(), "rss": 2 * w.sum()}
    lam = lam / next((loss[word] for word in words if word in loss), 1)
    factors = 1 + 0 * X[0] if penalty_factor is None else penalty_factor
    factors = np.append(factors, int("penalized-intercept" in words))
    if "rescaled-factors" in words:
        factors = factors * p / factors[:p].sum()
    scales = 1 + 0 * factors
    if standardize or "standardize" in words:
        scales = np.append(spread(X, fit_intercept or "centred-sd" in words), 1)
    y_scale = 1
    if "scaled-y" in words or "scaled-centred-y" in words:
        y_scale = spread(y, fit_intercept or "scaled-centred-y" in words)
    return v, factors * scales * lam * l1_ratio, factors * scales**2 * lam * (1 - l1_ratio) / y_scale


def objective(words, X, y, lam, coef, intercept, **options):
    v, l1, l2 = terms(words, X, y, lam, **options)
    point = np.append(coef, intercept)
    return v @ (y - X @ coef - intercept) ** 2 / 2 + l1 @ abs(point) + l2 @ point**2 / 2


def solver(*words):
    def conventional(
        X,
        y,
        lam,
        *,
        fit_intercept=True,
        standardize=False,
        l1_ratio=1.0,
        sample_weight=None,
        penalty_factor=None,
    ):
        options = fit_intercept, standardize, l1_ratio, sample_weight, penalty_factor
        v, l1, l2 = terms(words, X, y, lam, *options)
        A = np.column_stack([X, np.full(len(y), float(fit_intercept))])
        point = _descend(A.T * v @ A, A.T * v @ y, l1, l2)
        return point[:-1], point[-1]

    return conventional


def _descend(gram, moments, l1, l2):
    point = np.zeros(len(moments))
    for _ in range(5000):
        before = point.copy()
        for j in np.flatnonzero(np.diag(gram)):
            pull = moments[j] - gram[j] @ point + gram[j, j] * point[j]
            point[j] = np.sign(pull) * max(abs(pull) - l1[j], 0) / (gram[j, j] + l2[j])
        if abs(point - before).max() <= 1e-12 * abs(point).max():
            break
    return point
