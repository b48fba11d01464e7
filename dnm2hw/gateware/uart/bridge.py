"""Rows in and results out over a UART, by the protocol in `protocol.py`."""

from collections.abc import Collection

from amaranth.build import Platform
from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.crc.catalog import CRC16_GENIBUS
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.stream import beats
from dnm2hw.gateware.uart.line import Receiver, Transmitter
from dnm2hw.gateware.uart.protocol import (
    ANSWERED,
    CRC_BYTES,
    END,
    ESCAPE,
    ESCAPED_END,
    ESCAPED_ESCAPE,
    LENGTH_BYTES,
    WRONG_LENGTH,
)
from dnm2hw.netlist import Netlist
from dnm2hw.netlist.ports import beat_width

_OVERHEAD = 1 + CRC_BYTES  # of a request, beyond its row


class UartBridge(wiring.Component):
    """Serves one request at a time, and is deaf until it has replied. A damaged request gets no reply.

    Connect `rows` and `results` to a `StreamCore` of the same netlist. A bit on `rx` and `tx` lasts `divisor` clocks,
    and every reply carries `identity`. For a model of signals, `restart` must reset the core: samples are passed on as
    they arrive, so a damaged request leaves some there.
    """

    def __init__(self, netlist: Netlist, *, divisor: int, identity: bytes) -> None:
        self._netlist = netlist
        self._divisor = divisor
        self._identity = identity
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "restart": Out(1),
                "rows": Out(beats(netlist.inputs)),
                "results": In(beats(netlist.outputs)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        """A reader of requests and a writer of replies, which take turns."""
        m = Module()
        netlist = self._netlist
        kind = _WindowReader if netlist.front_end else _RequestReader
        m.submodules.reader = reader = kind(beat_width(netlist.inputs), netlist.beat_bits, self._divisor)

        status = Signal(8)
        identity = [Const(byte, 8) for byte in self._identity]
        content = Cat(reader.sequence, status, *identity, self.results.payload.data)
        m.submodules.writer = writer = _FrameWriter(len(content), self._divisor)

        replying = Signal()
        has_reply = self.results.valid | (status == WRONG_LENGTH)
        m.d.comb += [
            reader.line.eq(self.rx),
            reader.listen.eq(~replying),
            self.rows.payload.eq(Cat(reader.row, reader.last)),
            self.restart.eq(reader.restart),
            writer.content.eq(content),
            writer.send.eq(replying & has_reply),
            self.results.ready.eq(writer.sent),  # the core holds its result until then, so it needs no register here
            self.tx.eq(writer.line),
        ]
        with m.If(reader.complete):
            m.d.sync += replying.eq(1)
            m.d.sync += status.eq(Mux(reader.fits, ANSWERED, WRONG_LENGTH))
        with m.If(reader.offer):
            m.d.sync += self.rows.valid.eq(1)
        with m.Elif(self.rows.ready):
            m.d.sync += self.rows.valid.eq(0)
        with m.If(writer.sent):
            m.d.sync += replying.eq(0)
        return m


class _RequestReader(wiring.Component):
    """`complete` is high for one clock after an undamaged frame, and `fits` then says if it held a whole row.

    `row` and `last` are for the core from the clock after `offer`.
    """

    _HEADER = 1  # bytes before the row

    def __init__(self, width: int, used: Collection[int], divisor: int) -> None:
        self._used = used
        self._divisor = divisor
        super().__init__(
            {
                "line": In(1, init=1),
                "listen": In(1),
                "complete": Out(1),
                "fits": Out(1),
                "sequence": Out(8),
                "offer": Out(1),
                "row": Out(width),
                "last": Out(1, init=1),
                "restart": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        m.submodules.uart = uart = Receiver(self._divisor)
        m.submodules.crc = crc = CRC16_GENIBUS(data_width=8).create()
        length = self._HEADER + len(self.row) // 8 + CRC_BYTES
        count = Signal(range(length + 2))  # it stops one past a whole request
        escaped = Signal()
        raw = uart.received.payload
        unescaped = Mux(raw == ESCAPED_END, END, ESCAPE)
        m.d.comb += [
            uart.line.eq(self.line),
            crc.data.eq(Mux(escaped, unescaped, raw)),
            crc.start.eq(count == 0),
            self.fits.eq(count == length),
        ]
        with m.If(uart.received.valid & self.listen):
            m.d.sync += escaped.eq(raw == ESCAPE)
            with m.If(raw == END):
                m.d.comb += self.complete.eq((count >= _OVERHEAD) & crc.match_detected)
                m.d.sync += count.eq(0)
            with m.Elif(raw != ESCAPE):
                m.d.comb += crc.valid.eq(1)
                m.d.sync += count.eq(count + (count <= length))
        with m.If(crc.valid & (count == 0)):
            m.d.sync += self.sequence.eq(crc.data)
        self._keep_row(m, crc.data, crc.valid, count)
        self._offer_rows(m, crc.data, crc.valid, count)
        return m

    def _offer_rows(self, m: Module, byte: Value, arrived: Value, count: Value) -> None:
        m.d.comb += self.offer.eq(self.complete & self.fits)

    def _keep_row(self, m: Module, byte: Value, arrived: Value, count: Value) -> None:
        """Only the bits that the core reads get a flip-flop: one shift register for each of a byte's eight places."""
        row: list[Value] = [Const(0, 1)] * len(self.row)
        for place in range(8):
            if kept := sorted(bit for bit in self._used if bit % 8 == place):
                lane = Signal(len(kept), name=f"lane_{place}", reset_less=True)
                wanted = Const(
                    sum(1 << self._HEADER + bit // 8 for bit in kept), 1 << len(count)
                )  # by the byte's count
                with m.If(arrived & wanted.bit_select(count, 1)):
                    m.d.sync += lane.eq(Cat(lane[1:], byte[place]))
                for at, bit in enumerate(kept):
                    row[bit] = lane[at]
        m.d.comb += self.row.eq(Cat(row))


class _WindowReader(_RequestReader):
    """The row is one sample, and its bytes come round as often as the request says."""

    _HEADER = 1 + LENGTH_BYTES

    def _offer_rows(self, m: Module, byte: Value, arrived: Value, count: Value) -> None:
        remaining = Signal(8 * LENGTH_BYTES)
        m.d.comb += self.restart.eq(count == 1)
        with m.If(arrived & (count < self._HEADER)):
            m.d.sync += remaining.eq(Cat(remaining[8:], byte))
        with m.If(arrived & (count == self._HEADER + len(self.row) // 8 - 1)):
            m.d.comb += self.offer.eq(1)
            m.d.sync += remaining.eq(remaining - 1)
            m.d.sync += self.last.eq(remaining == 1)
            with m.If(remaining != 1):
                m.d.sync += count.eq(self._HEADER)


class _FrameWriter(wiring.Component):
    """Frames `content` while `send` is high. `sent` is high for one clock as the last byte starts."""

    def __init__(self, width: int, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"content": In(width), "send": In(1), "sent": Out(1), "line": Out(1, init=1)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        m.submodules.uart = uart = Transmitter(self._divisor)
        m.submodules.crc = crc = CRC16_GENIBUS(data_width=8).create()
        whole = Cat(Const(END, 8), self.content, crc.crc[8:], crc.crc[:8], Const(END, 8))
        final = len(whole) // 8 - 1
        index = Signal(range(final + 1))
        byte = Signal(8)
        escaping = Signal()
        special = Signal()  # the byte would be taken for END or ESCAPE, so it goes as two
        inside = (index != 0) & (index != final)
        first = Mux(special, ESCAPE, byte)
        second = Mux(byte == END, ESCAPED_END, ESCAPED_ESCAPE)
        m.d.comb += [
            byte.eq(whole.word_select(index, 8)),
            special.eq(inside & ((byte == END) | (byte == ESCAPE))),
            uart.to_send.payload.eq(Mux(escaping, second, first)),
            uart.to_send.valid.eq(self.send),
            self.line.eq(uart.line),
            crc.start.eq(index == 0),
            crc.data.eq(byte),
        ]
        with m.If(self.send & uart.to_send.ready):
            m.d.sync += escaping.eq(special & ~escaping)
            with m.If(escaping | ~special):
                m.d.comb += crc.valid.eq((index != 0) & (index < final - CRC_BYTES))
                m.d.comb += self.sent.eq(index == final)
                m.d.sync += index.eq(Mux(index == final, 0, index + 1))
        return m
