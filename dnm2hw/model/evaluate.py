"""What a circuit answers. This is the meaning that training aims at and that the hardware is held to.

Signals are held eight rows to a byte, so that the gates cost next to nothing beside the comparisons.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import NamedTuple

import numpy as np

from dnm2hw.model.comparisons import Compare, Comparisons, compare
from dnm2hw.model.inputs import CategoryInput, Input, Values
from dnm2hw.model.soma import Priority, Soma, Vote, synapses_of
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Synapse

_BLOCK = 1 << 17  # rows evaluated at a time, so that their signals stay in the cache


class Evaluation:
    """The signals of a circuit on some rows. Each synapse is tested once. NaN stands for a missing number."""

    def __init__(self, inputs: Iterable[Input], values: Values, rows: int, compare: Compare = compare) -> None:
        self.inputs = {each.column: each for each in inputs}
        self.values = values
        self.rows = rows
        self._compare = compare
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
            self._cut({column: sorted(thresholds) for column, thresholds in cuts.items()})

    def _cut(self, cuts: dict[str, list[float]]) -> None:
        fills = {column: self.inputs[column].fill for column in cuts}  # type: ignore[union-attr]
        columns = [Comparisons.of(self.values[column], cuts[column], fills[column]) for column in cuts]
        bits = iter(self._compare(columns))
        for (column, thresholds), own in zip(cuts.items(), columns, strict=True):
            for index, threshold in enumerate(thresholds):
                tested, opposite = (Below, AtLeast) if index < own.below else (AtLeast, Below)
                passed = self._tested[tested(column, threshold)] = next(bits)
                self._tested[opposite(column, threshold)] = ~passed


def in_blocks(
    inputs: Sequence[Input], values: Values, rows: int, compare: Compare = compare
) -> Iterator[tuple[slice, Evaluation]]:
    for start in range(0, rows, _BLOCK):
        block = slice(start, min(start + _BLOCK, rows))
        own = {column: cells[block] for column, cells in values.items()}
        yield block, Evaluation(inputs, own, block.stop - start, compare)


class Evaluator(NamedTuple):
    """The means of working through many rows. They change no answer."""

    compare: Compare = compare
    threads: int = 1

    def fill(
        self, answers: np.ndarray, answer: Callable[[Evaluation], np.ndarray], inputs: Sequence[Input], values: Values
    ) -> np.ndarray:
        def fill_block(block: tuple[slice, Evaluation]) -> None:
            rows, signals = block
            answers[rows] = answer(signals)

        with ThreadPoolExecutor(self.threads) as pool:
            each = pool.map if self.threads > 1 and len(answers) > _BLOCK else map
            list(each(fill_block, in_blocks(inputs, values, len(answers), self.compare)))
        return answers


PLAIN = Evaluator()
