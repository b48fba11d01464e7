"""The design in VHDL-93, which is also legal VHDL-2008. It comes from the same cells as the Verilog."""

from dnm2hw.emission.backends.flatten import sections_of
from dnm2hw.emission.backends.header import header_of
from dnm2hw.emission.backends.vhdl.entity import entity_of
from dnm2hw.emission.backends.vhdl.usage import usage_of
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import Vhdl, manifest_of
from dnm2hw.emission.modules import modules_of


def files(design: Design) -> dict[str, bytes]:
    """One file holds all the entities, if VHDL is asked for."""
    vhdl = manifest_of(design).vhdl
    return {vhdl.file: _text(design, vhdl).encode("ascii")} if vhdl else {}


def _text(design: Design, vhdl: Vhdl) -> str:
    usage = usage_of(design, vhdl)
    header = header_of(design, "--", unit="Entity", standard="VHDL-93 and VHDL-2008", usage=usage, renamed=vhdl.ports)
    components = modules_of(design)  # each after those that it instantiates, as VHDL needs
    entities = (
        entity_of(name, components, sections_of(design, name), design.lut_module, vhdl.ports) for name in components
    )
    return "\n".join([f"{header}\n", *entities])
