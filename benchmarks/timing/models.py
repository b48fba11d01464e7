"""Random models of each kind, so that their size does not hang on what training finds."""

import numpy as np
from msgspec.structs import replace
from timing.tables import classes, numbers, windows
from xgboost import XGBClassifier

from dnm2hw import import_model, table_from
from dnm2hw.model import (
    DETECTOR_CLASSES,
    AtLeast,
    Ballot,
    Below,
    Detector,
    Format,
    FrontEnd,
    Lut,
    LutNetwork,
    Model,
    NumberBit,
    NumberInput,
    OperatingPoint,
    Regression,
    Vote,
    annotate,
)
from dnm2hw.model.front_end import Condition, Count, Level, Peak, Span, Sum, Trace

FORMAT = Format.parse("s6.2")


def vote(size):
    """Each rule has three tests, and one vote for one class."""
    frame = classes(size)
    return _model(frame, _vote(_ports(frame), _one_vote_each(size.rules, size.classes)))


def regression(size):
    """Each rule has a random weight of 12 bits."""
    frame, weights = numbers(size), np.random.default_rng(0).integers(-2048, 2048, (size.rules, 1))
    return _model(frame, _vote(_ports(frame), weights), classes=(), task=Regression(2**-10))


def detector(size):
    """A vote, and two fences on each column."""
    frame = classes(size)
    fences = tuple(fence for name in frame.columns[:-1] for fence in (Below(name, -7.0), AtLeast(name, 7.0)))
    task = Detector(1, 0.05, (OperatingPoint(1, 0.01, 0.02, None),), size.rows, 0, fences=fences)
    return _model(frame, _vote(_ports(frame), _one_vote_each(size.rules, 2)), classes=DETECTOR_CLASSES, task=task)


def network(size):
    """Each output is a LUT that reads three others. Those read bits of the columns."""
    frame, rng = classes(size), np.random.default_rng(0)
    reads = tuple(NumberBit(name, place) for name in frame.columns[:-1] for place in range(FORMAT.width))
    luts, outputs = [], []
    while (signal := len(reads) + len(luts)) < len(reads) + size.luts:
        wires = [rng.choice(len(reads), 4, replace=False).tolist() for _ in range(3)]
        wires.append([signal, signal + 1, signal + 2, int(rng.integers(signal))])
        luts += [Lut.of(inputs, int(rng.integers(1 << 16))) for inputs in wires]
        outputs.append(signal + 3)
    body = LutNetwork(
        lut_inputs=4,
        formats=dict.fromkeys(frame.columns[:-1], FORMAT),
        reads=reads,
        luts=tuple(luts),
        outputs=tuple(outputs),
        classes=size.classes,
        weights=tuple(map(tuple, _one_vote_each(len(outputs), size.classes).tolist())),
        biases=(0,) * size.classes,
    )
    return _model(frame, body.simplified())


def signal(size):
    """A count of crossings, a sum and a peak on each channel, and a vote on those."""
    table, span, features = table_from(*windows(size)), Span(0, size.window), []
    ports = tuple(NumberInput(name, Format.parse("s16"), 0.0) for name in table.features)
    for port in ports:
        trace = Trace(Level(port.column, shift=7, bits=4, least=-8))
        crossing = Condition(trace, 0), Condition(trace, 0, below=True, ago=2)
        features += [
            Count(name=f"count({port.column})", span=span, conditions=crossing),
            Sum(name=f"sum({port.column})", span=span, trace=replace(trace, magnitude=True)),
            Peak(name=f"max({port.column})", span=span, trace=trace),
        ]
    front_end = FrontEnd(size.window, tuple(features))
    rules = 2 * len(features)
    body = _vote(front_end.columns(ports), _one_vote_each(rules, size.classes))
    return _model(table.features.assign(label=table.labels), body, inputs=ports, front_end=front_end)


def boosted(size):
    frame = classes(size)
    return XGBClassifier(n_estimators=size.trees, max_depth=3, n_jobs=1).fit(frame.iloc[:, :-1], frame.label)


def imported(size):
    return import_model(boosted(size), classes(size), formats={"*": "s12.6"}, leaf_bits=4)


def _ports(frame):
    return [NumberInput(name, FORMAT, 0.0) for name in frame.columns[:-1]]


def _one_vote_each(count, classes):
    return np.eye(classes, dtype=int)[np.arange(count) % classes]


def _vote(ports, weights):
    rng = np.random.default_rng(0)

    def test(port):
        code = int(rng.integers(port.format.least // 4, port.format.most // 4)) + 1
        return (AtLeast, Below)[rng.integers(2)](port.column, code * port.format.step)

    def rule():
        return tuple(test(ports[at]) for at in rng.choice(len(ports), 3, replace=False))

    return Vote(tuple(Ballot(tuple(row), (rule(),)) for row in weights.tolist()), (0,) * weights.shape[1])


def _model(frame, body, **fields):
    usual = {"classes": tuple(map(str, range(len(body.biases)))), "inputs": _ports(frame)}
    model = Model(label="label", features=tuple(frame.columns[:-1]), soma=body, **usual | fields)
    read = model.front_end.channels if model.front_end else model.columns_read
    model = replace(model, inputs=tuple(port for port in model.inputs if port.column in read))
    return annotate(model, frame, frame.label.to_numpy())
