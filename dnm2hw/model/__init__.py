"""The model is the circuit: synapses, dendrites, a soma, and the formats of its inputs."""

from dnm2hw.model.evidence import Evidence, Support
from dnm2hw.model.file import check_replaceable, dumps, load, save
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput, Values
from dnm2hw.model.model import CurvePoint, Model, NeuronRecord, Training, annotate
from dnm2hw.model.publish import published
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
    "Evidence",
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
    "Support",
    "Synapse",
    "Training",
    "Values",
    "Vote",
    "annotate",
    "check_replaceable",
    "dumps",
    "load",
    "published",
    "save",
    "simplify",
]
