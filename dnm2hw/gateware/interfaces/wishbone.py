"""Registers on Wishbone B4, with classic cycles."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.bus.peripheral import Peripheral
from dnm2hw.gateware.bus.register_file import RegisterFile
from dnm2hw.gateware.bus.registers import WORD_BITS, WORD_BYTES
from dnm2hw.gateware.interfaces.cpu_bus import CpuBus
from dnm2hw.sim import wishbone


class WishboneCore(Peripheral):
    """A `Peripheral` on Wishbone. `bus` has the members `adr`, `dat_w`, `sel`, `we`, `cyc`, `stb`, `dat_r` and `ack`.

    `adr` counts words. A cycle takes two clocks, unless it must wait for the core. Every address is acknowledged, since
    a master that has no ERR would wait for ever.
    """

    @staticmethod
    def bus_signature(address_bits: int) -> wiring.Signature:
        """The members that Amaranth's and LiteX's Wishbone buses have."""
        request = {"adr": address_bits - 2, "dat_w": WORD_BITS, "sel": WORD_BYTES, "we": 1, "cyc": 1, "stb": 1}
        members = {name: Out(width) for name, width in request.items()}
        return wiring.Signature(members | {"dat_r": In(WORD_BITS), "ack": In(1)})

    @staticmethod
    def serve(m: Module, bus: Any, registers: RegisterFile) -> None:
        """A cycle is acknowledged, and takes effect, on the clock after it is first seen."""
        request = bus.cyc & bus.stb
        answering = Signal()
        m.d.sync += [
            answering.eq(request & ~answering & ~registers.busy),
            bus.dat_r.eq(registers.read_data),
        ]
        m.d.comb += [
            bus.ack.eq(answering & request),  # a master may give a cycle up
            registers.write.eq(bus.ack & bus.we),
            registers.write_address.eq(bus.adr),
            registers.write_data.eq(bus.dat_w),
            registers.write_strobes.eq(bus.sel),
            registers.read_address.eq(bus.adr),
        ]


class Wishbone(CpuBus):
    """`WishboneCore`."""

    title = "Wishbone B4"
    peripheral = WishboneCore
    driver = wishbone
    clock = wishbone.CLOCK
    reset = wishbone.RESET
    reset_level = 1
    ports = wishbone.PORTS
    notes = (
        f"Cycles are classic. {wishbone.ADR} counts words, so it takes the addresses below divided by 4.",
        "An unmapped address is acknowledged, reads as zero and ignores writes.",
    )
