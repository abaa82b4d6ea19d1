"""One pass over X that gives the Gram matrix of every training set of a K-fold split."""

from functools import partial

import numpy as np

from lassocert.certificate.blocks import DenseBlock
from lassocert.certificate.frame import Frame, KnownGram
from lassocert.certificate.gram import affine_of, entry_error
from lassocert.certificate.rounding import SLACK, gamma

_MOST_LOSS = 2.0**10


class FoldGrams:
    """For each fold, the products of the columns Z of `whole` with each other and with a column of ones."""

    def __init__(self, whole: Frame, fold_of: np.ndarray, folds: int) -> None:
        columns = np.arange(whole.problem.p)
        task = partial(_block_products, columns, affine_of(whole, columns), folds)
        self.whole = whole
        self._products = whole.design.sum_over_dense_blocks(task, whole.root_weights, fold_of)

    def without(self, fold: int, training: Frame) -> KnownGram | None:
        """For `training`, which must be `whole` with this fold's weights set to zero.

        None where it would be much less accurate than a Gram matrix from the training rows themselves.
        """
        whole, varies = self.whole, training.unit != 0
        if whole.is_rescaled or training.is_rescaled or not whole.unit[varies].all():
            return None
        sums = np.delete(self._products, fold, axis=0).sum(axis=0)
        share = float(sums[-1, -1])
        stretch = float((whole.norm[varies] / training.norm[varies]).max(initial=1.0))
        if not stretch * stretch < _MOST_LOSS * share:
            return None
        moments = sums[:-1, :-1] / share
        if whole.problem.fit_intercept:
            moments -= np.outer(sums[-1, :-1] / share, sums[-1, :-1] / share)
        factors = np.divide(training.unit, whole.unit, out=np.zeros(len(varies)), where=varies)
        error = 8 * (entry_error(whole) + gamma(len(self._products) + 8)) * stretch * stretch / share
        return KnownGram(moments * np.outer(factors, factors), error * SLACK)


def _block_products(
    columns: np.ndarray,
    affine: np.ndarray,
    folds: int,
    block: DenseBlock,
    root_w: np.ndarray,
    fold_of: np.ndarray,
) -> np.ndarray:
    gathered = block.gather(columns, affine, root_w)
    products = np.empty((folds, len(columns) + 1, len(columns) + 1))
    for fold, out in enumerate(products):
        rows = np.flatnonzero(fold_of == fold)
        part = gathered.T.take(rows, axis=1).T if block.by_columns else gathered[rows]
        ones = root_w[rows]
        np.matmul(part.T, part, out=out[:-1, :-1])
        out[-1, :-1] = out[:-1, -1] = ones @ part
        out[-1, -1] = ones @ ones
    return products
