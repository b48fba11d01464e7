"""What a front end works out from each sample: levels, their differences, and the conditions on those.

Equal gates are made once, so whatever two features have in common is shared without further ado.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

from dnm2hw.model import Format
from dnm2hw.model.front_end import Condition, Level, Trace
from dnm2hw.netlist.comparators import at_least
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, invert
from dnm2hw.netlist.registers import Clocked, Register

Channels = Mapping[str, tuple[Word, Format]]  # by column


class Traces:
    """The logic for the sample that is on the port.

    `moves(step)` enables a delay line that keeps every `step`-th sample, and `clear` then empties it.
    """

    def __init__(self, logic: Clocked, channels: Channels, moves: Callable[[int], Bit], clear: Bit) -> None:
        self._logic, self._gates = logic, logic.gates
        self._channels = channels
        self._moves, self._clear = moves, clear
        self._lines: dict[Hashable, int] = {}  # a number for each delay line

    def holds(self, condition: Condition, step: int) -> Bit:
        """Whether `condition` holds, at a sample of a span with this `step`."""
        trace = condition.trace
        now = invert(self._at_least(trace, condition.threshold, step), condition.below)
        source = Condition(trace, condition.threshold, condition.below)
        return self._delayed(source, (now,), condition.ago, step)[0]

    def word(self, trace: Trace, step: int) -> tuple[Word, bool]:
        """The value of `trace`, and whether it is signed."""
        gates, level = self._gates, trace.level
        if trace.delay:
            word = subtract(gates, *self._now_and_earlier(trace, step), signed=False)
        else:
            width = max(level.most, ~level.least).bit_length() + (level.least < 0)
            least = tuple(level.least >> place & 1 for place in range(width))
            word = add(gates, extended(self._saturated(level), width, signed=False), least)
        if trace.magnitude:
            return tuple(gates.xor(bit, word[-1]) for bit in word[:-1]) or (FALSE,), False
        return word, trace.bounds[0] < 0

    def _at_least(self, trace: Trace, threshold: int, step: int) -> Bit:
        gates, level = self._gates, trace.level
        least, most = trace.bounds
        if not least < threshold <= most:
            return TRUE if threshold <= least else FALSE
        if trace.magnitude:  # a second comparator is smaller than an XOR for each bit
            signed_trace = Trace(level, trace.delay)
            far_below = invert(self._at_least(signed_trace, -threshold, step))
            return gates.or_(self._at_least(signed_trace, threshold, step), far_below)
        if trace.delay:
            return _apart(gates, *self._now_and_earlier(trace, step), threshold)
        # The bits above the level's own are read once for all its thresholds, and no bit needs a multiplexer.
        bits, under, over = self._wrapped(level)
        within = at_least(gates, bits, Format(level.bits, False, 1.0), threshold - level.least)
        return gates.or_(over, gates.and_(invert(under), within))

    def _now_and_earlier(self, trace: Trace, step: int) -> tuple[Word, Word]:
        """Both as `level - least`. The delay line has the top bit inverted, so that zeros stand for the middle."""
        *low, top = now = self._saturated(trace.level)
        *low, top = self._delayed(trace.level, (*low, invert(top)), trace.delay, step)
        return now, (*low, invert(top))

    def _saturated(self, level: Level) -> Word:
        bits, under, over = self._wrapped(level)
        return tuple(self._gates.or_(over, self._gates.and_(invert(under), bit)) for bit in bits)

    def _wrapped(self, level: Level) -> tuple[Word, Bit, Bit]:
        """`level - least` where the sample lies within the level's range, and whether it lies under or over it."""
        word, format = self._channels[level.channel]
        *low, top = word[level.shift : level.shift + level.bits]
        under = invert(at_least(self._gates, word, format, level.least << level.shift))
        over = at_least(self._gates, word, format, level.most + 1 << level.shift)
        return (*low, invert(top, bool(level.least >> level.bits - 1 & 1))), under, over

    def _delayed(self, source: Level | Condition, word: Word, delay: int, step: int) -> Word:
        """Readers with different delays tap one line."""
        if not delay:
            return word
        line = self._lines.setdefault((source, step), len(self._lines) + 1)
        stage = partial(Register, enable=self._moves(step), clear=self._clear)
        for tap in range(1, delay // step + 1):
            word = self._logic.add(f"delay_{line}_tap_{tap}", stage(word, ("earlier", source, step, tap)))
        return word


def _apart(gates: Gates, a: Word, b: Word, least: int) -> Bit:
    """Whether `a - b` is at least `least`, for unsigned words. It needs only carries, and none of the difference."""
    if least <= 0:
        return invert(_apart(gates, b, a, 1 - least))
    if least == 1:
        return _carries(gates, a, tuple(map(invert, b)), FALSE)[-1]
    # That is when a + ~b + constant reaches twice 2**width. Full adders first make two numbers of those three.
    constant = (1 << len(a)) + 1 - least
    columns = [(x, invert(y), constant >> place & 1) for place, (x, y) in enumerate(zip(a, b, strict=True))]
    sums = [gates.xor(gates.xor(x, y), z) for x, y, z in columns]
    saved = tuple(gates.majority(*column) for column in columns)
    return _carries(gates, (*sums[1:], FALSE), saved, FALSE)[-1]


def extended(word: Word, width: int, *, signed: bool) -> Word:
    """The same number in `width` bits, which must be enough for it."""
    return (*word, *[word[-1] if signed else FALSE] * width)[:width]


def add(gates: Gates, a: Word, b: Word, carry: Bit = FALSE) -> Word:
    """The sum modulo their width."""
    carries = _carries(gates, a, b, carry)
    return tuple(gates.xor(gates.xor(x, y), carried) for x, y, carried in zip(a, b, carries, strict=False))


def _carries(gates: Gates, a: Word, b: Word, carry: Bit) -> list[Bit]:
    """Into each bit, and out of the last. They ripple, which takes the fewest LUTs."""
    carries = [carry]
    for x, y in zip(a, b, strict=True):
        carries.append(gates.majority(x, y, carries[-1]))
    return carries


def subtract(gates: Gates, a: Word, b: Word, *, signed: bool) -> Word:
    """`a - b`, which is signed and one bit wider than they are."""
    a, b = (extended(word, len(word) + 1, signed=signed) for word in (a, b))
    return add(gates, a, tuple(map(invert, b)), TRUE)
