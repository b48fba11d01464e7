"""A netlist as Amaranth statements, with registers wherever a wire passes from one stage to the next."""

import operator
from collections import Counter
from collections.abc import Mapping

from amaranth.hdl import Cat, Const, Module, Signal, Value

from dnm2hw.gateware.luts import LutCell
from dnm2hw.netlist import Netlist
from dnm2hw.netlist.gates import Bit, Gate, KeptLut, Pin, invert, node_of
from dnm2hw.netlist.pipeline import schedule


def add_datapath(
    m: Module, netlist: Netlist, inputs: Mapping[str, Value], *, stages: int = 0, advance: Value | int = 1
) -> list[Value]:
    """The netlist's outputs, `stages` clocks after its `inputs`. Only clocks on which `advance` is high count."""
    datapath = _Datapath(m, netlist, inputs, schedule(netlist, stages))
    outputs = [Cat(datapath.read(bit, stages) for bit in word) for word in netlist.outputs.values()]
    if stages:
        with m.If(advance):
            m.d.sync += [register.eq(source) for register, source in datapath.registers]
    return outputs


class _Datapath:
    """A gate gets a signal if it has a name, several readers or a register. Others stay inside their reader."""

    def __init__(self, m: Module, netlist: Netlist, inputs: Mapping[str, Value], stage_of: list[int]) -> None:
        self.gates = gates = netlist.gates
        self.stage_of = stage_of
        self.registers: list[tuple[Signal, Value]] = []
        self.wires: dict[int, tuple[str, Bit, list[Value]]] = {}  # a name, the polarity, and a value for each delay

        ends = [bit for word in (*gates.names.values(), *netlist.outputs.values()) for bit in word]
        nodes = gates.cone(ends)
        readers = Counter(operand for index in nodes for operand in gates.operands(index))
        readers.update(2 * [node_of(bit) for bit in ends])
        for index in nodes:
            readers.update(operand for operand in gates.operands(index) if stage_of[operand] != stage_of[index])

        names = self._names(netlist)
        for index in nodes:
            node = gates.nodes[index]
            if isinstance(node, Pin):
                self.wires[index] = f"{node.port}_{node.position}", 2 * index, [inputs[node.port][node.position]]
            elif isinstance(node, KeptLut):
                name, bit = names[index]
                signal = Signal(name=name)
                sources = [self.read(source, stage_of[index]) for source in node.inputs]
                m.submodules += LutCell(sources, node.table, signal)
                self.wires[index] = name, bit, [signal]
            elif readers[index] > 1:
                name, bit = names[index]
                signal = Signal(name=name)
                m.d.comb += signal.eq(self._expression(bit))
                self.wires[index] = name, bit, [signal]
        for name, word in gates.names.items():
            if len(word) != 1 or names.get(node_of(word[0])) != (name, word[0]):
                m.d.comb += Signal(len(word), name=name).eq(Cat(self.read(bit, stage_of[node_of(bit)]) for bit in word))

    def _names(self, netlist: Netlist) -> dict[int, tuple[str, Bit]]:
        """Each gate's name and polarity. One without a name is called after the first word that it serves."""
        names: dict[int, tuple[str, Bit]] = {}
        for name, word in [*self.gates.names.items(), *((port.name, word) for port, word in netlist.outputs.items())]:
            pending = list(word)
            while pending:
                bit = pending.pop()
                node = self.gates.nodes[node_of(bit)]
                if isinstance(node, Gate) and node_of(bit) not in names:
                    whole = self.gates.names.get(name) == (bit,)
                    is_or = node.operator == "&" and bool(node.left & node.right & 1)
                    names[node_of(bit)] = (name, bit) if whole else (f"{name}_n{node_of(bit)}", invert(bit & ~1, is_or))
                    pending += (node.left, node.right)
                elif isinstance(node, KeptLut) and node_of(bit) not in names:
                    whole = self.gates.names.get(name) == (bit & ~1,)
                    names[node_of(bit)] = name if whole else f"{name}_n{node_of(bit)}", bit & ~1
                    pending += node.inputs
        return names

    def read(self, bit: Bit, stage: int) -> Value:
        index = node_of(bit)
        if index == 0:
            return Const(bit, 1)
        if index not in self.wires:
            return self._expression(bit)
        name, polarity, delayed = self.wires[index]
        delay = stage - self.stage_of[index]
        while len(delayed) <= delay:
            register = Signal(name=f"{name}_q{len(delayed)}", reset_less=True)
            self.registers.append((register, delayed[-1]))
            delayed.append(register)
        return delayed[delay] if bit == polarity else ~delayed[delay]

    def _expression(self, bit: Bit) -> Value:
        """An inverted AND is written as an OR."""
        gate, inverted = self.gates.nodes[node_of(bit)], bool(bit & 1)
        assert isinstance(gate, Gate)
        if gate.operator == "^":
            join, operands = operator.xor, (gate.left, invert(gate.right, inverted))
        else:
            join = operator.or_ if inverted else operator.and_
            operands = invert(gate.left, inverted), invert(gate.right, inverted)
        return join(*(self.read(operand, self.stage_of[node_of(bit)]) for operand in operands))
