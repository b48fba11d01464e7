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


def at_least_saturating(gates: Gates, word: Word, signed: bool, code: int, span: int) -> Bit:
    """`word >= code`, on a port whose thresholds all fit in `span` bits and a sign.

    The bits above only say that the value lies beyond them all. One signal for each side tells every comparator of
    the port so, which saturates the value without a multiplexer on each bit.
    """
    negative = word[-1] if signed else FALSE
    low, high = word[:span], word[span : len(word) - signed]
    within = at_least(gates, low, Format(span, False, 1.0), code % (1 << span)) if span else TRUE
    if code >= 0:
        return gates.and_(invert(negative), gates.or_(gates.any(high), within) if code else TRUE)
    return gates.or_(invert(negative), gates.and_(gates.all(high), within))
