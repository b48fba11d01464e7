"""Fitting a LUT's truth table exactly, on all rows."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import copy
from dnm2hw.train.luts.draft import COPIES, LutDraft
from dnm2hw.train.luts.gains import GainList, Gathered
from dnm2hw.train.luts.network import LutArrays, remove_pin, with_bit
from dnm2hw.train.luts.problem import Sources
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.vectors import add_where
from dnm2hw.train.luts.wiring import Wiring, connect, connect_all

_PIN_LUTS = 0.01  # a token price, so that an input that earns nothing is dropped
_RUN = 8192  # rows summed at a time, since a long float32 sum loses its small terms


@kernel
def luts_of(size: int, adders: float) -> float:
    """What a LUT of `size` inputs costs. With one it is a wire, and with none it needs no `adders` either."""
    return (size > 1) + (size > 0) * adders + _PIN_LUTS * size


@kernel
def sum_cells(simulation: Simulation, gains: GainList, gathered: Gathered, draft: LutDraft, size: int) -> None:
    """Fill the draft's `sums`."""
    cells, histograms, rows, listed = draft.cells, draft.histograms, gains.rows, gains.gains
    cells[:] = 0
    for pin in range(size):
        values = simulation.values[draft.inputs[pin]]
        for word in range(len(values)):
            add_where(cells, 64 * word, values[word], np.uint8(1 << pin))
    draft.sums[:] = 0
    for start in range(0, gathered.listed, _RUN):
        histograms[:] = 0
        for index in range(np.uint64(start), np.uint64(min(start + _RUN, gathered.listed))):
            histograms[np.uint64(COPIES) * cells[rows[index]] + index % np.uint64(COPIES)] += listed[index]
        for index in range(COPIES << size):
            draft.sums[index // COPIES] += histograms[index]


@kernel
def drop_idle_inputs(
    sources: Sources, network: LutArrays, wiring: Wiring, draft: LutDraft, size: int, adders: float, price: float
) -> tuple[int, float, float]:
    """Keep the inputs that pay for themselves. Return their number, what they earn, and the LUTs that they take.

    The weakest input goes until none is left, and the best stop on that way is kept.
    """
    inputs, sums, worth = draft.fewer_inputs, draft.fewer_sums, 0.0
    copy(draft.inputs, inputs)
    copy(draft.sums, sums)
    for cell in range(1 << size):
        worth += max(sums[cell], 0.0)
    upstream = connect_all(sources, network, wiring, inputs[:size], np.int64(1))
    kept, kept_worth, kept_luts = size, worth, upstream + luts_of(size, adders)
    while size:
        weakest, most = 0, -1e30
        for pin in range(size):
            freed = -connect(sources, network, wiring, inputs[pin], np.int64(-1))
            connect(sources, network, wiring, inputs[pin], np.int64(1))
            without = _worth_without(sums, size, pin)
            if without + price * freed > most:
                weakest, most, worth = pin, without + price * freed, without
        upstream += connect(sources, network, wiring, inputs[weakest], np.int64(-1))
        remove_pin(inputs, size, weakest)
        size -= 1
        for cell in range(1 << size):
            sums[cell] = sums[with_bit(cell, weakest, 0)] + sums[with_bit(cell, weakest, 1)]
        luts = upstream + luts_of(size, adders)
        if worth - price * luts >= kept_worth - price * kept_luts:
            kept, kept_worth, kept_luts = size, worth, luts
            copy(inputs, draft.inputs)
            copy(sums, draft.sums)
    return kept, kept_worth, kept_luts


@kernel
def best_table(sums: np.ndarray, size: int) -> np.uint64:
    """An entry is 1 where its gains sum above 0. One that has no rows follows most of its neighbours."""
    table = np.uint64(0)
    for cell in range(1 << size):
        lean = sums[cell]
        if lean == 0:
            for pin in range(size):
                neighbour = sums[cell ^ 1 << pin]
                lean += np.sign(neighbour) + neighbour  # the sums, which are far below 1, break a tie
        table |= np.uint64(lean > 0) << np.uint64(cell)
    return table


@kernel
def _worth_without(sums: np.ndarray, size: int, pin: int) -> float:
    worth = 0.0
    for cell in range(1 << size - 1):
        worth += max(sums[with_bit(cell, pin, 0)] + sums[with_bit(cell, pin, 1)], 0.0)
    return worth
