"""The lines of the header that a reader copies into an architecture of their own."""

from dnm2hw.emission.backends.vhdl.words import constant, sliced, type_of
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import Vhdl, manifest_of
from dnm2hw.emission.templates import render
from dnm2hw.emission.vhdl_names import Namespace
from dnm2hw.model import CategoryInput, Input

_INTEGER = 2**31 - 1  # the largest that VHDL promises


def usage_of(design: Design, vhdl: Vhdl) -> str:
    """A block with the instance, and a clamp for each input that is connected to it. On a bus, none is."""
    manifest, interface = manifest_of(design), design.interface
    lines = interface.header(design.netlist, manifest.latency, ["CLAMPED"] * len(manifest.inputs)).connections
    is_fed = {vhdl.ports.get(port, port): wire != port for line in lines for port, wire in line.items()}
    names = Namespace([*is_fed, *vhdl.ports.values()])
    clamped = {port: names.add(f"{port}_clamped") for port, fed in is_fed.items() if fed}
    if interface.packed:
        (beat,) = clamped.values()
        signals = {beat: f"{type_of(8 * manifest.input_bytes)} := (others => '0')"}
        targets = [sliced(beat, port.offset, port.width) for port in manifest.inputs]
    else:
        signals = {signal: type_of(port.width) for signal, port in zip(clamped.values(), manifest.inputs, strict=False)}
        targets = list(signals)
    clamps = [
        f"{target} <= {_clamp(vhdl.ports[port.port], input_)};"
        for target, port, input_ in zip(targets, manifest.inputs, design.outside.inputs, strict=False)
    ]
    connections = [(port, clamped.get(port, port)) for port in is_fed]
    return render("usage.vhd", top=manifest.top, signals=signals, clamps=clamps, connections=connections)


def _clamp(signal: str, input_: Input) -> str:
    """The port's code nearest to a `signed` of any width. A category's last code means other."""
    width, most = input_.format.width, input_.format.most
    if isinstance(input_, CategoryInput):
        least, below = 0, most
    else:  # the code for missing passes, and no reading is clamped to it
        least, below = input_.lowest - input_.gap_code, input_.lowest
    number = f"resize({signal if input_.format.signed else f'unsigned({signal})'}, {width})"
    within = f"{number}(0)" if width == 1 else f"std_logic_vector({number})"
    return (
        f"{constant(most, width).text} when {signal} > {_bound(most, width)} "
        f"else {constant(below, width).text} when {signal} < {_bound(least, width)} else {within}"
    )


def _bound(value: int, width: int) -> str:
    return str(value) if abs(value) <= _INTEGER else constant(value, width + 1).number(signed=True)
