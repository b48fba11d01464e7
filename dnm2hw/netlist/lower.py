"""From a model to its gates."""

from dataclasses import dataclass
from functools import cached_property

from dnm2hw.model import AtLeast, Below, CategoryInput, Model, Priority, Synapse
from dnm2hw.model.soma import synapses_of
from dnm2hw.model.synapse import comparator
from dnm2hw.model.validate import validate
from dnm2hw.netlist import comparators
from dnm2hw.netlist.gates import Bit, Gate, Gates, Pin, Word, invert
from dnm2hw.netlist.ports import Bus, Port, input_ports, output_ports, widened
from dnm2hw.netlist.priority import first_to_fire
from dnm2hw.netlist.vote import elect


@dataclass(frozen=True)
class Netlist:
    gates: Gates
    inputs: list[Port]
    outputs: dict[Port, Word]  # the label, and then any scores

    @cached_property
    def live(self) -> list[int]:
        """The nodes that an output depends on, operands first."""
        return self.gates.cone(bit for word in self.outputs.values() for bit in word)

    @property
    def pins(self) -> list[Pin]:
        """The input bits that matter."""
        return [node for index in self.live if isinstance(node := self.gates.nodes[index], Pin)]

    @property
    def gate_count(self) -> int:
        return sum(isinstance(self.gates.nodes[index], Gate) for index in self.live)


def lower(model: Model, *, scores: bool = False, saturate: Bus = None) -> Netlist:
    validate(model)  # in a model built by hand, a threshold off its port's grid would be rounded
    gates, outside = Gates(), widened(model, saturate)
    inputs, outputs = input_ports(outside), output_ports(model, scores=scores)
    fired = _branches(gates, model, _Synapses(gates, model, outside, inputs))
    if isinstance(model.soma, Priority):
        words = [first_to_fire(gates, model.soma, fired, outputs[0].width)]
    else:
        words = elect(gates, model.soma, fired, outputs[0].width, outputs[1].width if scores else None)
    return Netlist(gates, inputs, dict(zip(outputs, words, strict=True)))


class _Synapses:
    """The comparators, each made once and named after its port and its code."""

    def __init__(self, gates: Gates, model: Model, outside: Model, ports: list[Port]) -> None:
        self.gates = gates
        self.inputs = {each.column: (each, port) for each, port in zip(outside.inputs, ports, strict=True)}
        # For each port that is wider than the model needs, the bits that its thresholds take.
        pairs = zip(model.inputs, outside.inputs, strict=True)
        self.spans = {inner.column: 0 for inner, outer in pairs if inner.format != outer.format}
        for synapse in synapses_of(model.soma):
            if isinstance(synapse, AtLeast | Below) and synapse.column in self.spans:
                code = self._code(synapse)
                self.spans[synapse.column] = max(self.spans[synapse.column], max(code, ~code).bit_length())
        self.made: dict[Synapse, Bit] = {}

    def __getitem__(self, synapse: Synapse) -> Bit:
        test, inverted = comparator(synapse)
        if test not in self.made:
            each, port = self.inputs[test.column]
            word = self.gates.port(port.name, port.width)
            if isinstance(test, AtLeast):
                code = self._code(test)
                name = f"ge_{code}".replace("-", "minus_")
                if test.column in self.spans:
                    bit = comparators.at_least_saturating(self.gates, word, port.signed, code, self.spans[test.column])
                else:
                    bit = comparators.at_least(self.gates, word, each.format, code)
            else:
                assert isinstance(each, CategoryInput)
                codes = {code for code, category in enumerate(each.categories) if category in test.categories}
                listed = "_".join(map(str, sorted(codes))) if len(codes) <= 8 else f"set{len(self.made)}"
                name, bit = f"in_{listed}", comparators.member(self.gates, word, codes)
            (self.made[test],) = self.gates.name(f"{port.name}_{name}", [bit])
        return invert(self.made[test], inverted)

    def _code(self, synapse: AtLeast | Below) -> int:
        return round(synapse.threshold / self.inputs[synapse.column][0].format.step)


def _branches(gates: Gates, model: Model, synapses: _Synapses) -> list[Bit]:
    """Dendrites and branches count from 1, as in the rules."""
    fired: list[Bit] = []
    number = 0
    for branch in model.soma.branches:
        dendrites: list[Bit] = []
        for dendrite in branch.dendrites:
            number += 1
            dendrites += gates.name(f"dendrite_{number}", [gates.all(synapses[synapse] for synapse in dendrite)])
        fired += gates.name(f"branch_{len(fired) + 1}", [gates.any(dendrites)])
    return fired
