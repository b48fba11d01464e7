"""Synthesis by Yosys, and what its netlist holds."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from dnm2hw import tools
from dnm2hw.fabrics import Fabric
from dnm2hw.synthesis.kept_luts import boxed


@dataclass(frozen=True)
class Cells:
    """A module in Yosys's JSON form."""

    module: dict[str, Any]
    fabric: Fabric

    def count(self, pattern: str) -> int:
        """How many cells have a type that matches `pattern`."""
        return sum(1 for _ in self._of_type(pattern))

    def depth(self) -> int:
        """The most LUTs in a row."""
        sources = {
            net: _nets(cell, "input") for cell in self._of_type(self.fabric.luts) for net in _nets(cell, "output")
        }
        depths: dict[int | str, int] = {}
        for net in TopologicalSorter(sources).static_order():
            depths[net] = 1 + max(depths[source] for source in sources[net]) if net in sources else 0
        return max(depths.values(), default=0)

    def ports(self, direction: str) -> dict[str, list[bool]]:
        """For each bit of each port, whether it leads anywhere."""
        ports = self.module["ports"]
        read = {net for cell in self.module["cells"].values() for net in _nets(cell, "input")}
        read |= {net for port in ports.values() if port["direction"] == "output" for net in port["bits"]}
        return {
            name: [net in read for net in port["bits"]]
            for name, port in ports.items()
            if port["direction"] == direction
        }

    def _of_type(self, pattern: str) -> Iterator[dict[str, Any]]:
        return (cell for cell in self.module["cells"].values() if re.fullmatch(pattern, cell["type"]))


def _nets(cell: dict[str, Any], direction: str) -> list[int | str]:
    directions = cell.get("port_directions", {})
    return [net for pin, nets in cell["connections"].items() if directions.get(pin) == direction for net in nets]


def synthesise(verilog: bytes, top: str, fabric: Fabric, folder: Path, *, pads: bool = False) -> Cells:
    """The cells of the module `top`. They are also left in `folder`, as design.json and as gates.v.

    With `pads`, its ports are pins of the chip.
    """
    flow = f"{fabric.synthesis} {'' if pads else fabric.without_pads} -top {top}"
    # Icarus runs a netlist of single wires many times faster than one of vectors.
    outputs = "write_json design.json; splitnets; opt_clean -purge; write_verilog -noattr gates.v"
    return _run_yosys(verilog, top, fabric, folder, flow, f"{fabric.lut_cells}; {outputs}")


def map_for_counting(verilog: bytes, top: str, fabric: Fabric, folder: Path) -> Cells:
    """The LUTs that `synthesise` would give, sooner."""
    flow = f"{fabric.synthesis} {fabric.without_pads} {fabric.counting_only} -top {top}"
    return _run_yosys(verilog, top, fabric, folder, flow, f"clean; json -o design.json {top}")


def _run_yosys(verilog: bytes, top: str, fabric: Fabric, folder: Path, flow: str, outputs: str) -> Cells:
    verilog, unbox = boxed(verilog)
    tools.yosys_on(verilog, f"{flow}; {unbox}; {outputs}", folder, "synthesising")
    return Cells(json.loads((folder / "design.json").read_bytes())["modules"][top], fabric)
