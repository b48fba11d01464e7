"""The classifier as a pipeline between two streams."""

from collections.abc import Iterable

from amaranth.build import Platform
from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.errors import UserError
from dnm2hw.gateware.datapath import add_datapath
from dnm2hw.model import Model
from dnm2hw.netlist import Netlist, lower
from dnm2hw.netlist.ports import Bus, Port, beat_width


def beats(ports: Iterable[Port]) -> stream.Signature:
    """A stream whose payload has `data`, with a field for each port, and `last`."""
    ports = list(ports)
    fields = {port.name: data.Field(Shape(port.width, port.signed), port.offset) for port in ports}
    return stream.Signature(data.StructLayout({"data": data.FlexibleLayout(beat_width(ports), fields), "last": 1}))


class StreamCore(wiring.Component):
    """Takes `rows` and gives `results`, one on every clock, `stages` clocks later. `last` is carried through.

    `model`, `scores` and `saturate` are as for `Core`, except that the ports are wide by default for every model.
    """

    def __init__(self, model: Model, *, stages: int, scores: bool = False, saturate: Bus = None) -> None:
        self._netlist = lower(model, scores=scores, saturate=saturate)
        self._stages = stages
        super().__init__({"rows": In(beats(self._netlist.inputs)), "results": Out(beats(self._netlist.outputs))})

    def elaborate(self, platform: Platform | None) -> Module:
        """The pipeline, in the `sync` domain."""
        return pipeline(self._netlist, self._stages, self.rows, self.results)


def pipeline(netlist: Netlist, stages: int, rows: stream.Interface, results: stream.Interface) -> Module:
    """All stages move together. A result that is refused waits in a skid register, and only then do they stop.

    So their enable comes from a flip-flop, and no path runs from an input port to an output port.
    """
    if stages < 1:
        raise UserError(f"a pipeline has at least 1 stage, not {stages}")
    m = Module()
    advance = Signal(init=1)
    inputs = {port.name: rows.payload.data[port.name] for port in netlist.inputs}
    outputs = add_datapath(m, netlist, inputs, stages=stages, advance=advance)

    valid = Signal(stages, name="valid")
    last = Signal(stages, name="last", reset_less=True)
    with m.If(advance):
        m.d.sync += valid.eq(Cat(rows.valid, valid[:-1]))
        m.d.sync += last.eq(Cat(rows.payload.last, last[:-1]))

    fresh = Cat(*outputs, last[-1])
    skid = Signal(len(fresh), reset_less=True)
    with m.If(advance):
        m.d.sync += skid.eq(fresh)
    m.d.sync += advance.eq(results.ready | ~results.valid)

    offered = Signal.like(skid, name="offered")
    m.d.comb += offered.eq(Mux(advance, fresh, skid))
    m.d.comb += results.valid.eq(valid[-1] | ~advance)
    m.d.comb += rows.ready.eq(advance)

    fields, at = [], 0
    for port in netlist.outputs:
        fields += [offered[at : at + port.width], Const(0, port.end - port.offset - port.width)]
        at += port.width
    m.d.comb += results.payload.eq(Cat(*fields, offered[-1]))
    return m
