"""Random models and rows for property tests. Everything follows from the seed."""

import numpy as np

from dnm2hw.model import (
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    Format,
    In,
    Model,
    NotIn,
    NumberInput,
    Priority,
    Rule,
    Vote,
)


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
    return Model(
        label="class",
        classes=tuple(f"c{i}" for i in range(classes)),
        features=tuple(port.column for port in inputs),
        inputs=inputs,
        soma=joined,
    )


def random_values(model, rows, seed=0):
    rng = np.random.default_rng(seed)
    return {
        port.column: port.decode(rng.integers(port.format.least, port.format.most + 1, rows)) for port in model.inputs
    }
