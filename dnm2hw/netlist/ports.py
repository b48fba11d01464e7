"""The circuit's ports: their names, and their places in a stream's beat. Each starts on a byte of its own."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple

from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.model import Format, Model, NumberInput
from dnm2hw.model.inputs import MAX_WIDTH


def listed_words(package: str, file: str) -> frozenset[str]:
    """The words in a `file` of ours, in which # starts a comment."""
    return frozenset(re.sub("#.*", "", (files(package) / file).read_text()).split())


KEYWORDS = listed_words("dnm2hw.netlist", "keywords.txt")
# Our own wires, the default module, the usual clocks and resets, and the attributes of an Amaranth component.
_OURS = re.compile(r"(branch|tally|score)_\d+|label|model|a?clk|rst|aresetn|elaborate|metadata|signature|src_loc")
LONGEST_NAME = 60

# The option `saturate`. It gives the number ports' formats:
# the model's wide ones (also None), its narrow ones, or a width such as 16 or "s16".
PortWidths = int | str | None
WIDE, NARROW = "wide", "none"


class Port(NamedTuple):
    """An input or an output of the circuit."""

    name: str
    width: int
    signed: bool
    offset: int  # of its lowest bit in a beat

    @property
    def end(self) -> int:
        """The first bit of the byte after this port."""
        return self.offset + -(-self.width // 8) * 8


def input_ports(model: Model) -> list[Port]:
    """One for each of the model's inputs."""
    names = _identifiers((port.column for port in model.inputs), model.head.reserved)
    return _laid_out(
        (name, port.format.width, port.format.signed) for name, port in zip(names, model.inputs, strict=True)
    )


def output_ports(model: Model, *, scores: bool = False) -> list[Port]:
    """The label or the value and then, with `scores`, one for each class."""
    return _laid_out(model.head.outputs(model.soma, scores=scores))


def threshold_input(model: Model) -> Port:
    """The port that moves an alarm's threshold. It is no part of a beat, but a bench's rows carry it above theirs."""
    return Port(*model.head.threshold_port(model.soma), beat_width(input_ports(model)))


def beat_width(ports: Sequence[Port]) -> int:
    """In bits. A model without inputs still takes a byte."""
    return ports[-1].end if ports else 8


def is_module_name(name: str) -> bool:
    """Whether every tool accepts `name` for a module."""
    return bool(re.fullmatch(rf"[A-Za-z]\w{{0,{LONGEST_NAME}}}", name, re.ASCII)) and name not in KEYWORDS


def check_widths(saturate: PortWidths) -> None:
    """Raise a `UserError` unless `saturate` is a `PortWidths`."""
    if saturate not in (None, WIDE, NARROW):
        _parse_width(saturate)


def comb_widths(model: Model, saturate: PortWidths) -> PortWidths:
    """What `saturate` means for a comb module: a budget counts the narrow ports, so they are then the default."""
    has_wide = any(isinstance(port, NumberInput) and port.wide for port in model.inputs)
    return NARROW if saturate is None and model.budgeted and has_wide else saturate


def widened(model: Model, saturate: PortWidths) -> Model:
    """The same function, in which each number's `format` is that of its port. A number of bits narrows no port."""
    given = None if saturate in (None, WIDE, NARROW) else _parse_width(saturate)

    def outer(number: NumberInput) -> Format:
        narrow = number.format
        if given is None:
            return narrow if saturate == NARROW else number.wide or narrow
        width, signed = given[0], given[1] or narrow.signed
        return Format(max(width, narrow.width + (signed != narrow.signed)), signed, narrow.step)

    inputs = (
        replace(port, format=outer(port), wide=None) if isinstance(port, NumberInput) else port for port in model.inputs
    )
    return replace(model, inputs=tuple(inputs))


def _parse_width(saturate: PortWidths) -> tuple[int, bool]:
    """The width, and whether every port is signed: `16` keeps each port's own sign, and `s16` signs them all."""
    match = re.fullmatch(r"(s?)([0-9]{1,3})", str(saturate))
    if not match or not 1 <= int(match[2]) <= MAX_WIDTH:
        raise UserError(
            f"saturate takes {WIDE}, {NARROW}, or 1 to {MAX_WIDTH} bits, as 16 or as s16 for a signed bus, "
            f"not {saturate!r}"
        )
    return int(match[2]), bool(match[1])


def _laid_out(shapes: Iterable[tuple[str, int, bool]]) -> list[Port]:
    ports: list[Port] = []
    for shape in shapes:
        ports.append(Port(*shape, ports[-1].end if ports else 0))
    return ports


def _identifiers(columns: Iterable[str], reserved: Sequence[str]) -> list[str]:
    """Distinct, and in lower case, so that they stay distinct in VHDL."""
    names: dict[str, None] = {}
    for column in columns:
        letters = unicodedata.normalize("NFKD", column.casefold()).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[a-z0-9]+", letters))[:LONGEST_NAME].rstrip("_") or "column"
        if stem[0].isdigit():
            stem = f"in_{stem}"
        if stem in KEYWORDS or stem in reserved or _OURS.fullmatch(stem):
            stem = f"{stem}_in"
        name, copy = stem, 1
        while name in names:
            copy += 1
            name = f"{stem}_v{copy}"
        names[name] = None
    return list(names)
