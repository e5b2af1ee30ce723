"""Sixty-four 16-bit integers as one value, for use within kernels.

Numba does not vectorise a loop whose steps depend on each other, as an alignment's do. These are
LLVM's portable vector operations, which it compiles for whatever processor it runs on.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 64
LOWEST = -(2**15)

_NUMBER, _INDEX = ir.IntType(16), ir.IntType(32)
_VECTOR = ir.VectorType(_NUMBER, WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("protloc.Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes()


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "llvm.smax.v64i16", _VECTOR, a, b)


def _moved(builder: Any, lanes: Any, steps: int) -> Any:
    """Lane `n` gets lane `n - steps`, or LOWEST."""
    order = [n - steps if 0 <= n - steps < WIDTH else WIDTH for n in range(WIDTH)]
    filler = ir.Constant(_VECTOR, [LOWEST] * WIDTH)
    return builder.shuffle_vector(lanes, filler, ir.Constant(ir.VectorType(_INDEX, WIDTH), order))


def _running_maximum(builder: Any, lanes: Any) -> Any:
    for steps in (1, 2, 4, 8, 16, 32):
        lanes = _greater(builder, lanes, _moved(builder, lanes, steps))
    return lanes


def _filled(builder: Any, number: Any) -> Any:
    one = builder.insert_element(ir.Constant(_VECTOR, None), number, _INDEX(0))
    return builder.shuffle_vector(one, one, ir.Constant(ir.VectorType(_INDEX, WIDTH), None))


def _unary(result: Any, given: Any, build: Callable[[Any, Any], Any]) -> Any:
    def define(typing: Any, a: Any) -> Any:
        return result(given), lambda context, builder, _, values: build(builder, *values)

    return intrinsic(define)


def _binary(result: Any, build: Callable[[Any, Any, Any], Any]) -> Any:
    def define(typing: Any, a: Any, b: Any) -> Any:
        return result(_LANES, _LANES), lambda context, builder, _, values: build(builder, *values)

    return intrinsic(define)


filled = _unary(_LANES, types.int16, _filled)
from_after = _unary(_LANES, _LANES, lambda builder, a: _moved(builder, a, -1))
running_maximum = _unary(_LANES, _LANES, _running_maximum)
bits_set = _unary(
    _LANES, _LANES, lambda builder, a: _call(builder, "llvm.ctpop.v64i16", _VECTOR, a)
)
largest = _unary(
    types.int16,
    _LANES,
    lambda builder, a: _call(builder, "llvm.vector.reduce.smax.v64i16", _NUMBER, a),
)
add = _binary(_LANES, lambda builder, a, b: _call(builder, "llvm.sadd.sat.v64i16", _VECTOR, a, b))
"""Sums stop at the ends of the range."""
maximum = _binary(_LANES, _greater)
differing_bits = _binary(_LANES, lambda builder, a, b: builder.xor(a, b))
either_bits = _binary(_LANES, lambda builder, a, b: builder.or_(a, b))
at_most = _binary(
    types.int64,
    lambda builder, a, b: builder.bitcast(builder.icmp_signed("<=", a, b), ir.IntType(WIDTH)),
)
"""A mask with bit `n` set where lane `n` of the first is at most that of the second."""
first_lane = _unary(types.int64, types.int64, lambda builder, a: builder.cttz(a, cgutils.false_bit))
"""The lowest bit that is set in a mask."""
count_lanes = _unary(types.int64, types.int64, lambda builder, a: builder.ctpop(a))


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), kind.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, array: Any, first: Any) -> Any:
    """`array[first:first + WIDTH]` of a contiguous int16 array, which must reach that far."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _VECTOR), align=2)

    return _LANES(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, array: Any, first: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, _VECTOR), align=2)

    return types.void(array, types.intp, _LANES), build


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Ask memory for `array[place]`, which will be read soon. Any place is safe."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INDEX(0), _INDEX(3), _INDEX(1))

    return types.void(array, types.intp), build
