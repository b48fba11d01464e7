"""Vector instructions that numba cannot work out by itself. LLVM fits them to the processor at hand."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dnm2hw.jit import kernel

_WORDS = ir.VectorType(ir.IntType(64), 8)  # 512 rows
STRIP = 4  # words that `count_bits` takes from each row
PLANES = 7  # bits of each of its counters; with more they would not all stay in registers


def _broadcast(builder: Any, value: Any, lanes: int) -> Any:
    vector = ir.VectorType(value.type, lanes)
    first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes)(None))


@intrinsic
def add_where(_: Any, values: Any, start: Any, word: Any, amount: Any) -> Any:
    """`values[start + i] += amount` for each bit i that is set in `word`. The values are integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, start, word, amount = arguments
        vector = ir.VectorType(amount.type, 64)
        first = builder.gep(context.make_array(values)(context, builder, array).data, [start])
        address = builder.bitcast(first, vector.as_pointer())
        mask = builder.bitcast(word, ir.VectorType(ir.IntType(1), 64))
        added = builder.select(mask, _broadcast(builder, amount, 64), vector(None))
        builder.store(builder.add(builder.load(address, align=1), added), address, align=1)

    return types.void(values, types.intp, types.uint64, values.dtype), generate


@intrinsic
def negative(_: Any, values: Any, start: Any) -> Any:
    """A word whose bit i says whether the float32 `values[start + i]` is below 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), 64)
        first = builder.gep(context.make_array(values)(context, builder, arguments[0]).data, [arguments[1]])
        numbers = builder.load(builder.bitcast(first, vector.as_pointer()), align=4)
        return builder.bitcast(builder.fcmp_ordered("<", numbers, vector(0.0)), ir.IntType(64))

    return types.uint64(values, types.intp), generate


@intrinsic
def count_bits(_: Any, matrix: Any, rows: Any, word: Any, planes: Any) -> Any:
    """For each bit of a strip of the uint64 `matrix`, from `word` on, count on how many of some `rows` it is set.

    The counters ripple side by side, as they would in gates. `planes` is uint64 (PLANES, STRIP), and gets bit i of
    every counter in its row i.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        bits, indices, result = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1, 3)
        )
        strip, words = ir.VectorType(ir.IntType(64), STRIP), builder.extract_value(bits.shape, 1)
        counters = [cgutils.alloca_once_value(builder, strip(None)) for _ in range(PLANES)]
        with cgutils.for_range(builder, indices.nitems) as loop:
            row = builder.load(builder.gep(indices.data, [loop.index]))
            first = builder.gep(bits.data, [builder.add(builder.mul(row, words), arguments[2])])
            carry = builder.load(builder.bitcast(first, strip.as_pointer()), align=8)
            for counter in counters:
                plane = builder.load(counter)
                builder.store(builder.xor(plane, carry), counter)
                carry = builder.and_(plane, carry)
        strips = builder.bitcast(result.data, strip.as_pointer())
        for place, counter in enumerate(counters):
            builder.store(builder.load(counter), builder.gep(strips, [cgutils.int32_t(place)]), align=8)

    return types.void(matrix, rows, types.intp, planes), generate


def _table_look_up(pins: int) -> Any:
    @intrinsic
    def look_up(_: Any, signals: Any, sources: Any, table: Any, target: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            matrix, indices = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1))
            words, number = builder.extract_value(matrix.shape, 1), ir.IntType(64)

            def vectors_of(signal: Any) -> Any:
                return builder.bitcast(builder.gep(matrix.data, [builder.mul(signal, words)]), _WORDS.as_pointer())

            inputs = [vectors_of(builder.load(builder.gep(indices.data, [number(pin)]))) for pin in range(pins)]
            entries = [builder.ashr(builder.shl(arguments[2], number(63 - i)), number(63)) for i in range(1 << pins)]
            leaves, output = [_broadcast(builder, entry, 8) for entry in entries], vectors_of(arguments[3])
            with cgutils.for_range(builder, builder.lshr(words, number(3))) as loop:
                selects = [builder.load(builder.gep(vectors, [loop.index]), align=8) for vectors in inputs]

                def choose(pin: int, first: int) -> Any:
                    if pin < 0:
                        return leaves[first]
                    low, high = choose(pin - 1, first), choose(pin - 1, first + (1 << pin))
                    return builder.xor(low, builder.and_(selects[pin], builder.xor(low, high)))

                builder.store(choose(pins - 1, 0), builder.gep(output, [loop.index]), align=8)

        return types.void(signals, sources, types.uint64, types.int64), generate

    return look_up


_look_up_4, _look_up_6 = _table_look_up(4), _table_look_up(6)


@kernel
def look_up(signals: np.ndarray, sources: np.ndarray, size: int, table: np.uint64, target: int) -> None:
    """Simulate a LUT on all rows, as a tree of multiplexers.

    `signals` is uint64 (signals, words), with a multiple of 8 words. `sources` is int64 (6,), and those after the
    first `size` name the signal that is always 0.
    """
    if size <= 4:
        _look_up_4(signals, sources, table, target)
    else:
        _look_up_6(signals, sources, table, target)


@kernel
def transpose(tile: np.ndarray) -> None:
    """Transpose eight bit matrices side by side. `tile` is uint64 (512,): word i of matrix j lies at 8 * i + j."""
    half, mask = 32, np.uint64(0xFFFFFFFF)
    while half:
        shift = np.uint64(half)
        for first in range(0, 512, 16 * half):
            upper, lower = tile[first : first + 8 * half], tile[first + 8 * half : first + 16 * half]
            for i in range(len(upper)):
                swapped = ((upper[i] >> shift) ^ lower[i]) & mask
                upper[i] ^= swapped << shift
                lower[i] ^= swapped
        half >>= 1
        mask ^= mask << np.uint64(half)
