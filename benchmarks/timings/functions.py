"""The problems, one option at a time, and the public functions that take them."""

from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

import lassocert as lc
from lassocert.join import lambda_max
from tests import datasets

SMALL, MEDIUM, LARGE = (150, 40), (500, 200), (2000, 1200)
PLAIN_RATIO = 1 / 10
_PATH_LENGTH = 20

# name: X, n, p -> what differs from the plain case
VARIANTS = {
    "plain": lambda X, n, p: {},
    "Fortran order": lambda X, n, p: {"X": np.asfortranarray(X)},
    "float32": lambda X, n, p: {"X": np.float32(X)},
    "CSR": lambda X, n, p: {"X": sparse.csr_array(X)},
    "CSC": lambda X, n, p: {"X": sparse.csc_array(X)},
    "weights": lambda X, n, p: {"sample_weight": np.random.default_rng(1).random(n)},
    "standardize": lambda X, n, p: {"standardize": True},
    "elastic net": lambda X, n, p: {"l1_ratio": 0.5},
    "positive": lambda X, n, p: {"positive": True},
    "5 unpenalised": lambda X, n, p: {"penalty_factor": np.arange(p) >= 5},
    "each column 10 times": lambda X, n, p: {"X": X.take(np.arange(p) % (p // 10), axis=1)},
    "lam near 0": lambda X, n, p: {"ratio": 1e-6},
    "10x rows": lambda X, n, p: dict(zip("Xy", datasets.latent_factors(10 * n, p), strict=True)),
    "10x columns": lambda X, n, p: dict(zip("Xy", datasets.latent_factors(n, 10 * p), strict=True)),
}


class Job:
    """One problem, with what the functions need beside it."""

    def __init__(self, shape, variant):
        X, y = datasets.latent_factors(*shape)
        options = {"X": X, "y": y} | VARIANTS[variant](X, *shape)
        ratio = options.pop("ratio", PLAIN_RATIO)
        top = lambda_max(lc.Problem(lam=0, **options))
        self.lams = top * np.geomspace(1, ratio, _PATH_LENGTH)
        self.problem = partial(lc.Problem, lam=self.lams[-1], **options)
        self.fit = lc.solve(self.problem())
        self._folder = TemporaryDirectory()
        self.file = Path(self._folder.name, "certificate.json")

    def save(self):
        lc.save_certificate(self.file, self.problem(), self.fit.certificate)


job_of = lru_cache(1)(Job)

IN_FLOAT64 = {
    "solve": lambda job: lc.solve(job.problem()),
    "certify, acquit": lambda job: lc.certify(job.problem(), job.fit.coef, job.fit.intercept),
    "certify, convict": lambda job: lc.certify(job.problem(), job.fit.coef * 1.01, job.fit.intercept),
    "solve_path": lambda job: lc.solve_path(job.problem(), job.lams),
    "cross_validate": lambda job: lc.cross_validate(job.problem(), job.lams),
}
EXACT = {
    "solve_reference": lambda job: lc.solve_reference(job.problem()),
    "coefficient_errors": lambda job: lc.coefficient_errors(job.problem(), job.fit.coef, job.fit.intercept),
    "solution_set": lambda job: lc.solution_set(job.problem()).ranges,
    "save_certificate": Job.save,
    "verify": lambda job: lc.verify(job.file, job.problem()),
    "exact_path": lambda job: lc.exact_path(job.problem(), job.lams[0] * PLAIN_RATIO),
}
TABLES = [(IN_FLOAT64, SMALL), (IN_FLOAT64, LARGE), (EXACT, SMALL), (EXACT, MEDIUM)]
