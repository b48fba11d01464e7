"""A graph of two-input gates, and of any explicit LUTs. Constants fold as it grows, and no gate is made twice."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, get_args

# A bit is twice the index of a node, plus one if inverted. Operands always come before the gates that read them.
Bit = int
Word = tuple[Bit, ...]  # least significant bit first
FALSE: Bit = 0
TRUE: Bit = 1

# The parts of a circuit, from its inputs to its outputs.
Section = Literal["comparators", "dendrites", "reads", "luts", "soma"]
SECTIONS: tuple[Section, ...] = get_args(Section)


class Pin(NamedTuple):
    """One bit of an input port."""

    port: str
    position: int


class Gate(NamedTuple):
    """An AND or an XOR of two bits."""

    operator: str  # "&" or "^"; an OR is an AND with every end inverted
    left: Bit
    right: Bit


class KeptLut(NamedTuple):
    """A LUT that synthesis keeps. Bit i of `table` is its output where the `inputs` spell i, the first being lowest."""

    inputs: tuple[Bit, ...]
    table: int


def invert(bit: Bit, when: bool = True) -> Bit:
    """`bit` inverted, if `when` holds."""
    return bit ^ when


def node_of(bit: Bit) -> int:
    """The index of the node that drives `bit`."""
    return bit >> 1


def balanced[T](join: Callable[[T, T], T], items: Sequence[T]) -> T:
    """Fold `items` in order, as a tree: the tools overflow their stacks on long chains."""
    if len(items) == 1:
        return items[0]
    middle = (len(items) + 1) // 2
    return join(balanced(join, items[:middle]), balanced(join, items[middle:]))


class Gates:
    """The graph. Each operation returns the bit that carries its result, and adds only the gates that it lacks."""

    def __init__(self) -> None:
        self.nodes: list[Pin | Gate | KeptLut | None] = [None]  # the first is the constant
        self.depths = [0]
        self.names: dict[str, Word] = {}  # wires that keep their name in the Verilog
        self.sections: dict[str, Section] = {}  # for each of those names
        self.lut_inputs: int | None = None  # set by a body of explicit LUTs, whose head then has them too
        self._known: dict[Pin | Gate | KeptLut, Bit] = {}

    def name(self, name: str, word: Iterable[Bit], section: Section) -> Word:
        """Make `word` a named wire in that `section` of the circuit, and return it."""
        self.names[name] = tuple(word)
        self.sections[name] = section
        return self.names[name]

    def depth(self, bit: Bit) -> int:
        """How many gates lie on the longest path to `bit`."""
        return self.depths[node_of(bit)]

    def port(self, name: str, width: int) -> Word:
        """The pins of an input port."""
        return tuple(self._node(Pin(name, position), 0) for position in range(width))

    def and_(self, a: Bit, b: Bit) -> Bit:
        """`a` and `b`."""
        a, b = sorted((a, b))
        if a in (FALSE, invert(b)):
            return FALSE
        return b if a in (TRUE, b) else self._gate("&", a, b)

    def or_(self, a: Bit, b: Bit) -> Bit:
        """`a` or `b`."""
        return invert(self.and_(invert(a), invert(b)))

    def xor(self, a: Bit, b: Bit) -> Bit:
        """`a` or `b`, but not both."""
        inverted = bool((a ^ b) & 1)
        a, b = sorted((a & ~1, b & ~1))
        return invert(FALSE if a == b else b if a == FALSE else self._gate("^", a, b), inverted)

    def all(self, bits: Iterable[Bit]) -> Bit:
        """The AND of `bits`, as a balanced tree."""
        return balanced(self.and_, list(dict.fromkeys(bits)) or [TRUE])

    def any(self, bits: Iterable[Bit]) -> Bit:
        """The OR of `bits`, as a balanced tree."""
        return invert(self.all(map(invert, bits)))

    def mux(self, select: Bit, if_set: Bit, if_clear: Bit) -> Bit:
        """`if_set` where `select` is 1, else `if_clear`."""
        if if_set == if_clear:
            return if_set
        if if_set == TRUE:
            return self.or_(select, if_clear)
        if if_clear == TRUE:
            return self.or_(invert(select), if_set)
        return self.or_(self.and_(select, if_set), self.and_(invert(select), if_clear))

    def majority(self, a: Bit, b: Bit, late: Bit) -> Bit:
        """Whether two or more of the three are 1. `late` gets the shortest path."""
        if late == TRUE:
            return self.or_(a, b)
        return self.or_(self.and_(a, b), self.and_(late, self.or_(a, b)))

    def table(self, inputs: tuple[Bit, ...], table: int) -> Bit:
        """An explicit LUT, just as it is given."""
        return self._node(KeptLut(inputs, table), 1 + max(map(self.depth, inputs)))

    def cone(self, bits: Iterable[Bit]) -> list[int]:
        """The pins and gates that `bits` depend on, operands first."""
        seen: set[int] = set()
        pending = [node_of(bit) for bit in bits]
        while pending:
            index = pending.pop()
            if index not in seen:
                seen.add(index)
                pending += self.operands(index)
        return sorted(seen - {0})

    def operands(self, index: int) -> tuple[int, ...]:
        """The nodes that the node at `index` reads."""
        node = self.nodes[index]
        if isinstance(node, KeptLut):
            return tuple(map(node_of, node.inputs))
        return (node_of(node.left), node_of(node.right)) if isinstance(node, Gate) else ()

    def _gate(self, operator: str, a: Bit, b: Bit) -> Bit:
        return self._node(Gate(operator, a, b), 1 + max(self.depth(a), self.depth(b)))

    def _node(self, node: Pin | Gate | KeptLut, depth: int) -> Bit:
        if node not in self._known:
            self._known[node] = 2 * len(self.nodes)
            self.nodes.append(node)
            self.depths.append(depth)
        return self._known[node]
