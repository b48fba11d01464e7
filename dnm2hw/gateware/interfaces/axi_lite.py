"""Registers on AXI4-Lite."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.bus.peripheral import Peripheral
from dnm2hw.gateware.bus.register_file import RegisterFile
from dnm2hw.gateware.bus.registers import WORD_BITS, WORD_BYTES
from dnm2hw.gateware.interfaces.cpu_bus import CpuBus
from dnm2hw.sim import axi_lite
from dnm2hw.sim.axi_lite import OKAY, SLVERR


class AxiLiteCore(Peripheral):
    """A `Peripheral` on AXI4-Lite. `bus` has that protocol's signals in lower case, from `awaddr` to `rready`.

    An access takes three clocks, unless it must wait for the core. Every output comes from a flip-flop. A write's
    address and data are taken together, once both are valid, so neither needs a buffer.
    """

    @staticmethod
    def bus_signature(address_bits: int) -> wiring.Signature:
        """All five channels, without the optional `awprot` and `arprot`."""
        channels = {
            "aw": (Out, {"addr": address_bits}),
            "w": (Out, {"data": WORD_BITS, "strb": WORD_BYTES}),
            "b": (In, {"resp": 2}),
            "ar": (Out, {"addr": address_bits}),
            "r": (In, {"data": WORD_BITS, "resp": 2}),
        }
        members: dict[str, wiring.Member] = {}
        for channel, (flow, payload) in channels.items():
            members |= {channel + name: flow(width) for name, width in payload.items()}
            members |= {f"{channel}valid": flow(1), f"{channel}ready": flow.flip()(1)}
        return wiring.Signature(members)

    @staticmethod
    def serve(m: Module, bus: Any, registers: RegisterFile) -> None:
        """Reads and writes go their own ways. Each is taken on the clock after it is first seen."""
        writing = Signal()
        m.d.sync += [
            writing.eq(bus.awvalid & bus.wvalid & ~writing & ~bus.bvalid & ~registers.busy),
            bus.bvalid.eq(writing | bus.bvalid & ~bus.bready),
            bus.arready.eq(bus.arvalid & ~bus.arready & ~bus.rvalid & ~registers.busy),
            bus.rvalid.eq(bus.arready | bus.rvalid & ~bus.rready),
        ]
        m.d.comb += [
            bus.awready.eq(writing),
            bus.wready.eq(writing),
            registers.write.eq(writing),
            registers.write_address.eq(bus.awaddr[2:]),
            registers.write_data.eq(bus.wdata),
            registers.write_strobes.eq(bus.wstrb),
            registers.read_address.eq(bus.araddr[2:]),
        ]
        with m.If(writing):
            m.d.sync += bus.bresp.eq(Mux(registers.write_unmapped, SLVERR, OKAY))
        with m.If(bus.arready):
            m.d.sync += [bus.rresp.eq(Mux(registers.read_unmapped, SLVERR, OKAY)), bus.rdata.eq(registers.read_data)]


class AxiLite(CpuBus):
    """`AxiLiteCore`."""

    title = "AXI4-Lite"
    peripheral = AxiLiteCore
    driver = axi_lite
    clock = axi_lite.CLOCK
    reset = axi_lite.RESET
    reset_level = 0
    ports = {member: axi_lite.PREFIX + member for member in AxiLiteCore.bus_signature(1).members}
    notes = ("An unmapped address answers SLVERR, reads as zero and ignores writes.",)
