"""What every signal is on every row, and what it would be if one LUT gave the opposite."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import aligned
from dnm2hw.train.luts.network import MOST_PINS, LutArrays
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.vectors import STRIP, look_up, transpose
from dnm2hw.train.luts.wiring import Wiring


class Simulation(NamedTuple):
    """The network's signals on the problem's rows."""

    values: np.ndarray  # uint64 (signals + LUTs, words): the signals, and then a flipped copy of each LUT
    flipped: np.ndarray  # int64 (signals,): where in `values` each signal stands under the flip; itself if untouched
    by_row: np.ndarray  # uint64 (window, whole strips): the signals of some rows, as they were a few steps ago
    window: np.ndarray  # int64 (1,): the first of those rows
    changed: np.ndarray  # uint64 (words,): the rows on which the last change altered its LUT
    pins: np.ndarray  # int64 (6,): scratch
    tile: np.ndarray  # uint64 (512,): scratch


def new_simulation(problem: LutProblem, network: LutArrays, window: int) -> Simulation:
    """With the sources filled in, and room for `window` rows in `by_row`, a multiple of 512."""
    count, words = len(network.sizes), problem.values.shape[1]
    values = aligned((2 * count - network.first, words), np.uint64)
    values[: network.first] = problem.values
    return Simulation(
        values=values,
        flipped=np.arange(count),
        by_row=aligned((min(window, 64 * words), -(-count // (64 * STRIP)) * STRIP), np.uint64),
        window=np.zeros(1, np.int64),
        changed=aligned(words, np.uint64),
        pins=np.zeros(MOST_PINS, np.int64),
        tile=aligned(512, np.uint64),
    )


@kernel
def simulate(network: LutArrays, simulation: Simulation, lut: int) -> None:
    """Work out one LUT from its inputs."""
    look_up(simulation.values, network.inputs[lut], network.sizes[lut], network.tables[lut], lut)


@kernel
def flip(network: LutArrays, wiring: Wiring, simulation: Simulation, site: int) -> None:
    """Simulate what a LUT feeds as if it gave the opposite on every row."""
    flipped, pins, offset = simulation.flipped, simulation.pins, len(network.sizes) - network.first
    for lut in range(network.first, len(flipped)):
        flipped[lut] = lut
    flipped[site] = site + offset
    now, opposite = simulation.values[site], simulation.values[site + offset]
    for i in range(len(now)):
        opposite[i] = ~now[i]
    for place in range(wiring.in_use[0] - 1, -1, -1):
        lut, touched = wiring.order[place], False
        for pin in range(MOST_PINS):
            pins[pin] = flipped[network.inputs[lut, pin]]
            touched |= pins[pin] != network.inputs[lut, pin]
        if touched:
            flipped[lut] = lut + offset
            look_up(simulation.values, pins, network.sizes[lut], network.tables[lut], lut + offset)


@kernel
def find_changed(network: LutArrays, simulation: Simulation, site: int) -> None:
    """The rows on which the flipped LUT, as it now is, differs from its stored values."""
    opposite = simulation.flipped[site]
    look_up(simulation.values, network.inputs[site], network.sizes[site], network.tables[site], opposite)
    old, new, changed = simulation.values[site], simulation.values[opposite], simulation.changed
    for i in range(len(old)):
        changed[i] = old[i] ^ new[i]


@kernel
def adopt_flipped(network: LutArrays, simulation: Simulation) -> None:
    """On the changed rows, the flipped values become the true ones."""
    changed = simulation.changed
    for lut in range(network.first, len(network.sizes)):
        if simulation.flipped[lut] != lut:
            old, new = simulation.values[lut], simulation.values[simulation.flipped[lut]]
            for i in range(len(old)):
                old[i] ^= (old[i] ^ new[i]) & changed[i]


@kernel
def move_window(simulation: Simulation) -> None:
    """Copy the next rows into `by_row`. It only proposes inputs, so it may lag behind the network."""
    by_row, tile, rows = simulation.by_row, simulation.tile, 64 * simulation.values.shape[1]
    start = simulation.window[0] + len(by_row)
    simulation.window[0] = start = 0 if start >= rows else min(start, rows - len(by_row))
    for block in range(0, len(by_row), 512):
        word = (start + block) // 64
        for column in range(len(simulation.flipped) // 64):
            for signal in range(64):
                words = simulation.values[64 * column + signal, word:]
                for lane in range(8):
                    tile[np.uint64(8 * signal + lane)] = words[lane]
            transpose(tile)
            for lane in range(8):
                rows_of_lane = by_row[block + 64 * lane :]
                for row in range(64):
                    rows_of_lane[row, column] = tile[np.uint64(8 * row + lane)]
