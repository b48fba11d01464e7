"""Shortening a sum along the circuit's own full adders, whatever tree they form.

Three bits of one weight can always give way to their parity and, at twice the weight, their majority. Where the
circuit has gates with just those truth tables, they serve. What is left is short enough for a decision diagram.
"""

from collections.abc import Sequence, Set
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from dnm2hw.verification.aig import Aig, Literal, Number
from dnm2hw.verification.proof.specification import Term

Leaves = tuple[int, ...]  # up to three nodes, in order
Gates = dict[Leaves, dict[int, Literal]]  # by leaves and truth table
_TABLES = (0b10101010, 0b11001100, 0b11110000)  # of the first, second and third leaf
_ALL = 0b11111111


def shorten(aig: Aig, word: Number, cut: Set[int], terms: Sequence[Term], start: int) -> tuple[list[Term], int]:
    """Fewer terms and a new start that always give the same sum. `word` is the circuit's, built on `cut`."""
    gates = _small_functions(aig, word, cut)
    start += sum(weight for weight, _ in terms if weight < 0)
    positive = [(abs(weight), literal ^ (weight < 0)) for weight, literal in terms]
    left: list[Term] = []
    carries: list[Literal] = []
    places = sum(weight for weight, _ in positive).bit_length()
    for place in range(places):
        column = carries + [literal for weight, literal in positive if weight >> place & 1]
        column, carries = _follow(aig, gates, column)
        if len(column) <= 2:  # the last adder of a column takes the constant's bit
            one = start >> place & 1
            parity, majority = _adder(aig, gates, [*column, 0, 0][:2] + [one])
            column, carries, start = [parity], [*carries, majority], start - (one << place)
        carries = [carry for carry in carries if carry]
        left += [(1 << place, literal) for literal in column]
    return left + [(1 << places, carry) for carry in carries], start


class _Tree(NamedTuple):
    """Full adders that turn the bits at `covered` places of a column into one bit and some carries."""

    bit: Literal
    covered: frozenset[int]
    carries: tuple[Literal, ...]


def _follow(aig: Aig, gates: Gates, column: Sequence[Literal]) -> tuple[list[Literal], list[Literal]]:
    """What is left of `column` after the circuit's full adders, and their carries.

    An adder of another column may read three of these bits too, so the largest trees are chosen first.
    """
    single = [_Tree(bit, frozenset([at]), ()) for at, bit in enumerate(column)]
    trees = {tree.bit >> 1: tree for tree in single}
    for leaves, tables in gates.items():
        if len(leaves) == 3 and all(node in trees for node in leaves):
            bits, covers, carries = zip(*(trees[node] for node in leaves), strict=True)
            covered = frozenset().union(*covers)
            if _tables(bits)[1][1] in tables and len(covered) == sum(map(len, covers)):
                parity, majority = _adder(aig, gates, bits)
                trees[parity >> 1] = _Tree(parity, covered, (*chain(*carries), majority))
    chosen: list[_Tree] = []
    for tree in sorted([*trees.values(), *single], key=lambda tree: -len(tree.covered)):
        if all(tree.covered.isdisjoint(other.covered) for other in chosen):
            chosen.append(tree)
    return [tree.bit for tree in chosen], [carry for tree in chosen for carry in tree.carries]


def _tables(bits: Sequence[Literal]) -> tuple[Leaves, tuple[int, int]]:
    """The leaves under three bits, and the truth tables of the bits' parity and majority."""
    leaves = tuple(sorted({bit >> 1 for bit in bits} - {0}))
    a, b, c = ((_TABLES[leaves.index(bit >> 1)] if bit > 1 else 0) ^ (_ALL if bit & 1 else 0) for bit in bits)
    return leaves, (a ^ b ^ c, a & b | a & c | b & c)


def _adder(aig: Aig, gates: Gates, bits: Sequence[Literal]) -> tuple[Literal, Literal]:
    """The circuit's own parity and majority where it has them, else new ones."""
    a, b, c = bits
    leaves, (parity, majority) = _tables(bits)
    known, odd = gates.get(leaves, {}), aig.differ(a, b)
    new_majority = aig.choose(c, aig.either(a, b), aig.both(a, b))
    return known.get(parity, aig.differ(odd, c)), known.get(majority, new_majority)


def _small_functions(aig: Aig, word: Number, cut: Set[int]) -> Gates:
    """Each gate under `word` that is a function of three nodes or fewer.

    Adders of several columns may build one function of the same bits in different ways. The first stands for all.
    """
    gates: Gates = {}
    tables: dict[int, dict[Leaves, int]] = {}
    for node in sorted(aig.walk(word, cut)):
        tables[node] = {(node,): _TABLES[0]}
        if node in cut or not aig.operands[node]:
            continue
        options = [
            [(leaves, table ^ (_ALL if operand & 1 else 0)) for leaves, table in tables[operand >> 1].items()]
            for operand in aig.operands[node]
        ]
        for pair in product(*options):
            leaves = tuple(sorted({*pair[0][0], *pair[1][0]}))
            if len(leaves) <= 3:
                a, b = (_spread(table, tuple(map(leaves.index, under))) for under, table in pair)
                tables[node][leaves] = a & b
        twins = (gates[leaves][table] for leaves, table in tables[node].items() if table in gates.get(leaves, ()))
        literal = next(twins, 2 * node)
        del tables[node][node,]
        for leaves, table in tables[node].items():
            gates.setdefault(leaves, {}).update({table: literal, table ^ _ALL: literal ^ 1})
        tables[node][literal >> 1,] = _TABLES[0] ^ (_ALL if literal & 1 else 0)
    return gates


@cache
def _spread(table: int, places: tuple[int, ...]) -> int:
    """The same function once its leaves have moved to `places`."""
    rows = (sum((row >> place & 1) << at for at, place in enumerate(places)) for row in range(8))
    return sum((table >> source & 1) << row for row, source in enumerate(rows))
