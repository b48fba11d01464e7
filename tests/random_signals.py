"""Random models of signals for property tests. Everything follows from the seed."""

import numpy as np
from msgspec.structs import replace
from random_models import random_synapse, with_head

from dnm2hw.model import (
    AtLeast,
    Ballot,
    Below,
    Format,
    FrontEnd,
    Lut,
    LutNetwork,
    Model,
    NumberBit,
    NumberInput,
    Priority,
    Rule,
    Vote,
)
from dnm2hw.model.front_end import Condition, Count, Level, Peak, Span, Sum, Trace


def _random_trace(rng, channels, step):
    channel = channels[rng.integers(len(channels))]
    shift = int(rng.integers(channel.format.width))
    level = Level.whole(channel.column, channel.format, shift)
    if rng.random() < 0.6:
        bits = int(rng.integers(1, level.bits + 1))
        least = int(rng.choice(range(level.least, level.most + 2 - (1 << bits), 1 << bits - 1)))
        level = Level(channel.column, shift, bits, least)
    delay = step * int(rng.choice([0, 0, 1, 2, 3]))
    magnitude = (delay > 0 or level.least < 0 <= level.most) and level.bits > 1 and rng.random() < 0.3
    return Trace(level, delay, bool(magnitude))


def _random_feature(rng, channels, window, name):
    step = int(rng.choice([1, 1, 2, 4]))
    start = int(rng.choice(range(0, window, step)[: rng.choice([1, 2, window])]))
    span = Span(start, int(rng.choice([window, window, rng.integers(start, window) + 1])), step)
    kind = rng.choice(["count", "count", "count", "sum", "sample", "peak"])
    if kind == "count":
        traces = [_random_trace(rng, channels, step) for _ in range(rng.choice([1, 1, 2]))]
        conditions = tuple(
            Condition(
                trace, int(rng.integers(*trace.bounds)) + 1, rng.random() < 0.5, step * int(rng.choice([0, 0, 2]))
            )
            for trace in traces
        )
        return Count(name=name, span=span, conditions=conditions)
    trace = _random_trace(rng, channels, step)
    if kind == "peak":
        return Peak(name=name, span=span, trace=trace, lowest=rng.random() < 0.5)
    return Sum(name=name, span=replace(span, stop=start + 1) if kind == "sample" else span, trace=trace)


def _random_test(rng, front_end, columns):
    at = rng.integers(len(columns))
    if rng.random() < 0.1:  # it may lie beyond what the feature can be
        return random_synapse(rng, [columns[at]])
    code = int(rng.integers(*front_end.features[at].bounds)) + 1
    return (AtLeast, Below)[rng.integers(2)](columns[at].column, code * columns[at].format.step)


def _random_network(rng, columns):
    reads = [NumberBit(column.column, place) for column in columns for place in range(column.format.width)]
    luts = [Lut.of(rng.choice(len(reads) + at, 3, replace=False).tolist(), int(rng.integers(256))) for at in range(8)]
    return LutNetwork(
        lut_inputs=4,
        formats={column.column: column.format for column in columns},
        reads=tuple(reads),
        luts=tuple(luts),
        outputs=tuple(range(len(reads) + 2, len(reads) + 8)),
        classes=3,
        weights=((1, 0, 0), (0, 1, 0), (0, 0, 1)) * 2,
        biases=(0, 0, 0),
    )


def random_signal_model(seed, soma="priority", *, window=None, features=5, dendrites=6):
    rng = np.random.default_rng(seed)
    window = window or int(rng.choice([4, 7, 16, 33]))
    channels = [
        NumberInput(
            f"ch{i}", Format(int(rng.integers(1, 11)), bool(rng.integers(2)), 2.0 ** int(rng.integers(-1, 2))), 0.0
        )
        for i in (1, 2, 3)
    ]
    front_end = FrontEnd(window, tuple(_random_feature(rng, channels, window, f"f{i}") for i in range(features)))
    columns = front_end.columns(channels)
    branches = [
        (tuple(_random_test(rng, front_end, columns) for _ in range(rng.integers(1, 3))),) for _ in range(dendrites)
    ]
    if soma == "luts":
        body = _random_network(rng, columns)
    elif soma == "priority":
        body = Priority(tuple(Rule(at % 3, branch) for at, branch in enumerate(branches)), 1)
    else:
        body = Vote(tuple(Ballot(tuple(rng.integers(-2, 3, 3).tolist()), branch) for branch in branches), (0, 1, 0))
    return signal_model(channels, front_end, body)


def random_signal_head_model(seed, head, soma="vote", **sizes):
    """`head` is one of `HEADS`."""
    model = random_signal_model(seed, soma, **sizes)
    body = model.soma
    if soma == "luts":
        body = replace(body, classes=2, weights=((1, 0), (0, 1), (0, 2), (2, 0), (0, 1), (1, 0)), biases=(0, 0))
    elif soma == "priority":
        body = Priority(tuple(replace(rule, label=rule.label % 2) for rule in body.branches), 1)
    else:
        body = Vote(tuple(replace(ballot, weights=ballot.weights[:2]) for ballot in body.branches), (0, 1))
    return with_head(replace(model, classes=model.classes[:2], soma=body), head, seed)


def signal_model(channels, front_end, body, classes=3):
    return Model(
        label="class",
        classes=tuple(f"c{i}" for i in range(classes)),
        features=tuple(channel.column for channel in channels),
        inputs=tuple(channel for channel in channels if channel.column in front_end.channels),
        front_end=front_end,
        soma=body,
    )
