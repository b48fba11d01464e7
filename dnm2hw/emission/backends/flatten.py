"""A module as the flat list of cells that every hardware language is written from, and the wires that keep names."""

import gc
import re
from collections.abc import Sequence
from typing import NamedTuple

from amaranth.back import rtlil
from amaranth.lib import wiring

from dnm2hw import tools
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.gateware.luts import LutModule
from dnm2hw.gateware.stream import front_end_roles
from dnm2hw.netlist.gates import SECTIONS

_COMMENTS = {
    "comparators": "Comparators: each tests one input",
    "dendrites": "Dendrites: each is the AND of the tests of a rule. A branch is the OR of those with one outcome",
    "reads": "Reads: the bits of the inputs that the network takes",
    "luts": "LUTs: the learned network",
    "soma": "Soma: from the rules that hold to the answer",
}
_HEAD_COMMENT = "Head: from the outputs of the network to the answer"
_FRONT_END_COMMENT = "Front end: other names for its registers"
OTHER_LOGIC, REGISTERS = "Control and ports", "Registers"  # the comments that follow the sections
HELPER = re.compile(r"(.*)_n(\d+)")  # a gate that is named after the wire that it serves


class Section(NamedTuple):
    """Wires that stand together, in their order, under a comment."""

    comment: str
    wires: Sequence[str]


def sections_of(design: Design, module: str) -> list[Section]:
    """Only the module that holds the classifier's logic has any."""
    if module != manifest_of(design).core.top:
        return []
    netlist = design.netlist
    comments = _COMMENTS | ({"soma": _HEAD_COMMENT} if netlist.gates.lut_inputs else {})
    return [Section(_FRONT_END_COMMENT, list(front_end_roles(netlist)))] + [
        Section(comments[section], [wire for wire, home in netlist.sections.items() if home == section])
        for section in SECTIONS
    ]


def flattened(
    component: wiring.Component, name: str, sections: Sequence[Section], luts: LutModule | None, write: str
) -> str:
    """What Yosys's command `write` gives for the module.

    Unlike Amaranth's own conversion, this leaves no `always @*`, which some simulators start at X. It also never takes
    a Yosys from the system, whose text could differ. The wires of `sections` are kept, for the reader and the proof.
    """
    script = f"read_rtlil design.il; proc -norom; pmuxtree; flatten -separator _; hierarchy -top {name}"
    script += "; select -read kept.txt; setattr -set keep 1; select -clear; opt_clean; opt_dff; opt_clean -purge"
    with tools.scratch() as folder:
        (folder / "design.il").write_text(_rtlil(component, name, luts))
        (folder / "kept.txt").write_text("".join(f"{name}/{wire}\n" for section in sections for wire in section.wires))
        tools.yosys(f"{script}; {write} design.txt", folder, f"writing the module {name}")
        return (folder / "design.txt").read_text()


def _rtlil(component: wiring.Component, name: str, luts: LutModule | None) -> str:
    """Amaranth's objects all live until it is done. Searching them for garbage would take a third of the time."""
    if collecting := gc.isenabled():
        gc.disable()
    try:
        return rtlil.convert(component, name, platform=luts, emit_src=False)
    finally:
        if collecting:
            gc.enable()
