"""The totals of features on many windows, quickly. `model.front_end` defines them, and a test holds the two equal."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.jit import compiled, kernel
from dnm2hw.model.front_end import Condition, Count, Feature, Peak, Trace

_COUNT, _SUM, _HIGHEST, _LOWEST = range(4)


class Totals:
    """The `codes` of some windows, by window, channel and sample."""

    def __init__(self, channels: Sequence[str], codes: np.ndarray) -> None:
        self.places = {channel: place for place, channel in enumerate(channels)}
        self.codes = np.ascontiguousarray(codes.transpose(1, 2, 0), np.int32)  # a vector then spans many windows

    def of(self, feature: Feature) -> np.ndarray:
        """For each window."""
        span, (least, most) = feature.span, feature.bounds
        if isinstance(feature, Count):
            kind, first, conditions = _COUNT, 0, feature.conditions
        else:
            conditions = (Condition(feature.trace, 0),)
            peak = isinstance(feature, Peak) and ((_LOWEST, most) if feature.lowest else (_HIGHEST, least))
            kind, first = peak or (_SUM, 0)
        terms = [(*self._numbers(test.trace), test.threshold, test.below, test.ago) for test in conditions]
        totals = np.full(self.codes.shape[2], first, np.int32)
        _total(self.codes, np.array(terms, np.int32), kind, span.start, span.stop, span.step, totals)
        return totals

    def trace(self, trace: Trace, positions: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """Its values at these pairs of a position and a window."""
        level, codes = trace.level, self.codes[self.places[trace.level.channel]]
        values = (codes[positions, windows] >> level.shift).clip(level.least, level.most)
        if trace.delay:
            earlier = codes[np.maximum(0, positions - trace.delay), windows]
            values -= (earlier >> level.shift).clip(level.least, level.most)
        return np.maximum(values, ~values) if trace.magnitude else values

    def _numbers(self, trace: Trace) -> tuple[int, ...]:
        level = trace.level
        place = self.places[level.channel]
        return place, level.shift, level.least, level.most, level.middle, trace.delay, trace.magnitude


@kernel
def _trace_at(codes: np.ndarray, term: np.ndarray, position: int, values: np.ndarray) -> None:
    """Leave in `values` the trace of `term`, for every window."""
    channel, shift, least, most, middle, delay = term[0], term[1] & 31, term[2], term[3], term[4], term[5]
    now = codes[channel, position]
    for window in range(len(values)):
        values[window] = min(max(np.int32(now[window] >> shift), least), most)
    if 0 < delay <= position:
        earlier = codes[channel, position - delay]
        for window in range(len(values)):
            values[window] -= min(max(np.int32(earlier[window] >> shift), least), most)
    elif delay:
        for window in range(len(values)):
            values[window] -= middle
    if term[6]:
        for window in range(len(values)):
            values[window] ^= values[window] >> 31


@compiled()
def _total(
    codes: np.ndarray, terms: np.ndarray, kind: int, start: int, stop: int, step: int, totals: np.ndarray
) -> None:
    values, passed = np.empty_like(totals), np.empty_like(totals)
    for position in range(start, stop, step):
        if kind != _COUNT:
            _trace_at(codes, terms[0], position, values)
        elif position >= terms[:, 9].max():
            passed[:] = 1
            for term in terms:
                _trace_at(codes, term, position - term[9], values)
                threshold, below = term[7], term[8]
                for window in range(len(totals)):
                    passed[window] &= (values[window] >= threshold) ^ below
            for window in range(len(totals)):
                totals[window] += passed[window]
        if kind == _SUM:
            for window in range(len(totals)):
                totals[window] += values[window]
        elif kind == _HIGHEST:
            for window in range(len(totals)):
                totals[window] = max(totals[window], values[window])
        elif kind == _LOWEST:
            for window in range(len(totals)):
                totals[window] = min(totals[window], values[window])
