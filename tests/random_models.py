"""Random models and rows for property tests. Everything follows from the seed."""

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import (
    DETECTOR_CLASSES,
    Alarm,
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    Detector,
    Format,
    In,
    Lut,
    LutNetwork,
    Model,
    NotIn,
    NumberBit,
    NumberInput,
    OperatingPoint,
    Priority,
    Regression,
    Rule,
    Vote,
)
from dnm2hw.model.synapse import comparator


def random_input(rng, name):
    if rng.random() < 0.25:
        return CategoryInput(name, tuple(f"k{i}" for i in range(rng.integers(1, 7))))
    return NumberInput(
        name, Format(int(rng.integers(1, 11)), bool(rng.integers(2)), 2.0 ** int(rng.integers(-3, 2))), 0.0
    )


def random_synapse(rng, inputs):
    port = inputs[rng.integers(len(inputs))]
    if isinstance(port, CategoryInput):
        chosen = rng.choice(port.categories, rng.integers(1, len(port.categories) + 1), replace=False)
        return (In, NotIn)[rng.integers(2)](port.column, tuple(sorted(chosen.tolist())))
    code = int(rng.integers(port.format.least + 1, port.format.most + 1))
    return (AtLeast, Below)[rng.integers(2)](port.column, code * port.format.step)


def random_model(seed, soma="priority", *, dendrites=6, classes=3, columns=5, synapses=(1, 4)):
    rng = np.random.default_rng(seed)
    inputs = tuple(random_input(rng, f"x{i}") for i in range(columns))
    branches = []
    for _ in range(dendrites):
        if not branches or rng.random() < 0.6:
            branches.append([])
        branches[-1].append(
            tuple(random_synapse(rng, inputs) for _ in range(rng.integers(synapses[0], synapses[1] + 1)))
        )

    def weights():
        voted = (np.arange(classes) == rng.integers(classes)) | (rng.random(classes) < 0.1)
        return tuple((voted * rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], classes)).tolist())

    if soma == "priority":
        joined = Priority(
            tuple(Rule(int(rng.integers(classes)), tuple(b)) for b in branches), int(rng.integers(classes))
        )
    else:
        joined = Vote(
            tuple(Ballot(weights(), tuple(b)) for b in branches), tuple(rng.integers(-3, 4, classes).tolist())
        )
    return _model(inputs, joined, classes)


def _model(inputs, soma, classes):
    return Model(
        label="class",
        classes=tuple(f"c{i}" for i in range(classes)),
        features=tuple(port.column for port in inputs),
        inputs=inputs,
        soma=soma,
    )


def random_lut_model(seed, *, luts=20, lut_inputs=4, classes=3, columns=5, ballots=0, narrowed=False):
    """With `ballots` it votes. `narrowed` gives the network coarser and shorter formats than the ports have."""
    rng = np.random.default_rng(seed)
    inputs = tuple(random_input(rng, f"x{i}") for i in range(columns))
    formats, reads = {}, []
    for port in inputs:
        if isinstance(port, CategoryInput):
            reads += dict.fromkeys(comparator(random_synapse(rng, [port]))[0] for _ in range(3))
            continue
        width, signed, step = port.format.width, port.format.signed, port.format.step
        if narrowed and width > 3:
            dropped = int(rng.integers(2))
            width, signed = width - dropped - int(rng.integers(1, 3)), signed and bool(rng.integers(2))
            step *= 2**dropped
        formats[port.column] = Format(width, signed, step)
        reads += [NumberBit(port.column, place) for place in range(width)]
    network = []
    unread = []
    for signal in range(len(reads), len(reads) + luts):
        sources = rng.integers(signal, size=lut_inputs if rng.random() < 0.8 else rng.integers(lut_inputs)).tolist()
        if sources and len(unread) > max(ballots, 4):
            sources[0] = unread[0]
        unread = [*(earlier for earlier in unread if earlier not in sources), signal]
        network.append(Lut.of(sources, int.from_bytes(rng.bytes(8)) % (1 << (1 << len(sources)))))
    outputs = np.resize(
        [*unread[::-1], *rng.integers(len(reads) + luts, size=50)], ballots or (classes - 1).bit_length()
    )
    weights = np.eye(classes, dtype=int)[np.arange(ballots) % classes] * rng.choice([-2, -2, -1, 1, 2, 2], (ballots, 1))
    soma = LutNetwork(
        lut_inputs=lut_inputs,
        formats=formats,
        reads=tuple(reads),
        luts=tuple(network),
        outputs=tuple(outputs.tolist()),
        classes=classes,
        weights=tuple(map(tuple, weights.tolist())),
        biases=tuple((rng.integers(-2, 3, classes) - weights.sum(axis=0) // 2).tolist()) if ballots else (),
    )
    return _model(inputs, soma, classes)


def random_values(model, rows, seed=0):
    rng = np.random.default_rng(seed)
    return {
        port.column: port.decode(rng.integers(port.format.least, port.format.most + 1, rows)) for port in model.inputs
    }


HEADS = ("alarm", "detector", "regression")


def with_head(model, head, seed=0):
    """Any random model as one of the `HEADS`. An alarm or a detector needs two classes, and a regression a vote."""
    rng = np.random.default_rng(seed)
    if head == "regression":
        return replace(
            model, classes=(), task=Regression(2.0 ** int(rng.integers(-4, 3))), soma=_summed(rng, model.soma)
        )
    settings = tuple(OperatingPoint(at, (3 - at) / 100, (4 - at) / 100, (5 - at) / 10) for at in range(-2, 4))
    if head == "alarm":
        return replace(model, task=Alarm(int(rng.integers(2)), 0.05, settings, 1000, 100))
    fences = tuple(fence for port in model.body_inputs for fence in _random_fences(rng, port))
    return replace(model, classes=DETECTOR_CLASSES, task=Detector(1, 0.05, settings, 1000, 0, fences=fences))


def _summed(rng, soma):
    weights = [(int(weight),) for weight in rng.integers(-20, 21, len(soma.tally.weights))]
    biases = (int(rng.choice([0, 3, -7, 200, -200, 10**9, -(2**52)])),)
    if isinstance(soma, LutNetwork):
        return replace(soma, classes=0, weights=tuple(weights), biases=biases)
    return Vote(
        tuple(Ballot(*pair) for pair in zip(weights, (b.dendrites for b in soma.branches), strict=True)), biases
    )


def _random_fences(rng, port):
    """They hold on few codes, so that the body still decides most rows."""
    if isinstance(port, CategoryInput):
        return [NotIn(port.column, port.categories)] if len(port.categories) in (3, 6) else []
    least, most, step = port.format.least, port.format.most, port.format.step
    low, high = rng.integers(max(1, (most - least) // 16), size=2).tolist()
    fences = Below(port.column, (least + 1 + low) * step), AtLeast(port.column, (most - high) * step)
    return [fence for fence in fences if port.format.width > 2 and rng.random() < 0.7]


def random_head_model(seed, head, body="vote", **sizes):
    """`body` is vote or luts or, except for a regression, priority or label luts."""
    if body.endswith("luts"):
        model = random_lut_model(seed, classes=2, **{"ballots": 7 * (body == "luts"), "narrowed": True} | sizes)
    else:
        model = random_model(seed, body, classes=2, **sizes)
    return with_head(model, head, seed)


# Each head with each body that it can have.
HEADS_AND_BODIES = [
    (head, body)
    for head in HEADS
    for body in ("vote", "luts", "priority", "label luts")[: 2 if head == "regression" else 4]
]
