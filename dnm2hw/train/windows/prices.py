"""What a front end costs, without the thresholds that the body puts on its totals. A shared part is paid for once."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from dnm2hw.model import Format
from dnm2hw.model.front_end import Condition, Count, Feature, Level, Span, Sum, Trace


class Size(NamedTuple):
    """An estimate, fitted to Yosys's counts for the iCE40."""

    luts: float
    flip_flops: float


Parts = dict[Hashable, Size]


class PriceList(NamedTuple):
    """For channels of these `formats`, and windows of this many samples."""

    formats: Mapping[str, Format]
    window: int

    def parts(self, feature: Feature) -> Parts:
        """All that `feature` needs."""
        return dict(self._feature(feature))

    def total(self, parts: Iterable[Parts]) -> Size:
        """Of a core with the parts of some features, and with its position counter and its handshake."""
        built: Parts = {"core": Size(13, 7 + self.window.bit_length())}
        for more in parts:
            built |= more
        return Size(*map(sum, zip(*built.values(), strict=True)))

    def _feature(self, feature: Feature) -> Iterator[tuple[Hashable, Size]]:
        span = feature.span
        yield from self._span(span)
        bits = (feature.bounds[1] - feature.bounds[0]).bit_length()
        if isinstance(feature, Count):
            yield feature, Size(1.6 + 0.4 * len(feature.conditions), 1 + max(0, bits - 2))
            for condition in feature.conditions:
                yield from self._condition(condition, span.step)
            return
        yield from self._trace(feature.trace, span.step)
        if isinstance(feature, Sum) and len(span) > 1:
            yield feature, Size(1.6 * bits + 2, bits + _width(feature.trace))
        else:
            # It is built as a test and a flag for each of the body's thresholds, which cost more than those on a count.
            yield feature, Size(0.6 * _width(feature.trace), 2.5)

    def _span(self, span: Span) -> Iterator[tuple[Hashable, Size]]:
        for end in (span.start, span.stop):
            if 1 < end < self.window:
                yield ("position", end), Size(2, 1)
        if span.start > 1 or span.stop < self.window or span.step > 1:
            yield span, Size(1, 0)

    def _condition(self, condition: Condition, step: int) -> Iterator[tuple[Hashable, Size]]:
        test = condition.trace, condition.threshold
        yield from self._trace(condition.trace, step)
        yield test, Size(0.35 * (_width(condition.trace) - 1), 0)
        for tap in range(condition.ago // step):
            yield (test, condition.below, step, tap), Size(0.1, 1)

    def _trace(self, trace: Trace, step: int) -> Iterator[tuple[Hashable, Size]]:
        level = trace.level
        format = self.formats[level.channel]
        if level != Level.whole(level.channel, format, level.shift):
            yield level, Size(1.3 * level.bits + (format.width - level.shift - level.bits) / 2.5, 0)
        for tap in range(trace.delay // step):
            yield (level, step, tap), Size(0, level.bits)
        if trace.delay:
            yield (level, trace.delay, step, "less"), Size(max(0.5, 1.8 * level.bits - 3), 0)
        if trace.magnitude:
            yield trace, Size(0.7 * _width(trace), 0)


def _width(trace: Trace) -> int:
    least, most = trace.bounds
    return (most - least).bit_length()
