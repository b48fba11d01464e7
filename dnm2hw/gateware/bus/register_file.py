"""The registers of the map as logic, between a bus of any kind and the two streams of a core."""

from amaranth.build import Platform
from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.bus.registers import WORD_BITS, WORD_BYTES, Register, RegisterMap
from dnm2hw.gateware.stream import beats
from dnm2hw.netlist import Netlist


class RegisterFile(wiring.Component):
    """Holds the inputs until they are whole, hands them to the core as one beat, and keeps the core's result.

    `rows` and `results` are the streams of a core with that `netlist`. Addresses count words.

    Members:
        write: High for one clock, on which the bytes of `write_data` in `write_strobes` go to `write_address`.
        read_data: The word at `read_address`, on the same clock. Reading changes nothing.
        write_unmapped, read_unmapped: Whether no register has that address.
        busy: The core has not finished with the last write. No access may begin while it is high.
        valid: The flag of that name.
        restart: High for one clock, on which the core must be reset.
        threshold: Only if the map's `settings` have it.
    """

    def __init__(self, registers: RegisterMap, netlist: Netlist) -> None:
        self._map = registers
        settings = {register.name: Out(Shape(register.width, register.signed)) for register in registers.settings}
        super().__init__(
            {
                "write": In(1),
                "write_address": In(registers.word_address_bits),
                "write_data": In(WORD_BITS),
                "write_strobes": In(WORD_BYTES),
                "write_unmapped": Out(1),
                "read_address": In(registers.word_address_bits),
                "read_data": Out(WORD_BITS),
                "read_unmapped": Out(1),
                "busy": Out(1),
                "valid": Out(1),
                "restart": Out(1),
                **settings,
                "rows": Out(beats(netlist.inputs)),
                "results": In(beats(netlist.outputs)),
            }
        )

    @property
    def beside(self) -> dict[str, Value]:
        """The settings, by the names of the core's ports for them."""
        return {register.name: getattr(self, register.name) for register in self._map.settings}

    def elaborate(self, platform: Platform | None) -> Module:
        """In the `sync` domain. A reset gives every register its value from the map."""
        m = Module()
        registers = self._map
        beat = self.rows.payload.data
        writing = [
            self._store(m, register, beat[register.name], f"input_{register.name}") for register in registers.inputs
        ]
        for register in registers.settings:
            self._store(m, register, self.beside[register.name], register.name)

        m.d.comb += self.results.ready.eq(1)
        flags, keep = self._control_windows(m, writing) if registers.windowed else self._control_rows(m)

        readable = {
            registers.identity: Const(registers.identity.reset, WORD_BITS),
            registers.status: Cat(flags[flag.name] for flag in registers.status.flags),
            **{register: self.beside[register.name] for register in registers.settings},
        }
        for register in registers.outputs:
            readable[register] = held = Signal(register.width, name=f"output_{register.name}")
            with m.If(keep):
                m.d.sync += held.eq(self.results.payload.data[register.name])
        with m.Switch(self.read_address):
            for register, value in readable.items():
                sign = Mux(value[-1], Const(-1, WORD_BITS).as_unsigned(), 0) if register.signed else Const(0)
                for word in range(register.words):
                    with m.Case(_word_address(register) + word):
                        m.d.comb += self.read_data.eq(Cat(value, sign)[WORD_BITS * word :])

        m.d.comb += [
            self.write_unmapped.eq(self.write_address >= registers.words),
            self.read_unmapped.eq(self.read_address >= registers.words),
        ]
        return m

    def _control_rows(self, m: Module) -> tuple[dict[str, Value], Value]:
        """The flags of the status, and when to keep the core's result. The core has one row at a time."""
        registers, rows, finished = self._map, self.rows, self.results.valid
        start = self._ones(m, registers.control)["start"]
        cleared = self._ones(m, registers.status)["valid"]
        edited = Signal()  # an input or a setting, which are all that follows the outputs
        outputs_end = registers.outputs[-1].end // WORD_BYTES
        m.d.comb += edited.eq(self.write & (self.write_address >= outputs_end) & ~self.write_unmapped)
        m.d.sync += [
            rows.valid.eq(start | rows.valid & ~rows.ready),
            self.busy.eq(start | self.busy & ~finished),
            self.valid.eq(finished | self.valid & ~(start | edited | cleared)),
        ]
        return {"valid": self.valid}, finished

    def _control_windows(self, m: Module, writing: list[Signal]) -> tuple[dict[str, Value], Value]:
        """The same for a signal. A result that is being read stays whole, so it is the newer one that is dropped."""
        rows, finished = self.rows, self.results.valid
        asked, cleared = self._ones(m, self._map.control), self._ones(m, self._map.status)
        push, last, unread, overrun = (Signal(name=name) for name in ("push", "last", "unread", "overrun"))
        m.d.comb += [
            push.eq(asked["start"] | (self._completes(m, writing[-1]) if writing else 0)),
            unread.eq(self.valid & ~cleared["valid"]),
            rows.payload.last.eq(last),
            self.busy.eq(rows.valid | self.restart),
        ]
        m.d.sync += [
            rows.valid.eq(push | rows.valid & ~rows.ready),
            last.eq(asked["last"] | last & ~(rows.valid & rows.ready)),
            self.valid.eq(finished | unread),
            overrun.eq(finished & unread | overrun & ~cleared["overrun"]),
            self.restart.eq(asked["restart"]),
        ]
        with m.If(self.restart):
            m.d.sync += [flag.eq(0) for flag in (rows.valid, last, self.valid, overrun)]
        return {"valid": self.valid, "overrun": overrun}, finished & ~unread

    def _completes(self, m: Module, arriving: Signal) -> Value:
        """High on the write that brings the last channel its last missing byte, in whatever order they come."""
        if len(arriving) == 1:
            return arriving
        arrived = Signal(len(arriving))
        m.d.sync += arrived.eq(Mux(self.busy, 0, arrived | arriving))
        return (arrived | arriving).all() & ~self.busy

    def _store(self, m: Module, register: Register, target: Value, name: str) -> Signal:
        """Drive `target` from flip-flops that follow the writes. Gives the bytes that are being written."""
        writing = self._decode(m, register, name)
        parts = []
        for byte in range(register.bytes):
            width = min(8, register.width - 8 * byte)
            suffix = f"_byte{byte}" if register.bytes > 1 else ""
            parts.append(Signal(width, name=name + suffix, init=register.reset >> 8 * byte & (1 << width) - 1))
            with m.If(writing[byte]):
                m.d.sync += parts[-1].eq(self.write_data.word_select(byte % WORD_BYTES, 8))
        m.d.comb += target.eq(Cat(parts))
        return writing

    def _ones(self, m: Module, register: Register) -> dict[str, Signal]:
        """For each flag of `register`, whether a 1 is being written to it."""
        written = self._decode(m, register, register.name)
        ones = {flag.name: Signal(name=f"{register.name}_{flag.name}") for flag in register.flags}
        m.d.comb += [ones[flag.name].eq(written & self.write_data[flag.bit]) for flag in register.flags]
        return ones

    def _decode(self, m: Module, register: Register, name: str) -> Signal:
        """For each byte of `register`, whether it is being written."""
        writing = Signal(register.bytes, name=f"writing_{name}")
        for word in range(register.words):
            lanes = writing[WORD_BYTES * word : WORD_BYTES * (word + 1)]
            addressed = self.write & (self.write_address == _word_address(register) + word)
            m.d.comb += lanes.eq(Mux(addressed, self.write_strobes[: len(lanes)], 0))
        return writing


def _word_address(register: Register) -> int:
    return register.address // WORD_BYTES
