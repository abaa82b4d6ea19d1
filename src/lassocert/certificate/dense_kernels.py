"""Passes over a block of rows of a dense X, one for each memory order.

`data` is all of X, flat; the block starts at `start`, and `stride` separates its rows (by_rows) or columns
(by_columns). Every kernel reads d_ij = x_ij * scale_j - shift_j. The rows of `sums` are, for each column,
sum(q d) and, if there are four, sum(w d), sum(w d^2) and sum(|w d|).
"""

from numpy import ndarray

from lassocert.support.jit import kernel
from lassocert.support.simd import LANES, load, magnitude, multiply_add, pick, prefetch, splat, store, total

RUN = 1024
"""Long sums are taken in runs of this many terms, which keeps their error bounds tight."""
_TILE_ROWS = 8


@kernel
def weigh(w: ndarray, values: ndarray, weighted: ndarray) -> tuple[float, float, float]:
    """Fill `weighted` with w * values, and return sum(w), sum(w values) and sum(w values^2)."""
    weight = first = second = 0.0
    for start in range(0, len(w), RUN):
        weights = firsts = seconds = splat(0.0)
        for i in range(start, min(start + RUN, len(w)), LANES):
            left = len(w) - i
            products = load(w, i, left) * load(values, i, left)
            store(weighted, i, left, products)
            weights, firsts = weights + load(w, i, left), firsts + products
            seconds = multiply_add(products, load(values, i, left), seconds)
        weight, first, second = weight + total(weights), first + total(firsts), second + total(seconds)
    return weight, first, second


@kernel
def subtract_fit_by_columns(
    data: ndarray,
    start: int,
    stride: int,
    scale: ndarray,
    shift: ndarray,
    coef: ndarray,
    support: ndarray,
    residual: ndarray,
) -> None:
    rows = len(residual)
    for k in range(len(support)):
        j, following = support[k], start + support[k + (k + 1 < len(support))] * stride
        at, factor, offset, weight = start + j * stride, splat(scale[j]), splat(-shift[j]), splat(-coef[j])
        for i in range(0, rows, LANES):
            prefetch(data, following + i)
            entries = multiply_add(load(data, at + i, rows - i), factor, offset)
            store(residual, i, rows - i, multiply_add(entries, weight, load(residual, i, rows - i)))


@kernel
def subtract_fit_by_rows(
    data: ndarray,
    start: int,
    stride: int,
    scale: ndarray,
    shift: ndarray,
    coef: ndarray,
    support: ndarray,
    residual: ndarray,
) -> None:
    """`support` holds the first column of each group of eight that has a non-zero coefficient."""
    for i in range(len(residual)):
        fit = splat(0.0)
        for j in support:
            left = stride - j
            prefetch(data, start + (i + _TILE_ROWS) * stride + j)
            entries = load(data, start + i * stride + j, left) * load(scale, j, left) - load(shift, j, left)
            fit = multiply_add(entries, load(coef, j, left), fit)
        residual[i] -= total(fit)


@kernel
def add_sums_by_columns(
    data: ndarray,
    start: int,
    stride: int,
    scale: ndarray,
    shift: ndarray,
    w: ndarray,
    q: ndarray,
    sums: ndarray,
    share: tuple[int, int],
) -> None:
    """For the columns in range(*share)."""
    rows, with_moments = len(q), len(sums) > 1
    for j in range(share[0], share[1]):
        at, factor, offset = start + j * stride, splat(scale[j]), splat(-shift[j])
        product = first = second = absolute = splat(0.0)
        for i in range(0, rows, LANES):
            prefetch(data, at + stride + i)
            entries = multiply_add(load(data, at + i, rows - i), factor, offset)
            product = multiply_add(entries, load(q, i, rows - i), product)
            if with_moments:
                weighted = entries * load(w, i, rows - i)
                first, absolute = first + weighted, absolute + magnitude(weighted)
                second = multiply_add(weighted, entries, second)
        sums[0, j] = total(product)
        if with_moments:
            sums[1, j], sums[2, j], sums[3, j] = total(first), total(second), total(absolute)


@kernel
def add_sums_by_rows(
    data: ndarray,
    start: int,
    stride: int,
    scale: ndarray,
    shift: ndarray,
    w: ndarray,
    q: ndarray,
    sums: ndarray,
) -> None:
    rows, p, with_moments = len(q), len(scale), len(sums) > 1
    for top in range(0, rows, _TILE_ROWS):
        bottom = top + _TILE_ROWS if top + _TILE_ROWS < rows else rows
        for j in range(0, p, LANES):
            left = p - j
            factor, offset = load(scale, j, left), splat(0.0) - load(shift, j, left)
            product = first = second = absolute = splat(0.0)
            for i in range(top, bottom):
                prefetch(data, start + (i + _TILE_ROWS) * stride + j)
                entries = multiply_add(load(data, start + i * stride + j, left), factor, offset)
                product = multiply_add(entries, splat(q[i]), product)
                if with_moments:
                    weighted = entries * splat(w[i])
                    first, absolute = first + weighted, absolute + magnitude(weighted)
                    second = multiply_add(weighted, entries, second)
            store(sums, j, left, load(sums, j, left) + product)
            if with_moments:
                store(sums, p + j, left, load(sums, p + j, left) + first)
                store(sums, 2 * p + j, left, load(sums, 2 * p + j, left) + second)
                store(sums, 3 * p + j, left, load(sums, 3 * p + j, left) + absolute)


@kernel
def gather_by_columns(
    data: ndarray, start: int, stride: int, columns: ndarray, affine: ndarray, root_w: ndarray, out: ndarray
) -> None:
    """out[k, i] = (d_ij - centre) * unit * root_w[i]; `affine` has rows scale, shift, centre and unit."""
    rows = len(root_w)
    for k in range(len(columns)):
        factor, offset, centre, unit = (
            splat(affine[0, k]),
            splat(-affine[1, k]),
            splat(affine[2, k]),
            splat(affine[3, k]),
        )
        following = start + columns[k + (k + 1 < len(columns))] * stride
        for i in range(0, rows, LANES):
            prefetch(data, following + i)
            entries = multiply_add(load(data, start + columns[k] * stride + i, rows - i), factor, offset)
            store(out, k * rows + i, rows - i, (entries - centre) * unit * load(root_w, i, rows - i))


@kernel
def gather_by_rows(
    data: ndarray, start: int, stride: int, columns: ndarray, affine: ndarray, root_w: ndarray, out: ndarray
) -> None:
    """The same into out[i, k]."""
    count = len(columns)
    for i in range(len(root_w)):
        at, weight = start + i * stride, splat(root_w[i])
        for k in range(0, count, LANES):
            left = count - k
            entries = pick(data, at, columns, k, left) * load(affine, k, left) - load(affine, count + k, left)
            centred = entries - load(affine, 2 * count + k, left)
            store(out, i * count + k, left, centred * load(affine, 3 * count + k, left) * weight)
