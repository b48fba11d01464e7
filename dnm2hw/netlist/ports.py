"""The circuit's ports: their names, and their places in a stream's beat. Each starts on a byte of its own."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple

from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.model import Format, Model, NumberInput, Vote
from dnm2hw.model.inputs import MAX_WIDTH
from dnm2hw.model.soma import score_ranges

KEYWORDS = frozenset(
    word
    for line in (files("dnm2hw.netlist") / "keywords.txt").read_text().splitlines()
    for word in line.partition("#")[0].split()
)
# Our own wires, the default module, the usual clocks and resets, and the attributes of an Amaranth component.
_OURS = re.compile(r"(branch|tally|score)_\d+|label|model|a?clk|rst|aresetn|elaborate|metadata|signature|src_loc")
LONGEST_NAME = 60
_SCORE_BITS = 16  # unless more are needed; a fixed width keeps the layout when a model is retrained

# The formats of the number ports: the model's wide ones (also None), its narrow ones, or a width such as 16 or "s16".
Bus = int | str | None
WIDE, NARROW = "wide", "none"


class Port(NamedTuple):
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
    names = _identifiers(each.column for each in model.inputs)
    return _laid_out(
        (name, each.format.width, each.format.signed) for name, each in zip(names, model.inputs, strict=True)
    )


def output_ports(model: Model, *, scores: bool = False) -> list[Port]:
    """The label, and then any scores."""
    shapes = [("label", max(1, (len(model.classes) - 1).bit_length()), False)]
    if scores:
        if not isinstance(model.soma, Vote):
            raise UserError("only a vote model has scores, and this one has a priority soma; train with --soma vote")
        needed = 1 + max(max(~low, high).bit_length() for low, high in score_ranges(model.soma))
        width = -(-needed // _SCORE_BITS) * _SCORE_BITS
        shapes += [(f"score_{label}", width, True) for label in range(len(model.classes))]
    return _laid_out(shapes)


def beat_width(ports: Sequence[Port]) -> int:
    """In bits. A model without inputs still takes a byte."""
    return ports[-1].end if ports else 8


def is_module_name(name: str) -> bool:
    return bool(re.fullmatch(rf"[A-Za-z]\w{{0,{LONGEST_NAME}}}", name, re.ASCII)) and name not in KEYWORDS


def check_bus(saturate: Bus) -> None:
    if saturate not in (None, WIDE, NARROW):
        _parse_bus(saturate)


def comb_bus(model: Model, saturate: Bus) -> Bus:
    """What `saturate` means for a comb module: a budget counts the narrow ports, so they are then the default."""
    has_wide = any(isinstance(each, NumberInput) and each.wide for each in model.inputs)
    return NARROW if saturate is None and model.budgeted and has_wide else saturate


def widened(model: Model, saturate: Bus) -> Model:
    """The same function, in which each number's `format` is that of its port. A number of bits narrows no port."""
    bus = None if saturate in (None, WIDE, NARROW) else _parse_bus(saturate)

    def outer(each: NumberInput) -> Format:
        narrow = each.format
        if bus is None:
            return narrow if saturate == NARROW else each.wide or narrow
        width, signed = bus[0], bus[1] or narrow.signed
        return Format(max(width, narrow.width + (signed != narrow.signed)), signed, narrow.step)

    inputs = (
        replace(each, format=outer(each), wide=None) if isinstance(each, NumberInput) else each for each in model.inputs
    )
    return replace(model, inputs=tuple(inputs))


def _parse_bus(saturate: Bus) -> tuple[int, bool]:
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


def _identifiers(columns: Iterable[str]) -> list[str]:
    """Distinct, and in lower case, so that they stay distinct in VHDL."""
    names: dict[str, None] = {}
    for column in columns:
        letters = unicodedata.normalize("NFKD", column.casefold()).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[a-z0-9]+", letters))[:LONGEST_NAME].rstrip("_") or "column"
        if stem[0].isdigit():
            stem = f"in_{stem}"
        if stem in KEYWORDS or _OURS.fullmatch(stem):
            stem = f"{stem}_in"
        name, copy = stem, 1
        while name in names:
            copy += 1
            name = f"{stem}_v{copy}"
        names[name] = None
    return list(names)
