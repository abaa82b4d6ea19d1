"""What each library's `wrong` results have in common. A case goes to the first cause that has its id."""

from fnmatch import fnmatchcase
from typing import NamedTuple


class Cause(NamedTuple):
    title: str
    cases: str
    """Globs, with spaces between."""
    note: str


_TINY_Y = "overflow/y-1e-* overflow/subnormal-y seen/y-1e-300 seen/sklearn-underflow"
_SMALL_UNITS = f"scale/*1e-* overflow/*1e-* seen/y-1e-8 seen/Xy-1e-4 {_TINY_Y}"
_SPARSE_OFFSET = "offset/sparse-* seen/sklearn-sparse-offset"
_UNDERFLOW = Cause("y so small that its square underflows", _TINY_Y, "Every coefficient comes back as 0.")
_RANGE = Cause(
    "Data near the limits of float64",
    "overflow/* scale/*1e100 scale/*1e-100 seen/coef-overflow",
    "Squares or products of the data leave the range of float64, and nothing says so.",
)
INVALID = Cause("Invalid input", "invalid/*", "It is answered, with no error or warning.")
_OTHER = Cause("Others", "*", "No common cause has been found.")

_CONSTANT_COLUMN = Cause(
    "A constant column with no intercept",
    "degenerate/*column*-no-intercept seen/const-col-noint seen/glmnet-constant-column seen/readmit"
    " seen/sklearn-tiny-lambda",
    "It leaves out every constant column, even when no intercept can take that column's place.",
)

_CAUSES = {
    "sklearn": [
        Cause(
            "Sparse columns with a mean of 1e8",
            _SPARSE_OFFSET,
            "It stops early on a negative duality gap. The same data as a dense array is solved.",
        ),
        _UNDERFLOW,
    ],
    "sklearn-lars": [
        Cause(
            "Ties",
            "ties/* closed-form/orthogonal-long* closed-form/backwards-weak* seen/*tie*",
            "The path oversteps where two columns tie. Its `jitter` option, off by default, breaks ties by"
            " adding noise to y.",
        ),
        Cause(
            "`positive=True` at a small lam",
            "options/*positive* seen/lassolars-positive",
            "The documentation warns of this; the call does not.",
        ),
        Cause(
            "A lam under 1.2e-7, as with small units",
            f"{_SMALL_UNITS} scale/mixed-1e8 conditioning/spectrum-* conditioning/hilbert-8"
            " seen/cond1e12-small",
            "The path ends once it is within 1.2e-7 of lam, whatever the units.",
        ),
        Cause(
            "Nearly parallel columns",
            "offset/no-intercept-1e8 conditioning/powers-8",
            "It ends above the optimum with no warning.",
        ),
    ],
    "glmnet": [
        _CONSTANT_COLUMN,
        Cause(
            "Sparse columns with a mean of 1e6 or more",
            _SPARSE_OFFSET,
            "Accuracy is lost, and from 1e8 the fit diverges. The same data as a dense matrix is solved.",
        ),
        Cause(
            "Coefficients over 9.9e35",
            "scale/X-1e-* scale/y-1e40 scale/y-1e100 seen/glmnet-big-clamp",
            "They are clamped. That number stands for an infinite limit, as `glmnet.control` documents.",
        ),
    ],
    "celer": [
        Cause(
            "Weights with sparse X",
            "options/*sparse-weighted* seen/celer-sparse-weights",
            "`sample_weight` is accepted, but the loss stays unweighted. With dense X it is honoured.",
        ),
        Cause(
            "y of 1e24 or more",
            "scale/y-1e[1-9]* scale/both-1e[1-9]* overflow/both-1e150 seen/glmnet-big-clamp",
            "Every coefficient comes back as 0.",
        ),
        _UNDERFLOW,
    ],
    "skglm": [
        Cause(
            "`stop_crit_` on nearly parallel columns",
            "conditioning/*",
            "It is under `tol`, but the KKT violation of the returned coefficients is over it.",
        )
    ],
    "glum": [
        Cause(
            "A column with a standard deviation under 1e-7",
            "scale/mixed-standardized-1e8",
            "Such a column is not scaled, even with `scale_predictors`, so it is penalised as it is given.",
        )
    ],
    "statsmodels": [
        Cause(
            "Coefficients under 1e-8",
            "scale/* seen/y-1e-8 seen/statsmodels-zero-tol",
            "They are set to 0, whatever the units. This is its documented `zero_tol`.",
        ),
        Cause(
            "`WLS` at its iteration limit",
            "offset/weighted-*",
            "Its result has no `converged`, which that of `OLS` has, and there is no warning.",
        ),
        Cause(
            "Zeros that are never revisited",
            "correlated/* ties/* dependent/* degenerate/* options/* order/* conditioning/*"
            " seen/statsmodels-*",
            "From the second sweep on, a coefficient that is 0 stays 0, and `converged` is True."
            " `zero_tol=0` turns this off.",
        ),
    ],
    "adelie": [
        Cause(
            "Columns with a mean of 1e6 or more",
            "offset/* seen/Xoff-1e9 seen/sklearn-sparse-offset",
            "Sparse columns lose accuracy at 1e6. From 1e8 the fit is far off, or the intercept is NaN.",
        )
    ],
    "mlpack": [
        Cause("Ties", "ties/*", "On some small integer problems the path ends off the optimum."),
        Cause(
            "`lambda2` with `lambda1=0`",
            "options/ridge* seen/mlpack-lambda2-ignored",
            "`lambda2` is ignored, so the answer is the least-squares fit.",
        ),
        Cause(
            "Correlations under 1e-16, as with small units",
            f"scale/*1e-* overflow/[Xyb]*1e-* {_TINY_Y}",
            "The path never starts, because its tolerance is absolute.",
        ),
    ],
    "spark": [
        _CONSTANT_COLUMN,
        Cause(
            "Nearly parallel columns",
            "conditioning/* offset/no-intercept-* seen/cond*",
            "Its optimiser stops early and logs nothing. The adapter declares no stopping rule, so this is"
            " `wrong` where a like stop by another library may be `loose`.",
        ),
        Cause(
            "Columns with a mean of 1e6 or more",
            "offset/*X-* offset/one-column-* offset/standardized-* offset/weighted-* seen/Xoff-1e9",
            "Accuracy is lost, and from 1e8 such a column can be left out.",
        ),
    ],
}


def causes_of(solver: str) -> list[Cause]:
    return [*_CAUSES.get(solver, ()), _RANGE, INVALID, _OTHER]


def cause_of(solver: str, case: str) -> Cause:
    return next(
        cause for cause in causes_of(solver) if any(fnmatchcase(case, glob) for glob in cause.cases.split())
    )
