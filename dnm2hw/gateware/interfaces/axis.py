"""AXI4-Stream in and out: a row in each beat and a result for each row, or else for each window of beats."""

from typing import Unpack

from amaranth.build import Platform
from amaranth.hdl import Cat, ClockDomain, Module, Signal, Value, ValueLike
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.core import threshold_member
from dnm2hw.gateware.interfaces.interface import Header, Interface, Modules, PortOptions
from dnm2hw.gateware.stream import beats, pipeline
from dnm2hw.model import Model
from dnm2hw.netlist import Netlist, lower
from dnm2hw.netlist.ports import PortWidths, beat_width
from dnm2hw.sim import axis
from dnm2hw.sim.axis import CLOCK, RESET, RESULTS, ROWS, Channel
from dnm2hw.text import counted


class AxiStreamCore(wiring.Component):
    """`StreamCore` under AXI4-Stream's names, with a clock and a synchronous active-low reset of its own.

    The parameters are those of `StreamCore`. The members are the ports of the emitted `axis` module.
    """

    def __init__(
        self,
        model: Model,
        *,
        stages: int,
        scores: bool = False,
        saturate: PortWidths = None,
        threshold_port: bool = False,
    ) -> None:
        self._netlist = lower(model, scores=scores, saturate=saturate, threshold_port=threshold_port)
        self._stages = stages
        rows = _members(ROWS, beat_width(self._netlist.inputs), In)
        results = _members(RESULTS, beat_width(list(self._netlist.outputs)), Out)
        super().__init__({CLOCK: In(1), RESET: In(1), **rows, **threshold_member(self._netlist), **results})

    def elaborate(self, platform: Platform | None) -> Module:
        """The pipeline, in a clock domain of its own."""
        rows = beats(self._netlist.inputs).create(path=("rows",))
        results = beats(self._netlist.outputs).create(path=("results",))
        beside = {name: getattr(self, name) for name in threshold_member(self._netlist)}
        m = pipeline(self._netlist, self._stages, rows, results, beside)
        m.domains.sync = domain = ClockDomain(local=True)
        port: dict[str, Signal] = {name: getattr(self, name) for name in self.signature.members}
        m.d.comb += [
            domain.clk.eq(port[CLOCK]),
            domain.rst.eq(~port[RESET]),
            rows.payload.eq(Cat(port[ROWS.data], port[ROWS.last])),
            rows.valid.eq(port[ROWS.valid]),
            port[ROWS.ready].eq(rows.ready),
            Cat(port[RESULTS.data], port[RESULTS.last]).eq(results.payload),
            port[RESULTS.valid].eq(results.valid),
            results.ready.eq(port[RESULTS.ready]),
        ]
        return m


def _members(channel: Channel, width: int, flow: wiring.Flow) -> dict[str, wiring.Member]:
    return {channel.data: flow(width), channel.valid: flow(1), channel.ready: flow.flip()(1), channel.last: flow(1)}


class AxiStream(Interface):
    """`AxiStreamCore`."""

    title = "AXI4-Stream"
    driver = axis
    clock = CLOCK
    reset = RESET
    packed = True
    checked = ("handshakes", "reset")

    def modules(self, name: str, model: Model, *, stages: int, **ports: Unpack[PortOptions]) -> Modules:
        """Its latency is `stages`, and that of any front end."""
        return {name: AxiStreamCore(model, stages=stages, **ports)}

    def header(self, netlist: Netlist, latency: int, clamped: list[str]) -> Header:
        """The reader's wires are joined into a beat, and the other ports keep their names."""
        row = ", ".join(reversed(clamped)) or "8'd0"
        lines = [(CLOCK, RESET), ROWS[:1], (*ROWS[1:], *threshold_member(netlist)), RESULTS[:1], RESULTS[1:]]
        summary = [
            f"{self.title} in and out, one result on every clock. Latency: {counted(latency, 'clock')}.",
            f"{RESET} is synchronous and active low. TLAST is carried through.",
        ]
        if netlist.front_end:
            summary = [
                f"{self.title} in and out. Each beat is one sample of every channel, and one may come on every clock.",
                f"Each window of {netlist.front_end.window} samples gives one result, {latency} clocks after its last "
                "sample. The next sample starts the next window.",
                "A beat with TLAST is the last of its window, however few came before; the result is then that of the",
                "samples that came, and has TLAST too. Tie TLAST low for a continuous signal.",
                f"{ROWS.ready} is low only while two windows wait for their results to be taken.",
                f"{RESET} is synchronous and active low. It drops the open window and any result.",
            ]
        if netlist.threshold:
            beat = "the last sample of each window" if netlist.front_end else "each row"
            summary.append(f"The port {netlist.threshold.name} is sampled with {beat}, on the clock that takes it.")
        return Header(
            summary=summary,
            inputs=f"Inputs, in {ROWS.data}[{beat_width(netlist.inputs) - 1}:0]; its other bits are ignored",
            outputs=f"Outputs, in {RESULTS.data}[{beat_width(list(netlist.outputs)) - 1}:0]; its other bits are zero",
            connections=[{port: f"{{{row}}}" if port == ROWS.data else port for port in line} for line in lines],
        )

    def connect(
        self, m: Module, netlist: Netlist, clock: Value, reset: Value, rows: stream.Interface, results: stream.Interface
    ) -> dict[str, ValueLike]:
        """Port for port."""
        ports: dict[str, ValueLike] = {f"i_{CLOCK}": clock, f"i_{RESET}": ~reset}
        for channel, end, forward, back in (ROWS, rows, "i", "o"), (RESULTS, results, "o", "i"):
            ports[f"{forward}_{channel.data}"] = end.payload.data.as_value()
            ports[f"{forward}_{channel.last}"] = end.payload.last
            ports[f"{forward}_{channel.valid}"] = end.valid
            ports[f"{back}_{channel.ready}"] = end.ready
        return ports
