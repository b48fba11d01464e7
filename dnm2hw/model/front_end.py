"""The front end turns a window of samples into the whole numbers that the body reads. This is its exact meaning.

Everything here is in the codes of the channels' ports, and n is a sample's position in its window, from 0. Nothing
carries over from one window to the next. A window that ends early has just the samples that came: a feature takes
those of its span that there were, and keeps its first value if there were none.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from dnm2hw.errors import UserError
from dnm2hw.model.checks import require, require_distinct
from dnm2hw.model.inputs import Format, Input, NumberInput, Values

MIN_WINDOW, MAX_WINDOW = 4, 16_384
MAX_SAMPLE_BITS = 32
MAX_TAPS = 64  # the length of a delay line

_BLOCK = 1 << 18  # samples of a channel that are evaluated at a time, so that they stay in the cache

Codes = Mapping[str, np.ndarray]  # for each channel, integers by window and then by sample


class _Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Level(_Part, frozen=True):
    """The few bits of a channel that matter: its code without the lowest `shift` bits, saturated to 2**`bits` values.

    They start at `least`, a multiple of half their number, so that `level - least` needs no subtractor.
    """

    channel: str
    shift: int
    bits: int
    least: int

    @classmethod
    def whole(cls, channel: str, format: Format, shift: int = 0) -> Level:
        """The level that never saturates on a port of this `format`."""
        return cls(channel, shift, format.width - shift, format.least >> shift)

    @property
    def most(self) -> int:
        """Its highest value."""
        return self.least + (1 << self.bits) - 1

    @property
    def middle(self) -> int:
        """What it reads before the window's first sample."""
        return self.least + (1 << self.bits - 1)

    def values(self, codes: Codes) -> np.ndarray:
        """By window and sample."""
        return np.clip(codes[self.channel].astype(np.int64) >> self.shift, self.least, self.most)

    def validate(self, formats: Mapping[str, Format]) -> None:
        """Raise a `UserError` unless it lies within its channel's range."""
        require(self.channel in formats, f"{self.channel!r} is no input")
        format = formats[self.channel]
        require(self.shift >= 0 and 1 <= self.bits <= format.width - self.shift, "it reads bits that its port lacks")
        inside = format.least >> self.shift <= self.least and self.most <= format.most >> self.shift
        require(inside and self.least % (1 << self.bits - 1) == 0, "a level's range does not suit its port")


class Trace(_Part, frozen=True):
    """A number at each sample: level[n], or with a `delay`, level[n] - level[n - delay].

    `magnitude` then folds each negative number u to -1 - u, which only inverts its bits.
    """

    level: Level
    delay: int = 0
    magnitude: bool = False

    @property
    def bounds(self) -> tuple[int, int]:
        """Its lowest and highest value."""
        least, most = self.level.least, self.level.most
        if self.delay:
            least, most = least - most, most - least
        return (0, max(most, ~least)) if self.magnitude else (least, most)

    def values(self, codes: Codes) -> np.ndarray:
        """By window and sample."""
        values = self.level.values(codes)
        if self.delay:
            values = values - _delayed(values, self.delay, self.level.middle)
        return np.maximum(values, ~values) if self.magnitude else values

    def validate(self, formats: Mapping[str, Format], span: Span) -> None:
        """Raise a `UserError` unless it can be built for a feature with this `span`."""
        self.level.validate(formats)
        span.validate_delay(self.delay)
        signed = self.delay > 0 or self.level.least < 0 <= self.level.most
        require(signed or not self.magnitude, "it takes the magnitude of a level that never changes its sign")


class Condition(_Part, frozen=True):
    """Whether trace[n - ago] is at least `threshold`, or is `below` it. It never holds before the window's start."""

    trace: Trace
    threshold: int
    below: bool = False
    ago: int = 0

    def holds(self, codes: Codes) -> np.ndarray:
        """By window and sample."""
        return _delayed((self.trace.values(codes) >= self.threshold) != self.below, self.ago, False)


class Span(_Part, frozen=True):
    """The samples that a feature takes: those with n in range(start, stop, step).

    `step` is a power of two. It divides `start` and each of the feature's delays, so a delay line need move only on
    every `step`-th sample, and has delay / step taps.
    """

    start: int
    stop: int
    step: int = 1

    def __len__(self) -> int:
        return len(range(self.start, self.stop, self.step))

    def of(self, values: np.ndarray) -> np.ndarray:
        """Its part of `values`, which go by window and sample."""
        return values[:, self.start : self.stop : self.step]

    def validate(self, window: int) -> None:
        """Raise a `UserError` unless it lies within a window of this length."""
        require(0 <= self.start < self.stop <= window, "its span does not lie within the window")
        aligned = 0 < self.step <= window and self.step.bit_count() == 1 and self.start % self.step == 0
        require(aligned, "its step is no power of two that divides its start")

    def validate_delay(self, delay: int) -> None:
        """Raise a `UserError` unless a delay line that moves with it can be this long."""
        require(delay % self.step == 0 and 0 <= delay <= MAX_TAPS * self.step, f"it cannot have a delay of {delay}")


class _Feature(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True, tag_field="kind"):
    """A total over a window. The body reads it as the column `name`."""

    name: str = ""
    span: Span

    @property
    @abstractmethod
    def traces(self) -> tuple[Trace, ...]:
        """Those that it reads."""

    @property
    def channels(self) -> set[str]:
        """Those of its traces."""
        return {trace.level.channel for trace in self.traces}

    @property
    @abstractmethod
    def bounds(self) -> tuple[int, int]:
        """The lowest and the highest that the total can be, at any sample."""

    @abstractmethod
    def totals(self, codes: Codes) -> np.ndarray:
        """For each window."""

    def unit(self, formats: Mapping[str, Format]) -> float:
        """What 1 of the total is in the data's own units."""
        level = self.traces[0].level
        return formats[level.channel].step * (1 << level.shift)

    def column(self, formats: Mapping[str, Format]) -> NumberInput:
        """The column that the body reads, given the channels' `formats`. Its code is the total."""
        least, most = self.bounds
        width = max(1, max(most, ~least).bit_length() + (least < 0))
        return NumberInput(self.name, Format(width, least < 0, self.unit(formats)), 0.0)

    def validate(self, formats: Mapping[str, Format], window: int) -> None:
        """Raise a `UserError` unless it can be built."""
        self.span.validate(window)
        for trace in self.traces:
            trace.validate(formats, self.span)


class Count(_Feature, frozen=True, kw_only=True, tag="count"):
    """The number of samples at which all `conditions` hold.

    A crossing is a condition together with its opposite some samples ago.
    """

    conditions: tuple[Condition, ...]

    @property
    def traces(self) -> tuple[Trace, ...]:
        """Those that it reads."""
        return tuple(condition.trace for condition in self.conditions)

    @property
    def bounds(self) -> tuple[int, int]:
        """The lowest and the highest count."""
        return 0, len(self.span)

    def totals(self, codes: Codes) -> np.ndarray:
        """For each window."""
        passed = np.logical_and.reduce([self.span.of(condition.holds(codes)) for condition in self.conditions])
        return passed.sum(axis=1)

    def unit(self, formats: Mapping[str, Format]) -> float:
        """A count has no unit."""
        return 1.0

    def validate(self, formats: Mapping[str, Format], window: int) -> None:
        """Raise a `UserError` unless it can be built."""
        require(bool(self.conditions), "it has no condition")
        super().validate(formats, window)
        for condition in self.conditions:
            self.span.validate_delay(condition.ago)
            least, most = condition.trace.bounds
            require(least < condition.threshold <= most, "a threshold does not lie inside its trace's range")


class Sum(_Feature, frozen=True, kw_only=True, tag="sum"):
    """The sum of a trace, which starts at 0. Over a span of one sample, it is that sample, and needs no adder."""

    trace: Trace

    @property
    def traces(self) -> tuple[Trace, ...]:
        """The one that it reads."""
        return (self.trace,)

    @property
    def bounds(self) -> tuple[int, int]:
        """The lowest and the highest sum."""
        least, most = self.trace.bounds
        return min(0, least * len(self.span)), max(0, most * len(self.span))

    def totals(self, codes: Codes) -> np.ndarray:
        """For each window."""
        return self.span.of(self.trace.values(codes)).sum(axis=1)


class Peak(_Feature, frozen=True, kw_only=True, tag="peak"):
    """The highest value of a trace, or the `lowest`. It starts at the other end of the trace's bounds."""

    trace: Trace
    lowest: bool = False

    @property
    def traces(self) -> tuple[Trace, ...]:
        """The one that it reads."""
        return (self.trace,)

    @property
    def bounds(self) -> tuple[int, int]:
        """Those of its trace."""
        return self.trace.bounds

    def totals(self, codes: Codes) -> np.ndarray:
        """For each window."""
        values, (least, most) = self.span.of(self.trace.values(codes)), self.bounds
        return values.min(axis=1, initial=most) if self.lowest else values.max(axis=1, initial=least)


Feature = Count | Sum | Peak


class FrontEnd(Struct, frozen=True, forbid_unknown_fields=True):
    """The `features` of each window of `window` samples. The model's inputs are the `channels` that they read."""

    window: int
    features: tuple[Feature, ...]

    @property
    def channels(self) -> set[str]:
        """Those that a feature reads."""
        return {channel for feature in self.features for channel in feature.channels}

    def columns(self, inputs: Sequence[Input]) -> tuple[NumberInput, ...]:
        """What the body reads, one for each feature."""
        formats = formats_of(inputs)
        return tuple(feature.column(formats) for feature in self.features)

    def codes(self, codes: Codes) -> dict[str, np.ndarray]:
        """The code of each of its columns for each window. Windows that end early have fewer samples."""
        return {feature.name: feature.totals(codes) for feature in self.features}

    def values(self, inputs: Sequence[Input], values: Values) -> Values:
        """Its columns' values, in the data's units, from those of the `inputs`, which go by window and sample."""
        count, size = max((len(values[port.column]) for port in inputs), default=0), _BLOCK // self.window
        blocks = [
            self.codes({port.column: port.encode(values[port.column][first : first + size]) for port in inputs})
            for first in range(0, max(1, count), size)
        ]
        return {
            column.column: column.decode(np.concatenate([block[column.column] for block in blocks]))
            for column in self.columns(inputs)
        }

    def validate(self, inputs: Sequence[Input]) -> None:
        """Raise a `UserError` unless it can be built on these `inputs`."""
        check_window(self.window)
        for port in inputs:
            suits = isinstance(port, NumberInput) and not port.wide and port.format.width <= MAX_SAMPLE_BITS
            require(suits, f"channel {port.column!r} needs one format, of numbers of at most {MAX_SAMPLE_BITS} bits")
        require_distinct("feature", (feature.name for feature in self.features))
        for feature in self.features:
            try:
                feature.validate(formats_of(inputs), self.window)
            except UserError as error:
                raise UserError(f"in feature {feature.name!r}, {error}") from None


def check_window(samples: int) -> None:
    """Raise a `UserError` unless a window can have this many samples."""
    require(
        MIN_WINDOW <= samples <= MAX_WINDOW, f"a window has {MIN_WINDOW} to {MAX_WINDOW:,} samples, not {samples:,}"
    )


def formats_of(inputs: Sequence[Input]) -> dict[str, Format]:
    """By channel."""
    return {port.column: port.format for port in inputs}


def _delayed(values: np.ndarray, delay: int, before: int) -> np.ndarray:
    """`values`, which go by window and sample, as they were `delay` samples earlier."""
    return np.pad(values, ((0, 0), (delay, 0)), constant_values=before)[:, : values.shape[1]] if delay else values
