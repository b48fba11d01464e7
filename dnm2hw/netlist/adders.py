"""Weighted sums of single bits, as trees of full adders. Each digit of a weight costs about one."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert

Term = tuple[int, Bit]  # a weight, and the bit that adds it


# Gives the sum, modulo 2**width, of terms with positive weights and a constant.
Adders = Callable[[Sequence[Term], int, int], Word]


def total(adders: Adders, terms: Iterable[Term], constant: int, width: int | None = None) -> Word:
    """The sum modulo 2**width. Without a width the sum is never negative, and gets the bits that it needs."""
    positive, constant = _without_signs(*_merged(terms, constant))
    if width is None:
        width = (constant + sum(weight for weight, _ in positive)).bit_length()
    return adders(*_in_digits(positive, constant), width)


def full_adders(gates: Gates, positive: Sequence[Term], constant: int, width: int) -> Word:
    """`Adders` of plain gates."""
    word = []
    carries: list[Bit] = []
    for position in range(width):
        column = [bit for weight, bit in (*positive, (constant, TRUE)) if weight >> position & 1]
        bit, carries = _compress(gates, column + carries)
        word.append(bit)
    return tuple(word)


def is_positive(adders: Adders, terms: Iterable[Term], constant: int) -> Bit:
    """Whether the sum exceeds zero. Shifted so that this is its top bit, it needs no comparator."""
    positive, least = _without_signs(*_merged(terms, constant))
    most = least + sum(weight for weight, _ in positive)
    if least > 0 or most <= 0:
        return TRUE if least > 0 else FALSE
    top = max(-least, most - 1).bit_length()
    return adders(*_in_digits(positive, least + (1 << top) - 1), top + 1)[top]


def signed_digits(weight: int) -> Iterator[int]:
    """The fewest powers of two, of either sign, that add up to a positive `weight`: 7 is 8 - 1."""
    while weight:
        digit = weight & -weight
        if weight // digit % 4 == 3 and weight != 3 * digit:  # a run of ones; 3 is no shorter as 4 - 1
            digit = -digit
        yield digit
        weight -= digit


def _merged(terms: Iterable[Term], constant: int) -> tuple[list[Term], int]:
    """One term for each wire. A test and its opposite are one wire, since w * ~bit is w - w * bit."""
    weights: Counter[Bit] = Counter()
    for weight, bit in terms:
        constant += weight * (bit & 1)
        weights[bit & ~1] += -weight if bit & 1 else weight
    return [(weight, bit) for bit, weight in weights.items() if bit != FALSE], constant


def _in_digits(positive: Iterable[Term], constant: int) -> tuple[list[Term], int]:
    return _without_signs(((digit, bit) for weight, bit in positive for digit in signed_digits(weight)), constant)


def _without_signs(terms: Iterable[Term], constant: int) -> tuple[list[Term], int]:
    """-w * bit is w * ~bit - w, and an inverter is free."""
    positive = []
    for weight, bit in terms:
        if weight:
            positive.append((abs(weight), invert(bit, weight < 0)))
            constant += min(weight, 0)
    return positive, constant


def _compress(gates: Gates, column: Sequence[Bit]) -> tuple[Bit, list[Bit]]:
    """Add bits of one weight, the earliest first. A constant goes last, where it costs no adder of its own."""
    heap = [(math.inf if bit == TRUE else gates.depth(bit), bit) for bit in column if bit != FALSE]
    heapq.heapify(heap)
    carries = []
    while len(heap) > 1:
        a, b, c = (heapq.heappop(heap)[1] if heap else FALSE for _ in range(3))
        carries.append(gates.majority(a, b, c))
        bit = gates.xor(gates.xor(a, b), c)
        heapq.heappush(heap, (gates.depth(bit), bit))
    return heap[0][1] if heap else FALSE, carries
