"""The emitted file: a header for people, and the modules that Amaranth builds and Yosys writes out."""

import re
from collections.abc import Sequence

from amaranth.back import rtlil
from amaranth.lib import wiring

from dnm2hw import text, tools
from dnm2hw.emission.backends.layout import Section, laid_out
from dnm2hw.emission.backends.tidy import inlined
from dnm2hw.emission.design import Design, meanings
from dnm2hw.emission.manifest import InputPort, manifest_of
from dnm2hw.emission.modules import modules_of
from dnm2hw.emission.templates import render
from dnm2hw.gateware.luts import LutModule
from dnm2hw.gateware.stream import front_end_roles
from dnm2hw.model import CategoryInput, Input
from dnm2hw.netlist import Netlist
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


def files(design: Design) -> dict[str, bytes]:
    """One file holds all the modules."""
    return {manifest_of(design).verilog: verilog_of(design).encode()}


def verilog_of(design: Design) -> str:
    """One model and one set of options always give the same text."""
    manifest, front_end = manifest_of(design), design.model.front_end
    clamped = [f"{port.port}_CLAMPED" for port in manifest.inputs]
    return render(
        "design.v",
        manifest=manifest,
        packed=design.interface.packed,
        header=design.interface.header(design.netlist, manifest.latency, clamped),
        clamped=clamped,
        meanings=[_comment(meaning) for meaning in meanings(design.model, design.outside)],
        clamps=list(map(_clamp, manifest.inputs, design.outside.inputs)),
        features=[_comment(text.name(feature.name)) for feature in front_end.features] if front_end else [],
        classes=[_comment(text.name(name)) for name in design.model.classes],
        rules=[_comment(line) for line in design.model.rule_lines()],
        form=design.model.form,
        lut_module=design.lut_module,
        modules=[
            _convert(component, name, _sections(design.netlist) if name == manifest.top else [], design.lut_module)
            for name, component in modules_of(design).items()
        ],
    )


def _clamp(port: InputPort, input_: Input) -> str:
    """Verilog for the port's code nearest to a signal of any width and sign. A category's last code means other."""
    signal, literal = port.port, f"{port.width + 1}'sd"
    most = f"{literal}{input_.format.most}"
    if isinstance(input_, CategoryInput):
        return f"{signal} > {most} || {signal} < 0 ? {most} : {signal}"
    least = f"-{literal}{-input_.format.least}" if port.signed else f"{literal}0"
    # An unsigned signal would make the negative bound unsigned too, so the sign is asked for first.
    below = f"{signal} < 0" + (f" && {signal} < {least}" if port.signed else "")
    return f"{signal} > {most} ? {most} : {below} ? {least} : {signal}"


def _sections(netlist: Netlist) -> list[Section]:
    comments = _COMMENTS | ({"soma": _HEAD_COMMENT} if netlist.gates.lut_inputs else {})
    return [Section(_FRONT_END_COMMENT, list(front_end_roles(netlist)))] + [
        Section(comments[section], [wire for wire, home in netlist.sections.items() if home == section])
        for section in SECTIONS
    ]


def _convert(component: wiring.Component, name: str, sections: Sequence[Section], luts: LutModule | None) -> str:
    """Unlike Amaranth's own conversion, this leaves no `always @*`, which some simulators start at X.

    It also never takes a Yosys from the system, whose text could differ. The wires of `sections` are kept, for the
    reader and for the proof.
    """
    script = f"read_rtlil design.il; proc -norom; pmuxtree; flatten -separator _; hierarchy -top {name}"
    script += "; select -read kept.txt; setattr -set keep 1; select -clear; opt_clean; opt_dff; opt_clean -purge"
    script += "; write_verilog -noattr design.v"
    with tools.scratch() as folder:
        (folder / "design.il").write_text(rtlil.convert(component, name, platform=luts, emit_src=False))
        (folder / "kept.txt").write_text("".join(f"{name}/{wire}\n" for section in sections for wire in section.wires))
        tools.yosys(script, folder, "writing the Verilog")
        written = (folder / "design.v").read_text()
    body = written.partition("\nmodule ")[2].partition(");\n")[2].rpartition("endmodule")[0]
    return laid_out(name, list(component.signature.members), "\n".join(inlined(body.splitlines())), sections)


def _comment(words: str) -> str:
    """ASCII that no tool can take for the end of a comment, or for a directive."""
    plain = words.encode("ascii", "backslashreplace").decode()
    return re.sub(r"(?<=[*(])[*/]|(?<=/)\*|`|\\$", lambda match: f"\\x{ord(match[0]):02x}", plain)
