"""The passes of `dense_kernels` over stored entries, for CSC (by_columns) and CSR (by_rows).

A column is shifted only if it is stored in every row that has weight, so the entries left out stay zero.
Index arrays are unsigned, which spares numba's test for negative indices.
"""

from numpy import ndarray, uint64

from lassocert.support.jit import kernel

SPARSE_RUN = 128
"""A column is summed in runs of this many entries: as many as one lane takes of a dense run."""


@kernel
def subtract_fit_by_columns(
    data: ndarray,
    indices: ndarray,
    starts: ndarray,
    scale: ndarray,
    shift: ndarray,
    coef: ndarray,
    support: ndarray,
    residual: ndarray,
) -> None:
    for j in support:
        factor, offset, weight = scale[j], shift[j], coef[j]
        for at in range(starts[j], starts[j + 1]):
            residual[indices[at]] -= (data[at] * factor - offset) * weight


@kernel
def subtract_fit_by_rows(
    data: ndarray,
    indices: ndarray,
    starts: ndarray,
    scale: ndarray,
    shift: ndarray,
    coef: ndarray,
    residual: ndarray,
) -> None:
    for i in range(len(residual)):
        fit = 0.0
        for at in range(starts[i], starts[i + 1]):
            j = indices[at]
            if coef[j] != 0:
                fit += (data[at] * scale[j] - shift[j]) * coef[j]
        residual[i] -= fit


@kernel
def add_sums_by_columns(
    data: ndarray,
    indices: ndarray,
    starts: ndarray,
    scale: ndarray,
    shift: ndarray,
    w: ndarray,
    q: ndarray,
    sums: ndarray,
    share: tuple[int, int],
) -> None:
    """For the columns in range(*share). An empty `w` stands for ones, and spares a cache miss an entry."""
    with_moments, has_weights = len(sums) > 1, len(w) > 0
    for j in range(share[0], share[1]):
        factor, offset = scale[j], shift[j]
        for start in range(starts[j], starts[j + 1], SPARSE_RUN):
            product = first = second = absolute = 0.0
            for at in range(uint64(start), uint64(min(start + SPARSE_RUN, starts[j + 1]))):
                entry = data[at] * factor - offset
                product += entry * q[indices[at]]
                if with_moments:
                    weighted = entry * w[indices[at]] if has_weights else entry
                    first, absolute = first + weighted, absolute + abs(weighted)
                    second += weighted * entry
            sums[0, j] += product
            if with_moments:
                sums[1, j] += first
                sums[2, j] += second
                sums[3, j] += absolute


@kernel
def add_sums_by_rows(
    data: ndarray, indices: ndarray, starts: ndarray, w: ndarray, q: ndarray, table: ndarray
) -> None:
    """Row j of `table` is scale, shift and the four sums, so that an entry costs one cache miss."""
    for i in range(len(q)):
        weight, multiplier = w[i], q[i]
        for at in range(starts[i], starts[i + 1]):
            j = indices[at]
            entry = data[at] * table[j, 0] - table[j, 1]
            weighted = entry * weight
            table[j, 2] += entry * multiplier
            table[j, 3] += weighted
            table[j, 4] += weighted * entry
            table[j, 5] += abs(weighted)


@kernel
def gather(
    data: ndarray,
    indices: ndarray,
    starts: ndarray,
    columns: ndarray,
    affine: ndarray,
    root_w: ndarray,
    values: ndarray,
    rows: ndarray,
) -> None:
    """The chosen columns of a CSC matrix, as in `dense_kernels.gather_by_columns` but not centred."""
    count = uint64(0)
    for k in range(len(columns)):
        factor, offset, unit = affine[0, k], affine[1, k], affine[3, k]
        for at in range(starts[columns[k]], starts[columns[k] + 1]):
            values[count], rows[count] = (
                (data[at] * factor - offset) * unit * root_w[indices[at]],
                indices[at],
            )
            count += uint64(1)
