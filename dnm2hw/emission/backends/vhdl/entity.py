"""A flat module as an entity and its architecture, laid out in the same sections as the Verilog.

The result of each cell has one signal, under its earliest name, and any later name is a copy. VHDL-93 cannot read an
output, so outputs are copies too.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter

import msgspec
from amaranth.lib import wiring
from msgspec import Struct

from dnm2hw.emission.backends.flatten import HELPER, OTHER_LOGIC, REGISTERS, Section, flattened
from dnm2hw.emission.backends.vhdl import cells
from dnm2hw.emission.backends.vhdl.cells import Cell
from dnm2hw.emission.backends.vhdl.words import Bit, Expression, Place, Word, joined, literal, type_of
from dnm2hw.emission.templates import render
from dnm2hw.emission.vhdl_names import Namespace, is_vhdl_name
from dnm2hw.gateware.luts import LutModule

_LINE = 120


class _Wire(Struct):
    bits: list[Bit]
    hide_name: int
    attributes: dict[str, str]


class _Module(Struct):
    cells: dict[str, Cell]
    netnames: dict[str, _Wire]


class _Netlist(Struct):
    modules: dict[str, _Module]


def entity_of(
    name: str,
    components: Mapping[str, wiring.Component],
    sections: Sequence[Section] = (),
    luts: LutModule | None = None,
    renamed: Mapping[str, str] | None = None,
) -> str:
    """The component of that `name`, which may instantiate the others. `renamed` has the VHDL names of ports."""
    written = flattened(components[name], name, sections, luts, "write_json")
    module = msgspec.json.decode(written, type=_Netlist).modules[name]
    return _Entity(name, module, components, sections, luts, renamed or {}).text()


class _Entity:
    def __init__(
        self,
        name: str,
        module: _Module,
        components: Mapping[str, wiring.Component],
        sections: Sequence[Section],
        luts: LutModule | None,
        renamed: Mapping[str, str],
    ) -> None:
        self.name, self.components, self.sections, self.renamed = name, components, sections, renamed
        self.cells = module.cells
        self.logic = cells.LOGIC | ({luts.name: cells.look_up} if luts else {})
        self.wires = {wire: net.bits for wire, net in module.netnames.items() if net.bits and not net.hide_name}
        self.flows = {port: member.flow for port, member in components[name].signature.members.items()}
        self.starts = {
            bit: level
            for net in module.netnames.values()
            for bit, level in zip(net.bits, net.attributes.get("init", "")[::-1], strict=False)
            if level != "x"
        }
        self.kept = [wire for section in sections for wire in section.wires if wire in self.wires]
        self.signals = {port: self._port_name(port) for port in self.flows}  # by wire
        self.instances = {label: cell for label, cell in self.cells.items() if cell.type in components}
        # GHDL names a wire after each output of an instance.
        outputs = [f"{label}_{port}" for label, cell in self.instances.items() for port in self._results(cell)]
        self.names = Namespace([*components, *self.signals.values(), *self.instances, *outputs])
        self.signals |= {wire: self.names.add(wire) for wire in self.kept if wire not in self.flows}

        self.places: dict[Bit, Place] = {}
        self.types: dict[str, str] = {}  # by signal, with any initial value
        self.statements: dict[str, list[str]] = {}  # by signal or label, the lines that drive it
        self.luts: list[str] = []

    def text(self) -> str:
        outputs = [port for port, flow in self.flows.items() if flow == wiring.Out]
        for port in self.flows.keys() - outputs:
            self._place(self.wires[port], Expression(self.signals[port], len(self.wires[port])))
        copies = [wire for wire in self.signals if wire in outputs or wire not in self.flows]
        inner = self._name_results(copies)
        self._write_logic(inner)
        for wire in copies:
            if (value := self._read(self.wires[wire])).text != self.signals[wire]:
                self._assign(self.signals[wire], value)
        for label, cell in self.instances.items():
            self._instantiate(label, cell)
        return self._laid_out()

    def _port_name(self, port: str) -> str:
        if not is_vhdl_name(name := self.renamed.get(port, port)):
            raise NotImplementedError(f"the port {port} has no name in VHDL")
        return name

    def _results(self, cell: Cell) -> list[str]:
        """The ports that it drives."""
        if cell.type in self.logic:
            return ["Y"]
        if cell.type in cells.REGISTERS:
            return ["Q"]
        if cell.type in self.components:
            members = self.components[cell.type].signature.members
            return [port for port, member in members.items() if member.flow == wiring.Out and port in cell.connections]
        raise NotImplementedError(f"Yosys's cell {cell.type} has no VHDL")

    def _operands(self, cell: Cell) -> list[Bit]:
        results = self._results(cell)
        return [bit for port, word in cell.connections.items() if port not in results for bit in word]

    def _name_results(self, copies: Sequence[str]) -> dict[Bit, Cell]:
        """Give a signal to every result but those of nameless gates with one reader, which are returned."""
        readers = Counter(bit for cell in self.cells.values() for bit in self._operands(cell))
        readers.update(bit for wire in copies for bit in self.wires[wire])
        by_preference = [*self.kept, *self.flows, *sorted(self.wires, key=len)]
        by_preference.sort(key=lambda wire: wire in self.flows)
        whole: dict[tuple[Bit, ...], str] = {}
        part: dict[Bit, tuple[str, int]] = {}
        for wire in dict.fromkeys(by_preference):
            whole.setdefault(tuple(self.wires[wire]), wire)
            for position, bit in enumerate(self.wires[wire]):
                part.setdefault(bit, (wire, position))

        inner = {}
        results = [(cell, cell.connections[port]) for cell in self.cells.values() for port in self._results(cell)]
        for number, (cell, word) in enumerate(results):
            wire = whole.get(tuple(word))
            read_once = all(readers[bit] == 1 for bit in word)
            if wire in self.flows:
                direct = read_once and cell.type in cells.LOGIC
                signal = self.signals[wire] if direct else self.names.add(f"{self.signals[wire]}_inside")
            elif wire:
                signal = self.signals.get(wire) or self.names.add(wire)
            elif read_once and len(word) == 1 and cell.type in cells.GATES:
                inner[word[0]] = cell
                continue
            elif word[0] in part:
                wire, position = part[word[0]]
                signal = self.names.add(f"{wire}_bit{position}" if len(word) == 1 else f"{wire}_bits")
            else:
                signal = self.names.add(f"wire_{number}")
            self._place(word, Expression(signal, len(word)))
            self.types[signal] = type_of(len(word))
            if cell.type in cells.REGISTERS:
                self.types[signal] += f" := {literal([self.starts.get(bit, '0') for bit in word]).text}"
        return inner

    def _write_logic(self, inner: Mapping[Bit, Cell]) -> None:
        """Operands first, and without recursion, since a chain of gates can be thousands long."""
        sources = {bit: [source for source in self._operands(cell) if source in inner] for bit, cell in inner.items()}
        for bit in TopologicalSorter(sources).static_order():
            self._place([bit], self.logic[inner[bit].type](inner[bit], self._read))
        for cell in self.cells.values():
            if cell.type in self.logic and cell.connections["Y"][0] not in inner:
                signal = self._read(cell.connections["Y"]).text
                self._assign(signal, self.logic[cell.type](cell, self._read))
                self.luts += [] if cell.type in cells.LOGIC else [signal]

    def _place(self, word: Word, value: Expression) -> None:
        self.places |= {bit: Place(value, position) for position, bit in enumerate(word)}

    def _read(self, word: Word) -> Expression:
        return joined(word, self.places)

    def _assign(self, signal: str, value: Expression) -> None:
        self.types[signal] = type_of(value.width)
        self.statements[signal] = [f"{signal} <= {value.text};"]

    def _instantiate(self, label: str, cell: Cell) -> None:
        """VHDL-93 connects a port only to a signal or a constant."""
        connections = []
        for port in self.components[cell.type].signature.members:
            value = self._read(cell.connections[port]) if port in cell.connections else Expression("open")
            if value.operator:
                self._assign(signal := self.names.add(f"{label}_{port}"), value)
                value = Expression(signal)
            connections.append(f"  {self._port_name(port)} => {value.text}")
        listed = ",\n".join(connections).splitlines()
        self.statements[label] = [f"{label} : entity work.{cell.type} port map (", *listed, ");"]

    def _processes(self) -> Iterator[str]:
        """One for each clock."""
        edges: dict[tuple[str, str], dict[cells.Control, list[cells.Update]]] = {}
        for cell in self.cells.values():
            if cell.type in cells.REGISTERS:
                controls = edges.setdefault(cells.edge_of(cell, self._read), {})
                controls.setdefault(cells.control_of(cell, self._read), []).append(cells.update_of(cell, self._read))
        for (clock, edge), controls in edges.items():
            yield from (f"process ({clock})", "begin", f"  if {edge} then")
            for control, updates in controls.items():
                yield from (f"    {line}" for line in cells.clocked(control, sorted(updates)))
            yield from ("  end if;", "end process;")

    def _grouped(self) -> dict[str, list[str]]:
        """By comment, the signals under it. A gate stands with the wire that it is named after."""
        helpers: dict[str, list[tuple[int, str]]] = {}
        for signal in self.statements:
            if helper := HELPER.fullmatch(signal):
                helpers.setdefault(helper[1], []).append((int(helper[2]), signal))
        wanted = {
            comment: [
                signal
                for wire in wires
                for signal in (*(helper for _, helper in sorted(helpers.get(wire, ()))), self.signals.get(wire, ""))
            ]
            for comment, wires in self.sections
        }
        unwritten = dict(self.statements)
        wanted[OTHER_LOGIC] = list(unwritten)
        return {comment: [*_sources_first(signals, unwritten)] for comment, signals in wanted.items()}

    def _laid_out(self) -> str:
        groups = self._grouped()
        statements = {
            comment: [line for signal in signals for line in self.statements[signal]]
            for comment, signals in groups.items()
        }
        statements[REGISTERS] = [*self._processes()]
        groups[OTHER_LOGIC] += [name for name, kind in self.types.items() if name not in self.statements]
        groups[REGISTERS] = [name for name in groups[OTHER_LOGIC] if ":=" in self.types.get(name, "")]
        undeclared = dict(self.types)
        ports = [
            (self.signals[port], "in" if flow == wiring.In else "out", type_of(len(self.wires[port])))
            for port, flow in self.flows.items()
        ]
        for port, _, _ in ports:
            undeclared.pop(port, None)
        declarations = {comment: _declarations(groups[comment], undeclared) for comment in reversed(groups)}
        return render(
            "entity.vhd",
            name=self.name,
            ports=ports,
            luts=self.luts,
            declarations=[(comment, lines) for comment, lines in reversed(declarations.items()) if lines],
            statements=[(comment, lines) for comment, lines in statements.items() if lines],
            wrapped=wrapped,
        )


def _sources_first(signals: Sequence[str], unwritten: dict[str, list[str]]) -> Iterator[str]:
    """Those of `signals` that are `unwritten`, each after the like that it reads. They are taken out of that."""
    pending = [(signal, False) for signal in reversed(signals)]
    while pending:
        signal, sources_written = pending.pop()
        if sources_written:
            yield signal
        elif lines := unwritten.pop(signal, None):
            pending.append((signal, True))
            pending += [(source, False) for source in reversed(re.findall(r"\w+", " ".join(lines)))]


def _declarations(signals: Sequence[str], undeclared: dict[str, str]) -> list[str]:
    """Signals of one type share a declaration. They are taken out of `undeclared`."""
    by_type: dict[str, list[str]] = {}
    for signal in signals:
        if kind := undeclared.pop(signal, None):
            by_type.setdefault(kind, []).append(signal)
    return [f"signal {', '.join(names)} : {kind};" for kind, names in by_type.items()]


def wrapped(line: str) -> str:
    """A line of the architecture, indented, and broken if it is long."""
    indent = " " * (2 + len(line) - len(line.lstrip()))
    if len(line) + 2 <= _LINE:
        return f"  {line}"
    return textwrap.fill(
        line.lstrip(), _LINE, initial_indent=indent, subsequent_indent=f"{indent}    ", break_long_words=False
    )
