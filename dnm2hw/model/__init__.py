"""The model is the circuit: synapses, dendrites, a soma, and the formats of its inputs."""

from dnm2hw.model.file import dumps, load, save
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput, Values
from dnm2hw.model.model import CurvePoint, Model, NeuronRecord, Training
from dnm2hw.model.simplify import simplify
from dnm2hw.model.soma import Ballot, Priority, Rule, Soma, Vote
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, NotIn, Synapse

__all__ = [
    "AtLeast",
    "Ballot",
    "Below",
    "CategoryInput",
    "CurvePoint",
    "Dendrite",
    "Format",
    "In",
    "Input",
    "Model",
    "NeuronRecord",
    "NotIn",
    "NumberInput",
    "Priority",
    "Rule",
    "Soma",
    "Synapse",
    "Training",
    "Values",
    "Vote",
    "dumps",
    "load",
    "save",
    "simplify",
]
