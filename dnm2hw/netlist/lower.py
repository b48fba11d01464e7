"""From a model to its gates."""

from dataclasses import dataclass
from functools import cached_property

from dnm2hw.model import AlarmHead, Model
from dnm2hw.model.validate import validate
from dnm2hw.netlist.bodies import lower_body
from dnm2hw.netlist.columns import port_columns
from dnm2hw.netlist.features import feature_columns
from dnm2hw.netlist.front_end import FrontEndNetlist
from dnm2hw.netlist.gates import Gate, Gates, Pin, Section, Word
from dnm2hw.netlist.heads import Context, lower_head
from dnm2hw.netlist.ports import Port, PortWidths, input_ports, output_ports, threshold_input, widened


@dataclass(frozen=True)
class Netlist:
    """A model as combinational logic between its ports. With a `front_end`, the gates read that one's registers."""

    gates: Gates
    inputs: list[Port]
    outputs: dict[Port, Word]  # the label or the value, and then any scores
    front_end: FrontEndNetlist | None = None
    threshold: Port | None = None  # an input beside the `inputs`, which moves an alarm's threshold
    default_threshold: int = 0  # what it must carry for the answers of the model

    @property
    def ports(self) -> list[Port]:
        """The inputs, any threshold, and the outputs."""
        return [*self.inputs, *filter(None, [self.threshold]), *self.outputs]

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
        return {offsets[pin.port] + pin.position for pin in self.pins if pin.port in offsets}

    @property
    def gate_count(self) -> int:
        """How many two-input gates matter."""
        nodes = [self.gates.nodes[index] for index in self.live] + (self.front_end.live if self.front_end else [])
        return sum(isinstance(node, Gate) for node in nodes)


def lower(model: Model, *, scores: bool = False, saturate: PortWidths = None, threshold_port: bool = False) -> Netlist:
    """The gates of `model`. `scores` adds an output for each class, and `saturate` sets the number ports' formats.

    `threshold_port` makes an alarm's threshold an input.
    """
    validate(model)  # in a model built by hand, a threshold off its port's grid would be rounded
    gates = Gates()
    outside = widened(model, saturate)
    inputs = input_ports(outside)
    outputs = output_ports(model, scores=scores)
    threshold = threshold_input(outside) if threshold_port else None
    features = feature_columns(gates, model) if model.front_end else None
    columns = port_columns(gates, inputs, model.inputs, outside.inputs) if features is None else features
    body_bits = lower_body(model.soma, gates, columns, outputs[0].width)
    words = lower_head(model.head, Context(gates, columns, model.soma, body_bits, outputs, threshold))
    front_end = None
    if features is not None:
        nodes = gates.cone(bit for word in (*words, *gates.names.values()) for bit in word)
        read = {pin.port for index in nodes if isinstance(pin := gates.nodes[index], Pin)}
        front_end = FrontEndNetlist(outside, inputs, features.values(), read)
    default = model.head.threshold if isinstance(model.head, AlarmHead) else 0
    return Netlist(gates, inputs, dict(zip(outputs, words, strict=True)), front_end, threshold, default)
