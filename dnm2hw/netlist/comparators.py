"""Tests of a port against constants. As AND/OR chains they take a third of the cells of a carry chain."""

from collections.abc import Set

from dnm2hw.model import Format
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert


def at_least(gates: Gates, word: Word, format: Format, code: int) -> Bit:
    """`word >= code`. The zeros at the low end of `code` fold away, so a round threshold is cheap."""
    if not format.least < code <= format.most:
        return TRUE if code <= format.least else FALSE
    # With its sign bit inverted, a signed number counts up from `least` as an unsigned one does from zero.
    counted = (*word[:-1], invert(word[-1], format.signed))
    result = TRUE
    for position, bit in enumerate(counted):
        join = gates.and_ if (code - format.least) >> position & 1 else gates.or_
        result = join(bit, result)
    return result


def member(gates: Gates, word: Word, codes: Set[int]) -> Bit:
    """`word` is one of `codes`."""
    if len(codes) in (0, 1 << len(word)):
        return TRUE if codes else FALSE
    half = 1 << len(word) - 1
    upper = member(gates, word[:-1], {code - half for code in codes if code >= half})
    lower = member(gates, word[:-1], {code for code in codes if code < half})
    return gates.mux(word[-1], upper, lower)


def saturate(gates: Gates, word: Word, signed: bool, narrow: Format) -> Word:
    """The code in `narrow` that is nearest to `word`."""
    negative = word[-1] if signed else FALSE
    kept = narrow.width - narrow.signed
    extension = negative if narrow.signed else FALSE  # what every higher bit is, within range
    beyond = gates.any(gates.xor(bit, extension) for bit in word[kept:])
    magnitude = tuple(gates.mux(beyond, invert(negative), bit) for bit in word[:kept])
    return (*magnitude, negative) if narrow.signed else magnitude
