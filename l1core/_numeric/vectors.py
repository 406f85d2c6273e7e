"""64-byte vectors for compiled code, in portable LLVM operations.

LLVM vectorises long plain loops by itself, but not short ones, sums held in registers, or a comparison that
ends in a bit mask. Loads and stores check no bounds.
"""

import math
import operator
import platform
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba import extending, types
from numba.core import cgutils

BYTES = 64
X86 = platform.machine().lower() in ("x86_64", "amd64")
# The sums that a loop keeps in registers: AVX-512 needs eight to stay busy, and others have room for four.
SUMS = 8 if X86 and get_host_cpu_features().get("avx512bw") else 4
# A call omits an intrinsic's first parameter, which a type checker cannot know.
intrinsic: Any = extending.intrinsic


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An empty array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + BYTES, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % BYTES)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.lanes = dtype, 8 * BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


Four = tuple[Vector, Vector, Vector, Vector]


@extending.register_model(Vector)
class _Model(extending.models.PrimitiveModel):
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


def _address(builder: Any, data: Any, at: Any, lanes: int) -> Any:
    return builder.bitcast(builder.gep(data, [at]), ir.VectorType(data.type.pointee, lanes).as_pointer())


def _floats(builder: Any, value: Any) -> Any:
    return builder.sitofp(value, ir.VectorType(ir.FloatType(), value.type.count))


def _add_product(builder: Any, total: Any, x: Any, y: Any) -> Any:
    return builder.fadd(total, builder.fmul(x, y, flags=("fast",)), flags=("fast",))


def _call(builder: Any, name: str, vector: Vector, arguments: list[Any], suffix: str = "") -> Any:
    """Call one of LLVM's own functions on vectors of floats, whose result is like its last argument."""
    kind = ir.FunctionType(arguments[-1].type, [argument.type for argument in arguments])
    name += f".v{vector.lanes}f{vector.dtype.bitwidth}{suffix}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _mask(lanes: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))


def _pick(builder: Any, value: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(value, value, _mask(lanes))


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, lanes), None)
    return _pick(builder, builder.insert_element(blank, value, ir.IntType(32)(0)), [0] * lanes)


@intrinsic
def lanes(_: Any, array: Any) -> Any:
    """How many of the array's entries a vector holds."""
    return _operation(types.intp, (array,), lambda b, data: cgutils.intp_t(Vector(array.dtype).lanes))


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    vector = Vector(array.dtype)
    return _operation(
        vector, (array, types.intp), lambda b, data, i: b.load(_address(b, data, i, vector.lanes), align=1)
    )


@intrinsic
def load_part(_: Any, array: Any, at: Any, count: Any) -> Any:
    """At most ``count`` entries, and then zeros. Nothing beyond them is read."""
    vector = Vector(array.dtype)

    def emit(builder: Any, data: Any, i: Any, size: Any) -> Any:
        address = _address(builder, data, i, vector.lanes)
        sizes = _splat(builder, builder.trunc(size, ir.IntType(32)), vector.lanes)
        wanted = builder.icmp_signed("<", _mask(range(vector.lanes)), sizes)
        arguments = [address, ir.IntType(32)(1), wanted, address.type.pointee(None)]
        return _call(builder, "llvm.masked.load", vector, arguments, ".p0")

    return _operation(vector, (array, types.intp, types.intp), emit)


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    arguments = array, types.intp, Vector(array.dtype)
    return _operation(
        types.none, arguments, lambda b, data, i, v: b.store(v, _address(b, data, i, vector.lanes), align=1)
    )


@intrinsic
def fill(_: Any, value: Any) -> Any:
    return _operation(Vector(value), (value,), lambda b, x: _splat(b, x, Vector(value).lanes))


@intrinsic
def broadcast(_: Any, array: Any, at: Any) -> Any:
    """One entry of an array in every lane."""
    vector = Vector(array.dtype)
    return _operation(
        vector, (array, types.intp), lambda b, data, i: _splat(b, b.load(b.gep(data, [i])), vector.lanes)
    )


@intrinsic
def add_product(_: Any, total: Any, x: Any, y: Any) -> Any:
    """total + x * y. An int32 lane of x or y is a pair of int16, and the pairs' dot product is added."""

    def pairs(builder: Any, start: Any, *factors: Any) -> Any:
        halves, wholes = (ir.VectorType(ir.IntType(bits), 2 * total.lanes) for bits in (16, 32))
        terms = builder.mul(*(builder.sext(builder.bitcast(factor, halves), wholes) for factor in factors))
        even, odd = (_pick(builder, terms, range(first, wholes.count, 2)) for first in (0, 1))
        return builder.add(start, builder.add(even, odd))

    return _operation(total, (total,) * 3, pairs if total.dtype == types.int32 else _add_product)


@intrinsic
def as_floats(_: Any, x: Any) -> Any:
    return _operation(Vector(types.float32), (x,), _floats if x.dtype == types.int32 else lambda b, x: x)


@intrinsic
def load_floats(_: Any, array: Any, at: Any) -> Any:
    """16 entries of an int16 or float32 array, as float32."""

    def emit(builder: Any, data: Any, i: Any) -> Any:
        entries = builder.load(_address(builder, data, i, 16), align=1)
        return _floats(builder, entries) if array.dtype == types.int16 else entries

    return _operation(Vector(types.float32), (array, types.intp), emit)


@intrinsic
def exp2(_: Any, x: Any) -> Any:
    """2^x for x <= 0, to within 4e-6 of itself in float32 and 5e-16 in float64, and 0 where it underflows.

    A series gives the power of the fraction of x, and the whole part is written into the bits of an exponent.
    """
    bits = x.dtype.bitwidth
    mantissa, bias, degree = (23, 127, 5) if bits == 32 else (52, 1023, 12)
    series = [math.log(2) ** power / math.factorial(power) for power in range(degree + 1)]

    def emit(builder: Any, value: Any) -> Any:
        value = _larger(builder, value, value.type(-float(bias)))
        whole = _call(builder, "llvm.rint", x, [value])
        total, fraction = value.type(series[-1]), builder.fsub(value, whole)
        for term in reversed(series[:-1]):
            total = _add_product(builder, value.type(term), total, fraction)
        narrow, wide = (ir.VectorType(ir.IntType(width), x.lanes) for width in (32, bits))
        exponent = builder.zext(builder.add(builder.fptosi(whole, narrow), narrow(bias)), wide)
        return builder.fmul(total, builder.bitcast(builder.shl(exponent, wide(mantissa)), value.type))

    return _operation(x, (x,), emit)


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """A vector of zeros, of the array's type."""
    vector = Vector(array.dtype)
    return _operation(vector, (array,), lambda b, data: ir.VectorType(data.type.pointee, vector.lanes)(None))


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


@intrinsic
def maximum(_: Any, x: Any, y: Any) -> Any:
    return _operation(x, (x, x), _larger)


def _define(symbol: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Make an operator work lane by lane on two vectors of floats."""
    extending.type_callable(symbol)(lambda _: lambda x, y: x if isinstance(x, Vector) and x == y else None)
    extending.lower_builtin(symbol, Vector, Vector)(lambda _, builder, __, values: emit(builder, *values))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


@intrinsic
def absolute(_: Any, x: Any, signed: Any) -> Any:
    """|x|, or x itself if ``signed``: one operation either way."""
    bits = ir.IntType(x.dtype.bitwidth)

    def emit(builder: Any, value: Any, keep: Any) -> Any:
        mask = _splat(builder, builder.select(keep, bits(-1), bits(2 ** (bits.width - 1) - 1)), x.lanes)
        return builder.bitcast(builder.and_(builder.bitcast(value, mask.type), mask), value.type)

    return _operation(x, (x, types.boolean), emit)


def _fold(builder: Any, value: Any, combine: Callable[..., Any]) -> Any:
    while half := value.type.count // 2:
        value = combine(
            builder, _pick(builder, value, range(half)), _pick(builder, value, range(half, 2 * half))
        )
    return builder.extract_element(value, ir.IntType(32)(0))


@intrinsic
def sum_lanes(_: Any, x: Any) -> Any:
    return _operation(x.dtype, (x,), lambda b, x: _fold(b, x, ir.IRBuilder.fadd))


@intrinsic
def max_lane(_: Any, x: Any) -> Any:
    return _operation(x.dtype, (x,), lambda b, x: _fold(b, x, _larger))


def _woven(half: int, run: int, total: int) -> list[int]:
    """Lanes that alternate between two vectors, from one half of every run: what x86 does in one step."""
    return [
        start + half * run // 2 + i // 2 + total * (i % 2)
        for start in range(0, total, run)
        for i in range(run)
    ]


@intrinsic
def interleave(_: Any, first: Any, second: Any, at: Any) -> Any:
    """Two vectors that pair up 32 entries of two int16 arrays, in an order that `deinterleave` undoes."""
    vector = Vector(types.int32)

    def emit(builder: Any, left: Any, right: Any, i: Any) -> Any:
        rows = [builder.load(_address(builder, data, i, 32), align=1) for data in (left, right)]
        halves = (builder.shuffle_vector(*rows, _mask(_woven(half, 8, 32))) for half in (0, 1))
        return cgutils.pack_array(
            builder, [builder.bitcast(h, ir.VectorType(ir.IntType(32), 16)) for h in halves]
        )

    return _operation(types.UniTuple(vector, 2), (first, second, types.intp), emit)


@intrinsic
def deinterleave(_: Any, x: Any, y: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        order = [i // 8 * 4 + i % 4 + 16 * (i // 4 % 2) for i in range(32)]
        return cgutils.pack_array(
            builder, [builder.shuffle_vector(left, right, _mask(order[i : i + 16])) for i in (0, 16)]
        )

    return _operation(types.UniTuple(x, 2), (x, x), emit)


@intrinsic
def greater_mask(_: Any, x: Any, y: Any) -> Any:
    """An integer whose bit i says whether lane i of x is the greater."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(x.lanes))
        return builder.zext(bits, ir.IntType(64))

    return _operation(types.int64, (x, x), emit)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return _operation(types.int64, (types.int64,), lambda b, value: b.cttz(value, cgutils.true_bit))


@intrinsic
def mirror_square(_: Any, matrix: Any, source: Any, target: Any, stride: Any) -> Any:
    """Copy the 8 x 8 square at one flat position to another, transposed: three rounds of interleaving."""

    def emit(builder: Any, data: Any, start: Any, end: Any, step: Any) -> Any:
        def row(at: Any, i: int) -> Any:
            return _address(builder, data, builder.add(at, builder.mul(step, step.type(i))), 8)

        masks = [_mask(_woven(half, 8, 8)) for half in (0, 1)]
        rows = [builder.load(row(start, i), align=1) for i in range(8)]
        for _ in range(3):
            rows = [builder.shuffle_vector(rows[i], rows[i + 4], mask) for i in range(4) for mask in masks]
        for i in range(8):
            builder.store(rows[i], row(end, i), align=1)

    return _operation(types.none, (matrix, types.intp, types.intp, types.intp), emit)


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    return _operation(types.int64, (types.int64,), ir.IRBuilder.ctpop)
