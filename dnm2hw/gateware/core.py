"""The classifier as combinational logic."""

from amaranth.build import Platform
from amaranth.hdl import Module, Shape, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.errors import UserError
from dnm2hw.gateware.datapath import add_datapath
from dnm2hw.model import Model
from dnm2hw.netlist import lower
from dnm2hw.netlist.ports import Bus, comb_bus


class Core(wiring.Component):
    """No clock, no latency. The members are the ports of the emitted module: the inputs, `label`, and any scores.

    `core["age (years)"]` gives the input that carries a column. With `scores`, a vote also puts out each class's score.
    `saturate` sets the number ports: "wide", "none" for the narrow ones, or a width such as 16 or "s16". They are wide
    by default, unless the model has a budget of LUTs.
    """

    def __init__(self, model: Model, *, scores: bool = False, saturate: Bus = None) -> None:
        if model.front_end:
            raise UserError("a model of signals takes one sample on each clock, so it has no Core; use StreamCore")
        self._netlist = netlist = lower(model, scores=scores, saturate=comb_bus(model, saturate))
        self._ports = {input_.column: port.name for input_, port in zip(model.inputs, netlist.inputs, strict=True)}
        inputs = {port.name: In(Shape(port.width, port.signed)) for port in netlist.inputs}
        super().__init__(inputs | {port.name: Out(Shape(port.width, port.signed)) for port in netlist.outputs})

    def __getitem__(self, column: str) -> Signal:
        return getattr(self, self._ports[column])

    def elaborate(self, platform: Platform | None) -> Module:
        """The gates, with no register."""
        m = Module()
        inputs = {name: getattr(self, name) for name in self._ports.values()}
        for port, value in zip(self._netlist.outputs, add_datapath(m, self._netlist, inputs), strict=True):
            m.d.comb += getattr(self, port.name).eq(value)
        return m
