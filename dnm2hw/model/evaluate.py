"""The signals that a body reads, on many rows at once.

Signals are held eight rows to a byte, so that the gates cost next to nothing beside the comparisons.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import NamedTuple

import numpy as np

from dnm2hw.model.comparisons import Compare, Comparisons, compare
from dnm2hw.model.inputs import CategoryInput, Format, Input, Values
from dnm2hw.model.number_bits import NumberBit, Planes, Slice, slice_bits
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Missing, Present, Synapse
from dnm2hw.model.truth_tables import Wired, run_luts

_BLOCK = 1 << 17  # rows evaluated at a time, so that their signals stay in the cache


class Evaluation:
    """Tests of the columns on some rows, each made once.

    `values` has `rows` cells for each of `inputs`, and NaN stands for a missing number. A packed signal is an array of
    uint8 with eight rows to a byte, the first row lowest. `thresholds` has what an alarm's threshold port carries with
    each row, if there is such a port.
    """

    def __init__(
        self,
        inputs: Iterable[Input],
        values: Values,
        rows: int,
        evaluator: Evaluator | None = None,
        thresholds: np.ndarray | None = None,
    ) -> None:
        self.inputs = {port.column: port for port in inputs}
        self.values = values
        self.rows = rows
        self.thresholds = thresholds
        self.never = np.zeros(-(-rows // 8), np.uint8)  # the packed signal that is 0 on every row
        self.evaluator = evaluator or PLAIN
        self._tested: dict[Synapse, np.ndarray] = {}

    def synapse(self, synapse: Synapse) -> np.ndarray:
        """For each row, whether `synapse` holds."""
        return self.dendrite((synapse,))

    def dendrite(self, dendrite: Dendrite) -> np.ndarray:
        """For each row, whether all synapses of `dendrite` hold."""
        return self.branch([dendrite])

    def branch(self, dendrites: Sequence[Dendrite]) -> np.ndarray:
        """For each row, whether any of `dendrites` fires."""
        self.prepare(synapse for dendrite in dendrites for synapse in dendrite)
        return self.unpack(self.packed_branch(dendrites))

    def packed_branch(self, dendrites: Iterable[Dendrite]) -> np.ndarray:
        """`branch` as a packed signal, for synapses that `prepare` has had."""
        return reduce(np.bitwise_or, map(self._packed_dendrite, dendrites), self.never)

    def _packed_dendrite(self, dendrite: Dendrite) -> np.ndarray:
        return reduce(np.bitwise_and, map(self._tested.__getitem__, dendrite)) if dendrite else ~self.never

    def unpack(self, packed: np.ndarray) -> np.ndarray:
        """A bool for each row."""
        return np.unpackbits(packed, count=self.rows, bitorder="little").view(bool)

    def numbers(self, planes: Sequence[np.ndarray]) -> np.ndarray:
        """For each row, the number whose bits are these packed signals, the lowest first."""
        total = np.zeros(self.rows, np.min_scalar_type((1 << len(planes)) - 1))
        for plane in reversed(planes):
            total += total + self.unpack(plane).view(np.uint8)
        return total.astype(np.intp)

    def prepare(self, synapses: Iterable[Synapse]) -> None:
        """Test `synapses` together, which reads each column only once."""
        cuts: dict[str, dict[float, None]] = {}
        for synapse in synapses:
            if synapse in self._tested:
                continue
            if isinstance(synapse, Missing | Present):
                gaps = np.packbits(np.isnan(self.values[synapse.column]), bitorder="little")
                self._tested[synapse] = gaps if isinstance(synapse, Missing) else ~gaps
            elif isinstance(synapse, AtLeast | Below):
                cuts.setdefault(synapse.column, {})[synapse.threshold] = None
            elif isinstance(port := self.inputs[synapse.column], CategoryInput):
                listed = set(synapse.categories)
                members = np.array([name in listed for name in port.categories] + [False])
                bits = np.packbits(members.take(self.values[port.column], mode="clip"), bitorder="little")
                self._tested[synapse] = bits if isinstance(synapse, In) else ~bits
        if cuts:
            self._cut({column: sorted(thresholds) for column, thresholds in cuts.items()})

    def number_bits(self, bits: Iterable[NumberBit], formats: Mapping[str, Format]) -> dict[NumberBit, np.ndarray]:
        """Each of `bits` as a packed signal, where the columns have these `formats`."""
        places: dict[str, list[int]] = {}
        for bit in bits:
            places.setdefault(bit.column, []).append(bit.place)
        columns = [Planes(self.values[name], formats[name], self._fill(name), places[name]) for name in places]
        ordered = (NumberBit(name, place) for name in places for place in places[name])
        return dict(zip(ordered, self.evaluator.slice_bits(columns), strict=True)) if columns else {}

    def _fill(self, column: str) -> float:
        return self.inputs[column].fill  # type: ignore[union-attr]

    def _rounded(self, column: str) -> np.ndarray:
        return self.inputs[column].rounded(self.values[column])  # type: ignore[union-attr]

    def _cut(self, cuts: dict[str, list[float]]) -> None:
        columns = [Comparisons.of(self._rounded(column), cuts[column], self._fill(column)) for column in cuts]
        bits = iter(self.evaluator.compare(columns))
        for (column, thresholds), comparisons in zip(cuts.items(), columns, strict=True):
            for index, threshold in enumerate(thresholds):
                tested, opposite = (Below, AtLeast) if index < comparisons.below else (AtLeast, Below)
                passed = self._tested[tested(column, threshold)] = next(bits)
                self._tested[opposite(column, threshold)] = ~passed


def in_blocks(
    inputs: Sequence[Input], values: Values, rows: int, evaluator: Evaluator | None = None
) -> Iterator[tuple[slice, Evaluation]]:
    """The rows in blocks that fit the cache: where each lies, and its signals."""
    for start in range(0, rows, _BLOCK):
        block = slice(start, min(start + _BLOCK, rows))
        block_values = {column: cells[block] for column, cells in values.items()}
        yield block, Evaluation(inputs, block_values, block.stop - start, evaluator)


class Evaluator(NamedTuple):
    """The means of working through many rows. They change no answer."""

    compare: Compare = compare  # holds columns against their thresholds
    threads: int = 1
    slice_bits: Slice = slice_bits
    run_luts: Callable[[Sequence[Wired], Sequence[np.ndarray], np.ndarray], list[np.ndarray]] = run_luts

    def fill(
        self, answers: np.ndarray, answer: Callable[[Evaluation], np.ndarray], inputs: Sequence[Input], values: Values
    ) -> np.ndarray:
        """Fill `answers` with what `answer` gives for each block of the rows in `values`, and return it."""

        def fill_block(block: tuple[slice, Evaluation]) -> None:
            rows, signals = block
            answers[rows] = answer(signals)

        with ThreadPoolExecutor(self.threads) as pool:
            run_all = pool.map if self.threads > 1 and len(answers) > _BLOCK else map
            list(run_all(fill_block, in_blocks(inputs, values, len(answers), self)))
        return answers


PLAIN = Evaluator()
