"""Vector operations for kernels, on stretches of contiguous arrays given by flat position."""

from numpy import ndarray

from lassocert.support.jit import kernel
from lassocert.support.simd import LANES, load, multiply_add, splat, store, total


@kernel
def dot(left: ndarray, at: int, right: ndarray, start: int, count: int) -> float:
    even = odd = splat(0.0)
    for i in range(0, count, 2 * LANES):
        even = multiply_add(load(left, at + i, count - i), load(right, start + i, count - i), even)
        j = i + LANES
        odd = multiply_add(load(left, at + j, count - j), load(right, start + j, count - j), odd)
    return total(even + odd)


@kernel
def subtract_multiple(
    factor: float, source: ndarray, at: int, target: ndarray, start: int, count: int
) -> None:
    weight = splat(-factor)
    for i in range(0, count, LANES):
        left = count - i
        store(
            target,
            start + i,
            left,
            multiply_add(load(source, at + i, left), weight, load(target, start + i, left)),
        )
