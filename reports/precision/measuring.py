"""What the published study runs."""

import lassocert as lc
from lassocert.conformance.studies.table import Study

PEERS = ("sklearn", "sklearn-lars", "glmnet", "celer", "skglm", "glum", "statsmodels", "mlpack", "cvxpy")
OURS, OURS_TIGHTEST = "builtin", "builtin, tol=0"
DESIGNS = ("spectrum", "near-duplicates")
CONDITIONS = (1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e10, 1e12, 1e14, 1e16)
# skglm compiles during its first fit.
_SECONDS = 600


def measure(jobs: int) -> Study:
    """Every solver at both tiers, and ours at its tightest, on the same problems."""
    shared = {"design": DESIGNS, "condition": CONDITIONS, "n_jobs": jobs, "timeout": _SECONDS}
    tiers = lc.study([*PEERS, OURS], tol=["default", "tight"], **shared)
    tightest = lc.study({OURS_TIGHTEST: OURS}, tol=0, **shared)
    return Study(tiers.rows + tightest.rows)
