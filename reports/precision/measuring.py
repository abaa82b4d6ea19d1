"""What the published study runs."""

import lassocert as lc
from lassocert.conformance.driver import python_worker
from lassocert.conformance.studies.table import Study

PEERS = (
    "sklearn",
    "glmnet",
    "celer",
    "skglm",
    "glum",
    "statsmodels",
    "adelie",
    "cvxpy",
    "sklearn-lars",
    "mlpack",
)
OURS, TIGHTEST = "builtin", 0.0
DESIGNS = ("spectrum", "near-duplicates")
CONDITIONS = (1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e10, 1e12, 1e14, 1e16)
# skglm compiles during its first fit.
_SECONDS = 600


def measure(adelie_python: str | None, jobs: int) -> Study:
    """Every solver at both tiers, and ours at its tightest, on the same problems."""
    solvers = {
        name: python_worker(name, adelie_python) if name == "adelie" else name
        for name in (*PEERS, OURS)
        if name != "adelie" or adelie_python
    }
    shared = {"design": DESIGNS, "condition": CONDITIONS, "n_jobs": jobs, "timeout": _SECONDS}
    tiers = lc.study(solvers, tol=["default", "tight"], **shared)
    return Study(tiers.rows + lc.study(OURS, tol=TIGHTEST, **shared).rows)
