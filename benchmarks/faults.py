"""Faults to plant: a model that is wrong in one small way, whose Verilog takes the place of the right one."""

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import AtLeast, Below, In, Lut, Model, NotIn, Priority, Synapse

KINDS = ("threshold", "flip", "drop", "weight")
LUT_KINDS = ("entry", "wire")
_OPPOSITES = {AtLeast: Below, Below: AtLeast, In: NotIn, NotIn: In}


def with_fault(model: Model, kind: str, rng: np.random.Generator) -> Model:
    """A threshold moved by one, a flipped test, a dropped dendrite, or a weight (a rule's class) changed by one."""
    branches = list(model.soma.branches)
    at = rng.integers(len(branches))
    branch, dendrites = branches[at], list(branches[at].dendrites)
    which = rng.integers(len(dendrites))
    if kind == "weight" and isinstance(model.soma, Priority):
        branch = replace(branch, label=(branch.label + 1) % len(model.classes))
    elif kind == "weight":
        weights = np.array(branch.weights)
        weights[rng.choice(np.flatnonzero(weights))] += rng.choice([-1, 1])
        branch = replace(branch, weights=tuple(weights.tolist()))
    elif kind == "drop":
        del dendrites[which]
    else:
        synapses = list(dendrites[which])
        place = rng.integers(len(synapses))
        synapses[place] = _moved(model, synapses[place], rng) if kind == "threshold" else _flipped(synapses[place])
        dendrites[which] = tuple(synapses)
    branches[at] = replace(branch, dendrites=tuple(dendrites))
    return replace(model, soma=replace(model.soma, branches=tuple(branches)))


def with_lut_fault(model: Model, kind: str, rng: np.random.Generator) -> Model:
    """In one LUT of a network, a flipped entry of its table, or an input that comes from another signal."""
    network = model.soma
    luts = list(network.luts)
    at = rng.choice([at for at, lut in enumerate(luts) if lut.inputs])
    inputs, table = list(luts[at].inputs), luts[at].bits
    if kind == "entry":
        table ^= 1 << int(rng.integers(1 << len(inputs)))
    else:
        place = rng.integers(len(inputs))
        inputs[place] = int(rng.choice(np.delete(np.arange(len(network.reads) + at), inputs[place])))
    luts[at] = Lut.of(inputs, table)
    return replace(model, soma=replace(network, luts=tuple(luts)))


def _flipped(synapse: Synapse) -> Synapse:
    operand = synapse.threshold if isinstance(synapse, AtLeast | Below) else synapse.categories
    return _OPPOSITES[type(synapse)](synapse.column, operand)


def _moved(model: Model, synapse: Synapse, rng: np.random.Generator) -> Synapse:
    port = next(port for port in model.inputs if port.column == synapse.column)
    if isinstance(synapse, AtLeast | Below):
        return replace(synapse, threshold=synapse.threshold + port.format.step * int(rng.choice([-1, 1])))
    return replace(synapse, categories=tuple(sorted(set(synapse.categories) ^ {str(rng.choice(port.categories))})))
