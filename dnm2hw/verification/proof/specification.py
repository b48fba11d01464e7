"""Arithmetic as logic, by the schoolbook's methods: subtraction, ripple-carry sums, and one scan over the classes.

Nothing here comes from `netlist`. Numbers are in two's complement.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from dnm2hw.verification.aig import Aig, Literal, Number

Term = tuple[int, Literal]


def constant(value: int, width: int) -> Number:
    """`value` in `width` bits."""
    return [value >> place & 1 for place in range(width)]


def add(aig: Aig, a: Number, b: Number, carry: Literal = 0) -> Number:
    """Modulo their width."""
    digits = []
    for x, y in zip(a, b, strict=True):
        odd = aig.differ(x, y)
        digits.append(aig.differ(odd, carry))
        carry = aig.choose(odd, carry, x)
    return digits


def less(aig: Aig, a: Number, b: Number) -> Literal:
    """The sign of a - b, taken one bit wider so that it cannot overflow."""
    return add(aig, [*a, a[-1]], [bit ^ 1 for bit in (*b, b[-1])], 1)[-1]


def by_node(terms: Iterable[Term], start: int) -> tuple[list[Term], int]:
    """The same sum, with at most one term for each node, and none that is inverted or constant."""
    weights: Counter[int] = Counter()
    for weight, literal in terms:
        node, inverted = divmod(literal, 2)
        weights[node] += -weight if inverted else weight
        start += weight if inverted else 0
    return [(weight, 2 * node) for node, weight in weights.items() if node and weight], start


def weighted_sum(aig: Aig, terms: Sequence[Term], start: int, width: int) -> Number:
    """Neighbours are added in pairs, which keeps the decision diagrams of the partial sums small."""
    sums: list[Number] = [[bit and fires for bit in constant(weight, width)] for weight, fires in terms if weight]
    sums.append(constant(start, width))
    while len(sums) > 1:
        pairs = zip(sums[::2], [*sums[1::2], constant(0, width)], strict=False)
        sums = [add(aig, a, b) for a, b in pairs]
    return sums[0]


def largest(aig: Aig, scores: Sequence[Number], width: int) -> Number:
    """The first class with the largest score."""
    label, best = constant(0, width), scores[0]
    for index, score in enumerate(scores[1:], 1):
        beaten = less(aig, best, score)
        label, best = select(aig, beaten, constant(index, width), label), select(aig, beaten, score, best)
    return label


def select(aig: Aig, condition: Literal, then: Number, otherwise: Number) -> Number:
    """`then` where `condition` holds, else `otherwise`."""
    return [aig.choose(condition, *pair) for pair in zip(then, otherwise, strict=True)]
