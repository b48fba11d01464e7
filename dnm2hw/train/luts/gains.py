"""Each row's gain: by how much the loss falls if one LUT gives 1 on it and not 0. Most rows have none."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dnm2hw.jit import kernel
from dnm2hw.model.row_major import prefetch
from dnm2hw.train.bits import ONE, ZERO, aligned
from dnm2hw.train.luts.simulation import Simulation

_FRACTION_BITS = 16  # of the running count of draws, which is a whole number since those add faster
_ONE_DRAW = 1 << _FRACTION_BITS


class GainList(NamedTuple):
    """The head marks the rows that have a gain, and `gather` lists and samples them."""

    matters: np.ndarray  # uint64 (words,): the rows that have a gain
    rises: np.ndarray  # uint64 (words,): those of them on which it is positive
    rows: np.ndarray  # uint32 (rows,): the same rows as a list
    gains: np.ndarray  # float32 (rows,): for each of the list
    # A sample of the list, drawn in proportion to the size of the gains
    sampled: np.ndarray  # int64 (sample,): the rows, each as often as it was drawn
    rising: np.ndarray  # uint8 (sample,): whether the gain of each is positive


class Gathered(NamedTuple):
    """What `gather` put into a `GainList`."""

    listed: int  # rows in the list
    sampled: int  # draws in the sample
    unit: float  # the gain that one draw stands for
    worth: float  # the sum of the gains of the rows on which the LUT is now 1


def new_gains(simulation: Simulation, sample: int) -> GainList:
    """With room for `sample` draws."""
    words = simulation.values.shape[1]
    return GainList(
        matters=aligned(words, np.uint64),
        rises=aligned(words, np.uint64),
        rows=aligned(64 * words, np.uint32),
        gains=aligned(64 * words, np.float32),
        sampled=np.zeros(sample, np.int64),
        rising=np.zeros(sample, np.uint8),
    )


@kernel
def gather(
    simulation: Simulation, gains: GainList, stakes: np.ndarray, site: int, rng: np.random.Generator
) -> Gathered:
    """List and sample the rows that matter. `stakes` is float32 (rows,): the size of each one's gain."""
    rows, listed, now = gains.rows, gains.gains, simulation.values[site]
    first_word, window_words = simulation.window[0] // 64, len(simulation.by_row) // 64
    count, start, end, worth = 0, 0, 0, 0.0  # the rows of the window lie from `start` to `end` in the list
    for word in range(len(now)):
        if word == first_word:
            start = count
        matters, rises, ones, earned = gains.matters[word], gains.rises[word], now[word], ZERO
        while matters:
            bit = trailing_zeros(matters)
            matters &= matters - np.uint64(1)
            row, place = np.uint64(64 * word) + bit, np.uint64(count)  # unsigned indices need no test for wrapping
            gain = stakes[row] * (np.float32(2) * _bit(rises, bit) - ONE)
            rows[place], listed[place] = row, gain
            earned += gain * _bit(ones, bit)
            count += 1
        worth += float(earned)
        if word < first_word + window_words:
            end = count
    sampled, unit = _sample(simulation, gains, start, end, rng)
    return Gathered(count, sampled, unit * len(now) / window_words, worth)


@kernel
def _bit(word: np.uint64, place: np.uint64) -> np.float32:
    """As a number, so that the caller needs no branch."""
    return np.float32(np.int32(word >> place & np.uint64(1)))


@kernel
def _sample(
    simulation: Simulation, gains: GainList, start: int, end: int, rng: np.random.Generator
) -> tuple[int, float]:
    """Draw at even steps through a part of the list. Return the number of draws, and the step."""
    rows, listed, mass = gains.rows[start:end], gains.gains[start:end], ZERO
    for index in range(len(listed)):
        mass += abs(listed[index])
    if mass < 1e-20:
        return 0, 0.0
    sampled, signs = gains.sampled, gains.rising
    step = float(mass) / (0.99 * (len(gains.sampled) - 2))  # the margin covers the rounding of `mass`
    scale, reach, count = np.float32(_ONE_DRAW / step), np.int64(rng.random() * _ONE_DRAW), np.int64(0)
    for index in range(len(listed)):
        reach += np.int64(abs(listed[index]) * scale)
        draws = reach >> _FRACTION_BITS
        reach &= _ONE_DRAW - 1
        row, rising = rows[index], listed[index] > 0
        sampled[np.uint64(count)], signs[np.uint64(count)] = row, rising  # written over unless the row is drawn
        for again in range(count + 1, count + draws):
            sampled[again], signs[again] = row, rising
        count += draws
    by_row = simulation.by_row
    for row in sampled[:count]:  # these lie far apart, and `best_input` will soon read them
        for word in range(0, by_row.shape[1], 8):
            prefetch(np.intp(by_row.ctypes.data) + (row - simulation.window[0]) * by_row.strides[0] + 8 * word)
    return int(count), step
