"""64-byte vectors for compiled code, in portable LLVM operations.

LLVM vectorises long plain loops by itself, but not short ones, sums held in registers, or a comparison that
ends in a bit mask. Loads and stores check no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

BYTES = 64
# A call omits an intrinsic's first parameter, which a type checker cannot know.
intrinsic: Any = extending.intrinsic


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.lanes = dtype, 8 * BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _operation(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> tuple[Any, Any]:
    """An intrinsic's signature and code; ``emit`` gets the builder and the values, arrays as data pointers."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        plain = (
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(arguments, values, strict=True)
        )
        emitted = emit(builder, *plain)
        return context.get_dummy_value() if result is types.none else emitted

    return result(*arguments), generate


def _lane(vector: Vector) -> Any:
    return ir.FloatType() if vector.dtype.bitwidth == 32 else ir.DoubleType()


def _address(builder: Any, data: Any, at: Any, vector: Vector) -> Any:
    return builder.bitcast(builder.gep(data, [at]), ir.VectorType(_lane(vector), vector.lanes).as_pointer())


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None))


@intrinsic
def lanes(_: Any, array: Any) -> Any:
    """How many of the array's entries a vector holds."""
    return _operation(types.intp, (array,), lambda b, data: cgutils.intp_t(Vector(array.dtype).lanes))


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    vector = Vector(array.dtype)
    return _operation(
        vector, (array, types.intp), lambda b, data, i: b.load(_address(b, data, i, vector), align=1)
    )


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    arguments = array, types.intp, Vector(array.dtype)
    return _operation(
        types.none, arguments, lambda b, data, i, v: b.store(v, _address(b, data, i, vector), align=1)
    )


@intrinsic
def fill(_: Any, value: Any) -> Any:
    return _operation(Vector(value), (value,), lambda b, x: _splat(b, x, Vector(value).lanes))


@intrinsic
def add_product(_: Any, total: Any, x: Any, y: Any) -> Any:
    """total + x * y"""
    fast = ("fast",)
    return _operation(total, (total,) * 3, lambda b, t, x, y: b.fadd(t, b.fmul(x, y, flags=fast), flags=fast))


@intrinsic
def larger(_: Any, x: Any, y: Any) -> Any:
    return _operation(x, (x, x), lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@intrinsic
def product(_: Any, x: Any, y: Any) -> Any:
    return _operation(x, (x, x), lambda b, x, y: b.fmul(x, y))


@intrinsic
def summed(_: Any, x: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        parts = [builder.extract_element(value, ir.IntType(32)(i)) for i in range(x.lanes)]
        while len(parts) > 1:
            half = len(parts) // 2
            parts = [
                builder.fadd(a, b, flags=("fast",)) for a, b in zip(parts[:half], parts[half:], strict=True)
            ]
        return parts[0]

    return _operation(x.dtype, (x,), emit)


@intrinsic
def above(_: Any, x: Any, y: Any) -> Any:
    """An integer whose bit i says whether lane i of x is the greater."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(x.lanes))
        return builder.zext(bits, ir.IntType(64))

    return _operation(types.int64, (x, x), emit)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return _operation(types.int64, (types.int64,), lambda b, value: b.cttz(value, cgutils.true_bit))
