"""A port for each input and output, and no clock."""

from typing import Unpack

from amaranth.hdl import Module, Value, ValueLike
from amaranth.lib import stream

from dnm2hw.gateware.core import Core, threshold_member
from dnm2hw.gateware.interfaces.interface import Header, Interface, Modules, PortOptions
from dnm2hw.model import Model
from dnm2hw.netlist import Netlist
from dnm2hw.netlist.ports import PortWidths, comb_widths
from dnm2hw.sim import comb


class Combinational(Interface):
    """`Core`, as it is."""

    title = "combinational"
    driver = comb

    def port_widths(self, model: Model, saturate: PortWidths) -> PortWidths:
        """Narrow by default for a model with a budget."""
        return comb_widths(model, saturate)

    def modules(self, name: str, model: Model, *, stages: int, **ports: Unpack[PortOptions]) -> Modules:
        """It has no stages."""
        return {name: Core(model, **ports)}

    def header(self, netlist: Netlist, latency: int, clamped: list[str]) -> Header:
        """A line for each port."""
        inputs = [{port.name: wire} for port, wire in zip(netlist.inputs, clamped, strict=True)]
        others = [{name: name} for name in (*threshold_member(netlist), *(port.name for port in netlist.outputs))]
        return Header(["Combinational: no clock and no latency."], "Inputs", "Outputs", inputs + others)

    def connect(
        self, m: Module, netlist: Netlist, clock: Value, reset: Value, rows: stream.Interface, results: stream.Interface
    ) -> dict[str, ValueLike]:
        """It is always ready, and always has an answer."""
        m.d.comb += [rows.ready.eq(1), results.valid.eq(1)]
        inputs = {f"i_{port.name}": rows.payload.data[port.name] for port in netlist.inputs}
        return inputs | {f"o_{port.name}": results.payload.data[port.name].as_unsigned() for port in netlist.outputs}
