"""Sets of rows as bits in machine words, and the other small tools of the kernels.

A set of rows is a uint64 array of shape (words,), in which row r is bit r % 64 of word r // 64. Flags are uint8, one
for each row.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dnm2hw.jit import kernel

EVERY = np.uint64(2**64 - 1)
ZERO, ONE = np.float32(0), np.float32(1)
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64).copy()


def aligned(shape: int | tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def bits_of(flags: np.ndarray) -> np.ndarray:
    """The sets of rows that boolean `flags` mark along their last axis."""
    return np.packbits(flags, axis=-1, bitorder="little").view(np.uint64)


@intrinsic
def total(_: Any, values: Any, rows: Any) -> Any:
    """The sum of float32 `values` over a set of rows. Each word masks one vector, which numba cannot work out."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers, words = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        number = ir.FloatType()
        vector = ir.VectorType(number, 64)
        sums = cgutils.alloca_once_value(builder, vector(0.0))
        vectors = builder.bitcast(numbers.data, vector.as_pointer())
        with cgutils.for_range(builder, words.nitems) as loop:
            word = builder.load(builder.gep(words.data, [loop.index]))
            block = builder.load(builder.gep(vectors, [loop.index]), align=4)
            chosen = builder.select(builder.bitcast(word, ir.VectorType(ir.IntType(1), 64)), block, vector(0.0))
            builder.store(builder.fadd(builder.load(sums), chosen, flags=["fast"]), sums)
        kind = ir.FunctionType(number, [number, vector])
        reduce = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.fadd.v64f32")
        return builder.call(reduce, [number(0.0), builder.load(sums)], fastmath=["fast"])

    return types.float32(values, rows), generate


@kernel
def unpack(rows: np.ndarray, flags: np.ndarray) -> None:
    """One byte for each row, so that loops over rows vectorise."""
    source, target = rows.view(np.uint8), flags.view(np.uint64)
    for i in range(len(source)):
        target[i] = _SPREAD[source[i]]


@kernel
def pack(flags: np.ndarray, rows: np.ndarray) -> None:
    """The inverse of `unpack`."""
    source, target = flags.view(np.uint64), rows.view(np.uint8)
    for i in range(len(source)):
        target[i] = source[i] * np.uint64(0x0102040810204080) >> np.uint64(56)  # gathers the bytes' low bits


@kernel
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """As `target[:] = source`, without numba's check for overlap, which allocates."""
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def keep(rows: np.ndarray, others: np.ndarray, invert: bool) -> None:
    """Narrow `rows` to those in `others`, or to those outside it."""
    flip = EVERY if invert else np.uint64(0)
    for i in range(len(rows)):
        rows[i] &= others[i] ^ flip


@kernel
def pick(rng: np.random.Generator, count: int) -> int:
    """A random whole number below `count`."""
    return int(rng.random() * count)


@kernel
def find(values: np.ndarray, wanted: int, skip: int) -> int:
    """Where `wanted` occurs after `skip` earlier occurrences, or -1."""
    for i in range(len(values)):
        if values[i] == wanted:
            if skip == 0:
                return i
            skip -= 1
    return -1
