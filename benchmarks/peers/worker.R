# Times glmnet, serving the same requests as worker.py.
suppressMessages({
  library(glmnet)
  library(parallel)
})
glmnet.control(fdev = 0, devmax = 1) # Never cut a path short.

read_data <- function(request) {
  read <- function(name, what, size) {
    file <- file.path(request$folder, name)
    readBin(file, what, file.size(file) / size)
  }
  values <- read("X", "double", 8)
  X <- if (file.exists(file.path(request$folder, "indptr"))) {
    new("dgCMatrix",
      i = read("indices", "integer", 4), p = read("indptr", "integer", 4), x = values,
      Dim = c(request$n, request$p)
    )
  } else {
    matrix(values, request$n, request$p)
  }
  list(folder = request$folder, X = X, y = read("y", "double", 8))
}

solve_path <- function(request, X, y, lams = request$lams) {
  glmnet(X, y,
    lambda = lams, standardize = FALSE, intercept = request$intercept, thresh = request$tol,
    maxit = 1e9, type.gaussian = request$call
  )
}

cross_validate <- function(request, X, y) {
  folds <- mclapply(seq_len(request$folds) - 1, mc.cores = request$threads, function(fold) {
    test <- (seq_along(y) - 1) %% request$folds == fold
    fit <- solve_path(request, X[!test, ], y[!test])
    list(fit = fit, errors = colMeans((y[test] - predict(fit, X[test, ]))^2))
  })
  best <- which.min(rowSums(sapply(folds, `[[`, "errors")))
  solve_path(request, X, y, request$lams[best])
  lapply(folds, `[[`, "fit")
}

wall_clock <- function() as.numeric(Sys.time())
cpu_clock <- function(pid = Sys.getpid()) scan(sprintf("/proc/%d/schedstat", pid), quiet = TRUE)[1] / 1e9

measure <- function(request, data, clock) {
  times <- c()
  while (sum(times) < request$repeat_for || (length(times) == 1 && times < request$twice_under)) {
    started <- clock()
    fits <- if (request$folds) cross_validate(request, data$X, data$y) else list(solve_path(request, data$X, data$y))
    times <- c(times, clock() - started)
  }
  answers <- lapply(fits, function(fit) as.vector(rbind(fit$a0, as.matrix(fit$beta))))
  writeBin(unlist(answers), request$answers)
  min(times)
}

capped <- function(request, data) {
  # Sleeping makes the kernel bring its count of CPU time up to date.
  job <- mcparallel(measure(request, data, function() {
    Sys.sleep(1e-5)
    cpu_clock()
  }))
  while (is.null(reply <- mccollect(job, wait = FALSE, timeout = 0.05))) {
    if (cpu_clock(job$pid) > request$cap) {
      tools::pskill(job$pid, tools::SIGKILL)
      suppressWarnings(mccollect(job))
      return(NULL)
    }
  }
  if (is.numeric(reply[[1]])) reply[[1]] else message(reply[[1]])
}

toy <- matrix(rnorm(800), 40) # R loads code on first use, and a fork would do so in every trial.
for (X in list(toy, as(toy, "CsparseMatrix"))) {
  fit <- glmnet(X, rowSums(toy), lambda = 0.1)
  loaded <- list(predict(fit, X), as.matrix(fit$beta))
}

requests <- file("stdin", "r")
data <- NULL
while (length(line <- readLines(requests, 1))) {
  request <- jsonlite::fromJSON(line)
  if (!identical(data$folder, request$folder)) data <- read_data(request)
  seconds <- if (is.null(request$cap)) measure(request, data, wall_clock) else capped(request, data)
  cat(if (is.null(seconds)) "null" else sprintf("%.9f", seconds), "\n")
  flush(stdout())
}
