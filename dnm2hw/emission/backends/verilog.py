"""The emitted file: a header for people, and the modules that Amaranth builds and Yosys writes out."""

from amaranth.lib import wiring

from dnm2hw.emission.backends.flatten import flattened, sections_of
from dnm2hw.emission.backends.header import header_of
from dnm2hw.emission.backends.layout import laid_out
from dnm2hw.emission.backends.tidy import inlined
from dnm2hw.emission.design import Design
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
    return render(
        "design.v",
        manifest=manifest,
        header=header_of(design, "//", unit="Module", standard="Verilog-2005", usage=_usage(design)),
        lut_module=design.lut_module,
        modules=[_module(design, name, component) for name, component in modules_of(design).items()],
    )


def _usage(design: Design) -> str:
    manifest = manifest_of(design)
    clamped = [f"{port.port}_CLAMPED" for port in manifest.inputs]
    return render(
        "usage.v",
        manifest=manifest,
        packed=design.interface.packed,
        header=design.interface.header(design.netlist, manifest.latency, clamped),
        clamped=clamped,
        clamps=list(map(_clamp, manifest.inputs, design.outside.inputs, strict=True)),
    )


def _clamp(port: InputPort, input_: Input) -> str:
    """Verilog for the port's code nearest to a signal of any width and sign. A category's last code means other."""

    def literal(code: int) -> str:
        return f"{'-' * (code < 0)}{port.width + 1}'sd{abs(code)}"

    signal, most = port.port, literal(input_.format.most)
    if isinstance(input_, CategoryInput):
        return f"{signal} > {most} || {signal} < 0 ? {most} : {signal}"
    least = input_.lowest - input_.gap_code  # the code for missing passes, and no reading is clamped to it
    # An unsigned signal would make a negative bound unsigned too, so the sign is asked for first.
    below = f"{signal} < 0 && " * (least < 0) + f"{signal} < {literal(least)}"
    return f"{signal} > {most} ? {most} : {below} ? {literal(input_.lowest)} : {signal}"


def _module(design: Design, name: str, component: wiring.Component) -> str:
    sections = sections_of(design, name)
    written = flattened(component, name, sections, design.lut_module, "write_verilog -noattr")
    body = written.partition("\nmodule ")[2].partition(");\n")[2].rpartition("endmodule")[0]
    return laid_out(name, list(component.signature.members), "\n".join(inlined(body.splitlines())), sections)
