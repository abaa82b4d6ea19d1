"""Eight float64 lanes as one value inside numba kernels.

LLVM vectorises a sum only under fastmath, which would void the error bounds. With explicit lanes every
operation is an ordinary IEEE one, and the order of summation is ours.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8

intrinsic: Any = (
    extending.intrinsic
)  # Callers leave out the first parameter, which a type checker cannot know.

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _define_operator(python_operator: Any, instruction: str) -> None:
    type_callable(python_operator)(lambda _: lambda left, right: _lanes if left == right == _lanes else None)
    lower_builtin(python_operator, _lanes, _lanes)(
        lambda _context, builder, _signature, args: getattr(builder, instruction)(*args)
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def _call(builder: Any, name: str, result: Any, args: list[Any]) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, LANES), None))


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> tuple[Any, Any, str]:
    """A pointer to eight elements, their vector type, and the suffix that LLVM's masked operations take."""
    stored = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    data = context.make_array(array_type)(context, builder, array).data
    pointer = builder.bitcast(builder.gep(data, [at]), stored.as_pointer())
    return pointer, stored, f"v{LANES}f{array_type.dtype.bitwidth}.p0"


def _mask(builder: Any, count: Any) -> Any:
    positions = ir.Constant(ir.VectorType(count.type, LANES), list(range(LANES)))
    return builder.icmp_signed("<", positions, _repeat(builder, count))


def _is_full(builder: Any, count: Any) -> Any:
    return builder.if_else(builder.icmp_signed(">=", count, count.type(LANES)), likely=True)


@intrinsic
def load(_typing: Any, array: Any, at: Any, count: Any) -> Any:
    """Eight elements of a contiguous array from flat position `at`; lanes from `count` on are zero."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer, stored, suffix = _address(context, builder, array, args[0], args[1])
        slot = cgutils.alloca_once(builder, stored)
        with _is_full(builder, args[2]) as (full, partial):
            with full:
                builder.store(builder.load(pointer, align=4, typ=stored), slot)
            with partial:
                masked = [pointer, _INDEX(4), _mask(builder, args[2]), ir.Constant(stored, None)]
                builder.store(_call(builder, f"llvm.masked.load.{suffix}", stored, masked), slot)
        value = builder.load(slot)
        return value if stored == _VECTOR else builder.fpext(value, _VECTOR)

    return _lanes(array, types.intp, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, at: Any, count: Any, value: Any) -> Any:
    """Write the first `count` lanes, at most eight, from flat position `at`."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer, stored, suffix = _address(context, builder, array, args[0], args[1])
        value = args[3] if stored == _VECTOR else builder.fptrunc(args[3], stored)
        with _is_full(builder, args[2]) as (full, partial):
            with full:
                builder.store(value, pointer, align=4)
            with partial:
                masked = [value, pointer, _INDEX(4), _mask(builder, args[2])]
                _call(builder, f"llvm.masked.store.{suffix}", ir.VoidType(), masked)
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp, _lanes), generate


@intrinsic
def pick(_typing: Any, array: Any, base: Any, indices: Any, at: Any, count: Any) -> Any:
    """array[base + indices[at + lane]]; lanes from `count` on repeat the first."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        values = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        positions = builder.gep(context.make_array(indices)(context, builder, args[2]).data, [args[3]])
        vector, number = ir.Constant(_VECTOR, None), args[4].type
        for lane in range(LANES):
            safe = builder.select(builder.icmp_signed("<", number(lane), args[4]), number(lane), number(0))
            value = builder.load(builder.gep(values, [builder.load(builder.gep(positions, [safe]))]))
            wide = context.cast(builder, value, array.dtype, types.float64)
            vector = builder.insert_element(vector, wide, _INDEX(lane))
        return vector

    return _lanes(array, types.intp, indices, types.intp, types.intp), generate


@intrinsic
def prefetch(_typing: Any, array: Any, at: Any) -> Any:
    """A hint that this flat position is needed soon. It may lie outside the array."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer = builder.bitcast(_address(context, builder, array, *args)[0], cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [pointer, _INDEX(0), _INDEX(2), _INDEX(1)])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@intrinsic
def splat(_typing: Any, value: Any) -> Any:
    return _lanes(types.float64), lambda _context, builder, _signature, args: _repeat(builder, args[0])


@intrinsic
def multiply_add(_typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend, fused where the processor can."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f64", _VECTOR, list(args))

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def magnitude(_typing: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fabs.v{LANES}f64", _VECTOR, list(args))

    return _lanes(_lanes), generate


@intrinsic
def total(_typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector, width = args[0], LANES
        while width := width // 2:
            low, high = (
                builder.shuffle_vector(
                    vector,
                    vector,
                    ir.Constant(ir.VectorType(_INDEX, width), list(range(first, first + width))),
                )
                for first in (0, width)
            )
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, _INDEX(0))

    return types.float64(_lanes), generate


@intrinsic
def fused_multiply_add(_typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend for scalars, rounded once on every processor."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.fma(*args)

    return types.float64(types.float64, types.float64, types.float64), generate
