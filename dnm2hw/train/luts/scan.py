"""Choosing a LUT's next input among all signals at once, on a sample of the rows."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import copy
from dnm2hw.train.luts.draft import LutDraft
from dnm2hw.train.luts.gains import GainList, Gathered
from dnm2hw.train.luts.network import FREE, LOW, LutArrays
from dnm2hw.train.luts.problem import MOST_LINKS, Sources
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.vectors import PLANES, STRIP, add_where, count_bits
from dnm2hw.train.luts.wiring import Wiring, connect, has_room

BARRED = np.float32(1e9)  # the charge for a signal that cannot be read
_MOST_COUNTED = (1 << PLANES) - 1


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

    The draws must be grouped by those inputs. The `last` input is judged by the best table that it allows, and an
    earlier one by Gini impurity. Each score gets its number of `noise`, times `spread`.
    """
    _sort_draws(simulation, gains, gathered, draft, size)
    scores, charges, draws_per_lut = draft.scores, draft.charges, np.float32(price / gathered.unit)
    for signal in range(len(scores)):
        cost = draws_per_lut * charges[signal] if charges[signal] < BARRED else np.float32(3e38)
        scores[signal] = np.float32(spread) * noise[signal] - cost
    for cell in range(1 << size):
        falling, rising = draft.totals[2 * cell], draft.totals[2 * cell + 1]
        if falling and rising:
            middle = draft.ends[2 * cell]
            _count(simulation.by_row, draft.grouped[middle - falling : middle], draft.planes, draft.counts[0])
            _count(simulation.by_row, draft.grouped[middle : middle + rising], draft.planes, draft.counts[1])
            _score_split(draft.counts[0], draft.counts[1], np.float32(falling), np.float32(rising), last, scores)
    best, most = LOW, np.float32(-1e38)
    for signal in range(len(scores)):
        if scores[signal] > most:
            best, most = signal, scores[signal]
    return best


@kernel
def group_draws(
    simulation: Simulation, gains: GainList, gathered: Gathered, draft: LutDraft, inputs: np.ndarray, done: int
) -> None:
    """Group the draws by their sign and by some inputs, of which the first few are `done` already."""
    groups, rows = draft.groups[: gathered.sampled], gains.sampled
    if not done:
        copy(gains.rising[: len(groups)], groups)
    for pin in range(done, len(inputs)):
        values, place = simulation.values[inputs[pin]], np.uint64(pin + 1)
        for index in range(len(groups)):
            row = np.uint64(rows[index])
            groups[index] |= (values[row >> np.uint64(6)] >> (row & np.uint64(63)) & np.uint64(1)) << place
    totals = draft.totals
    totals[:] = 0
    for index in range(len(groups)):
        totals[groups[index]] += 1


@kernel
def sampled_worth(gathered: Gathered, draft: LutDraft, size: int) -> float:
    """What the sample says that the best table would earn, on the `size` inputs by which the draws are grouped."""
    draws = 0
    for cell in range(1 << size):
        draws += max(draft.totals[2 * cell + 1] - draft.totals[2 * cell], 0)
    return draws * gathered.unit


@kernel
def _sort_draws(simulation: Simulation, gains: GainList, gathered: Gathered, draft: LutDraft, size: int) -> None:
    """Fill `grouped` and `ends`."""
    groups, grouped, ends, first_row, start = draft.groups, draft.grouped, draft.ends, simulation.window[0], 0
    for group in range(2 << size):
        ends[group] = start
        start += draft.totals[group]
    for index in range(gathered.sampled):
        group = groups[index]
        place = ends[group]
        grouped[np.uint64(place)], ends[group] = gains.sampled[index] - first_row, place + 1


@kernel
def _count(by_row: np.ndarray, rows: np.ndarray, planes: np.ndarray, counts: np.ndarray) -> None:
    """On how many of the `rows` each signal is 1."""
    counts[:], words = 0, len(counts) // 64
    for start in range(0, len(rows), _MOST_COUNTED):
        some = rows[start : start + _MOST_COUNTED]
        for first in range(0, words, STRIP):
            count_bits(by_row, some, first, planes)
            plane = 0
            while len(some) >> plane:
                for word in range(min(STRIP, words - first)):
                    add_where(counts, 64 * (first + word), planes[plane, word], np.int16(1 << plane))
                plane += 1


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
