"""Random and directed windows for a model of signals.

Windows are codes by channel, window and sample. One more plane follows the channels: it is 1 for the samples that
are sent, and 0 for those after the TLAST of a window that ends early. Any threshold port has a plane before that.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched

import numpy as np

from dnm2hw.model import AtLeast, Below, Input, Model
from dnm2hw.model.front_end import Count, Feature
from dnm2hw.verification.directed import Directed, results

_MOST_CODES = 1 << 21  # in one batch of windows
_PATTERNS = 256  # for each feature
_BACKGROUNDS = 8  # for each threshold


def whole(codes: np.ndarray) -> np.ndarray:
    """The channels' `codes` as windows that have all their samples."""
    return np.concatenate([codes, np.ones((1, *codes.shape[1:]), np.int64)])


def lengths(windows: np.ndarray) -> np.ndarray:
    """The samples that each has."""
    return windows[-1].sum(axis=1)


def window_results(model: Model, windows: np.ndarray, *, scores: bool = False) -> np.ndarray:
    """The model's answers, by output and window."""
    return by_length(windows, lambda codes: results(model, codes, scores=scores))


def by_length(windows: np.ndarray, answer: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """What `answer` gives, by port and window. It gets the samples that are sent, one length at a time."""
    sizes = lengths(windows)
    parts = [answer(windows[:-1, sizes == size, :size]) for size in np.unique(sizes)] or [answer(windows[:-1])]
    return np.hstack(parts)[:, np.argsort(np.argsort(sizes, kind="stable"))]


def random_windows(model: Model, most: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `most`. Every fourth ends early: at once, at an end of a feature's span, or anywhere."""
    assert model.front_end
    window, features = model.front_end.window, model.front_end.features
    windows = whole(_patterns(model, features, _affordable(model, most), rng))
    spans = [feature.span for feature in features]
    edges = [edge + beyond for span in spans for edge in (span.start, span.stop) for beyond in (0, 1)]
    early = windows[-1, 3::4]
    sizes = rng.choice([1, 1, 2, 3, window - 1, *edges, *rng.integers(window, size=8)], len(early)).clip(1, window)
    early[:] = np.arange(window) < sizes[:, None]
    return windows


def directed_windows(model: Model, rng: np.random.Generator) -> tuple[Directed, np.ndarray]:
    """A pair on the two sides of each threshold of the body, and a pair at the two ends of each feature's range.

    The ends are the furthest that any of many patterns reaches. Some bounds can be met by no signal.
    """
    assert model.front_end
    backgrounds = _patterns(model, [], _affordable(model, _PATTERNS), rng)
    none = whole(backgrounds[:, :0])
    across, ends, decisive = [none], [none], 0

    def candidates(features: Sequence[Feature]) -> Iterator[np.ndarray]:
        """For each threshold, some pairs: by channel, side, pair and sample."""
        for feature, column in zip(features, model.body_inputs, strict=True):
            patterns = _aimed(backgrounds, model, feature, rng)
            totals = _totals(model, feature, patterns)
            ends.append(whole(patterns[:, [totals.argmin(), totals.argmax()]]))
            for threshold in _thresholds(model, column):
                yield np.stack(_across(model, feature, threshold, patterns, totals, rng), axis=1)

    # To run the whole model for each threshold in turn would take quadratic time.
    at_once = _affordable(model, _MOST_CODES) // (2 * _BACKGROUNDS)
    for batch in batched(candidates(model.front_end.features), at_once, strict=False):
        windows = np.stack(batch, axis=1).reshape(len(model.inputs), -1, model.front_end.window)
        labels = window_results(model, whole(windows))[0].reshape(len(batch), 2, _BACKGROUNDS)
        differ = labels[:, 0] != labels[:, 1]
        decisive += int(differ.any(axis=1).sum())
        across += [whole(pairs[:, :, best]) for pairs, best in zip(batch, differ.argmax(axis=1), strict=True)]
    return Directed(np.hstack(across), decisive), np.hstack(ends)


def _affordable(model: Model, most: int) -> int:
    assert model.window
    return min(most, max(2 * _BACKGROUNDS, _MOST_CODES // (model.window * (len(model.inputs) + 1))))


def _thresholds(model: Model, column: Input) -> list[int]:
    tests = (probe.test for probe in model.probes if probe.test.column == column.column)
    return sorted({test.code(column.format) for test in tests if isinstance(test, AtLeast | Below)})


def _totals(model: Model, feature: Feature, codes: np.ndarray) -> np.ndarray:
    return feature.totals({port.column: plane for port, plane in zip(model.inputs, codes, strict=True)})


def _across(
    model: Model, feature: Feature, threshold: int, patterns: np.ndarray, totals: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Windows under `threshold`, and windows that reach it. Each pair differs in one sample that the feature reads.

    The start of a pattern that reaches it is joined to the rest of one that does not, and the joint is bisected.
    """
    under, over = totals < threshold, totals >= threshold
    if under.any() and over.any():
        low, high = (patterns[:, rng.choice(np.flatnonzero(side), _BACKGROUNDS)] for side in (under, over))
    else:
        low, high = (patterns[:, [end] * _BACKGROUNDS] for end in (totals.argmin(), totals.argmax()))
    others = np.array([port.column not in feature.channels for port in model.inputs])
    high[others] = low[others]
    positions = np.arange(patterns.shape[2])

    def joined(joints: np.ndarray) -> np.ndarray:
        return np.where(positions < joints[:, None], high, low)

    before, after = np.zeros(_BACKGROUNDS, int), np.full(_BACKGROUNDS, len(positions))
    while (after - before > 1).any():
        middle = (before + after) // 2
        reaches = _totals(model, feature, joined(middle)) >= threshold
        before, after = np.where(reaches, before, middle), np.where(reaches, middle, after)
    pair = joined(before), joined(after)
    # Past the span, each repeats the sample in which the other differs, so that a span which runs on too far shows.
    differing = [side[~others][:, np.arange(_BACKGROUNDS), before, None] for side in pair]
    for side, sample in zip(pair, reversed(differing), strict=True):
        side[~others, :, feature.span.stop :] = sample
    return pair


def _patterns(model: Model, features: Sequence[Feature], count: int, rng: np.random.Generator) -> np.ndarray:
    """Codes by channel, window and sample, which aim at the conditions of `features`."""
    assert model.window
    shape = count, model.window
    planes = [
        _channel(port, _landmarks(model, port, features), _periods(features), shape, rng) for port in model.inputs
    ]
    return np.array(planes, np.int64).reshape(len(planes), *shape)


def _aimed(patterns: np.ndarray, model: Model, feature: Feature, rng: np.random.Generator) -> np.ndarray:
    """`patterns` with new ones in the channels that `feature` reads, which aim at its conditions."""
    patterns = patterns.copy()
    for plane, port in zip(patterns, model.inputs, strict=True):
        if port.column in feature.channels:
            plane[:] = _channel(port, _landmarks(model, port, [feature]), _periods([feature]), plane.shape, rng)
    return patterns


def _periods(features: Sequence[Feature]) -> list[int]:
    delays = {trace.delay for feature in features for trace in feature.traces}
    delays |= {test.ago for feature in features if isinstance(feature, Count) for test in feature.conditions}
    return [*(delays - {0}), *{feature.span.step for feature in features}, 3]


def _landmarks(model: Model, port: Input, features: Sequence[Feature]) -> tuple[list[int], list[int]]:
    """The codes of a channel at which something may happen, and the same for its changes over a delay."""
    columns = {column.column: column for column in model.body_inputs}
    marks, changes = [port.format.least, port.format.most, 0], [1]
    for feature in features:
        if port.column not in feature.channels:
            continue
        if isinstance(feature, Count):
            tests = [(condition.trace, condition.threshold) for condition in feature.conditions]
        else:
            tests = [(feature.traces[0], code) for code in (0, *_thresholds(model, columns[feature.name]))]
        for trace, code in tests:
            level = trace.level
            if level.channel == port.column:
                codes = [code, -code] if trace.magnitude else [code]
                marks += [end << level.shift for end in (level.least, level.middle, level.most + 1)]
                (changes if trace.delay else marks).extend(threshold << level.shift for threshold in codes)
                changes += [1 << level.shift, code - 1 << level.shift] if trace.delay else []
    return marks, changes


def _channel(
    port: Input,
    landmarks: tuple[list[int], list[int]],
    periods: Sequence[int],
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> np.ndarray:
    """Each window is one of several kinds: steady, a square wave, stairs, jumps among the landmarks, or noise."""
    (marks, changes), (count, window) = landmarks, shape
    least, most = port.format.least, port.format.most
    first, second = rng.choice(marks, (2, count, 1)) - rng.integers(2, size=(2, count, 1))
    period = rng.choice(periods, (count, 1))
    tread = (np.arange(window) + rng.integers(period)) // period
    change = rng.choice(changes, (count, 1)) * rng.choice([-1, 1], (count, 1))
    kinds = (
        np.broadcast_to(first, shape),
        np.where(tread % 2, first, second),
        first + change * (tread % (2 + abs(second - first) // abs(change).clip(1))),
        np.where(rng.random(shape) < rng.random((count, 1)), first, rng.choice(marks, shape)),
        first
        + (rng.integers(least - most, most - least + 1, shape) >> rng.integers(port.format.width, size=(count, 1))),
    )
    return np.choose(rng.integers(len(kinds), size=(count, 1)), kinds).clip(least, most)
