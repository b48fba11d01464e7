"""The emitted file: a header for people, and the modules that Amaranth builds and Yosys writes out."""

import re

from amaranth.back import rtlil
from amaranth.lib import wiring

from dnm2hw import tools
from dnm2hw.emission.design import Design, meanings
from dnm2hw.emission.manifest import InputPort, manifest_of
from dnm2hw.emission.templates import render
from dnm2hw.emission.tidy import tidy
from dnm2hw.gateware.core import Core
from dnm2hw.gateware.stream import AxiStreamCore
from dnm2hw.gateware.uart.top import BoardTop
from dnm2hw.model import CategoryInput, Input, wording


def verilog_of(design: Design) -> str:
    """One model and one set of options always give the same text."""
    options, manifest = design.options, manifest_of(design)
    modules: dict[str, wiring.Component] = {}
    if design.stages:
        modules[manifest.top] = AxiStreamCore(
            design.model, stages=design.stages, scores=options.scores, saturate=design.saturate
        )
    else:
        modules[manifest.top] = Core(design.model, scores=options.scores, saturate=design.saturate)
    if options.board and manifest.board_top:
        modules[manifest.board_top] = BoardTop(
            manifest.top,
            design.netlist,
            streams=bool(design.stages),
            divisor=options.board.divisor,
            identity=design.identity,
            ties=options.board.ties,
        )
    return render(
        "design.v",
        manifest=manifest,
        meanings=[_comment(meaning) for meaning in meanings(design.model, design.outside)],
        clamps=list(map(_clamp, manifest.inputs, design.outside.inputs)),
        classes=[_comment(wording.name(name)) for name in design.model.classes],
        rules=[_comment(line) for line in wording.rule_lines(design.model)],
        modules=[_convert(component, name) for name, component in modules.items()],
    )


def _clamp(port: InputPort, each: Input) -> str:
    """Verilog for the port's code nearest to a signal of any width and sign. A category's last code means other."""
    signal, literal = port.port, f"{port.width + 1}'sd"
    most = f"{literal}{each.format.most}"
    if isinstance(each, CategoryInput):
        return f"{signal} > {most} || {signal} < 0 ? {most} : {signal}"
    least = f"-{literal}{-each.format.least}" if port.signed else f"{literal}0"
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


def _comment(text: str) -> str:
    """ASCII that no tool can take for the end of a comment, or for a directive."""
    plain = text.encode("ascii", "backslashreplace").decode()
    return re.sub(r"(?<=[*(])[*/]|(?<=/)\*|`|\\$", lambda match: f"\\x{ord(match[0]):02x}", plain)
