"""The emitted file: a header for people, and the modules that Amaranth builds and Yosys writes out."""

import re

from amaranth.back import rtlil
from amaranth.lib import wiring

from dnm2hw import text, tools
from dnm2hw.emission.backends.tidy import tidy
from dnm2hw.emission.design import Design, meanings
from dnm2hw.emission.manifest import InputPort, manifest_of
from dnm2hw.emission.modules import modules_of
from dnm2hw.emission.templates import render
from dnm2hw.model import CategoryInput, Input


def files(design: Design) -> dict[str, bytes]:
    """One file holds all the modules."""
    return {manifest_of(design).verilog: verilog_of(design).encode()}


def verilog_of(design: Design) -> str:
    """One model and one set of options always give the same text."""
    manifest = manifest_of(design)
    clamped = [f"{port.port}_CLAMPED" for port in manifest.inputs]
    return render(
        "design.v",
        manifest=manifest,
        packed=design.interface.packed,
        header=design.interface.header(design.netlist, manifest.latency, clamped),
        clamped=clamped,
        meanings=[_comment(meaning) for meaning in meanings(design.model, design.outside)],
        clamps=list(map(_clamp, manifest.inputs, design.outside.inputs)),
        classes=[_comment(text.name(name)) for name in design.model.classes],
        rules=[_comment(line) for line in design.model.rule_lines()],
        modules=[_convert(component, name) for name, component in modules_of(design).items()],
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


def _convert(component: wiring.Component, name: str) -> str:
    """Unlike Amaranth's own conversion, this leaves no `always @*`, which some simulators start at X.

    It also never takes a Yosys from the system, whose text could differ. Named wires are kept, for the proof.
    """
    script = "read_rtlil design.il; proc -norom; pmuxtree; flatten; hierarchy -top {name}"
    script += "; setattr -set keep 1 w:branch_* w:tally_* w:dendrite_*; opt_clean; opt_dff; opt_clean -purge"
    script += "; write_verilog -noattr design.v"
    with tools.scratch() as folder:
        (folder / "design.il").write_text(rtlil.convert(component, name, emit_src=False))
        tools.yosys(script.format(name=name), folder, "writing the Verilog")
        return tidy((folder / "design.v").read_text(), list(component.signature.members))


def _comment(words: str) -> str:
    """ASCII that no tool can take for the end of a comment, or for a directive."""
    plain = words.encode("ascii", "backslashreplace").decode()
    return re.sub(r"(?<=[*(])[*/]|(?<=/)\*|`|\\$", lambda match: f"\\x{ord(match[0]):02x}", plain)
