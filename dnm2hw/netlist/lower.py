"""From a model to its gates."""

from dataclasses import dataclass
from functools import cached_property

from dnm2hw.model import Model, Tally
from dnm2hw.model.validate import validate
from dnm2hw.netlist.bodies import lower_body
from dnm2hw.netlist.columns import port_columns
from dnm2hw.netlist.features import feature_columns
from dnm2hw.netlist.front_end import FrontEndNetlist
from dnm2hw.netlist.gates import Gate, Gates, Pin, Section, Word
from dnm2hw.netlist.ports import Bus, Port, input_ports, output_ports, widened
from dnm2hw.netlist.vote import elect


@dataclass(frozen=True)
class Netlist:
    """A model as combinational logic between its ports. With a `front_end`, the gates read that one's registers."""

    gates: Gates
    inputs: list[Port]
    outputs: dict[Port, Word]  # the label, and then any scores
    front_end: FrontEndNetlist | None = None

    @property
    def sections(self) -> dict[str, Section]:
        """The part of the circuit that each named wire, and each output port, belongs to."""
        return self.gates.sections | {port.name: "soma" for port in self.outputs}

    @cached_property
    def live(self) -> list[int]:
        """The nodes that an output depends on, operands first."""
        return self.gates.cone(bit for word in self.outputs.values() for bit in word)

    @property
    def pins(self) -> list[Pin]:
        """The input bits that matter."""
        return [node for index in self.live if isinstance(node := self.gates.nodes[index], Pin)]

    @property
    def beat_bits(self) -> set[int]:
        """The bits that matter of a beat that carries the inputs."""
        if self.front_end:
            return self.front_end.sample_bits
        offsets = {port.name: port.offset for port in self.inputs}
        return {offsets[pin.port] + pin.position for pin in self.pins}

    @property
    def gate_count(self) -> int:
        """How many two-input gates matter."""
        nodes = [self.gates.nodes[index] for index in self.live] + (self.front_end.live if self.front_end else [])
        return sum(isinstance(node, Gate) for node in nodes)


def lower(model: Model, *, scores: bool = False, saturate: Bus = None) -> Netlist:
    """The gates of `model`. `scores` adds an output for each class, and `saturate` sets the number ports' formats."""
    validate(model)  # in a model built by hand, a threshold off its port's grid would be rounded
    gates = Gates()
    outside = widened(model, saturate)
    inputs = input_ports(outside)
    outputs = output_ports(model, scores=scores)
    features = feature_columns(gates, model) if model.front_end else None
    columns = port_columns(gates, inputs, model.inputs, outside.inputs) if features is None else features
    body_bits = lower_body(model.soma, gates, columns, outputs[0].width)
    words = _class_head(gates, model.soma.tally, body_bits, outputs)
    front_end = None
    if features is not None:
        nodes = gates.cone(bit for word in (*words, *gates.names.values()) for bit in word)
        read = {pin.port for index in nodes if isinstance(pin := gates.nodes[index], Pin)}
        front_end = FrontEndNetlist(outside, inputs, features.values(), read)
    return Netlist(gates, inputs, dict(zip(outputs, words, strict=True)), front_end)


def _class_head(gates: Gates, tally: Tally | None, body_bits: Word, outputs: list[Port]) -> list[Word]:
    """A word for each of the `outputs`."""
    if not tally:
        return [body_bits]
    label, *scores = outputs
    return elect(gates, tally, body_bits, label.width, scores[0].width if scores else None)
