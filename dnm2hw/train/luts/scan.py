"""Choosing a LUT's next input among all signals at once, on a sample of the rows."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.luts.draft import LutDraft
from dnm2hw.train.luts.gains import GainList, Gathered
from dnm2hw.train.luts.network import FREE, LOW, LutArrays
from dnm2hw.train.luts.problem import MOST_LINKS, Sources
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.vectors import add_where
from dnm2hw.train.luts.wiring import Wiring, connect, has_room

BARRED = np.float32(1e9)  # the charge for a signal that cannot be read


@kernel
def charge(
    sources: Sources,
    network: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    draft: LutDraft,
    size: int,
    highest: int,
) -> None:
    """Price each signal as an input. One is barred if it would close a loop, or if its level is above `highest`."""
    charges, most_links = draft.charges, MOST_LINKS if has_room(network, wiring) else 0
    for signal in range(network.first):
        part = sources.parts[signal]
        luts = sources.links[signal] + sources.part_luts[part] * (wiring.part_readers[part] == 0)
        charges[signal] = luts if wiring.levels[signal] <= highest and sources.links[signal] <= most_links else BARRED
    for lut in range(network.first, len(charges)):
        if network.sizes[lut] == FREE or simulation.flipped[lut] != lut or wiring.levels[lut] > highest:
            charges[lut] = BARRED
        elif wiring.readers[lut]:
            charges[lut] = 0
        else:  # only the LUT in the making read it, so it could be freed
            charges[lut] = connect(sources, network, wiring, lut, np.int64(1))
            connect(sources, network, wiring, lut, np.int64(-1))
    charges[LOW] = BARRED
    for signal in draft.inputs[:size]:
        charges[signal] = BARRED


@kernel
def best_input(
    simulation: Simulation,
    gains: GainList,
    gathered: Gathered,
    draft: LutDraft,
    size: int,
    last: bool,
    price: float,
    noise: np.ndarray,
    spread: float,
) -> int:
    """The signal that best splits the sampled rows after the draft's `size` inputs, or LOW if all are barred.

    The `last` input is judged by the best table that it allows, and an earlier one by Gini impurity. Each score gets
    its number of `noise`, times `spread`.
    """
    _count(simulation, gains, gathered, draft, size)
    scores, charges, draws_per_lut = draft.scores, draft.charges, np.float32(price / gathered.unit)
    for signal in range(len(scores)):
        cost = draws_per_lut * charges[signal] if charges[signal] < BARRED else np.float32(3e38)
        scores[signal] = np.float32(spread) * noise[signal] - cost
    for cell in range(1 << size):
        falling, rising = np.float32(draft.totals[2 * cell]), np.float32(draft.totals[2 * cell + 1])
        if falling and rising:
            _score_split(draft.counts[2 * cell], draft.counts[2 * cell + 1], falling, rising, last, scores)
    best, most = LOW, np.float32(-1e38)
    for signal in range(len(scores)):
        if scores[signal] > most:
            best, most = signal, scores[signal]
    return best


@kernel
def sampled_worth(
    simulation: Simulation, gains: GainList, gathered: Gathered, draft: LutDraft, inputs: np.ndarray
) -> float:
    """What the sample says that the best table on some inputs would earn."""
    totals = draft.totals
    totals[:] = 0
    for index in range(gathered.sampled):
        totals[_cell(simulation, inputs, gains.sampled[index])] += gains.draws[index]
    draws = 0
    for cell in range(1 << len(inputs)):
        draws += max(totals[cell], 0)
    return draws * gathered.unit


@kernel
def _cell(simulation: Simulation, inputs: np.ndarray, row: int) -> np.int64:
    cell, word, bit = np.uint64(0), np.uint64(row) >> np.uint64(6), np.uint64(row & 63)
    for pin in range(len(inputs)):
        cell |= (simulation.values[np.uint64(inputs[pin]), word] >> bit & np.uint64(1)) << np.uint64(pin)
    return np.int64(cell)


@kernel
def _count(simulation: Simulation, gains: GainList, gathered: Gathered, draft: LutDraft, size: int) -> None:
    """Fill `counts` and `totals`. One instruction counts a row for many signals."""
    for group in range(2 << size):
        draft.counts[group][:] = 0
        draft.totals[group] = 0
    for index in range(gathered.sampled):
        draws = gains.draws[index]
        group = 2 * _cell(simulation, draft.inputs[:size], gains.sampled[index]) + (draws > 0)
        draft.totals[group] += abs(draws)
        words, counts = gains.sampled_signals[index], draft.counts[group]
        for word in range(len(words)):
            add_where(counts, 64 * word, words[word], np.int16(abs(draws)))


@kernel
def _score_split(
    falling: np.ndarray, rising: np.ndarray, all_falling: float, all_rising: float, last: bool, scores: np.ndarray
) -> None:
    """Take from each signal's score the impurity that it leaves in one cell, whose draws fall or rise with a 1."""
    tiny = np.float32(1e-3)
    for signal in range(len(scores)):
        falls, rises = np.float32(falling[signal]), np.float32(rising[signal])
        other_falls, other_rises = all_falling - falls, all_rising - rises
        if last:
            scores[signal] -= min(falls, rises) + min(other_falls, other_rises)
        else:
            gini = falls * rises / (falls + rises + tiny) + other_falls * other_rises / (
                other_falls + other_rises + tiny
            )
            scores[signal] -= gini + gini
