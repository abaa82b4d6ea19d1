"""scikit-learn estimators whose every fit comes with a certificate."""

from lassocert.support.extras import require

require("sklearn", "sklearn")

from lassocert.estimators.cross_validated import ElasticNetCV, LassoCV  # noqa: E402
from lassocert.estimators.single import ElasticNet, Lasso  # noqa: E402

__all__ = ["ElasticNet", "ElasticNetCV", "Lasso", "LassoCV"]
