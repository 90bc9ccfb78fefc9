"""A numba value that holds one float for each of 16 images, so that kernels work on all at once.

numba's auto-vectoriser cannot keep such sums in registers. LLVM maps these explicit vectors to
whatever the processor has (AVX-512, AVX2, NEON). Lanes mix only in `total`, so an image's result
does not depend on its neighbours in a block.
"""

import math
import operator
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

LANES = 16
EVERY_LANE = np.arange(LANES)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)
_BYTES = 4 * LANES
_REUSED_SIZES = range(6 * 2**20, 16 * 2**20)
_spare: deque[np.ndarray] = deque(maxlen=4)


def empty(*shape: int) -> np.ndarray:
    """An uninitialised float32 array of shape `(*shape, LANES)` that starts on a cache line."""
    size = math.prod(shape) * _BYTES
    raw = _reusable(size + _BYTES) if size in _REUSED_SIZES else np.empty(size + _BYTES, np.uint8)
    start = -raw.__array_interface__["data"][0] % _BYTES
    return raw[start : start + size].view(np.float32).reshape(*shape, LANES)


def _reusable(size: int) -> np.ndarray:
    """A pass makes block after block, and fresh pages would cost as much as filling them."""
    try:
        memory = _spare.pop()
    except IndexError:
        memory = np.empty(0, np.uint8)
    if len(memory) != size:
        memory = np.empty(size, np.uint8)
    lent = np.frombuffer(memory.data, np.uint8)  # Views of this keep it, and not only `memory`.
    weakref.finalize(lent, _spare.append, memory)
    return lent


@register_jitable
def scratch(runs: int) -> np.ndarray:
    """`empty(runs)` inside a kernel."""
    raw = np.empty((runs + 1) * LANES, np.float32)
    start = -(np.int64(raw.ctypes.data) // 4) % LANES
    return raw[start : start + runs * LANES].reshape(runs, LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index])


def _holds_lanes(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The `index`-th run of 16 floats in a C-ordered array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(
            _address(context, builder, signature.args[0], *args[:2]), align=4, typ=_VECTOR
        )

    return (_lanes(array, types.intp), generate) if _holds_lanes(array) else None


@intrinsic
def gather(_: Any, array: Any, indices: Any, offset: Any) -> Any:
    """Each lane i from the number `indices[i]` after the start of run `offset`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = context.make_array(signature.args[1])(context, builder, args[1]).data
        base = _address(context, builder, signature.args[0], args[0], args[2])
        base = builder.bitcast(base, ir.FloatType().as_pointer())
        result = ir.Constant(_VECTOR, ir.Undefined)
        for lane in map(ir.IntType(64), range(LANES)):
            value = builder.load(builder.gep(base, [builder.load(builder.gep(starts, [lane]))]))
            result = builder.insert_element(result, value, lane)
        return result

    fits = _holds_lanes(array) and indices == types.int64[::1]
    return (_lanes(array, indices, types.intp), generate) if fits else None


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write the `index`-th run of 16 floats in a C-ordered array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature.args[0], *args[:2]), align=4)

    return (types.void(array, types.intp, _lanes), generate) if _holds_lanes(array) else None


@intrinsic
def store_whole(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The same for whole numbers in an array of uint8 or uint16."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        narrow = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.gep(builder.bitcast(data, narrow.as_pointer()), [args[1]])
        builder.store(builder.trunc(builder.fptosi(args[2], _INDICES), narrow), address, align=1)

    fits = array.dtype in (types.uint8, types.uint16) and array.layout == "C"
    return (types.void(array, types.intp, _lanes), generate) if fits else None


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, in doubles, so that it all but ignores which image has which lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, size = builder.fpext(args[0], ir.VectorType(ir.DoubleType(), LANES)), LANES
        while size := size // 2:
            picks = ir.VectorType(ir.IntType(32), size)
            halves = (picks(list(range(first, first + size))) for first in (0, size))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float64(_lanes), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float32), lambda context, builder, _, args: _splat(builder, args[0])


def _splat(builder: Any, number: Any) -> Any:
    blank = ir.Constant(_VECTOR, ir.Undefined)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, _INDICES(None))


@intrinsic
def transpose(
    _: Any, source: Any, rows: Any, offset: Any, target: Any, first: Any, step: Any
) -> Any:
    """Store lane i of the 16 runs at `rows + offset` as run `first + i * step`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(array: int, index: Any) -> Any:
            return _address(context, builder, signature.args[array], args[array], index)

        starts = context.make_array(signature.args[1])(context, builder, args[1]).data
        runs = []
        for row in map(ir.IntType(64), range(LANES)):
            index = builder.add(builder.load(builder.gep(starts, [row])), args[2])
            runs.append(builder.load(address(0, index), align=4, typ=_VECTOR))
        half = LANES // 2
        zips = [
            _INDICES([start + lane // 2 + lane % 2 * LANES for lane in range(LANES)])
            for start in (0, half)
        ]
        for _ in range(half.bit_length()):  # Four perfect shuffles transpose 16 by 16.
            pairs = zip(runs[:half], runs[half:], strict=True)
            runs = [builder.shuffle_vector(a, b, mask) for a, b in pairs for mask in zips]
        for row, run in enumerate(runs):
            index = builder.add(args[4], builder.mul(args[5], ir.IntType(64)(row)))
            builder.store(run, address(3, index), align=4)

    if _holds_lanes(source) and _holds_lanes(target) and rows == types.int64[::1]:
        return types.void(source, rows, types.int64, target, types.int64, types.int64), generate
    return None


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if a < b else otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), generate


def _llvm_call(name: str) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(args))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, args)

    return generate


_multiply_add = _llvm_call("fmuladd")


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    return _lanes(_lanes), _llvm_call("sqrt")


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`."""
    return _lanes(_lanes, _lanes, _lanes), _multiply_add


def _table_of_sums(squares_gaps: bool, splats: bool) -> Any:
    """An intrinsic `(array, starts, others, other_starts, length)`; the starts are tuples.

    Entry [j][i] sums, over `length` steps, a term of the runs from `starts[i]` and from
    `other_starts[j]`. If it `splats`, `others` is read a number at a time. Nothing is checked.
    This is the innermost loop of all matching, whose sums numba would not keep in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def pointers(array: int, kind: Any) -> list[Any]:
            data = context.make_array(signature.args[array])(context, builder, args[array]).data
            data = builder.bitcast(data, kind.as_pointer())
            return [builder.gep(data, [i]) for i in cgutils.unpack_tuple(builder, args[array + 1])]

        def read(pointer: Any, step: Any, kind: Any) -> Any:
            value = builder.load(builder.gep(pointer, [step]), align=4, typ=kind)
            return value if kind == _VECTOR else _splat(builder, value)

        other_kind = ir.FloatType() if splats else _VECTOR
        ours, theirs = pointers(0, _VECTOR), pointers(2, other_kind)
        table = [[cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in ours] for _ in theirs]
        rows = list(zip(theirs, table, strict=True))
        # Only AVX-512 has the registers for all rows at once.
        has_room = "+avx512f" in context.codegen().magic_tuple()[2]
        for together in [rows] if has_room else [[row] for row in rows]:
            with cgutils.for_range(builder, args[4]) as loop:
                runs = [read(pointer, loop.index, _VECTOR) for pointer in ours]
                for pointer, sums in together:
                    other = read(pointer, loop.index, other_kind)
                    for run, so_far in zip(runs, sums, strict=True):
                        factors = [builder.fsub(run, other)] * 2 if squares_gaps else [run, other]
                        terms = [*factors, builder.load(so_far)]
                        builder.store(_multiply_add(context, builder, None, terms), so_far)
        packed = [cgutils.pack_array(builder, list(map(builder.load, sums))) for sums in table]
        return cgutils.pack_array(builder, packed)

    def typed(_: Any, array: Any, starts: Any, others: Any, other_starts: Any, length: Any) -> Any:
        if not (_holds_lanes(array) and _holds_lanes(others)):
            return None
        ours, theirs = (types.UniTuple(types.intp, len(one)) for one in (starts, other_starts))
        table = types.UniTuple(types.UniTuple(_lanes, len(ours)), len(theirs))
        return table(array, ours, others, theirs, types.intp), generate

    return intrinsic(typed)


squared_distances = _table_of_sums(squares_gaps=True, splats=False)
squared_distances_to = _table_of_sums(squares_gaps=True, splats=True)
dot_products = _table_of_sums(squares_gaps=False, splats=False)
dot_products_with = _table_of_sums(squares_gaps=False, splats=True)


def _binary(build: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda context, builder, _, args: build(builder, *args)

    return intrinsic(typed)


minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    operation = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b))

    @overload(symbol, inline="always")
    def _(a, b):  # type: ignore[no-untyped-def]  # numba wants both signatures to be the same.
        return (lambda a, b: operation(a, b)) if a == b == _lanes else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
