"""Mapping rules to LUTs with ABC, which gives the search for a LUT network its start."""

import json
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Any

from dnm2hw import tools
from dnm2hw.model import CategoryInput, In, Lut, LutNetwork, Model, NumberBit, NumberInput
from dnm2hw.model.luts import Read
from dnm2hw.model.synapse import comparator
from dnm2hw.netlist import comparators
from dnm2hw.netlist.bodies import lower_body
from dnm2hw.netlist.columns import port_columns
from dnm2hw.netlist.gates import Bit, Gate, Gates, node_of
from dnm2hw.netlist.ports import input_ports, output_ports


def map_to_luts(models: Sequence[Model], lut_inputs: int) -> list[LutNetwork]:
    """The bodies of these rule models, as networks that give the same answers. It takes one run of Yosys."""
    bodies = list(map(_Body, models))
    verilog = "".join(body.verilog(f"body_{number}") for number, body in enumerate(bodies))
    with tools.scratch() as folder:
        script = f"simplemap; opt_clean; abc -lut {lut_inputs}; opt_clean; write_json design.json"
        tools.yosys_on(verilog.encode(), script, folder, "mapping the rules to LUTs")
        modules = json.loads((folder / "design.json").read_bytes())["modules"]
    return [body.network(modules[f"body_{number}"], lut_inputs) for number, body in enumerate(bodies)]


class _Body:
    """A body's gates, from the bits of its narrow ports and its tests of categories, up to the head."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.gates = Gates()
        columns = port_columns(self.gates, input_ports(model), model.inputs, model.inputs)
        self.outputs = lower_body(model.soma, self.gates, columns, output_ports(model)[0].width)
        self.reads: dict[Read, Bit] = {}
        for port in model.inputs:
            if isinstance(port, NumberInput):
                self.reads |= {NumberBit(port.column, at): bit for at, bit in enumerate(columns[port.column].word)}
        for test, _ in map(comparator, model.soma.synapses):
            if isinstance(test, In) and isinstance(port := columns[test.column].input, CategoryInput):
                self.reads[test] = comparators.member(self.gates, columns[test.column].word, test.codes(port))

    def verilog(self, name: str) -> str:
        """A module from `reads` to `outputs`. Each has a spare bit, since no port may be empty."""

        def wire(bit: Bit) -> str:
            return f"{'~' * (bit & 1)}n{node_of(bit)}" if node_of(bit) else f"1'b{bit}"

        drivers = {node_of(bit): f"{'~' * (bit & 1)}reads[{at}]" for at, bit in enumerate(self.reads.values())}
        lines = [f"module {name}(input [{len(self.reads)}:0] reads, output [{len(self.outputs)}:0] outputs);"]
        for index in self.gates.cone(self.outputs):
            if index not in drivers and isinstance(gate := self.gates.nodes[index], Gate):
                drivers[index] = f"{wire(gate.left)} {gate.operator} {wire(gate.right)}"
            lines.append(f"wire n{index} = {drivers.get(index, 0)};")  # a category's pins lie behind its tests
        lines += [f"assign outputs[{at}] = {wire(bit)};" for at, bit in enumerate(self.outputs)]
        return "\n".join([*lines, "endmodule\n"])

    def network(self, module: dict[str, Any], lut_inputs: int) -> LutNetwork:
        """From that module, once it is mapped, in Yosys's JSON form."""
        sources: dict[int | str, list[int | str]] = {"0": [], "1": []}
        tables = {net: int(net) for net in sources}
        for cell in module["cells"].values():
            (net,) = cell["connections"]["Y"]
            sources[net], tables[net] = cell["connections"]["A"], int(cell["parameters"]["LUT"], 2)
        made = [net for net in TopologicalSorter(sources).static_order() if net in sources]
        signals = {net: at for at, net in enumerate([*module["ports"]["reads"]["bits"][:-1], *made])}
        tally = self.model.soma.tally
        return LutNetwork(
            lut_inputs=lut_inputs,
            formats={port.column: port.format for port in self.model.inputs if isinstance(port, NumberInput)},
            reads=tuple(self.reads),
            luts=tuple(Lut.of((signals[source] for source in sources[net]), tables[net]) for net in made),
            outputs=tuple(signals[net] for net in module["ports"]["outputs"]["bits"][:-1]),
            classes=len(self.model.classes),
            weights=tally.weights if tally else (),
            biases=tally.biases if tally else (),
        ).simplified()
