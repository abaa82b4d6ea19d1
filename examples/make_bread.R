# Writes bread.csv, an invented record of 60 loaves, and bread_glmnet.csv, glmnet's fit to it.
# Run it in this folder: Rscript make_bread.R
library(glmnet)
set.seed(1)
n <- 60
draw <- function(centre, spread, digits) round(rnorm(n, centre, spread), digits)
bread <- data.frame(
  water = draw(68, 4, 1), yeast = draw(1.2, 0.3, 2), salt = draw(2, 0.25, 2), sugar = draw(3, 1, 1),
  protein = draw(12, 1, 1), knead_minutes = draw(10, 3, 0), rise_minutes = draw(90, 20, 0),
  oven_celsius = draw(225, 10, 0)
)
bread$volume <- with(bread, round(
  900 + 6 * water + 140 * yeast - 90 * salt + 45 * protein + 1.5 * rise_minutes + rnorm(n, 0, 25)
))
write.csv(bread, "bread.csv", row.names = FALSE, quote = FALSE)

fit <- glmnet(as.matrix(bread[1:8]), bread$volume, lambda = 5, thresh = 1e-14)
write.csv(as.matrix(coef(fit)), "bread_glmnet.csv")
