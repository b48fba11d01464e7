"""What the interfaces to a CPU's bus have in common. Their file has the `axis` module, and registers around it."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Unpack

from amaranth.build import Platform
from amaranth.hdl import ClockDomain, Instance, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.bus.peripheral import Peripheral
from dnm2hw.gateware.bus.register_file import RegisterFile
from dnm2hw.gateware.bus.registers import RegisterMap, register_map
from dnm2hw.gateware.identity import identity_of
from dnm2hw.gateware.interfaces.axis import AxiStream
from dnm2hw.gateware.interfaces.interface import Header, Interface, Modules, PortOptions
from dnm2hw.model import Model
from dnm2hw.netlist import Netlist, lower
from dnm2hw.sim.registers import IRQ


class CpuBus(Interface):
    """A `Peripheral`, with a port for each signal of its bus."""

    peripheral: type[Peripheral]
    clock: str
    reset: str
    reset_level: int  # at which it resets
    ports: Mapping[str, str]  # for each member of the bus
    notes: tuple[str, ...]  # for the header
    checked = ("handshakes", "reset", "registers")
    has_registers = True

    def modules(self, name: str, model: Model, *, stages: int, **ports: Unpack[PortOptions]) -> Modules:
        """The core is a module of its own, so that it is proved and read just as an `axis` module is."""
        core, netlist = core_name(name), lower(model, **ports)
        top = _Top(self, netlist, register_map(netlist, identity_of(model, **ports)), core)
        return AxiStream().modules(core, model, stages=stages, **ports) | {name: top}

    def header(self, netlist: Netlist, latency: int, clamped: list[str]) -> Header:
        """The addresses come from the manifest."""
        summary = [
            f"{self.title}, 32 bits wide. {self.reset} is synchronous and active {('low', 'high')[self.reset_level]}.",
            *self.notes,
            f"{IRQ} is high while the flag valid is.",
        ]
        if netlist.front_end:
            summary += [
                "Write each channel of a sample; the write that completes the last channel pushes it.",
                f"Each window of {netlist.front_end.window} samples sets valid. Read the outputs, then clear valid.",
            ]
        else:
            summary += ["Write the inputs, write start, and read the outputs. A write to an input clears valid."]
        ports = [self.clock, self.reset, *self.ports.values(), IRQ]
        return Header(
            summary=summary,
            inputs="Inputs, which can only be written. Higher bits are ignored, so clamp each code first",
            outputs="Outputs, which can only be read",
            connections=[{port: port for port in ports[at : at + 3]} for at in range(0, len(ports), 3)],
        )


def core_name(top: str) -> str:
    """The module inside `top`."""
    return f"{top}_core"


class _Top(wiring.Component):
    """What a `Peripheral` is, but with a clock of its own, flat ports, and an instance of the module `core`."""

    def __init__(self, interface: CpuBus, netlist: Netlist, registers: RegisterMap, core: str) -> None:
        self._interface, self._netlist, self._registers, self._core = interface, netlist, registers, core
        members = interface.peripheral.bus_signature(registers.address_bits).flip().members
        ports = {port: members[member] for member, port in interface.ports.items()}
        super().__init__({interface.clock: In(1), interface.reset: In(1), **ports, IRQ: Out(1)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        interface = self._interface
        port: dict[str, Signal] = {name: getattr(self, name) for name in self.signature.members}
        m.domains.sync = domain = ClockDomain(local=True)
        m.submodules.registers = registers = RegisterFile(self._registers, self._netlist)
        bus = SimpleNamespace(**{member: port[name] for member, name in interface.ports.items()})
        interface.peripheral.serve(m, bus, registers)
        m.d.comb += [
            domain.clk.eq(port[interface.clock]),
            domain.rst.eq(port[interface.reset] if interface.reset_level else ~port[interface.reset]),
            port[IRQ].eq(registers.valid),
        ]
        reset = domain.rst | registers.restart
        wires = AxiStream().connect(m, self._netlist, domain.clk, reset, registers.rows, registers.results)
        wires |= {f"i_{name}": setting for name, setting in registers.beside.items()}
        for keyword in [keyword for keyword in wires if keyword.startswith("o_")]:
            target, wires[keyword] = wires[keyword], Signal.like(wires[keyword], name=keyword.removeprefix("o_"))
            m.d.comb += Value.cast(target).eq(wires[keyword])  # so that the wire has the name of the core's port
        m.submodules.core = Instance(self._core, **wires)
        return m
