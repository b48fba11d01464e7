"""The quickest `Evaluator`, with a LUT network's bits and tables in compiled code too. It loads numba."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from dnm2hw.jit import compiled
from dnm2hw.model.evaluate import Evaluator
from dnm2hw.model.number_bits import Planes, slice_bits
from dnm2hw.model.row_major import WORD, as_signals, as_table, compare_by_rows, load_tile
from dnm2hw.model.truth_tables import MOST_INPUTS, Wired

_CHUNK = 128  # words that go through one LUT at a time
_COMPILED = np.float32, np.float64, np.int32, np.int64  # NumPy is quick enough on narrower numbers


def compiled_evaluator(threads: int) -> Evaluator:
    """It gives the same answers as any other."""
    return Evaluator(compare_by_rows, threads, _slice_bits, _run_luts)


def _slice_bits(columns: Sequence[Planes]) -> np.ndarray:
    if any(column.cells.dtype not in _COMPILED or column.format.width > 31 for column in columns):
        return slice_bits(columns)
    if found := as_table([column.cells for column in columns]):
        return _slice_table(*found, columns)
    first = np.zeros(1, np.uint64)
    return np.vstack([_slice_table(column.cells[:, None], first, [column]) for column in columns])


def _slice_table(table: np.ndarray, places: np.ndarray, columns: Sequence[Planes]) -> np.ndarray:
    formats = np.array([(fill, format.step, format.least, format.most) for _, format, fill, _ in columns], np.float64)
    bits = np.array([(at, place) for at, column in enumerate(columns) for place in column.places], np.uint32)
    return as_signals(_slice(table, places, formats, bits), len(table))


@intrinsic
def _plane(_: Any, codes: Any, place: Any) -> Any:
    """A word of one bit from each of the int32 `codes`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), WORD)
        address = builder.bitcast(context.make_array(codes)(context, builder, arguments[0]).data, vector.as_pointer())
        rise = builder.insert_element(vector(None), builder.sub(vector.element(31), arguments[1]), vector.element(0))
        at_sign = builder.shl(builder.load(address, align=4), builder.shuffle_vector(rise, rise, vector(None)))
        return builder.bitcast(builder.icmp_signed("<", at_sign, vector(None)), ir.IntType(WORD))

    return types.uint64(codes, types.uint32), generate


@compiled(error_model="numpy")
def _slice(table: np.ndarray, places: np.ndarray, formats: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """Some bits of the codes of the columns at `places`, as uint64 (words, bits).

    `formats` has each column's fill, step, least code and largest code. `bits` has an index into `places` for each
    bit, and its place in the code.
    """
    words = np.empty((-(-len(table) // WORD), len(bits)), np.uint64)
    tile, codes = np.zeros((len(places), WORD), table.dtype), np.zeros((len(places), WORD), np.int32)
    for word in range(len(words)):
        load_tile(table, places, word, tile)
        for column in range(len(places)):
            fill, step, least, most = formats[column, 0], formats[column, 1], formats[column, 2], formats[column, 3]
            for row in range(tile.shape[1]):
                number = fill if np.isnan(tile[column, row]) else np.float64(tile[column, row])
                code = min(np.floor(number / step), -1.0) if number < 0 else np.floor(number / step)
                codes[column, row] = np.int32(min(max(code, least), most))
        for bit in range(len(bits)):
            words[word, bit] = _plane(codes[bits[bit, 0]], bits[bit, 1])
    return words


def _run_luts(luts: Sequence[Wired], reads: Sequence[np.ndarray], never: np.ndarray) -> list[np.ndarray]:
    signals = np.empty((len(reads) + len(luts), -(-len(never) // (8 * _CHUNK)), _CHUNK), np.uint64)
    packed = list(signals.reshape(len(signals), signals.shape[1] * _CHUNK).view(np.uint8)[:, : len(never)])
    for target, read in zip(packed, reads, strict=False):
        target[:] = read
    sources = np.array([[len(inputs), *inputs, *[0] * MOST_INPUTS][: MOST_INPUTS + 1] for inputs, _ in luts], np.intp)
    # A table of fewer than two inputs is repeated, so that it ignores those that stand in for the rest.
    tables = np.array([table * {0: 0b1111, 1: 0b101}.get(len(inputs), 1) for inputs, table in luts], np.uint64)
    _look_up(signals, sources.reshape(-1, MOST_INPUTS + 1), tables)
    return packed


@compiled()
def _look_up(signals: np.ndarray, sources: np.ndarray, tables: np.ndarray) -> None:
    """Fill the last of `signals`, which is (signals, chunks, words). Each row of `sources` starts with their number.

    Each four bits of a table are a function of the first two inputs, and the other inputs choose among those.
    """
    parts = np.empty((1 << MOST_INPUTS - 2, signals.shape[2]), np.uint64)
    for chunk in range(signals.shape[1]):
        for lut in range(len(tables)):
            count = max(2, sources[lut, 0])
            a, b = signals[sources[lut, 1], chunk], signals[sources[lut, 2], chunk]
            for at in range(1 << count - 2):
                four, part = np.int64(tables[lut] >> np.uint64(4 * at)), parts[at]
                if_00, if_01 = np.uint64(-(four & 1)), np.uint64(-(four >> 1 & 1))
                if_10, if_11 = np.uint64(-(four >> 2 & 1)), np.uint64(-(four >> 3 & 1))
                for word in range(len(part)):
                    low, high = if_00 ^ a[word] & (if_00 ^ if_01), if_10 ^ a[word] & (if_10 ^ if_11)
                    part[word] = low ^ b[word] & (low ^ high)
            for place in range(count - 1, 1, -1):
                select, half = signals[sources[lut, place + 1], chunk], 1 << place - 2
                for at in range(half):
                    part, upper = parts[at], parts[at + half]
                    for word in range(len(part)):
                        part[word] ^= select[word] & (part[word] ^ upper[word])
            output = signals[len(signals) - len(tables) + lut, chunk]
            for word in range(len(output)):
                output[word] = parts[0, word]
