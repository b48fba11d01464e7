"""What follows from a network's wires: which LUTs are in use, in what order, how deep, and at what cost."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.luts.network import FREE, MOST_PINS, LutArrays
from dnm2hw.train.luts.problem import MOST_LINKS, Sources

SPARE = 2 + MOST_PINS * MOST_LINKS  # free places that one visit may need


class Wiring(NamedTuple):
    """Each is int64 (signals,) unless it says otherwise."""

    readers: np.ndarray  # how many pins and taps read each signal
    part_readers: np.ndarray  # int64 (parts,): and each part's sources
    levels: np.ndarray  # the LUTs on the longest path from a port, each LUT itself included
    heights: np.ndarray  # and on the longest path to a tap
    order: np.ndarray  # the LUTs in use, each before those that it reads
    in_use: np.ndarray  # int64 (1,): how many those are
    stack: np.ndarray  # scratch
    waiting: np.ndarray  # scratch


def new_wiring(sources: Sources, network: LutArrays) -> Wiring:
    """Empty, until `trace` fills it."""
    readers, levels, heights, order, waiting = np.zeros((5, len(network.sizes)), np.int64)
    levels[: network.first] = sources.levels
    stack = np.zeros(network.inputs.size, np.int64)
    return Wiring(
        readers,
        np.zeros(len(sources.part_luts), np.int64),
        levels,
        heights,
        order,
        np.zeros(1, np.int64),
        stack,
        waiting,
    )


@kernel
def has_room(network: LutArrays, wiring: Wiring) -> bool:
    """Whether the arrays can take all that one visit may add."""
    return wiring.in_use[0] + SPARE <= len(network.sizes) - network.first


@kernel
def connect(sources: Sources, network: LutArrays, wiring: Wiring, signal: int, change: int) -> float:
    """Give a signal one reader more or one less. Return by how many LUTs that changes the size."""
    turning = max(change, 0)  # the number of readers at which something comes into use, or goes out of it
    stack, pending, luts = wiring.stack, 1, 0.0
    stack[0] = signal
    while pending:
        pending -= 1
        signal = stack[pending]
        wiring.readers[signal] += change
        if signal < network.first:
            part = sources.parts[signal]
            wiring.part_readers[part] += change
            luts += sources.links[signal] + sources.part_luts[part] * (wiring.part_readers[part] == turning)
        elif wiring.readers[signal] == turning:
            luts += 1
            for pin in range(network.sizes[signal]):
                stack[pending] = network.inputs[signal, pin]
                pending += 1
    return change * luts


@kernel
def connect_all(sources: Sources, network: LutArrays, wiring: Wiring, signals: np.ndarray, change: int) -> float:
    """`connect` for each of some signals."""
    luts = 0.0
    for signal in signals:
        luts += connect(sources, network, wiring, signal, change)
    return luts


@kernel
def trace(sources: Sources, network: LutArrays, wiring: Wiring) -> float:
    """Work out the wiring afresh, and free the LUTs that nothing reads. Return the size, without any adders."""
    wiring.readers[:] = 0
    wiring.part_readers[:] = 0
    luts = connect_all(sources, network, wiring, network.taps, np.int64(1))
    for lut in range(network.first, len(network.sizes)):
        wiring.waiting[lut], wiring.heights[lut] = wiring.readers[lut], 1
        if not wiring.readers[lut]:
            network.sizes[lut] = FREE
    _sort(network, wiring)
    for place in range(wiring.in_use[0] - 1, -1, -1):
        lut, level = wiring.order[place], 0
        for pin in range(network.sizes[lut]):
            level = max(level, wiring.levels[network.inputs[lut, pin]])
        wiring.levels[lut] = level + 1
    return luts


@kernel
def _sort(network: LutArrays, wiring: Wiring) -> None:
    """Fill the order and the heights. A LUT takes its place once all of its readers have theirs."""
    waiting, order, count = wiring.waiting, wiring.order, 0
    for tap in network.taps:
        waiting[tap] -= 1
        if tap >= network.first and not waiting[tap]:
            order[count] = tap
            count += 1
    done = 0
    while done < count:
        lut = order[done]
        done += 1
        for pin in range(network.sizes[lut]):
            source = network.inputs[lut, pin]
            if source >= network.first:
                wiring.heights[source] = max(wiring.heights[source], wiring.heights[lut] + 1)
                waiting[source] -= 1
                if not waiting[source]:
                    order[count] = source
                    count += 1
    wiring.in_use[0] = count
