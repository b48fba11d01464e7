"""From sets of a tree's leaves to the dendrites that fire on just those."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, product

from dnm2hw.importing.ports import Part
from dnm2hw.importing.tree import Tree
from dnm2hw.model import Dendrite


class Paths:
    """The way to each node of a tree. `columns` has all of each column that the tree tests."""

    def __init__(self, tree: Tree, columns: Mapping[int, Part]) -> None:
        self._children = list(zip(tree.left.tolist(), tree.right.tolist(), strict=True))
        self._order = [0]  # parents first
        self._tests: dict[int, dict[int, list[Dendrite]]] = {0: {}}  # by node and feature, the alternatives
        self._dendrites: dict[int, list[Dendrite]] = {}
        open_parts: dict[int, dict[int, Part]] = {0: {}}
        for node in self._order:
            parts, feature = open_parts.pop(node), int(tree.feature[node])
            if self._children[node][0] >= 0:
                sides: Sequence[Part] = parts.get(feature, columns[feature]).split(tree, node)
                for child, side in zip(self._children[node], sides, strict=True):
                    open_parts[child] = {**parts, feature: side}
                    self._tests[child] = {**self._tests[node], feature: side.dendrites()}
                    self._order.append(child)

    def covers(self, marks: Mapping[int, int]) -> dict[int, list[int]]:
        """For each bit of the leaves' `marks`, the fewest nodes whose leaves are just those that have it."""
        shared = dict(marks)
        for node in reversed(self._order):
            left, right = self._children[node]
            if left >= 0:
                shared[node] = shared[left] & shared[right]
        covers: dict[int, list[int]] = {}
        pending = [(0, 0)]
        while pending:
            node, covered = pending.pop()
            new = shared[node] & ~covered
            while new:
                covers.setdefault(new.bit_length() - 1, []).append(node)
                new ^= 1 << new.bit_length() - 1
            pending += [(child, shared[node]) for child in reversed(self._children[node]) if child >= 0]
        return covers

    def count(self, nodes: list[int]) -> int:
        """How many `dendrites` there would be. Each column that may be large or else missing doubles a node's."""
        return sum(math.prod(map(len, self._tests[node].values())) for node in nodes)

    def dendrites(self, nodes: list[int]) -> tuple[Dendrite, ...]:
        """One of them fires just when a row passes one of `nodes`."""
        for node in nodes:
            if node not in self._dendrites:
                self._dendrites[node] = [tuple(chain(*tests)) for tests in product(*self._tests[node].values())]
        return tuple(chain.from_iterable(map(self._dendrites.__getitem__, nodes)))
