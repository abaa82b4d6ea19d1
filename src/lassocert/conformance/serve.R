# The lassocert protocol for R. Needs jsonlite.
#
#   source(Sys.getenv("LASSOCERT_SERVE_R"))
#   serve(function(X, y, lam, fit_intercept) list(coef = ..., intercept = ...), name = "mine")
#
# `fit` declares an option, `tol` or `predict_at` by naming it. Further arguments go into the greeting.
serve <- function(fit, ...) {
  known <- c("fit_intercept", "standardize", "l1_ratio", "sample_weight", "penalty_factor", "positive")
  named <- names(formals(fit))

  # jsonlite rounds numbers to 15 digits, so they travel as text with 17.
  send <- function(message) {
    json <- jsonlite::toJSON(message, auto_unbox = TRUE, null = "null", digits = NA)
    cat(json, "\n", sep = "")
    flush(stdout())
  }
  exact <- function(x) sprintf("%.17g", ifelse(is.na(x), NaN, x))

  numbers <- function(x) {
    if (is.null(x)) return(NULL)
    flat <- unlist(x)
    # Mixed with "nan" or "inf", unlist would round the numbers on their way through text.
    as.numeric(if (is.character(flat)) rapply(list(x), as.numeric) else flat)
  }

  arguments <- function(request) {
    n <- request$shape[[1]]
    p <- request$shape[[2]]
    X <- matrix(numbers(request$X), n, p, byrow = TRUE)
    if (!is.null(request$sparse)) {
      at <- which(X != 0 | is.na(X), arr.ind = TRUE)
      X <- Matrix::sparseMatrix(at[, 1], at[, 2], x = X[at], dims = c(n, p))
    }
    keywords <- lapply(request$options, function(value) if (is.logical(value)) value else numbers(value))
    rows <- numbers(request$predict_at)
    keywords <- c(keywords, list(
      tol = numbers(request$tol),
      predict_at = if (!is.null(rows)) matrix(rows, ncol = p, byrow = TRUE)
    ))
    # Without a tolerance from the suite, the function's own default holds.
    if (is.null(keywords$tol) && is.numeric(formals(fit)$tol)) keywords$tol <- NULL
    c(list(X, numbers(request$y), numbers(request$lam)), keywords[intersect(names(keywords), named)])
  }

  answer <- function(request) {
    given <- arguments(request)
    said <- character()
    result <- tryCatch(
      withCallingHandlers(do.call(fit, given), warning = function(w) {
        said <<- c(said, conditionMessage(w))
        invokeRestart("muffleWarning")
      }),
      error = function(e) list(status = "refused", message = conditionMessage(e))
    )
    if (!is.list(result)) result <- list(coef = result)
    reply <- result[intersect(names(result), c("status", "message", "converged"))]
    for (name in c("intercept", "gap", "lam", "coef", "predictions")) {
      if (is.null(result[[name]])) next
      text <- exact(as.numeric(result[[name]]))
      reply[[name]] <- if (name %in% c("coef", "predictions")) I(text) else text
    }
    c(list(reply_to = request$id, warnings = I(unique(c(said, result[["warnings"]])))), reply)
  }

  greeting <- list(lassocert = 1L, name = "R", options = I(intersect(known, named)))
  if ("tol" %in% named) {
    own <- if (is.numeric(formals(fit)$tol)) formals(fit)$tol else 1e-6
    greeting$tolerances <- list(default = own, tight = min(own, 1e-12))
  }
  described <- list(...)
  greeting[names(described)] <- described
  greeting$options <- I(as.character(greeting$options))
  send(greeting)

  input <- file("stdin", "r")
  on.exit(close(input))
  while (length(line <- readLines(input, n = 1)) > 0) send(answer(jsonlite::parse_json(line)))
}
