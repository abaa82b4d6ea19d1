"""A stand-alone script for one request: the data, one plain call of the library, and what it returned.

These calls share no code with the adapters, so a slip in an adapter shows as a difference.
"""

import textwrap

import numpy as np

from lassocert.conformance.exchange import Request
from lassocert.reports.reproduction import literal

PRINT = 'print("coef", *map(float, {}))\nprint("intercept", float({}))'
FITTED = PRINT.format("model.coef_", "model.intercept_")


def script(solver: str, request: Request) -> str:
    if solver == "glmnet":
        return _glmnet(request)
    X = f"np.array({literal(request.X)})" if request.X.size else f"np.empty({request.X.shape})"
    lines = [f"X = scipy.sparse.{request.sparse}_matrix({X})" if request.sparse else f"X = {X}"]
    weights, factors = (request.options.get(name) for name in ("sample_weight", "penalty_factor"))
    for name, values in (("y", request.y), ("w", weights), ("f", factors)):
        if values is not None:
            lines.append(f"{name} = np.array({literal(values)})")
    data = "\n".join([*map(_wrapped, lines), f"lam = {literal(request.lam)}"])
    imports, call = _PYTHON_CALLS[solver](request, Settings(request))
    sparse = "import scipy.sparse\n" * bool(request.sparse)
    return f"import numpy as np\n{sparse}{imports}\n\n{data}\n{call}\n"


class Settings:
    """A request's options, as source text where a call needs that."""

    def __init__(self, request: Request) -> None:
        options = request.all_options
        self.intercept, self.standardize = options["fit_intercept"], options["standardize"]
        self.positive, self.ratio = options["positive"], literal(options["l1_ratio"])
        self.w = None if options["sample_weight"] is None else "w"
        self.f = None if options["penalty_factor"] is None else "f"
        self.is_lasso, self.is_tight = options["l1_ratio"] == 1, request.tier == "tight"
        self.estimator = "Lasso" if self.is_lasso else "ElasticNet"
        # What the scikit-learn family shares.
        self.common = _keywords(
            alpha="lam",
            l1_ratio=None if self.is_lasso else self.ratio,
            fit_intercept=self.intercept,
            positive=self.positive or None,
            tol=request.tol,
        )
        self.fit = f"fit(X, y{', sample_weight=w' * bool(self.w)})"


def _wrapped(line: str) -> str:
    """Only for a line whose spaces, past the first few, are all inside brackets."""
    return textwrap.fill(line, 100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)


def _keywords(**values: object) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if value is not None)


def _sklearn(request: Request, s: Settings) -> tuple[str, str]:
    call = f"model = {s.estimator}({s.common}{', max_iter=100_000' * s.is_tight}).{s.fit}"
    return (
        f"from sklearn.linear_model import {s.estimator}",
        f'{call}\n{FITTED}\nprint("gap", model.dual_gap_)',
    )


def _lars(request: Request, s: Settings) -> tuple[str, str]:
    return "from sklearn.linear_model import LassoLars", f"model = LassoLars({s.common}).{s.fit}\n{FITTED}"


def _celer(request: Request, s: Settings) -> tuple[str, str]:
    call = f"model = {s.estimator}({s.common}{', weights=f' * bool(s.f)}).{s.fit}"
    return f"from celer import {s.estimator}", f'{call}\n{FITTED}\nprint("gap", model.dual_gap_)'


def _skglm(request: Request, s: Settings) -> tuple[str, str]:
    name = "WeightedLasso" if s.f else s.estimator
    call = (
        f"model = {name}({s.common}{', weights=f' * bool(s.f)}{', max_epochs=5000' * s.is_tight}).fit(X, y)"
    )
    return f"from skglm import {name}", f'{call}\n{FITTED}\nprint("converged", model.stop_crit_ <= model.tol)'


def _glum(request: Request, s: Settings) -> tuple[str, str]:
    keywords = _keywords(
        alpha="lam",
        l1_ratio=s.ratio,
        fit_intercept=s.intercept,
        scale_predictors=s.standardize or None,
        P1=s.f,
        P2=s.f,
        lower_bounds="np.zeros(X.shape[1])" if s.positive else None,
        gradient_tol=request.tol,
    )
    call = f'model = GeneralizedLinearRegressor(family="normal", {keywords}).{s.fit}'
    return "from glum import GeneralizedLinearRegressor", f"{call}\n{FITTED}"


def _statsmodels(request: Request, s: Settings) -> tuple[str, str]:
    design, alpha = "X", "lam * f" if s.f else "lam"
    if s.intercept:
        design, alpha = "np.c_[np.ones(len(X)), X]", f"np.r_[0, lam * {s.f or 'np.ones(X.shape[1])'}]"
    model = f"sm.WLS(y, {design}, weights=w)" if s.w else f"sm.OLS(y, {design})"
    keywords = _keywords(
        alpha=alpha, L1_wt=s.ratio, cnvrg_tol=request.tol, maxiter=300 if s.is_tight else None
    )
    shown = PRINT.format(
        *(("result.params[1:]", "result.params[0]") if s.intercept else ("result.params", 0))
    )
    flag = 'print("converged", getattr(result, "converged", None))'
    return "import statsmodels.api as sm", f"result = {model}.fit_regularized({keywords})\n{shown}\n{flag}"


def _adelie(request: Request, s: Settings) -> tuple[str, str]:
    matrix = "ad.matrix.sparse(X.tocsc())" if request.sparse else "np.asfortranarray(X)"
    keywords = _keywords(
        lmda_path="[lam]",
        alpha=s.ratio,
        intercept=s.intercept,
        penalty=s.f,
        constraints="[ad.constraint.lower(np.zeros(1)) for _ in range(X.shape[1])]" if s.positive else None,
        tol=request.tol,
        early_exit=False,
        progress_bar=False,
    )
    call = f"state = ad.grpnet({matrix}, ad.glm.gaussian(y, weights={s.w}), {keywords})"
    return "import adelie as ad", f"{call}\n{PRINT.format('state.betas.toarray()[0]', 'state.intercepts[0]')}"


def _mlpack(request: Request, s: Settings) -> tuple[str, str]:
    keywords = _keywords(
        lambda1=f"len(y) * lam * {s.ratio}",
        lambda2=f"len(y) * lam * (1 - {s.ratio})",
        no_intercept=not s.intercept,
        no_normalize=not s.standardize,
    )
    call = f'model = mlpack.lars_train(input_=X, responses=y, {keywords})["output_model"]'
    shown = PRINT.format('path["betaPath"][-1]["elem"]', 'path["interceptPath"][-1]')
    return "import mlpack", f'{call}\npath = model.get_cpp_params()["LARS[]"]\n{shown}'


def _cvxpy(request: Request, s: Settings) -> tuple[str, str]:
    terms = [f"lam * {s.ratio} * f @ cp.abs(b)"] * (request.all_options["l1_ratio"] != 0)
    terms += [f"lam * (1 - {s.ratio}) / 2 * f @ cp.square(b)"] * (not s.is_lasso)
    tolerances = _keywords(tol_gap_abs=request.tol, tol_gap_rel=request.tol, tol_feas=request.tol)
    lines = [
        *["w = np.ones(X.shape[0])"] * (not s.w),
        *["f = np.ones(X.shape[1])"] * (not s.f),
        f"b = cp.Variable(X.shape[1], nonneg={s.positive})",
        f"b0 = cp.{'Variable()' if s.intercept else 'Constant(0.0)'}",
        "w = w / w.max()",
        "loss = w / (2 * w.sum()) @ cp.square(y - b0 - X @ b)",
        f"problem = cp.Problem(cp.Minimize({' + '.join(['loss', *terms])}))",
        f'problem.solve(solver="CLARABEL", {tolerances})',
        PRINT.format("b.value", "b0.value"),
        'print("converged", problem.status == "optimal")',
    ]
    return "import cvxpy as cp", "\n".join(lines)


def _spark(request: Request, s: Settings) -> tuple[str, str]:
    imports = [
        "from pyspark.ml.linalg import Vectors",
        "from pyspark.ml.regression import LinearRegression",
        "from pyspark.sql import SparkSession",
    ]
    keywords = _keywords(
        regParam="lam",
        elasticNetParam=s.ratio,
        fitIntercept=s.intercept,
        standardization=s.standardize,
        weightCol='"weight"' if s.w else None,
        tol=request.tol,
        maxIter=1000 if s.is_tight else None,
    )
    lines = [
        'local = {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}',
        'quiet = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}',
        'spark = SparkSession.builder.master("local[1]").config(map=local | quiet).getOrCreate()',
        f"rows = zip(map(Vectors.dense, X), y.tolist(){', w.tolist()' * bool(s.w)})",
        f"frame = spark.createDataFrame(rows, {['features', 'label', 'weight'][: 2 + bool(s.w)]})",
        f"model = LinearRegression({keywords}).fit(frame)",
        PRINT.format("model.coefficients", "model.intercept"),
    ]
    return "\n".join(imports), "\n".join(lines)


def _glmnet(request: Request) -> str:
    options = request.all_options
    X = f"matrix({_r(request.X)}, {len(request.X)}, {request.X.shape[1]}, byrow = TRUE)"
    keywords = _keywords(
        alpha=_r(options["l1_ratio"]),
        intercept=str(options["fit_intercept"]).upper(),
        standardize=str(options["standardize"]).upper(),
        weights=_r(options["sample_weight"]),
        **{
            "penalty.factor": _r(options["penalty_factor"]),
            "lower.limits": 0 if options["positive"] else None,
        },
        thresh=request.tol,
    )
    lines = [
        "library(glmnet)\n",
        _wrapped(f'X <- as({X}, "CsparseMatrix")' if request.sparse else f"X <- {X}"),
        _wrapped(f"y <- {_r(request.y)}"),
        f"fit <- glmnet(X, y, lambda={_r(request.lam)}, {keywords})",
        'cat("coef", sprintf("%.17g", fit$beta[, 1]), "\\n")',
        'cat("intercept", sprintf("%.17g", fit$a0), "\\n")',
        'cat("lam", sprintf("%.17g", fit$lambda), "\\n")',
        'cat("converged", fit$jerr == 0, "\\n")',
    ]
    return "\n".join(lines) + "\n"


def _r(values: object) -> str | None:
    if values is None:
        return None
    text = ", ".join(map(repr, np.ravel(np.array(values, float)).tolist()))
    text = text.replace("nan", "NaN").replace("inf", "Inf")
    return f"c({text})" if np.ndim(values) else text  # type: ignore[arg-type]


_PYTHON_CALLS = {
    "sklearn": _sklearn,
    "sklearn-lars": _lars,
    "celer": _celer,
    "skglm": _skglm,
    "glum": _glum,
    "statsmodels": _statsmodels,
    "adelie": _adelie,
    "mlpack": _mlpack,
    "cvxpy": _cvxpy,
    "spark": _spark,
}
