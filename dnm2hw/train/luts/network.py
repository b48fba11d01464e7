"""A LUT network as fixed arrays that the kernels change in place."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel

MOST_PINS = 6
FREE = -1
LOW = 0  # the signal that is always 0
BUFFER = np.uint64(0b10)  # the table that repeats its one input


class LutArrays(NamedTuple):
    """Signals are numbered: the problem's sources, and from `first` on the LUTs. A tap is a wire to the head."""

    first: int
    inputs: np.ndarray  # int64 (signals, 6): LOW beyond a LUT's size
    sizes: np.ndarray  # int64 (signals,): how many inputs each LUT has, or FREE
    tables: np.ndarray  # uint64 (signals,): bit i is the output where the inputs spell i
    taps: np.ndarray  # int64 (taps,): the label's bits, or a vote's ballots, of which LOW marks an unused one
    inverted: np.ndarray  # bool (taps,)
    labels: np.ndarray  # int64 (taps,): the class that each ballot votes on
    weights: np.ndarray  # int64 (taps,)
    biases: np.ndarray  # int64 (classes,)


@kernel
def entry(table: np.uint64, cell: int) -> int:
    """A table's output where its inputs spell `cell`."""
    return 1 if table >> np.uint64(cell) & np.uint64(1) else 0


@kernel
def with_bit(cell: int, pin: int, bit: int) -> int:
    """The cell of a table with one more input, which comes in at `pin` and has the value `bit`."""
    below = cell & (1 << pin) - 1
    return (cell - below) << 1 | bit << pin | below


@kernel
def remove_pin(inputs: np.ndarray, size: int, pin: int) -> None:
    """Close the gap that one of a LUT's `size` inputs leaves."""
    for later in range(pin, size - 1):
        inputs[later] = inputs[later + 1]
    inputs[size - 1] = LOW


@kernel
def _fold(network: LutArrays, lut: int) -> None:
    """Take a LUT with one input or none out of the network, and let its readers do its work."""
    source, table = network.inputs[lut, 0], network.tables[lut]
    low = entry(table, 0)
    high = entry(table, 1) if network.sizes[lut] else low
    if low == high:
        source = LOW
    for reader in range(network.first, len(network.sizes)):
        for pin in range(network.sizes[reader] - 1, -1, -1):
            if network.inputs[reader, pin] == lut:
                _substitute(network, reader, pin, source, low)
    for tap in range(len(network.taps)):
        if network.taps[tap] == lut:
            network.taps[tap] = source
            network.inverted[tap] ^= low == 1
    network.sizes[lut] = FREE


@kernel
def _substitute(network: LutArrays, lut: int, pin: int, source: int, inverted: int) -> None:
    """Let a pin read another signal, or its inverse. A pin that would be constant, or repeat another, goes."""
    inputs, size, old, new = network.inputs[lut], network.sizes[lut], network.tables[lut], np.uint64(0)
    twin = FREE
    for other in range(size):
        if inputs[other] == source:
            twin = other - (other > pin)
    if source != LOW and twin == FREE:
        inputs[pin] = source
        for cell in range(1 << size):
            new |= np.uint64(entry(old, cell ^ inverted << pin)) << np.uint64(cell)
    else:
        remove_pin(inputs, size, pin)
        network.sizes[lut] = size - 1
        for cell in range(1 << size - 1):
            bit = 0 if source == LOW else cell >> twin & 1
            new |= np.uint64(entry(old, with_bit(cell, pin, bit ^ inverted))) << np.uint64(cell)
    network.tables[lut] = new


@kernel
def fold_all(network: LutArrays) -> None:
    """Fold every LUT that has no work of its own."""
    lut = network.first
    while lut < len(network.sizes):
        if 0 <= network.sizes[lut] <= 1:
            _fold(network, lut)
            lut = network.first  # its readers may have lost an input
        else:
            lut += 1


@kernel
def free_lut(network: LutArrays) -> int:
    """The first place for a new LUT, or FREE if there is none."""
    for lut in range(network.first, len(network.sizes)):
        if network.sizes[lut] == FREE:
            return lut
    return FREE
