"""What a circuit answers. This is the meaning that training aims at and that the hardware is held to.

Signals are held eight rows to a byte, so that the gates cost next to nothing beside the comparisons.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import as_strided

from dnm2hw.model.inputs import CategoryInput, Input, Values
from dnm2hw.model.soma import Priority, Soma, Vote, synapses_of
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Synapse

_BLOCK = 1 << 17  # rows evaluated at a time, so that their signals stay in the cache
_STRIP_BYTES = 1 << 21  # of a row-major array, compared at a time for the same reason
_CACHE_LINE = 64
_SHORTEST_STRIP = 1 << 12  # rows; below, the calls cost more than the work


class Evaluation:
    """The signals of a circuit on some rows. Each synapse is tested once. NaN stands for a missing number."""

    def __init__(self, inputs: Iterable[Input], values: Values, rows: int) -> None:
        self.inputs = {each.column: each for each in inputs}
        self.values = values
        self.rows = rows
        self._tested: dict[Synapse, np.ndarray] = {}
        self._never = np.zeros(-(-rows // 8), np.uint8)

    def synapse(self, synapse: Synapse) -> np.ndarray:
        return self.dendrite((synapse,))

    def dendrite(self, dendrite: Dendrite) -> np.ndarray:
        return self.branch([dendrite])

    def branch(self, dendrites: Iterable[Dendrite]) -> np.ndarray:
        dendrites = list(dendrites)
        self._test(synapse for dendrite in dendrites for synapse in dendrite)
        return self._unpack(self._branch(dendrites)).view(bool)

    def scores(self, soma: Vote) -> np.ndarray:
        """One row for each class."""
        return self._scores(soma, np.dtype(np.int64))

    def deciders(self, soma: Priority) -> np.ndarray:
        """The index of the first rule that fires, or the number of rules if none does."""
        return self._first(soma, range(len(soma.branches) + 1))

    def labels(self, soma: Soma) -> np.ndarray:
        if isinstance(soma, Priority):
            return self._first(soma, soma.answers)
        # Below each score goes its class, inverted: a plain maximum then finds the winner and breaks ties.
        shift = (len(soma.biases) - 1).bit_length()
        reach = np.abs([soma.biases, *(ballot.weights for ballot in soma.branches)]).sum(axis=0).max()
        keys = self._scores(soma, np.min_scalar_type(-(int(reach) + 1 << shift) - 1))
        keys *= 1 << shift
        mask = (1 << shift) - 1
        keys += (mask - np.arange(len(keys), dtype=keys.dtype))[:, None]
        return (~keys.max(axis=0) & mask).astype(np.intp)

    def _first(self, soma: Priority, answers: Sequence[int]) -> np.ndarray:
        """The answer of the first rule that fires, else the last answer. It is built one bit at a time."""
        self._test(synapses_of(soma))
        planes = [self._never.copy() for _ in range(max(answers).bit_length())]
        free = ~self._never
        for dendrites, answer in zip([*(rule.dendrites for rule in soma.branches), [()]], answers, strict=True):
            caught = self._branch(dendrites) & free
            free ^= caught
            for bit, plane in enumerate(planes):
                if answer >> bit & 1:
                    plane |= caught
        total = np.zeros(self.rows, np.min_scalar_type(max(answers)))
        for plane in reversed(planes):
            total += total + self._unpack(plane)
        return total.astype(np.intp)

    def _scores(self, soma: Vote, dtype: np.dtype) -> np.ndarray:
        self._test(synapses_of(soma))
        scores = np.repeat(np.array(soma.biases, dtype)[:, None], self.rows, axis=1)
        for ballot in soma.branches:
            fired = self._unpack(self._branch(ballot.dendrites)).view(np.int8)
            for score, weight in zip(scores, ballot.weights, strict=True):
                if weight:
                    score += fired * dtype.type(weight)
        return scores

    def _branch(self, dendrites: Iterable[Dendrite]) -> np.ndarray:
        fired = (
            reduce(np.bitwise_and, map(self._tested.__getitem__, each)) if each else ~self._never for each in dendrites
        )
        return reduce(np.bitwise_or, fired, self._never)

    def _unpack(self, bits: np.ndarray) -> np.ndarray:
        return np.unpackbits(bits, count=self.rows, bitorder="little")

    def _test(self, synapses: Iterable[Synapse]) -> None:
        cuts: dict[str, dict[float, None]] = {}
        for synapse in synapses:
            if synapse in self._tested:
                continue
            if isinstance(synapse, AtLeast | Below):
                cuts.setdefault(synapse.column, {})[synapse.threshold] = None
            elif isinstance(port := self.inputs[synapse.column], CategoryInput):
                listed = set(synapse.categories)
                members = np.array([name in listed for name in port.categories] + [False])
                bits = np.packbits(members.take(self.values[port.column], mode="clip"), bitorder="little")
                self._tested[synapse] = bits if isinstance(synapse, In) else ~bits
        if cuts:
            self._compare({column: sorted(thresholds) for column, thresholds in cuts.items()})

    def _compare(self, cuts: dict[str, list[float]]) -> None:
        """Test columns against their thresholds, a strip of rows at a time."""
        bits = {column: np.empty((len(cuts[column]), len(self._never)), np.uint8) for column in cuts}
        bounds = {column: _bounds(cuts[column], self.values[column].dtype) for column in cuts}
        sparsest = max((self.values[column] for column in cuts), key=lambda cells: cells.strides[0])
        strip = max(_SHORTEST_STRIP, _STRIP_BYTES // max(sparsest.strides[0], 8) // 8 * 8)
        for start in range(0, self.rows, strip):
            _prefetch(sparsest[start : start + strip])
            for column, (limits, dtype) in bounds.items():
                cells = np.ascontiguousarray(self.values[column][start : start + strip], dtype)
                reached = cells >= limits
                if dtype.kind == "f" and np.isnan(cells.min()):
                    fill = self.inputs[column].fill  # type: ignore[union-attr]
                    reached |= np.isnan(cells) & (fill >= np.array(cuts[column]))[:, None]
                bits[column][:, start // 8 : (start + strip) // 8] = np.packbits(reached, axis=1, bitorder="little")
        for column, thresholds in cuts.items():
            for threshold, packed in zip(thresholds, bits[column], strict=True):
                self._tested[AtLeast(column, threshold)] = packed
                self._tested[Below(column, threshold)] = ~packed


def _prefetch(cells: np.ndarray) -> None:
    """Read the rows that a column of a row-major array runs through. Memory is far quicker in order than in strides."""
    if 1 < cells.strides[0] // _CACHE_LINE <= 16:
        span = (len(cells) - 1) * cells.strides[0] // cells.itemsize
        as_strided(cells, (span,), (cells.itemsize,), writeable=False).view(np.uint8).max(initial=0)


def _bounds(thresholds: list[float], dtype: np.dtype) -> tuple[np.ndarray, np.dtype]:
    """A column of bounds that cells reach just when they reach the thresholds, in the cells' own type if it can be."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if math.ceil(thresholds[-1]) <= limits.max:
            return np.array([[max(limits.min, math.ceil(each))] for each in thresholds], dtype), dtype
    exact = np.array(thresholds)[:, None]
    if dtype == np.float32:
        with np.errstate(over="ignore"):
            near = exact.astype(dtype)
            return np.where(near < exact, np.nextafter(near, np.float32(np.inf)), near), dtype
    return exact, exact.dtype


def in_blocks(inputs: Sequence[Input], values: Values, rows: int) -> Iterator[tuple[slice, Evaluation]]:
    for start in range(0, rows, _BLOCK):
        block = slice(start, min(start + _BLOCK, rows))
        yield block, Evaluation(inputs, {column: cells[block] for column, cells in values.items()}, block.stop - start)
