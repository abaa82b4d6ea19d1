# Coordinate descent in R. Needs jsonlite.
#
#     lassocert check --command "Rscript solvers/r/example.R"
source(Sys.getenv("LASSOCERT_SERVE_R"))

MOST_SWEEPS <- 5000

# Centred and with largest size 1, so that no square overflows.
prepare <- function(values, v, centre) {
  first <- centre * values[which.max(v)] # Shifting first makes a constant column exactly zero.
  shift <- centre * sum(v * (values - first))
  centred <- (values - first - shift) * (v > 0)
  unit <- if (any(centred != 0)) max(abs(centred)) else 1
  z <- sqrt(v) * centred / unit
  list(z = z, unit = unit, mean = first + shift, square = sum(z^2))
}

fit <- function(X, y, lam, fit_intercept, sample_weight, tol = 1e-14) {
  w <- if (is.null(sample_weight)) rep(1, nrow(X)) else sample_weight
  stopifnot(length(X) > 0, length(y) == nrow(X), length(w) == nrow(X))
  stopifnot(is.finite(c(X, y, lam, w)), lam >= 0, w >= 0, max(w) > 0)
  v <- proportions(w / max(w))
  columns <- apply(X, 2, prepare, v, fit_intercept)
  target <- prepare(y, v, fit_intercept)
  residual <- target$z
  b <- numeric(ncol(X))

  for (sweep in seq_len(MOST_SWEEPS)) {
    largest <- 0
    for (j in seq_along(b)) {
      x <- columns[[j]]
      pull <- x$square * b[j] + sum(x$z * residual)
      shrunk <- abs(pull) - lam / x$unit / target$unit
      updated <- if (shrunk > 0) sign(pull) * shrunk / x$square else 0
      if (updated == b[j]) next
      residual <- residual - (updated - b[j]) * x$z
      largest <- max(largest, x$square * (updated - b[j])^2)
      b[j] <- updated
    }
    if (largest <= tol * target$square) break
    if (sweep == MOST_SWEEPS) warning("did not converge")
  }

  coef <- b * target$unit / sapply(columns, `[[`, "unit")
  intercept <- target$mean - sum(coef * sapply(columns, `[[`, "mean"))
  if (!all(is.finite(c(coef, intercept)))) stop("the answer overflows")
  list(coef = coef, intercept = intercept)
}

serve(fit, name = "R example", tolerances = list(default = 1e-14, tight = 1e-24), promise = "scaled_step")
