"""An and-inverter graph. Checks build on this and not on `netlist`, so they share no code with the lowering."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import reduce
from typing import Protocol, Self

import numpy as np

# A literal is twice a node, plus one if inverted. Node 0 is false.
Literal = int
Number = Sequence[Literal]  # lowest bit first

_MOST_LEAVES = 8  # of a truth table


class _Algebra(Protocol):
    def __and__(self, other: Self, /) -> Self: ...

    def __invert__(self) -> Self: ...


class Aig:
    """A graph of ANDs. Each operation returns the literal of its result, and adds only the nodes that it lacks."""

    def __init__(self) -> None:
        self.operands: list[tuple[Literal, ...]] = [()]  # none for an input
        self._products: dict[tuple[Literal, ...], Literal] = {}

    def input(self) -> Literal:
        """A new free variable."""
        self.operands.append(())
        return 2 * len(self.operands) - 2

    def both(self, a: Literal, b: Literal) -> Literal:
        """`a` and `b`."""
        pair = (a, b) if a < b else (b, a)
        if pair[0] == 0 or a == b ^ 1:
            return 0
        if pair[0] == 1 or a == b:
            return pair[1]
        if pair not in self._products:
            self._products[pair] = 2 * len(self.operands)
            self.operands.append(pair)
        return self._products[pair]

    def either(self, a: Literal, b: Literal) -> Literal:
        """`a` or `b`."""
        return self.both(a ^ 1, b ^ 1) ^ 1

    def choose(self, condition: Literal, then: Literal, otherwise: Literal) -> Literal:
        """`then` where `condition` holds, else `otherwise`."""
        return self.either(self.both(condition, then), self.both(condition ^ 1, otherwise))

    def differ(self, a: Literal, b: Literal) -> Literal:
        """`a` or `b`, but not both."""
        return self.choose(a, b ^ 1, b)

    def every(self, literals: Iterable[Literal]) -> Literal:
        """The AND of `literals`."""
        return reduce(self.both, literals, 1)

    def some(self, literals: Iterable[Literal]) -> Literal:
        """The OR of `literals`."""
        return reduce(self.either, literals, 0)

    def unequal(self, a: Number, b: Number) -> Literal:
        """Whether two numbers of one width differ in any bit."""
        return self.some(self.differ(*pair) for pair in zip(a, b, strict=True))

    def walk(self, roots: Iterable[Literal], leaves: Container[int] = ()) -> list[int]:
        """The nodes under `roots`, depth first and operands first, looking no further than the nodes in `leaves`."""
        order, seen = [], {0}
        stack = [(root >> 1, False) for root in roots]
        while stack:
            node, finished = stack.pop()
            if finished:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                stack += [] if node in leaves else [(operand >> 1, False) for operand in self.operands[node]]
        return order

    def tabulate(
        self, roots: Sequence[Literal], cut: Container[int]
    ) -> tuple[list[int], np.ndarray, np.ndarray] | None:
        """If `roots` read only a few nodes of `cut` and inputs: those, their values in every case, and the roots'."""
        leaves = [node for node in self.walk(roots, cut) if node in cut or not self.operands[node]]
        if len(leaves) > _MOST_LEAVES:
            return None
        cases = (np.arange(1 << len(leaves)) >> np.arange(len(leaves))[:, None] & 1).astype(bool)
        tables = self.evaluate(roots, dict(zip(leaves, cases, strict=True)), np.zeros(cases.shape[1], bool))
        return leaves, cases, np.array(tables)

    def evaluate[Truth: _Algebra](
        self,
        roots: Sequence[Literal],
        leaves: Mapping[int, Truth],
        false: Truth,
        pulse: Callable[[], None] = lambda: None,
    ) -> list[Truth]:
        """In any algebra that has & and ~, such as arrays of bits or decision diagrams. `pulse` may break it off."""
        values = {0: false, **leaves}

        def value(literal: Literal) -> Truth:
            return ~values[literal >> 1] if literal & 1 else values[literal >> 1]

        for node in self.walk(roots, leaves):
            if node not in values:
                pulse()
                a, b = self.operands[node]
                values[node] = value(a) & value(b)
        return list(map(value, roots))
