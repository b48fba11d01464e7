"""The classifier as a pipeline between two streams."""

from collections.abc import Iterable

from amaranth.build import Platform
from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.errors import UserError
from dnm2hw.gateware.core import threshold_member
from dnm2hw.gateware.datapath import add_datapath
from dnm2hw.gateware.front_end import CLOSED, FrontEndCore
from dnm2hw.model import Model
from dnm2hw.netlist import Netlist, lower
from dnm2hw.netlist.ports import Port, PortWidths, beat_width
from dnm2hw.netlist.registers import Role

_FRONT_END = "front_end"  # the submodule
FRONT_END_CLOCKS = 2  # that it adds to the latency

Beside = dict[str, Value]  # by name, the inputs that come with a beat and are no part of it: any threshold


def beats(ports: Iterable[Port]) -> stream.Signature:
    """A stream whose payload has `data`, with a field for each port, and `last`."""
    ports = list(ports)
    fields = {port.name: data.Field(Shape(port.width, port.signed), port.offset) for port in ports}
    return stream.Signature(data.StructLayout({"data": data.FlexibleLayout(beat_width(ports), fields), "last": 1}))


class StreamCore(wiring.Component):
    """Takes `rows` and gives `results`, one on every clock, `stages` clocks later. `last` is carried through.

    `model`, `scores` and `saturate` are as for `Core`, except that the ports are wide by default for every model.
    With `threshold_port`, an alarm has the input `threshold`, which is sampled with each beat that is taken.

    For a model of signals, each beat of `rows` is one sample of every channel, and each window gives one result. That
    comes `stages` + 2 clocks after the window's last sample, and carries its `last`. `last` also ends a window early.
    The threshold that counts is the one that comes with the last sample.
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
        self._netlist = netlist = lower(model, scores=scores, saturate=saturate, threshold_port=threshold_port)
        self._stages = stages
        super().__init__(
            {"rows": In(beats(netlist.inputs)), **threshold_member(netlist), "results": Out(beats(netlist.outputs))}
        )

    def elaborate(self, platform: Platform | None) -> Module:
        """The pipeline, in the `sync` domain."""
        beside = {name: getattr(self, name) for name in threshold_member(self._netlist)}
        return pipeline(self._netlist, self._stages, self.rows, self.results, beside)


def pipeline(
    netlist: Netlist,
    stages: int,
    rows: stream.Interface,
    results: stream.Interface,
    beside: Beside,
    *,
    restart: Value | None = None,
) -> Module:
    """The logic between the two streams. No path runs through it from an input port to an output port.

    Whoever puts a `ResetInserter` around it gives that signal as `restart` too, since a front end would not see it.
    """
    if stages < 1:
        raise UserError(f"a pipeline has at least 1 stage, not {stages}")
    if netlist.front_end:
        return _window_pipeline(netlist, stages, rows, results, beside, restart)
    return _row_pipeline(netlist, stages, rows, results, beside)


def most_stages(window: int) -> int:
    """With more, a result would still be on its way as the next window ends, and that would hold up the samples."""
    return window - FRONT_END_CLOCKS


def front_end_roles(netlist: Netlist) -> dict[str, Role]:
    """What each register of any front end holds, by its name in the emitted module."""
    if not netlist.front_end:
        return {}
    roles = {CLOSED: ("closed",)} | {name: register.role for name, register in netlist.front_end.registers.items()}
    return {f"{_FRONT_END}_{name}": role for name, role in roles.items()}


def _window_pipeline(
    netlist: Netlist,
    stages: int,
    samples: stream.Interface,
    results: stream.Interface,
    beside: Beside,
    restart: Value | None,
) -> Module:
    """The body has one window at a time. So its last stage can hold the result, and there is no skid register."""
    assert netlist.front_end
    window = netlist.front_end.window
    if stages > most_stages(window):
        raise UserError(f"a window of {window} samples leaves time for {most_stages(window)} stages, not {stages}")
    m = Module()
    m.submodules[_FRONT_END] = front_end = FrontEndCore(netlist.front_end, beats(netlist.inputs), restart)
    m.d.comb += [
        front_end.samples.payload.eq(samples.payload),
        front_end.samples.valid.eq(samples.valid),
        samples.ready.eq(front_end.samples.ready),
    ]
    features = {name: front_end.features[name] for name in netlist.front_end.outputs}

    def with_last_sample(value: Value, name: str) -> Signal:
        """What `value` was then, from the clock on which the body gets the window."""
        of_sample, of_result = (Signal(len(value), name=f"{of}_{name}", reset_less=True) for of in ("sample", "result"))
        with m.If(samples.ready):
            m.d.sync += of_sample.eq(value)
        with m.If(front_end.finish):
            m.d.sync += of_result.eq(of_sample)
        return of_result

    features |= {name: with_last_sample(value, name) for name, value in beside.items()}
    outputs = add_datapath(m, netlist, features, stages=stages, advance=~results.valid)

    busy = Signal()
    passing = Signal(stages)  # which stage the window's features are at
    refused = results.valid & ~results.ready
    m.d.comb += front_end.room.eq(~busy)
    m.d.sync += [
        busy.eq(front_end.finish | busy & ~(results.valid & results.ready)),
        passing.eq(Cat(front_end.finish, passing[:-1])),
        results.valid.eq(passing[-1] | refused),
    ]

    result_last = with_last_sample(samples.payload.last, "last")
    m.d.comb += results.payload.eq(_result_beat(netlist, Cat(*outputs, result_last)))
    return m


def _row_pipeline(
    netlist: Netlist, stages: int, rows: stream.Interface, results: stream.Interface, beside: Beside
) -> Module:
    """All stages move together. A result that is refused waits in a skid register, and only then do they stop.

    So their enable comes from a flip-flop.
    """
    m = Module()
    advance = Signal(init=1)
    # Amaranth walks the whole beat for every read of it, so the gates read signals of their own.
    inputs: dict[str, Value] = {port.name: Signal(port.width, name=f"row_{port.name}") for port in netlist.inputs}
    m.d.comb += [field.eq(rows.payload.data[name]) for name, field in inputs.items()]
    outputs = add_datapath(m, netlist, inputs | beside, stages=stages, advance=advance)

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
    m.d.comb += results.payload.eq(_result_beat(netlist, offered))
    return m


def _result_beat(netlist: Netlist, offered: Value) -> Value:
    """`offered` has the outputs side by side, and then `last`. In a beat, each starts on a byte of its own."""
    fields, at = [], 0
    for port in netlist.outputs:
        fields += [offered[at : at + port.width], Const(0, port.end - port.offset - port.width)]
        at += port.width
    return Cat(*fields, offered[-1])
