"""Clocked logic: gates, and the registers that they feed."""

from typing import Any, NamedTuple

from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word

# What a register is said to hold, in the model's terms: a kind, and its details. The proof checks that it is so.
Role = tuple[Any, ...]


class Register(NamedTuple):
    """Flip-flops that start at zero. Their `enable` and `clear` are the flip-flops' own, and so take no LUT.

    On a clock with `enable` they take `following`, or else `cleared` if `clear` is high too. iCE40 has that order.
    """

    following: Word
    role: Role
    enable: Bit = TRUE
    clear: Bit = FALSE
    cleared: int = 0


class Clocked:
    """A graph of gates, whose pins are its inputs and the present values of its `registers`."""

    def __init__(self) -> None:
        self.gates = Gates()
        self.registers: dict[str, Register] = {}

    def pin(self, name: str) -> Bit:
        """An input or a register of one bit."""
        return self.gates.port(name, 1)[0]

    def add(self, name: str, register: Register) -> Word:
        """The present value of the new `register`. One of no bits is left out."""
        if register.following:
            self.registers[name] = register
        return self.gates.port(name, len(register.following))
