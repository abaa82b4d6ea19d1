# glmnet with family = "gaussian", given each argument as it comes. It stops when no coordinate update changes
# the objective by thresh times the null deviance. When it gives up it warns, and reports lambda = Inf.
source(Sys.getenv("LASSOCERT_SERVE_R"))
suppressPackageStartupMessages(library(glmnet))

DEFAULT_THRESH <- 1e-7

fit <- function(X, y, lam, fit_intercept, standardize, l1_ratio, sample_weight, penalty_factor, positive, tol,
                predict_at) {
  if (ncol(X) == 1) return(list(status = "unsupported", message = "glmnet needs two or more columns"))
  model <- glmnet(
    X, y,
    lambda = lam, alpha = l1_ratio, intercept = fit_intercept, standardize = standardize,
    weights = sample_weight,
    penalty.factor = if (is.null(penalty_factor)) rep(1, ncol(X)) else penalty_factor,
    lower.limits = if (positive) 0 else -Inf,
    thresh = if (is.null(tol)) DEFAULT_THRESH else tol
  )
  list(
    coef = as.numeric(model$beta[, 1]),
    intercept = unname(model$a0[1]),
    converged = model$jerr == 0,
    lam = model$lambda[1],
    predictions = if (!is.null(predict_at)) as.numeric(predict(model, predict_at))
  )
}

serve(
  fit,
  name = "glmnet",
  sparse = TRUE,
  convention = "glmnet",
  # thresh bounds a squared step, so the tight tier's is squared too.
  tolerances = list(default = DEFAULT_THRESH, tight = 1e-20),
  promise = list(rule = "scaled_step"),
  versions = list(glmnet = packageDescription("glmnet")$Version, R = as.character(getRversion()))
)
