"""The bench's driver for Wishbone, and the names of the ports. They stand here since the bench must run alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from dnm2hw.sim.checks import Check, Described, Seen, port_for_port, require
from dnm2hw.sim.registers import ALL_BYTES, IRQ, Master, Steps, check_registers

CLOCK, RESET = "wb_clk_i", "wb_rst_i"
# By the names that the signals have in Amaranth and LiteX
PORTS = {
    "adr": "wb_adr_i",
    "dat_w": "wb_dat_i",
    "sel": "wb_sel_i",
    "we": "wb_we_i",
    "cyc": "wb_cyc_i",
    "stb": "wb_stb_i",
    "dat_r": "wb_dat_o",
    "ack": "wb_ack_o",
}
ADR, DAT_W, SEL, WE, CYC, STB, DAT_R, ACK = PORTS.values()


def driven(design: Described) -> dict[str, int]:
    """The width of each port that the bench sets, apart from the clock."""
    return {RESET: 1, ADR: design["registers"]["address_bits"] - 2, DAT_W: 32, SEL: 4, WE: 1, CYC: 1, STB: 1}


def watched(design: Described) -> dict[str, int]:
    """The width of each port that the bench reads."""
    return {DAT_R: 32, ACK: 1, IRQ: 1}


def instance(design: Described) -> str:
    """The Verilog that connects the bench's signals to the module."""
    return port_for_port(design, [CLOCK, *driven(design), *watched(design)])


def check(design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    """Add the answers to `rows` to `answers`."""
    return check_registers(BusMaster(design, stalls=False), design, rows, answers)


class BusMaster(Master):
    """Classic cycles. Between them CYC or STB may be high, as on a shared bus, and some are given up unanswered."""

    def pins(self, *, reset: bool = False) -> dict[str, Any]:
        """Never both CYC and STB."""
        cyc = self.noise(1)
        noise = {ADR: self.noise(self.address_bits - 2), DAT_W: self.noise(32), SEL: self.noise(4), WE: self.noise(1)}
        return {RESET: int(reset), CYC: cyc, STB: self.noise(1) & ~cyc, **noise}

    def write(self, address: Any, word: Any, strobes: Any = ALL_BYTES, *, mapped: bool | None = True) -> Steps[None]:
        """Every address is acknowledged."""
        yield from self._cycle({ADR: address >> 2, DAT_W: word, SEL: strobes, WE: 1})

    def read(self, address: Any, *, mapped: bool | None = True) -> Steps[Any]:
        """Every address is acknowledged."""
        return (yield from self._cycle({ADR: address >> 2, SEL: ALL_BYTES, WE: 0}))

    def break_off(self, address: int, word: int) -> Steps[None]:
        """The reset comes on the clock of the acknowledgement."""
        request = {ADR: address >> 2, DAT_W: word, SEL: ALL_BYTES, WE: 1, CYC: 1, STB: 1}
        yield from self.clock(request)
        yield from self.clock(request | {RESET: 1})

    def require_quiet(self, seen: Mapping[str, Seen]) -> None:
        """No acknowledgement."""
        require(seen[ACK] == 0, "ACK came unasked")

    def _cycle(self, request: Mapping[str, Any]) -> Steps[Any]:
        if self.stalls and self.rng.random() < 0.05:
            self.require_quiet((yield from self.clock({CYC: 1, STB: 1})))  # of noise, which must do nothing
            yield from self.idle(1)
        yield from self.idle(self.pause())
        for _ in range(self.patience):
            seen = yield from self.clock({**request, CYC: 1, STB: 1})
            require(seen[ACK] in (0, 1), "ACK is X")
            if seen[ACK]:
                return seen[DAT_R]
        raise AssertionError("a cycle was never acknowledged")
