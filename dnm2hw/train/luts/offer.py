"""The signals that a network may read: which bits of which columns, which tests of categories, which comparators."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dnm2hw.fabrics import Fabric
from dnm2hw.model import AtLeast, Below, CategoryInput, Format, In, LutNetwork, NumberBit, Soma
from dnm2hw.model.synapse import comparator
from dnm2hw.sample.columns import Column, NumberColumn, name_of
from dnm2hw.sample.grid import thresholds
from dnm2hw.train.luts.network import MOST_PINS
from dnm2hw.train.luts.problem import MOST_LINKS, PREVIOUS, Sources
from dnm2hw.train.rules.prices import category_luts
from dnm2hw.train.rules.views import CategoryView, Views

# About so many of each in all, since every choice of an input scores them all
_BITS = 1024
_COMPARATORS = 256
_TESTS = 256
_RESOLUTION = 7  # bits across the bulk of a column; finer ones hold little but noise


class Comparator(NamedTuple):
    """Whether a column's code, counted up from the least of its format, reaches `limit`."""

    column: str
    limit: int

    @property
    def lowest_place(self) -> int:
        """The lowest bit that it reads."""
        return (self.limit & -self.limit).bit_length() - 1


Source = NumberBit | In | Comparator


def formats_for(columns: Sequence[Column], somas: Iterable[Soma]) -> dict[str, Format]:
    """For each column of numbers, a format that resolves its bulk and every threshold of the `somas`."""
    cuts: dict[str, list[float]] = {}
    for soma in somas:
        for synapse in soma.synapses:
            if isinstance(synapse, AtLeast | Below):
                cuts.setdefault(synapse.column, []).append(synapse.threshold)
    return {
        column.name: column.declared or column.format([_useful_step(column), *cuts.get(column.name, [])])
        for column in columns
        if isinstance(column, NumberColumn)
    }


class Offer:
    """The sources for one problem, numbered from 1 as the kernels' signals. All that the `starts` read is there."""

    def __init__(
        self,
        columns: Sequence[Column],
        formats: dict[str, Format],
        views: Views,
        fabric: Fabric,
        starts: Iterable[LutNetwork],
    ) -> None:
        self.columns = {name_of(column): (place, column) for place, column in enumerate(columns)}
        self.formats = formats
        self.pins = fabric.lut_inputs
        self._fabric = fabric
        numbers = [column for column in columns if isinstance(column, NumberColumn) and len(column.distinct) > 1]
        comparators = [
            offered for column in numbers for offered in self._comparators(column, _COMPARATORS // len(numbers))
        ]
        offered: list[Source] = [bit for column in numbers for bit in self._bits(column, _BITS // len(numbers))]
        offered += [bit for offered in comparators for bit in self._bits_under(offered)]
        offered += [read for network in starts for read in network.reads]
        offered += _category_tests(views) + comparators
        self.numbers = {source: number for number, source in enumerate(dict.fromkeys(offered), 1)}

    def __len__(self) -> int:
        """With the constant 0."""
        return 1 + len(self.numbers)

    def flags(self, values: Callable[[int], np.ndarray], rows: int) -> np.ndarray:
        """bool (sources, rows), given the `values` of the column at each place."""
        by_column: dict[str, list[Source]] = {}
        for source in self.numbers:
            by_column.setdefault(source.column, []).append(source)
        flags = np.zeros((len(self), rows), bool)
        for name, sources in by_column.items():
            place, column = self.columns[name]
            codes = (
                values(place).astype(np.intp) if isinstance(column, CategoryInput) else self._codes(name, values(place))
            )
            for source in sources:
                flags[self.numbers[source]] = self._holds(source, codes)
        return flags

    def sources(self) -> Sources:
        """The same, as the kernels take it. Each test of a category is a part with a price."""
        parts, levels, links = np.zeros((3, len(self)), np.int64)
        link_inputs = np.zeros((len(self), MOST_LINKS, MOST_PINS), np.int64)
        link_tables = np.zeros((len(self), MOST_LINKS), np.uint64)
        part_luts = [0.0]
        for source, number in self.numbers.items():
            if isinstance(source, In):
                parts[number] = len(part_luts)
                part_luts.append(self._test_luts(source))
                levels[number] = 1 + (part_luts[-1] > 1)
            elif isinstance(source, Comparator):
                for link, (inputs, table) in enumerate(self._chain(source)):
                    link_inputs[number, link, : len(inputs)] = inputs
                    link_tables[number, link] = table
                    links[number] = levels[number] = link + 1
        return Sources(parts, np.array(part_luts), levels, links, link_inputs, link_tables)

    def _codes(self, column: str, values: np.ndarray) -> np.ndarray:
        format = self.formats[column]
        return np.floor(format.saturate(values) / format.step).astype(np.int64)

    def _holds(self, source: Source, codes: np.ndarray) -> np.ndarray:
        if isinstance(source, NumberBit):
            return codes & (1 << source.place) != 0
        if isinstance(source, Comparator):
            return codes >= source.limit + self.formats[source.column].least
        return self._members(source)[codes]

    def _members(self, test: In) -> np.ndarray:
        """For each category, and last for any other, whether `test` holds."""
        _, column = self.columns[test.column]
        assert isinstance(column, CategoryInput)
        return np.append(np.isin(column.categories, test.categories), False)

    def _test_luts(self, test: In) -> float:
        """Inside a LUT of the rules a small test was cheaper. Here it takes whole ones."""
        _, column = self.columns[test.column]
        assert isinstance(column, CategoryInput)
        if column.format.width <= self.pins:
            return float(column.format.width > 1)
        return float(np.ceil(category_luts(column, self._members(test)[None], self._fabric)[0]))

    def _bits(self, column: NumberColumn, most: int) -> list[NumberBit]:
        """The highest bits that vary, down to those that resolve its bulk."""
        format = self.formats[column.name]
        codes = self._codes(column.name, column.distinct)
        varying = int(np.bitwise_or.reduce(codes ^ codes[0]))
        lowest = int(np.log2(max(1, _useful_step(column) / format.step)))
        places = [
            place for place in reversed(range(min(lowest, format.width - 1), format.width)) if varying >> place & 1
        ]
        return [NumberBit(column.name, place) for place in places[: max(1, most)]]

    def _comparators(self, column: NumberColumn, most: int) -> list[Comparator]:
        """At round thresholds. A comparator of one bit is on offer as that bit."""
        format = self.formats[column.name]
        longest = self.pins + (MOST_LINKS - 1) * (self.pins - 1)
        unit = 1 << max(0, format.width - longest)
        counts = np.ceil(thresholds(column, min(most, 32)) / format.step) - format.least if most else np.zeros(0)
        counts = np.unique(np.rint(counts / unit).astype(np.int64) * unit).tolist()
        return [
            Comparator(column.name, count)
            for count in counts
            if 0 < count < 1 << format.width and count != 1 << format.width - 1
        ]

    def _bits_under(self, comparator: Comparator) -> list[NumberBit]:
        width = self.formats[comparator.column].width
        return [NumberBit(comparator.column, place) for place in range(comparator.lowest_place, width)]

    def _chain(self, comparator: Comparator) -> list[tuple[list[int], int]]:
        """The inputs and the table of each link. From the lowest bits up, each settles what the higher ones tie on."""
        format, bits = self.formats[comparator.column], self._bits_under(comparator)
        chain: list[tuple[list[int], int]] = []
        while bits:
            carried = int(bool(chain))
            taken, bits = bits[: self.pins - carried], bits[self.pins - carried :]
            limit = comparator.limit >> taken[0].place & (1 << len(taken)) - 1
            sign = 1 << len(taken) - 1 if format.signed and not bits else 0  # inverted, so that codes count up
            # With the link before as its lowest bit, a cell holds if it is above the limit, or level and carried.
            cells = range(1 << len(taken) + carried)
            table = sum(1 << cell for cell in cells if cell ^ sign << carried >= (limit << carried) + carried)
            chain.append(([PREVIOUS] * carried + [self.numbers[bit] for bit in taken], table))
        return chain


def _useful_step(column: NumberColumn) -> float:
    """A power of two that cuts the bulk of a column's values into about 2 ** _RESOLUTION steps."""
    low, high = np.quantile(column.distinct / 2, [0.05, 0.95])
    return max(column.finest, float(np.ldexp(1.0, np.frexp(high - low)[1] - _RESOLUTION)))


def _category_tests(views: Views) -> list[Source]:
    """Those of the rule search, thinned out evenly if they are many."""
    synapses = [
        view.synapse(index, False)
        for view in views.views
        if isinstance(view, CategoryView)
        for index in range(len(view.luts))
    ]
    tests = list(dict.fromkeys(comparator(synapse)[0] for synapse in synapses))
    return [test for test in tests[:: 1 + len(tests) // _TESTS] if isinstance(test, In)]


def mostly_single_bits(columns: Sequence[Column]) -> bool:
    """Whether the columns offer few bits each, because they are flags or because they are so many."""
    flags = sum(isinstance(column, NumberColumn) and len(column.distinct) <= 2 for column in columns)
    return 2 * flags > len(columns) or _BITS // len(columns) <= 2
