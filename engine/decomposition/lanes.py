"""A vector type for numba: one value for each of several trials, computed in step.

Sifting is a chain of dependent steps along time, which no compiler vectorises. Across trials it is independent, so
each trial takes one lane of a 64-byte vector: 16 in single precision, 8 in double. LLVM maps these vectors onto
whatever registers the processor has. Arithmetic and comparisons take vectors or plain numbers. A comparison gives an
integer with one bit for each lane, which `where` consumes.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64

Lanes = Any
"""A vector in compiled code. It has no Python counterpart."""

intrinsic: Callable[[Any], Any] = extending.intrinsic  # callers do not pass an intrinsic's first parameter


def lane_count(dtype: type) -> int:
    return VECTOR_BYTES // np.dtype(dtype).itemsize


def empty_rows(rows: int, dtype: type) -> np.ndarray:
    """An array [row, lane] in which each row fills one cache line."""
    raw = np.empty((rows + 1) * VECTOR_BYTES, np.uint8)
    start = -raw.ctypes.data % VECTOR_BYTES
    return raw[start : start + rows * VECTOR_BYTES].view(dtype).reshape(rows, -1)


class LanesType(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        self.count = VECTOR_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def _lanes_among(*kinds: types.Type) -> LanesType | None:
    return next((kind for kind in kinds if isinstance(kind, LanesType)), None)


def _as_vector(context: Any, builder: Any, value: Any, kind: types.Type, lanes: LanesType) -> Any:
    if kind == lanes:
        return value
    blank = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, kind, lanes.dtype), cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, lanes.count)(None))


def _row_pointer(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    vector = context.get_value_type(LanesType(kind.dtype))
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row], source_etype=vector)


def _define(operation: Callable[..., Any], instruction: str, compares: bool) -> None:
    @type_callable(operation)
    def result_type(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            lanes = _lanes_among(left, right)
            return types.int64 if lanes and compares else lanes

        return typer

    @lower_builtin(operation, LanesType, LanesType)
    @lower_builtin(operation, LanesType, types.Number)
    @lower_builtin(operation, types.Number, LanesType)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes: Any = _lanes_among(*signature.args)
        left, right = (_as_vector(context, builder, *pair, lanes) for pair in zip(values, signature.args, strict=True))
        if not compares:
            return getattr(builder, instruction)(left, right, flags=("contract",))
        bits = builder.bitcast(builder.fcmp_ordered(instruction, left, right), ir.IntType(lanes.count))
        return builder.zext(bits, ir.IntType(64))


for _operation, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _operation), _instruction, compares=False)
for _operation, _instruction in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _operation), _instruction, compares=True)


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """A row of an array made by `empty_rows`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _row_pointer(context, builder, array, *values)
        return builder.load(pointer, align=4, typ=context.get_value_type(signature.return_type))

    return LanesType(array.dtype)(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row_pointer(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, LanesType(array.dtype)), generate


@intrinsic
def prefetch(typing: Any, array: Any, row: Any) -> Any:
    """Asks for a row to be brought into the cache. It is only a hint, so the row need not exist."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = builder.bitcast(_row_pointer(context, builder, array, *values), cgutils.voidptr_t)
        arguments = [pointer, *map(cgutils.int32_t, (0, 3, 1))]  # to be read, kept in every cache, and data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return types.void(array, types.intp), generate


@intrinsic
def spread(typing: Any, number: Any, array: Any) -> Any:
    """A number in every lane, at the precision of `array`."""
    lanes = LanesType(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], number, lanes)

    return lanes(number, array), generate


@intrinsic
def where(typing: Any, bits: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes whose bit is set, and `otherwise` in the rest."""
    lanes: Any = _lanes_among(chosen, otherwise)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.trunc(values[0], ir.IntType(lanes.count))
        return builder.select(
            builder.bitcast(mask, ir.VectorType(ir.IntType(1), lanes.count)),
            _as_vector(context, builder, values[1], chosen, lanes),
            _as_vector(context, builder, values[2], otherwise, lanes),
        )

    return lanes(types.int64, chosen, otherwise), generate


@intrinsic
def lane_sum(typing: Any, lanes: Any) -> Any:
    """The sum over the lanes, by halves, so that the order of the additions is fixed."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], lanes.count // 2
        while half:
            partners = ir.VectorType(cgutils.int32_t, lanes.count)([lane ^ half for lane in range(lanes.count)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
            half //= 2
        return builder.extract_element(vector, cgutils.int32_t(0))

    return lanes.dtype(lanes), generate
