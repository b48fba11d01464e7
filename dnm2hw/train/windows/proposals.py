"""Features worth trying: new ones at random, with thresholds where the samples lie, and neighbours of good ones."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

import numpy as np
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.model import Format
from dnm2hw.model.front_end import Condition, Count, Feature, Level, Peak, Span, Sum, Trace
from dnm2hw.train.windows.totals import Totals

_PROBES = 96  # samples that are looked at, to place a threshold or a level's range
_MOST_BITS = 9  # of a level that is stored or added
_MOST_CONDITIONS = 3
_TAPS = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8)  # the lengths of delay lines, the short ones most often


class Proposer:
    """Draws features for the windows of `totals`, whose channels have these `formats`."""

    def __init__(self, totals: Totals, formats: Mapping[str, Format], seed: int) -> None:
        self.totals = totals
        self.formats = formats
        self.window = totals.codes.shape[1]
        self.random = Random(seed)
        self.rng = np.random.default_rng(seed)

    def fresh(self, chosen: Sequence[Feature]) -> Feature | None:
        """A new feature, or None if the draw cannot be built. It often shares parts with the `chosen` ones."""
        model = self.random.choice(chosen) if chosen and self._chance(0.4) else None
        span = model.span if model and self._chance(0.7) else self._span()
        if model and self._chance(0.6):
            trace = self.random.choice(model.traces)
            trace = self._with_delay(trace, span) if self._chance(0.5) else trace
        else:
            trace = self._trace(self.random.choice(list(self.formats)), span)
        return self._valid(self._feature(trace, span))

    def neighbour(self, feature: Feature, chosen: Sequence[Feature]) -> Feature | None:
        """`feature` with one or two small changes, or None if that cannot be built."""
        moves: list[Callable[[Feature], Feature]] = [self._move_span, self._move_step, self._move_trace]
        moves += [self._move_trace, lambda feature: self._feature(feature.traces[0], feature.span)]
        if isinstance(feature, Count):
            moves += [self._move_threshold, self._move_threshold]
            moves += [lambda feature: self._move_conditions(feature, chosen)]
        changed = self._valid(self.random.choice(moves)(feature))
        return self.neighbour(changed, chosen) if changed and self._chance(0.3) else changed

    def _valid(self, feature: Feature) -> Feature | None:
        try:
            feature.validate(self.formats, self.window)
        except UserError:
            return None
        return _canonical(feature, self.formats)

    # New parts

    def _feature(self, trace: Trace, span: Span) -> Feature:
        kind = self.random.random()
        if kind < (0.6 if len(span) == 1 else 0.25):
            if trace.level.bits > _MOST_BITS or self._chance(0.5):
                trace = replace(trace, level=self._level(trace.level.channel, span))
            if len(span) > 1 and self._chance(0.35):
                return Peak(span=span, trace=trace, lowest=not trace.magnitude and self._chance(0.5))
            return Sum(span=span, trace=trace)
        if not trace.delay and self._chance(0.7):
            trace = replace(trace, level=Level.whole(trace.level.channel, self.formats[trace.level.channel]))
        condition = self._condition(trace, span)
        if kind > 0.75:
            return Count(span=span, conditions=(condition, self._earlier(condition, span)))
        return Count(span=span, conditions=(condition,))

    def _span(self) -> Span:
        if self._chance(0.5):
            return Span(0, self.window, self._power(self.window // 16) if self._chance(0.3) else 1)
        length = self._power(self.window // 2)
        grid = max(1, length // self.random.choice((1, 1, 2)))
        start = self.random.randrange(0, self.window, grid)
        if length == 1:
            return Span(start, start + 1, min(start & -start or 1, self._power(self.window // 4)))
        stop = min(self.window, start + length * self.random.choice((1, 1, 2)))
        return Span(start, stop, self._power(grid) if self._chance(0.3) else 1)

    def _trace(self, channel: str, span: Span) -> Trace:
        trace = Trace(self._level(channel, span))
        trace = self._with_delay(trace, span) if self._chance(0.5) else trace
        signed = trace.delay > 0 or trace.level.least < 0 <= trace.level.most
        return replace(trace, magnitude=signed and self._chance(0.35))

    def _with_delay(self, trace: Trace, span: Span) -> Trace:
        return replace(trace, delay=span.step * self.random.choice(_TAPS))

    def _level(self, channel: str, span: Span) -> Level:
        """A few bits, whose range holds a random share of the samples."""
        format = self.formats[channel]
        codes = self._probe(Trace(Level.whole(channel, format)), span)
        tail = int(_PROBES * 0.3 * self.random.random() ** 2)
        low, high = codes[tail], codes[-1 - tail]
        width = min(format.width, (high - low).bit_length() + self._chance(0.3)) or 1
        half = 1 << width - 1
        least = min(max(round((low + high) / 2 / half - 1) * half, format.least), format.most + 1 - 2 * half)
        bits = min(width, self.random.choice((1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7)))
        return Level(channel, width - bits, bits, least >> width - bits)

    def _condition(self, trace: Trace, span: Span) -> Condition:
        """Its threshold is round, and more often in a tail than the samples are."""
        values = self._probe(trace, span)
        threshold = values[int(self.random.betavariate(0.6, 0.6) * (_PROBES - 1) + 0.5)]
        spread = values[_PROBES * 3 // 4] - values[_PROBES // 4] + abs(threshold - values[_PROBES // 2])
        grid = 1 << max(0, spread.bit_length() - self.random.randint(1, 4))
        threshold = round((threshold + 0.25) / grid) * grid
        return Condition(trace, threshold, below=threshold <= values[_PROBES // 2])  # the rarer side needs fewer bits

    def _earlier(self, condition: Condition, span: Span) -> Condition:
        ago = condition.ago + span.step * self.random.choice((*_TAPS, 7, 10, 12, 16))
        return replace(condition, below=condition.below ^ self._chance(0.75), ago=ago)

    def _probe(self, trace: Trace, span: Span) -> list[int]:
        """Some of its values, in order."""
        places = self.rng.random((2, _PROBES))
        positions = span.start + span.step * (places[0] * len(span)).astype(np.intp)
        return np.sort(
            self.totals.trace(trace, positions, (places[1] * self.totals.codes.shape[2]).astype(np.intp))
        ).tolist()

    # Small changes

    def _move_span(self, feature: Feature) -> Feature:
        span = feature.span
        if self._chance(0.1):
            return replace(feature, span=Span(0, self.window, span.step))
        by = span.step * self._power(len(span)) * self.random.choice((-1, 1))
        start, stop = (span.start + by, span.stop + by) if self._chance(0.4) else (span.start, span.stop)
        if start == span.start:
            start, stop = (start + by, stop) if self._chance(0.5) else (start, stop + by)
        return replace(feature, span=Span(max(0, start), min(self.window, stop), span.step))

    def _move_step(self, feature: Feature) -> Feature:
        span = feature.span
        step = span.step * 2 if span.step == 1 or self._chance(0.5) else span.step // 2

        def fitted(delay: int) -> int:
            return delay and max(1, round(delay / step)) * step

        feature = _with_traces(feature, lambda trace: replace(trace, delay=fitted(trace.delay)))
        if isinstance(feature, Count):
            feature = replace(feature, conditions=tuple(replace(c, ago=fitted(c.ago)) for c in feature.conditions))
        return replace(feature, span=Span(span.start // step * step, span.stop, step))

    def _move_trace(self, feature: Feature) -> Feature:
        old, sign = self.random.choice(feature.traces), self.random.choice((-1, 1))
        level = old.level
        match self.random.randrange(6):
            case 0:
                new = replace(old, delay=abs(old.delay + sign * feature.span.step))
            case 1:
                new = replace(old, magnitude=not old.magnitude)
            case 2 if len(self.formats) > 1:
                new = replace(old, level=replace(level, channel=self.random.choice(list(self.formats))))
            case 3:  # a wider or a narrower range
                new = replace(old, level=_around(level, level.shift, level.bits + sign))
            case 4:  # as many bits, higher or lower in the code
                new = replace(old, level=_around(level, level.shift + sign, level.bits))
            case _:  # the same range, more or less finely
                new = replace(old, level=_around(level, level.shift - sign, level.bits + sign))
        return _with_traces(feature, lambda trace: new if trace == old else trace)

    def _move_threshold(self, feature: Feature) -> Feature:
        assert isinstance(feature, Count)
        old = self.random.choice(feature.conditions)
        level = old.trace.level
        finer = min(level.shift, self.random.randrange(3)) if not old.trace.delay else 0
        trace = replace(old.trace, level=_around(level, level.shift - finer, level.bits + finer))
        threshold = (old.threshold << finer) + self.random.choice((-1, 1)) * self._power(2)

        def moved(condition: Condition) -> Condition:
            same = (condition.trace, condition.threshold) == (old.trace, old.threshold)
            return replace(condition, trace=trace, threshold=threshold) if same else condition

        return replace(feature, conditions=tuple(map(moved, feature.conditions)))

    def _move_conditions(self, feature: Feature, chosen: Sequence[Feature]) -> Feature:
        assert isinstance(feature, Count)
        conditions, span = list(feature.conditions), feature.span
        if len(conditions) == _MOST_CONDITIONS or (len(conditions) > 1 and self._chance(0.6)):
            dropped = conditions.pop(self.random.randrange(len(conditions)))
            if self._chance(0.6):
                conditions.append(replace(dropped, ago=abs(dropped.ago + self.random.choice((-1, 1)) * span.step)))
        elif self._chance(0.4):
            conditions.append(self._earlier(self.random.choice(conditions), span))
        else:
            built = [test for other in chosen if isinstance(other, Count) for test in other.conditions]
            channel = self.random.choice(list(self.formats))
            level = Level.whole(channel, self.formats[channel])
            other = self.random.choice(built) if built and self._chance(0.6) else self._condition(Trace(level), span)
            ago = span.step * self.random.choice(_TAPS) * self._chance(0.5)
            conditions.append(replace(other, below=self._chance(0.5), ago=ago))
        return replace(feature, conditions=tuple(conditions))

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _power(self, most: int) -> int:
        """A power of two up to `most`, or 1."""
        return 1 << self.random.randrange(max(1, most.bit_length()))


def _around(level: Level, shift: int, bits: int) -> Level:
    """The level of this `shift` and these `bits` whose range lies nearest to that of `level`."""
    shift, bits = max(0, shift), max(1, bits)
    half = 1 << bits - 1
    return Level(level.channel, shift, bits, (round((level.middle << level.shift) / (half << shift)) - 1) * half)


def _with_traces(feature: Feature, change: Callable[[Trace], Trace]) -> Feature:
    """`feature` with each trace changed. Thresholds keep their place in the channel's units, as nearly as they can."""
    if not isinstance(feature, Count):
        return replace(feature, trace=change(feature.trace))

    def changed(condition: Condition) -> Condition:
        trace = change(condition.trace)
        threshold = round(condition.threshold * 2.0 ** (condition.trace.level.shift - trace.level.shift))
        return replace(condition, trace=trace, threshold=threshold)

    return replace(feature, conditions=tuple(map(changed, feature.conditions)))


def _canonical(feature: Feature, formats: Mapping[str, Format]) -> Feature | None:
    """One spelling for features that mean the same, so that they share their parts. None if it is too wide to pay."""
    if not feature.span.start and len(feature.span) > 1:  # the totals then have a clock in which to clear
        feature = replace(feature, span=replace(feature.span, start=feature.span.step))
    span = feature.span
    if len(span) == 1:
        feature = replace(feature, span=Span(span.start, span.start + 1, span.step))
    if isinstance(feature, Count):
        conditions = dict.fromkeys(_plain(condition, formats) for condition in feature.conditions)
        feature = replace(feature, conditions=tuple(sorted(conditions, key=lambda test: test.ago)))
    elif isinstance(feature, Peak) and len(span) == 1:
        feature = Sum(span=feature.span, trace=feature.trace)
    stored = [trace for trace in feature.traces if trace.delay or not isinstance(feature, Count)]
    fits = max(map(abs, feature.bounds)) < 1 << 30
    return feature if fits and all(trace.level.bits <= _MOST_BITS for trace in stored) else None


def _plain(condition: Condition, formats: Mapping[str, Format]) -> Condition:
    """A test of a level needs no saturation, and no bit below its threshold's lowest."""
    trace, level = condition.trace, condition.trace.level
    if trace.delay or (trace.magnitude and level.middle):
        return condition
    format, code = formats[level.channel], condition.threshold << level.shift
    shift = (code & -code).bit_length() - 1 if code else format.width - 1
    whole = Trace(Level.whole(level.channel, format, shift), magnitude=trace.magnitude)
    return replace(condition, trace=whole, threshold=code >> shift)
