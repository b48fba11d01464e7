"""The lines of the header that a reader copies into an architecture of their own."""

import re

from dnm2hw.emission.backends.vhdl.words import constant, type_of
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import Vhdl, manifest_of
from dnm2hw.emission.templates import render
from dnm2hw.model import CategoryInput, Input

_INTEGER = 2**31 - 1  # the largest that VHDL promises


def usage_of(design: Design, vhdl: Vhdl) -> str:
    """A block with the instance, and a clamp for each input that is connected to it."""
    manifest, interface = manifest_of(design), design.interface
    clamped = [f"{vhdl.ports[port.port]}_clamped" for port in manifest.inputs]
    inputs = dict(zip(clamped, zip(manifest.inputs, design.outside.inputs, strict=True), strict=True))
    signals, clamps, connections = {}, [], []
    for line in interface.header(design.netlist, manifest.latency, clamped).connections:
        for port, connected in line.items():
            name = vhdl.ports.get(port, port)
            fed = [wire for wire in re.findall(r"\w+", connected) if wire in inputs and connected != port]
            if connected != port:
                signals[f"{name}_clamped"] = 8 * manifest.input_bytes if interface.packed else inputs[fed[0]][0].width
            for field, input_ in (inputs[wire] for wire in reversed(fed)):
                top = field.offset + field.width - 1
                place = f"({top} downto {field.offset})" if field.width > 1 else f"({top})"
                target = f"{name}_clamped{place if interface.packed else ''}"
                clamps.append(f"{target} <= {_clamp(vhdl.ports[field.port], input_)};")
            connections.append((name, name if connected == port else f"{name}_clamped"))
    declarations = {
        signal: type_of(width) + (" := (others => '0')" if interface.packed else "")
        for signal, width in signals.items()
    }
    return render("usage.vhd", top=manifest.top, signals=declarations, clamps=clamps, connections=connections)


def _clamp(signal: str, input_: Input) -> str:
    """The port's code nearest to a `signed` of any width. A category's last code means other."""
    width, least, most = input_.format.width, input_.format.least, input_.format.most
    below = most if isinstance(input_, CategoryInput) else input_.lowest
    number = f"resize({signal if input_.format.signed else f'unsigned({signal})'}, {width})"
    within = f"{number}(0)" if width == 1 else f"std_logic_vector({number})"
    return (
        f"{constant(most, width).text} when {signal} > {_bound(most, width)} "
        f"else {constant(below, width).text} when {signal} < {_bound(least, width)} else {within}"
    )


def _bound(value: int, width: int) -> str:
    return str(value) if abs(value) <= _INTEGER else constant(value, width + 1).number(signed=True)
