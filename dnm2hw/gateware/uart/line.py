"""A serial line with 8 data bits, no parity and 1 stop bit. A bit lasts `divisor` clocks."""

from amaranth.build import Platform
from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

_BITS = 10  # with the start and the stop bit


class Receiver(wiring.Component):
    """Offers each byte for one clock, in the middle of its stop bit."""

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"line": In(1, init=1), "received": Out(stream.Signature(8, always_ready=True))})

    def elaborate(self, platform: Platform | None) -> Module:
        """A timer counts out each bit."""
        m = Module()
        level = Signal(init=1)
        m.submodules.synchronizer = FFSynchronizer(self.line, level, init=1)
        timer = Signal(range(self._divisor))
        bits_left = Signal(range(_BITS + 1))
        m.d.sync += self.received.valid.eq(0)
        with m.If(bits_left == 0), m.If(~level):
            m.d.sync += timer.eq(self._divisor // 2 - 1)
            m.d.sync += bits_left.eq(_BITS)
        with m.Elif(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Elif((bits_left == 1) | (bits_left == _BITS) & level):  # the stop bit, or a start bit that was a glitch
            m.d.sync += bits_left.eq(0)
            m.d.sync += self.received.valid.eq((bits_left == 1) & level)
        with m.Else():
            m.d.sync += timer.eq(self._divisor - 1)
            m.d.sync += bits_left.eq(bits_left - 1)
            m.d.sync += self.received.payload.eq(Cat(self.received.payload[1:], level))
        return m


class Transmitter(wiring.Component):
    """Takes the next byte once a stop bit has ended."""

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"to_send": In(stream.Signature(8)), "line": Out(1, init=1)})

    def elaborate(self, platform: Platform | None) -> Module:
        """A timer counts out each bit."""
        m = Module()
        timer = Signal(range(self._divisor))
        bits_left = Signal(range(_BITS))
        shifter = Signal(8)
        with m.If(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Elif(bits_left != 0):
            m.d.sync += Cat(self.line, shifter).eq(Cat(shifter, 1))
            m.d.sync += bits_left.eq(bits_left - 1)
            m.d.sync += timer.eq(self._divisor - 1)
        with m.Else():
            m.d.comb += self.to_send.ready.eq(1)
            with m.If(self.to_send.valid):
                m.d.sync += self.line.eq(0)
                m.d.sync += shifter.eq(self.to_send.payload)
                m.d.sync += bits_left.eq(_BITS - 1)
                m.d.sync += timer.eq(self._divisor - 1)
        return m
