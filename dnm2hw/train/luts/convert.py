"""Between a model's LUT network and the arrays that the search works on."""

from graphlib import TopologicalSorter

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import Format, In, Lut, LutNetwork, NumberBit
from dnm2hw.train.luts.network import FREE, LOW, MOST_PINS, LutArrays
from dnm2hw.train.luts.offer import Comparator, Offer
from dnm2hw.train.luts.wiring import SPARE

_ROOM = 1.15  # the search strays this far beyond its target


def to_arrays(body: LutNetwork, offer: Offer, luts: float, depth: int, most_ballots: int | None = None) -> LutArrays:
    """A start for a search of up to `luts`. A LUT that lies deeper than `depth` becomes a constant.

    Beyond `most_ballots`, the lightest ballots are dropped.
    """
    first, vote = len(offer), bool(body.biases)
    signals = -(-(first + max(len(body.luts), int(_ROOM * luts)) + SPARE + 8) // 64) * 64
    ballots = [
        (output, label, weight)
        for output, weights in zip(body.outputs, body.weights, strict=False)
        for label, weight in enumerate(weights)
        if weight
    ]
    if not body.classes:  # each bit of a weight takes an adder, and a sum's weights have many
        ballots = [(output, 0, part) for output, _, weight in ballots for part in _powers_of_two(weight)]
    taps = max(len(ballots), int(0.6 * luts)) + 8 if vote else len(body.outputs)
    if most_ballots:
        taps, ballots = most_ballots, sorted(ballots, key=lambda ballot: -abs(ballot[2]))[:most_ballots]
    network = LutArrays(
        first=first,
        inputs=np.full((signals, MOST_PINS), LOW, np.int64),
        sizes=np.full(signals, FREE, np.int64),
        tables=np.zeros(signals, np.uint64),
        taps=np.full(taps, LOW, np.int64),
        inverted=np.zeros(taps, bool),
        labels=np.zeros(taps, np.int64),
        weights=np.zeros(taps, np.int64),
        biases=np.array(body.biases or [0] * body.classes, np.int64),
    )
    numbers = [*(offer.numbers[read] for read in body.reads), *range(first, first + len(body.luts))]
    for number, lut, height in zip(numbers[len(body.reads) :], body.luts, _heights(body), strict=True):
        table = int(lut.table, 16)
        if height > depth:
            network.sizes[number], network.tables[number] = 0, 2 * table.bit_count() > 1 << len(lut.inputs)
        else:
            network.sizes[number], network.tables[number] = len(lut.inputs), table
            network.inputs[number, : len(lut.inputs)] = [numbers[signal] for signal in lut.inputs]
    if not vote:
        network.taps[:] = [numbers[output] for output in body.outputs]
    for tap, (output, label, weight) in enumerate(ballots):
        network.taps[tap], network.labels[tap], network.weights[tap] = numbers[output], label, weight
    return network


def to_body(network: LutArrays, offer: Offer, *, vote: bool) -> LutNetwork:
    """The part of `network` that the taps depend on, with each column in the offer's format."""
    classes = len(network.biases) if len(network.biases) > 1 else 0
    luts = {lut: _lut(network, lut) for lut in _in_order(network)}
    if vote:
        outputs, weights, biases = _ballots(network)
    else:
        outputs, weights, biases = (
            [
                _upright(luts, int(tap), bool(inverted), network)
                for tap, inverted in zip(network.taps, network.inverted, strict=True)
            ],
            [],
            [],
        )
    used = {*outputs, *(signal for inputs, _ in luts.values() for signal in inputs)}
    reads = {
        number: source
        for source, number in offer.numbers.items()
        if number in used and not isinstance(source, Comparator)
    }
    numbers = {signal: number for number, signal in enumerate([*reads, *luts])}
    return LutNetwork(
        lut_inputs=offer.pins,
        formats={read.column: offer.formats[read.column] for read in reads.values() if isinstance(read, NumberBit)},
        reads=tuple(reads.values()),
        luts=tuple(Lut(tuple(numbers[signal] for signal in inputs), f"{table:x}") for inputs, table in luts.values()),
        outputs=tuple(numbers[signal] for signal in outputs),
        classes=classes,
        weights=tuple(weights),
        biases=tuple(biases),
    )


def coarsened(body: LutNetwork, fixed: set[str]) -> LutNetwork:
    """The same function, with the unread low bits cut from each format that is not `fixed`."""
    unread = {
        column: min(read.place for read in body.reads if isinstance(read, NumberBit) and read.column == column)
        * (column not in fixed)
        for column in body.formats
    }
    formats = {
        column: Format(old.width - unread[column], old.signed, old.step * 2 ** unread[column])
        for column, old in body.formats.items()
    }
    reads = tuple(
        read if isinstance(read, In) else NumberBit(read.column, read.place - unread[read.column])
        for read in body.reads
    )
    return replace(body, formats=formats, reads=reads)


def _powers_of_two(weight: int) -> list[int]:
    return [np.sign(weight) << place for place in range(abs(weight).bit_length()) if abs(weight) >> place & 1]


def _heights(body: LutNetwork) -> list[int]:
    """For each LUT, how many lie on the longest path from it to an output. One with a single input is a wire."""
    heights = [0] * (len(body.reads) + len(body.luts))
    for number, lut in reversed(list(enumerate(body.luts, len(body.reads)))):
        heights[number] += len(lut.inputs) > 1
        for signal in lut.inputs:
            heights[signal] = max(heights[signal], heights[number])
    return heights[len(body.reads) :]


def _lut(network: LutArrays, lut: int) -> tuple[list[int], int]:
    return network.inputs[lut, : network.sizes[lut]].tolist(), int(network.tables[lut])


def _in_order(network: LutArrays) -> list[int]:
    """The LUTs in use, each after those that it reads."""
    inputs, pending = {}, network.taps.tolist()
    while pending:
        if (lut := pending.pop()) >= network.first and lut not in inputs:
            inputs[lut] = _lut(network, lut)[0]
            pending += inputs[lut]
    return [signal for signal in TopologicalSorter(inputs).static_order() if signal in inputs]


def _ballots(network: LutArrays) -> tuple[list[int], list[tuple[int, ...]], list[int]]:
    """The signals that vote, their weights by class, and the biases. An inverted ballot votes the other way."""
    biases = network.biases.copy()
    weights: dict[int, np.ndarray] = {}
    for signal, inverted, label, weight in zip(
        network.taps.tolist(), network.inverted, network.labels, network.weights, strict=True
    ):
        biases[label] += weight * inverted
        if signal != LOW:
            weights.setdefault(signal, np.zeros_like(biases))[label] += -weight if inverted else weight
    voting = {signal: tuple(by_class.tolist()) for signal, by_class in weights.items() if by_class.any()}
    return list(voting), list(voting.values()), biases.tolist()


def _upright(luts: dict[int, tuple[list[int], int]], signal: int, inverted: bool, network: LutArrays) -> int:
    """The signal that carries a bit of the label, which may take a change to `luts`."""
    if signal != LOW and not inverted:
        return signal
    if signal in luts and np.count_nonzero(network.taps == signal) == 1:  # so invert it, and let its readers undo that
        inputs, table = luts[signal]
        luts[signal] = inputs, table ^ (1 << (1 << len(inputs))) - 1
        for reader, (inputs, table) in luts.items():
            if signal in inputs:
                flip = 1 << inputs.index(signal)
                luts[reader] = inputs, sum((table >> (cell ^ flip) & 1) << cell for cell in range(1 << len(inputs)))
        return signal
    new = len(network.sizes) + len(luts)
    luts[new] = ([], int(inverted)) if signal == LOW else ([signal], 0b01)
    return new
