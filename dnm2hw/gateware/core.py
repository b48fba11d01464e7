"""The classifier as combinational logic."""

from amaranth.build import Platform
from amaranth.hdl import Module, Shape, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.errors import UserError
from dnm2hw.gateware.datapath import add_datapath
from dnm2hw.model import Model
from dnm2hw.netlist import Netlist, lower
from dnm2hw.netlist.ports import PortWidths, comb_widths


def threshold_member(netlist: Netlist) -> dict[str, wiring.Member]:
    """Its threshold port, if it has one. Left undriven in Amaranth, that keeps the trained value."""
    port = netlist.threshold
    return {port.name: In(Shape(port.width, port.signed), init=netlist.default_threshold)} if port else {}


class Core(wiring.Component):
    """No clock, no latency. The members are the ports of the emitted module: the inputs, `label`, and any scores.

    A regression has `value` in place of `label`. With `threshold_port`, an alarm also has the input `threshold`.

    `core["age (years)"]` gives the input that carries a column. With `scores`, a vote also puts out each class's score.
    `saturate` sets the number ports: "wide", "none" for the narrow ones, or a width such as 16 or "s16". They are wide
    by default, unless the model has a budget of LUTs.
    """

    def __init__(
        self, model: Model, *, scores: bool = False, saturate: PortWidths = None, threshold_port: bool = False
    ) -> None:
        if model.front_end:
            raise UserError("a model of signals takes one sample on each clock, so it has no Core; use StreamCore")
        netlist = lower(model, scores=scores, saturate=comb_widths(model, saturate), threshold_port=threshold_port)
        self._netlist = netlist
        self._ports = {input_.column: port.name for input_, port in zip(model.inputs, netlist.inputs, strict=True)}
        inputs = {port.name: In(Shape(port.width, port.signed)) for port in netlist.inputs}
        outputs = {port.name: Out(Shape(port.width, port.signed)) for port in netlist.outputs}
        super().__init__(inputs | threshold_member(netlist) | outputs)

    def __getitem__(self, column: str) -> Signal:
        return getattr(self, self._ports[column])

    def elaborate(self, platform: Platform | None) -> Module:
        """The gates, with no register."""
        m = Module()
        inputs = {name: getattr(self, name) for name in (*self._ports.values(), *threshold_member(self._netlist))}
        for port, value in zip(self._netlist.outputs, add_datapath(m, self._netlist, inputs), strict=True):
            m.d.comb += getattr(self, port.name).eq(value)
        return m
