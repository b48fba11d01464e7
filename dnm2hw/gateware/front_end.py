"""The front end of a model of signals: from samples to the features of their window."""

from amaranth.build import Platform
from amaranth.hdl import Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.datapath import add_datapath
from dnm2hw.netlist import Netlist
from dnm2hw.netlist.front_end import FINISH, LAST, RESET, SAMPLE, TAKE, FrontEndNetlist
from dnm2hw.netlist.gates import Word
from dnm2hw.netlist.ports import Port

CLOSED = "closed"  # the one register that is not the netlist's


class FrontEndCore(wiring.Component):
    """Takes a sample on every clock. `netlist` is its logic, and `samples` the signature of its stream.

    A window that has had its last sample is closed. It is handed on as soon as there is `room`, and only while it waits
    for that are samples refused. `restart` clears the features as the domain's reset does.

    Members:
        samples: A sample of every channel in each beat. `last` ends a window early.
        room: Whether whatever follows can take the features of a window.
        finish: High on the clock that hands a window on, which is at best the one after its last sample.
        features: The registers that the body reads. They hold that window's totals on the clock after `finish`.
    """

    def __init__(self, netlist: FrontEndNetlist, samples: stream.Signature, restart: Value | None = None) -> None:
        self._netlist = netlist
        self._restart = restart
        features = data.StructLayout({name: len(netlist.registers[name].following) for name in netlist.outputs})
        super().__init__({"samples": In(samples), "room": In(1), "finish": Out(1), "features": Out(features)})

    def elaborate(self, platform: Platform | None) -> Module:
        """Its registers, in the `sync` domain. The reset reaches them through their own clear."""
        m = Module()
        netlist, samples = self._netlist, self.samples
        closed = Signal(name=CLOSED)
        take = Signal()
        m.d.comb += [
            samples.ready.eq(~closed | self.room),
            take.eq(samples.valid & samples.ready),
            self.finish.eq(closed & self.room),
        ]

        registers = {
            name: Signal(len(register.following), name=name, reset_less=True)
            for name, register in netlist.registers.items()
        }
        reset = ResetSignal(allow_reset_less=True)
        inputs = {
            SAMPLE: samples.payload.data.as_value(),
            LAST: samples.payload.last,
            TAKE: take,
            FINISH: self.finish,
            RESET: reset if self._restart is None else reset | self._restart,
        }
        wires = self._add_gates(m, inputs | registers)
        m.d.sync += closed.eq(take & wires["closes"] | closed & ~self.room)
        for name, register in registers.items():
            cleared = netlist.registers[name].cleared
            with m.If(wires[f"{name}_enable"]):
                m.d.sync += register.eq(Mux(wires[f"{name}_clear"], cleared, wires[f"{name}_next"]))
        m.d.comb += [self.features[name].eq(registers[name]) for name in netlist.outputs]
        return m

    def _add_gates(self, m: Module, pins: dict[str, Value]) -> dict[str, Value]:
        words: dict[str, Word] = {"closes": (self._netlist.closes,)}
        for name, register in self._netlist.registers.items():
            words[f"{name}_enable"] = (register.enable,)
            words[f"{name}_clear"] = (register.clear,)
            words[f"{name}_next"] = register.following
        outputs = {Port(name, len(word), False, 0): word for name, word in words.items()}
        return dict(zip(words, add_datapath(m, Netlist(self._netlist.gates, [], outputs), pins), strict=True))
