"""Logic that fills LUTs as it grows. A function becomes a LUT only when it does not fit into the one that reads it."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from dnm2hw.model.truth_tables import look_up, ones, restricted, support, variable
from dnm2hw.netlist.gates import FALSE, Bit, Gates, KeptLut, Word, invert, node_of


class Logic(NamedTuple):
    """A function that would fit one LUT, and is none yet. It depends on all of its `inputs`, and inverts none."""

    inputs: tuple[Bit, ...]
    table: int

    @classmethod
    def of(cls, bit: Bit) -> Logic:
        """What passes `bit` on."""
        return cls((bit & ~1,), 0b01 if bit & 1 else 0b10) if node_of(bit) else cls((), bit)

    def __invert__(self) -> Logic:
        return Logic(self.inputs, self.table ^ ones(len(self.inputs)))


class Packer(NamedTuple):
    """Adds LUTs of up to `size` inputs to `gates`. Constants and inverters go into their readers' tables."""

    gates: Gates
    size: int

    def apply(self, function: Callable[..., int], *operands: Logic) -> Logic:
        """A bitwise `function` of at most `size` operands. While they read too much, the widest becomes a LUT."""
        parts = list(operands)
        while len(inputs := _union(parts)) > self.size:
            widest = max(parts, key=lambda part: len(part.inputs))
            parts[parts.index(widest)] = self.settled(widest)
        columns = {bit: variable(place, len(inputs)) for place, bit in enumerate(inputs)}
        tables = (look_up(part.table, [columns[bit] for bit in part.inputs], 0) for part in parts)
        table = function(*tables) & ones(len(inputs))
        places = support(table, len(inputs))
        if len(places) == len(inputs):
            return Logic(inputs, table)
        return Logic(tuple(inputs[place] for place in places), restricted(table, places))

    def look_up(self, table: int, bits: Iterable[Bit]) -> Logic:
        """The function of `bits` that has this truth table."""
        return self.apply(lambda *inputs: look_up(table, inputs, 0), *map(Logic.of, bits))

    def mux(self, select: Logic, if_set: Logic, if_clear: Logic) -> Logic:
        """`if_set` where `select` is 1, else `if_clear`."""
        return self.apply(lambda s, a, b: s & a | ~s & b, select, if_set, if_clear)

    def any(self, operands: Iterable[Logic]) -> Logic:
        """The OR of `operands`, as a chain."""
        return reduce(lambda a, b: self.apply(int.__or__, a, b), operands, Logic.of(FALSE))

    def any_packed(self, operands: Iterable[Logic]) -> Logic:
        """The OR of `operands` in few LUTs. Each starts with the widest that is left, and takes whatever still fits."""

        def rank(logic: Logic) -> tuple[int, int]:
            return -len(logic.inputs), max(map(self.gates.depth, logic.inputs), default=0)

        pending = list(operands)
        while len(_union(pending)) > self.size:
            first, *others = sorted(pending, key=rank)
            packed, pending = [first], []
            for logic in others:
                (packed if len(_union([*packed, logic])) <= self.size else pending).append(logic)
            pending.append(self.settled(self.any(packed)))
        return self.any(pending)

    def exceeds(self, a: Sequence[Logic], b: Sequence[Logic]) -> Logic:
        """`a > b`, for unsigned words of one width. It is a chain from the lowest bit, which arrives first."""
        result = Logic.of(FALSE)
        for pair in zip(a, b, strict=True):
            result = self._link(result, *pair)
        return result

    def exceeds_quickly(self, a: Sequence[Logic], b: Sequence[Logic]) -> Logic:
        """The same in fewer levels. Where the chain lags its operands, a link takes two bits for one LUT more."""
        result, place = self.exceeds(a[:2], b[:2]), 2
        while place < len(a):
            x, y = a[place : place + 2], b[place : place + 2]
            if len(x) == 2 and self.depth(result) > max(map(self.depth, (*x, *y))):
                above, below = self.settled(self.exceeds(x, y)), self.settled(self.exceeds(y, x))
                result = self.apply(lambda lower, above, below: above | lower & ~below, result, above, below)
                place += 2
            else:
                result, place = self._link(result, x[0], y[0]), place + 1
        return result

    def _link(self, lower: Logic, x: Logic, y: Logic) -> Logic:
        return self.apply(lambda lower, x, y: x & ~y | lower & (x | ~y), lower, x, y)

    def depth(self, logic: Logic) -> int:
        """The LUTs in a row up to `logic`, once it is settled."""
        return max(map(self.gates.depth, logic.inputs), default=0) + (len(logic.inputs) > 1)

    def settled(self, logic: Logic) -> Logic:
        """`logic` as the output of a LUT, which its inverse shares."""
        if logic.table & 1:
            return ~self.settled(~logic)
        return Logic.of(self.bit(logic))

    def bit(self, logic: Logic) -> Bit:
        """`logic` as a bit of the graph. A constant, a copy or an inverter takes no LUT."""
        if len(logic.inputs) > 1:
            return self.gates.table(logic.inputs, logic.table)
        return invert(logic.inputs[0] if logic.inputs else FALSE, bool(logic.table & 1))

    def port(self, word: Iterable[Logic]) -> Word:
        """The bits for an output port, which has no table that could take up an inverter."""
        return tuple(map(self._upright, map(self.bit, word)))

    def _upright(self, bit: Bit) -> Bit:
        if not (bit & 1 and node_of(bit)):
            return bit
        node = self.gates.nodes[node_of(bit)]
        return self.gates.table(*(~Logic(*node) if isinstance(node, KeptLut) else Logic.of(bit)))


def _union(parts: Iterable[Logic]) -> tuple[Bit, ...]:
    return tuple(dict.fromkeys(bit for part in parts for bit in part.inputs))


def constant(value: int, width: int) -> list[Logic]:
    """`value` in `width` bits."""
    return [Logic((), value >> place & 1) for place in range(width)]
