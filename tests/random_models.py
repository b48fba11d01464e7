"""Random models and rows for property tests. Everything follows from the seed."""

import numpy as np

from dnm2hw.model import (
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    Format,
    In,
    Lut,
    LutNetwork,
    Model,
    NotIn,
    NumberBit,
    NumberInput,
    Priority,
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
