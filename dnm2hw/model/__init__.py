"""The model is the circuit: its inputs, a body of logic, and a head that gives the answer."""

from dnm2hw.model.body import Body
from dnm2hw.model.evidence import Evidence, Support
from dnm2hw.model.file import check_replaceable, dumps, load, save
from dnm2hw.model.front_end import FrontEnd
from dnm2hw.model.head import ClassHead, Head
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput, Values
from dnm2hw.model.luts import Lut, LutNetwork
from dnm2hw.model.model import CurvePoint, Model, NeuronRecord, Origin, Training, annotate
from dnm2hw.model.number_bits import NumberBit
from dnm2hw.model.priority import Priority, Rule
from dnm2hw.model.publish import published
from dnm2hw.model.rules import Branch, RuleBody
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, NotIn, Synapse
from dnm2hw.model.tally import Tally
from dnm2hw.model.vote import Ballot, Soma, Vote

__all__ = [
    "AtLeast",
    "Ballot",
    "Below",
    "Body",
    "Branch",
    "CategoryInput",
    "ClassHead",
    "CurvePoint",
    "Dendrite",
    "Evidence",
    "Format",
    "FrontEnd",
    "Head",
    "In",
    "Input",
    "Lut",
    "LutNetwork",
    "Model",
    "NeuronRecord",
    "NotIn",
    "NumberBit",
    "NumberInput",
    "Origin",
    "Priority",
    "Rule",
    "RuleBody",
    "Soma",
    "Support",
    "Synapse",
    "Tally",
    "Training",
    "Values",
    "Vote",
    "annotate",
    "check_replaceable",
    "dumps",
    "load",
    "published",
    "save",
]
