"""The quickest `Evaluator`, with a LUT network's bits and tables in compiled code too. It loads numba."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.jit import compiled
from dnm2hw.model.comparisons import strips
from dnm2hw.model.evaluate import Evaluator
from dnm2hw.model.number_bits import Planes, slice_bits
from dnm2hw.model.row_major import compare_by_rows
from dnm2hw.model.truth_tables import MOST_INPUTS, Wired

_WORD = 64  # rows
_CHUNK = 128  # words that go through one LUT at a time


def compiled_evaluator(threads: int) -> Evaluator:
    """It gives the same answers as any other."""
    return Evaluator(compare_by_rows, threads, _slice_bits, _run_luts)


def _slice_bits(columns: Sequence[Planes]) -> np.ndarray:
    rows = len(columns[0].cells)
    if rows < _WORD or any(column.cells.dtype not in (np.float32, np.float64) for column in columns):
        return slice_bits(columns)
    words = np.empty((sum(len(column.places) for column in columns), -(-rows // _WORD)), np.uint64)
    for strip in strips([column.cells for column in columns]):
        first = 0
        for cells, format, fill, places in columns:
            ends = float(format.least), float(format.most)
            _slice(cells[strip], fill, format.step, *ends, np.array(places), words, first, strip.start // _WORD)
            first += len(places)
    return words.view(np.uint8)[:, : -(-rows // 8)]


@compiled(error_model="numpy")
def _slice(
    cells: np.ndarray,
    fill: float,
    step: float,
    least: float,
    most: float,
    places: np.ndarray,
    words: np.ndarray,
    first: int,
    start: int,
) -> None:
    """Put the bits at `places` of the cells' codes into `words`, from its row `first` and its column `start` on."""
    numbers, codes = np.zeros(_WORD), np.zeros(_WORD, np.int64)
    for word in range(-(-len(cells) // _WORD)):
        part = cells[word * _WORD : (word + 1) * _WORD]
        for row in range(len(part)):
            numbers[row] = part[row]
        for row in range(len(numbers)):
            number = fill if np.isnan(numbers[row]) else numbers[row]
            code = min(np.floor(number / step), -1.0) if number < 0 else np.floor(number / step)
            codes[row] = min(max(code, least), most)
        for at in range(len(places)):
            bits, place = np.uint64(0), places[at]
            for row in range(len(codes)):
                bits |= np.uint64(codes[row] >> place & 1) << np.uint64(row)
            words[first + at, start + word] = bits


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
