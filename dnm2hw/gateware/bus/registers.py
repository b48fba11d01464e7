"""The register map. The gateware, the manifest, the Verilog's header and the C driver all read it from here."""

from typing import Literal

from msgspec import Struct

from dnm2hw.netlist import Netlist

WORD_BITS = 32
WORD_BYTES = WORD_BITS // 8

Access = Literal["read", "write", "read-write", "read-clear"]  # "read-clear": writing a 1 clears that bit


class Flag(Struct, frozen=True):
    """One bit of the status or of the control register."""

    name: str
    bit: int
    meaning: str


class Register(Struct, frozen=True, omit_defaults=True):
    """A number in the low `width` bits of a word, or of several words with the lowest first.

    A read extends its sign through the last word, and a write ignores the bits above `width`.
    """

    name: str  # of the core's port, if it stands for one; it is distinct only within its group of the map
    address: int  # in bytes
    width: int
    signed: bool
    access: Access
    reset: int
    flags: tuple[Flag, ...] = ()

    @property
    def bytes(self) -> int:
        """How many hold its bits."""
        return -(-self.width // 8)

    @property
    def words(self) -> int:
        """How many it takes."""
        return -(-self.width // WORD_BITS)

    @property
    def end(self) -> int:
        """The address after it."""
        return self.address + WORD_BYTES * self.words

    def bit(self, flag: str) -> int:
        """The place of one of its flags."""
        return next(candidate.bit for candidate in self.flags if candidate.name == flag)


class RegisterMap(Struct, frozen=True, kw_only=True):
    """The registers of one design, which follow each other without a gap from address 0."""

    address_bits: int  # of a byte address
    identity: Register
    status: Register
    control: Register
    outputs: tuple[Register, ...]  # in the order of the core's outputs
    settings: tuple[Register, ...]  # an alarm's threshold, if that can be changed
    inputs: tuple[Register, ...]  # in the order of the core's inputs

    @property
    def all(self) -> tuple[Register, ...]:
        """In the order of their addresses."""
        return self.identity, self.status, self.control, *self.outputs, *self.settings, *self.inputs

    @property
    def words(self) -> int:
        """How many are mapped."""
        return self.all[-1].end // WORD_BYTES

    @property
    def word_address_bits(self) -> int:
        """Of an address that counts words."""
        return self.address_bits - 2

    @property
    def windowed(self) -> bool:
        """Whether the inputs are the samples of a signal."""
        return self.control.flags == _WINDOW_CONTROL


_ROW_STATUS = (Flag("valid", 0, "the outputs are the result for the inputs as they stand"),)
_ROW_CONTROL = (Flag("start", 0, "classify the inputs; the next access waits for the result"),)
_WINDOW_STATUS = (
    Flag("valid", 0, "the outputs hold a window's result, and keep it until this is cleared"),
    Flag("overrun", 1, "a window finished while valid was set, and its result was dropped"),
)
_WINDOW_CONTROL = (
    Flag("start", 0, "push the inputs as they stand, as a sample"),
    Flag("last", 1, "the next sample is the last of its window"),
    Flag("restart", 2, "drop the open window and any result, and clear the status"),
)


def register_map(netlist: Netlist, identity: bytes) -> RegisterMap:
    """The registers for the ports of `netlist`. A threshold starts as it was trained."""
    placed: list[Register] = []

    def place(name: str, width: int, signed: bool, access: Access, reset: int = 0, *flags: Flag) -> Register:
        placed.append(Register(name, placed[-1].end if placed else 0, width, signed, access, reset, flags))
        return placed[-1]

    status, control = (_WINDOW_STATUS, _WINDOW_CONTROL) if netlist.front_end else (_ROW_STATUS, _ROW_CONTROL)
    settings = {netlist.threshold: netlist.default_threshold} if netlist.threshold else {}
    return RegisterMap(
        identity=place("identity", WORD_BITS, False, "read", int.from_bytes(identity, "big")),
        status=place("status", len(status), False, "read-clear", 0, *status),
        control=place("control", len(control), False, "write", 0, *control),
        outputs=tuple(place(port.name, port.width, port.signed, "read") for port in netlist.outputs),
        settings=tuple(place(port.name, port.width, port.signed, "read-write", settings[port]) for port in settings),
        inputs=tuple(place(port.name, port.width, port.signed, "write") for port in netlist.inputs),
        address_bits=(placed[-1].end - 1).bit_length(),
    )
