"""Vector instructions that numba cannot work out by itself. LLVM fits them to the processor at hand."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dnm2hw.jit import kernel

_WORDS = ir.VectorType(ir.IntType(64), 8)  # 512 rows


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
