"""The model is the circuit: its inputs, a body of logic, and a head that gives the answer."""

from dnm2hw.model.alarm import DETECTOR_CLASSES, Alarm, AlarmHead, Detector, DetectorHead, OperatingPoint
from dnm2hw.model.body import Body
from dnm2hw.model.evidence import Errors, Evidence, Support
from dnm2hw.model.file import check_replaceable, dumps, load, save
from dnm2hw.model.front_end import FrontEnd
from dnm2hw.model.head import ClassHead, Fence, Head
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput, Values
from dnm2hw.model.luts import Lut, LutNetwork
from dnm2hw.model.model import CurvePoint, Model, NeuronRecord, Origin, Task, Training, annotate
from dnm2hw.model.number_bits import NumberBit
from dnm2hw.model.priority import Priority, Rule
from dnm2hw.model.publish import published
from dnm2hw.model.rules import Branch, RuleBody
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Missing, NotIn, Present, Synapse
from dnm2hw.model.tally import Tally
from dnm2hw.model.value import Regression, ValueHead
from dnm2hw.model.vote import Ballot, Soma, Vote

__all__ = [
    "DETECTOR_CLASSES",
    "Alarm",
    "AlarmHead",
    "AtLeast",
    "Ballot",
    "Below",
    "Body",
    "Branch",
    "CategoryInput",
    "ClassHead",
    "CurvePoint",
    "Dendrite",
    "Detector",
    "DetectorHead",
    "Errors",
    "Evidence",
    "Fence",
    "Format",
    "FrontEnd",
    "Head",
    "In",
    "Input",
    "Lut",
    "LutNetwork",
    "Missing",
    "Model",
    "NeuronRecord",
    "NotIn",
    "NumberBit",
    "NumberInput",
    "OperatingPoint",
    "Origin",
    "Present",
    "Priority",
    "Regression",
    "Rule",
    "RuleBody",
    "Soma",
    "Support",
    "Synapse",
    "Tally",
    "Task",
    "Training",
    "ValueHead",
    "Values",
    "Vote",
    "annotate",
    "check_replaceable",
    "dumps",
    "load",
    "published",
    "save",
]
