"""Weighted sums of single bits, from counters that take one LUT for each bit that they put out.

A column holds the bits of one weight. A counter takes bits from one column, or from a few neighbours, and puts their
sum back in binary. Six-input LUTs do away with one bit for each LUT, and four-input ones with 0.6.
"""

import heapq
import itertools
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from dnm2hw.netlist.gates import Bit, Word
from dnm2hw.netlist.luts.packing import Logic, Packer

_TALL = 12  # bits in a column; above this, the largest counter is always the best
_REACH = 5  # columns that one counter can touch
_BEAM = 8  # plans that are carried on from each height of a column
_CHAIN = 7  # bits that three full adders take in five LUTs, where one at a time they would take six

Heights = tuple[int, ...]  # of columns, the lowest first


class _Counter(NamedTuple):
    """Adds so many bits of each column from the lowest one, and a constant."""

    takes: Heights
    constant: int = 0

    @property
    def width(self) -> int:
        """Of its sum."""
        return (self.constant + sum(count << place for place, count in enumerate(self.takes))).bit_length()

    @property
    def gives(self) -> Heights:
        """The bits that it puts into each column."""
        return (1, 3) if self.takes == (_CHAIN,) else (1,) * self.width

    def luts(self, columns: int) -> int:
        """If only so many `columns` matter. A function of a single bit takes none."""
        free = 0 if self.takes[0] > 1 else 1 if any(self.takes[1:]) else 2
        return max(0, sum(self.gives[:columns]) - free) + (self.takes == (_CHAIN,))


def total(
    packer: Packer, name: str, terms: Sequence[tuple[int, Bit]], constant: int, width: int, *, traced: bool = False
) -> Word:
    """The sum modulo 2**width of the `constant` and of positive weights, each of which a bit adds.

    For the proof, the wire `{name}_J_xW` has the bits of weight W from the J-th of the counters that cut tall columns.
    A `traced` sum has such wires for every counter, and `{name}_J_in` has the bits that each takes.
    """
    constant += sum(weight for weight, bit in terms if bit == 1)
    columns = [[bit for weight, bit in terms if weight >> place & 1 and bit > 1] for place in range(width)]
    numbers = itertools.count()

    def add(place: int, counter: _Counter, *, named: bool) -> None:
        taken, gains = _add(packer, counter, columns[place:])
        if named:
            prefix = f"{name}_{next(numbers)}"
            if traced:
                packer.gates.name(f"{prefix}_in", taken, "soma")
            for at, bits in enumerate(gains, place):
                packer.gates.name(f"{prefix}_x{1 << at}", bits, "soma")

    for place, column in enumerate(columns):
        while len(column) > _TALL:
            add(place, _largest(packer.size), named=True)
    for place, counter in _plan(tuple(map(len, columns)), constant % (1 << width), packer.size).steps:
        add(place, counter, named=traced)
        constant -= counter.constant << place
    return tuple(column[0] if column else constant >> place & 1 for place, column in enumerate(columns))


def _add(packer: Packer, counter: _Counter, columns: list[list[Bit]]) -> tuple[list[Bit], list[Word]]:
    """Apply `counter` to the earliest bits of `columns`, in place. It returns those, and what each column gains."""
    bits: list[Bit] = []
    for column, count in zip(columns, counter.takes, strict=False):
        column.sort(key=packer.gates.depth)
        bits += column[:count]
        del column[:count]
    if counter.takes == (_CHAIN,):
        sums = _chain(packer, bits)
    else:
        sums = [[packer.look_up(table, bits)] for table in _tables(counter)]
    gains = [tuple(map(packer.bit, results)) for results in sums[: len(columns)]]
    for column, gain in zip(columns, gains, strict=False):
        column += gain
    return bits, gains


@cache
def _tables(counter: _Counter) -> list[int]:
    """For each bit of its sum."""
    sums = [counter.constant]
    for place, count in enumerate(counter.takes):
        for _ in range(count):
            sums += [value + (1 << place) for value in sums]
    return [sum((value >> bit & 1) << entry for entry, value in enumerate(sums)) for bit in range(counter.width)]


def _chain(packer: Packer, bits: Sequence[Bit]) -> list[list[Logic]]:
    """The parity of seven bits, and three carries. The later carries tell from the parity of four what came before."""
    a, b, c, d, e, f, g = map(Logic.of, bits)
    odd = packer.settled(packer.apply(lambda a, b, c, d: a ^ b ^ c ^ d, a, b, c, d))
    carries = [
        packer.apply(lambda a, b, c: a & b | c & (a | b), a, b, c),
        packer.mux(odd, e, d),
        packer.apply(lambda odd, e, f, g: f & g | (odd ^ e) & (f | g), odd, e, f, g),
    ]
    return [[packer.apply(lambda odd, e, f, g: odd ^ e ^ f ^ g, odd, e, f, g)], carries]


class _Plan(NamedTuple):
    luts: int
    counters: int  # fewer of them lie less deep
    steps: tuple[tuple[int, _Counter], ...]  # each with its lowest column


_Rest = tuple[Heights, int]  # the columns that are not yet done, and the constant that is left for them
_ByWork = dict[int, dict[_Rest, _Plan]]  # by the bits in the lowest of them; those that are done with it are at 1


@lru_cache(1 << 12)
def _plan(heights: Heights, constant: int, size: int) -> _Plan:
    """Cheap counters that leave at most one bit in each column, working upwards.

    It is a beam search, which compares the plans that have as much left to do in the same column. Trying all would
    take minutes for a sum of many tall columns.
    """
    luts_a_bit = 1 if size > 4 else 5 / 3

    def promise(entry: tuple[_Rest, _Plan]) -> tuple[float, _Plan]:
        (left, _), plan = entry
        return plan.luts + luts_a_bit * sum(left), plan

    plans = {(heights, constant): _Plan(0, 0, ())}
    for place in range(len(heights)):
        by_work: _ByWork = defaultdict(dict)
        for rest, plan in plans.items():
            _offer(by_work, *rest, plan)
        while (work := max(by_work)) > 1:
            for (left, constant), plan in heapq.nsmallest(_BEAM, by_work.pop(work).items(), key=promise):
                near = tuple(min(height, _CHAIN) for height in left[:_REACH])
                for counter, luts, changes in _moves(near, constant % (1 << _REACH), size):
                    longer = _Plan(plan.luts + luts, plan.counters + 1, (*plan.steps, (place, counter)))
                    after = (*map(operator.add, left, changes, strict=False), *left[_REACH:])
                    _offer(by_work, after, constant - counter.constant, longer)
        plans = by_work[1]
    return min(plans.values())


def _offer(by_work: _ByWork, left: Heights, constant: int, plan: _Plan) -> None:
    """Keep `plan` unless a cheaper one leaves the same to do."""
    work = left[0] + (constant & 1)
    rivals, rest = (by_work[work], (left, constant)) if work > 1 else (by_work[1], (left[1:], constant >> 1))
    rivals[rest] = min(plan, rivals.get(rest, plan))


@cache
def _moves(heights: Heights, constant: int, size: int) -> list[tuple[_Counter, int, Heights]]:
    """Each of the `_choices`, with its LUTs and what it adds to the height of each column."""
    moves = []
    for counter in _choices(heights, constant, size):
        columns = itertools.zip_longest(heights, counter.takes, counter.gives, fillvalue=0)
        moves.append((counter, counter.luts(len(heights)), tuple(given - taken for _, taken, given in columns)))
    return moves


def _choices(heights: Heights, constant: int, size: int) -> Iterator[_Counter]:
    """The counters worth trying on the lowest column. Each takes the constant's bits that it has room for."""
    lowest, *upper = heights[:3]
    shapes: list[Heights] = [_largest(size).takes] if lowest >= _CHAIN else []
    for count in sorted({min(lowest, most) for most in (3, 5, size) if most <= size}):
        ranges = (range(min(height, size - count) + 1) for height in upper)
        shapes += [(count, *more) for more in itertools.product(*ranges) if count + sum(more) <= size]
    for takes in shapes:
        if takes == (_CHAIN,):
            yield _Counter(takes)
            continue
        counters = [_Counter(takes, constant % (1 << places)) for places in range(len(heights[:4]) + 1)]
        yield next(counter for counter in reversed(counters) if counter.width <= counters[1].width)


def _largest(size: int) -> _Counter:
    return _Counter((size if size > 4 else _CHAIN,))
