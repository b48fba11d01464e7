"""Names that VHDL takes. It ignores case, forbids two underscores in a row or one at the end, and reserves more."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from dnm2hw.netlist.ports import KEYWORDS, listed_words

# Verilog's too, since a design may mix the two, and GHDL writes its netlist in Verilog.
_RESERVED = KEYWORDS | listed_words("dnm2hw.emission", "vhdl_reserved.txt")
_IDENTIFIER = re.compile(r"[a-z](_?[a-z0-9])*", re.ASCII)
# A network's wires, from which Verilog's ports differ only in case, the wires that GHDL makes up, and the answer.
_NO_PORT = re.compile(r"(read|lut)_\d+|n\d+_[oq]|label_out")


def is_vhdl_name(name: str) -> bool:
    """Whether `name` can stand in the file as it is."""
    return bool(_IDENTIFIER.fullmatch(name.lower())) and name.lower() not in _RESERVED


class Namespace:
    """Hands out legal names that differ in more than case, from each other and from those `taken`."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {name.lower() for name in taken}

    def add(self, wish: str) -> str:
        """`wish` itself, if that is legal and free."""
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", re.sub(r"\$\d+", "", wish)))
        name = stem = stem if is_vhdl_name(stem) else f"wire_{stem}".rstrip("_")
        copies = count(2)
        while name.lower() in self._taken or not is_vhdl_name(name):
            name = f"{stem}_v{next(copies)}"
        self._taken.add(name.lower())
        return name


def vhdl_ports(inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, str]:
    """By each port's name in Verilog, its name in VHDL: the same if it can be, and else with `_in` or `_out`."""
    suffixes = dict.fromkeys(inputs, "in") | dict.fromkeys(outputs, "out")
    kept = {port for port in suffixes if is_vhdl_name(port) and not _NO_PORT.fullmatch(port)}
    names = Namespace(kept)
    return {port: port if port in kept else names.add(f"{port}_{suffix}") for port, suffix in suffixes.items()}
