"""How each Python library is called. This file also runs in adelie's environment, so imports are local.

Every call takes (X, y, lams, intercept, tol, threads) and returns intercepts (k) and coefficients (k, p).
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

UNLIMITED = 10**7


def lassocert(X, y, lams, intercept, tol, threads):
    import lassocert as lc

    problem = lc.Problem(X, y, lams[-1], fit_intercept=intercept)
    if len(lams) > 1:
        path = lc.solve_path(problem, lams, tol=tol)
        assert all(certificate.verdict == "optimal" for certificate in path.certificates)
        return path.intercepts, path.coefs
    fit = lc.solve(problem, tol=tol)
    assert fit.certificate.verdict == "optimal"
    return [fit.intercept], [fit.coef]


def lassocert_cross_validate(X, y, lams, intercept, tol, threads, splits):
    import lassocert as lc

    lc.cross_validate(lc.Problem(X, y, 0, fit_intercept=intercept), lams, cv=splits, tol=tol, n_jobs=threads)


def sklearn(X, y, lams, intercept, tol, threads, precompute=False):
    from sklearn.linear_model import Lasso, lasso_path

    options = {"tol": tol, "max_iter": UNLIMITED, "precompute": precompute, "copy_X": False}
    if len(lams) == 1:
        return _fitted(Lasso(lams[0], fit_intercept=intercept, **options), X, y)
    return _centred(lambda X, y: lasso_path(X, y, alphas=lams, **options)[1].T, X, y, intercept)


def sklearn_gram(*arguments):
    return sklearn(*arguments, precompute=True)


def sklearn_lars(X, y, lams, intercept, tol, threads):
    from scipy.interpolate import interp1d
    from sklearn.linear_model import LassoLars, lars_path

    if len(lams) == 1:
        return _fitted(LassoLars(lams[0], fit_intercept=intercept, max_iter=20_000, fit_path=False), X, y)

    def path(X, y):
        knots, _, coefs = lars_path(X, y, Gram="auto", method="lasso", alpha_min=lams[-1], max_iter=20_000)
        return interp1d(knots, coefs.T, axis=0)(np.clip(lams, knots.min(), knots.max()))

    return _centred(path, X, y, intercept)


def celer(X, y, lams, intercept, tol, threads):
    import celer

    options = {"tol": tol, "max_iter": 1000, "prune": True}
    if len(lams) == 1:
        return _fitted(celer.Lasso(lams[0], fit_intercept=intercept, **options), X, y)
    return _centred(
        lambda X, y: celer.celer_path(X, y, "lasso", alphas=lams, **options)[1].T, X, y, intercept
    )


def skglm(X, y, lams, intercept, tol, threads):
    import skglm

    options = {"tol": tol, "max_iter": 1000}
    if len(lams) == 1:
        return _fitted(skglm.Lasso(lams[0], fit_intercept=intercept, **options), X, y)
    model = skglm.Lasso(fit_intercept=False, **options)
    return _centred(lambda X, y: model.path(X, y, lams)[1].T, X, y, intercept)


def adelie(X, y, lams, intercept, tol, threads):
    import adelie

    state = adelie.grpnet(
        adelie.matrix.sparse(X, n_threads=threads) if sparse.issparse(X) else X,
        adelie.glm.gaussian(y),
        lmda_path=lams,
        intercept=intercept,
        tol=tol,
        max_iters=UNLIMITED,
        early_exit=False,
        adev_tol=1.0,
        n_threads=threads,
        progress_bar=False,
    )
    return state.intercepts, state.betas.toarray()


def cross_validate(call, X, y, lams, intercept, tol, threads, splits):
    """The least work that K-fold CV takes with a peer's path. Returns the folds' paths, for checking."""

    def fold(split):
        train, test = split
        intercepts, coefs = call(X.T.take(train, axis=1).T, y[train], lams, intercept, tol, 1)
        return intercepts, coefs, np.mean((y[test, None] - intercepts - X[test] @ coefs.T) ** 2, axis=0)

    with ThreadPoolExecutor(threads) as pool:
        intercepts, coefs, errors = zip(*(pool.map if threads > 1 else map)(fold, splits), strict=True)
    call(X, y, lams[[np.argmin(np.sum(errors, axis=0))]], intercept, tol, threads)
    return np.concatenate(intercepts), np.concatenate(coefs)


def interleaved(n, folds):
    fold_of = np.arange(n) % folds
    return [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)]


def _fitted(model, X, y):
    model.fit(X, y)
    return [model.intercept_], [np.ravel(model.coef_)]


def _centred(path, X, y, intercept):
    """These path functions fit no intercept; their libraries' estimators centre the data first."""
    if not intercept:
        coefs = path(X, y)
        return np.zeros(len(coefs)), coefs
    means = X.mean(axis=0)
    coefs = path(X - means, y - y.mean())
    return y.mean() - coefs @ means, coefs
