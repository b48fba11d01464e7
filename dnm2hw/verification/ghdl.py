"""A build's VHDL as GHDL reads it: as a netlist for the Yosys engine and the proof, and in GHDL's own simulator."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from dnm2hw import tools
from dnm2hw.emission.backends.vhdl.words import sliced
from dnm2hw.emission.build import Build
from dnm2hw.emission.manifest import Manifest
from dnm2hw.emission.templates import render
from dnm2hw.errors import UserError
from dnm2hw.gateware.luts import LutModule
from dnm2hw.sim.checks import Seen, drive
from dnm2hw.verification.bus import bus_share
from dnm2hw.verification.simulate import BenchRun
from dnm2hw.verification.vectors import bench_rows

# A change takes one delta cycle for each gate that it passes, and a loop has been ruled out in the netlist.
_RUNNING = "--unbuffered", "--ieee-asserts=disable", "--stop-delta=1000000"
_WORK = 100_000_000  # clocks times bytes of VHDL, a few seconds' work
_FEWEST_VECTORS = 20
_REPLY = "outputs:"  # what starts the bench's own lines
_DECLARATIONS = re.compile(rb"^architecture\b.*?^(?=begin\b)", re.M | re.S)
_SHIFTED_TABLE = re.compile(
    r"assign (?P<amount>\w+) = \{(?P<zeros>\d+)'b0, (?P<inputs>\w+)\};\s+"
    r"assign (?P<shifted>\w+) = (?P<table>(?P<entries>\d+)'b[01]+) >> (?P=amount);\s+"
    r"assign (?P<output>\w+) = (?P=shifted)\[0\];"
)
_INTEGER_BITS = 31  # of a natural, as GHDL synthesises it
_KEEP = b"attribute keep : string;"


def require_ghdl() -> str:
    """The program. Nothing else here can read VHDL."""
    if not (ghdl := tools.find("ghdl")):
        raise UserError(
            "checking VHDL needs GHDL, which is not installed; `apt install ghdl` or `brew install ghdl` adds it. "
            "`dnm2hw emit` writes the file without checking it"
        )
    return ghdl


def synthesised(build: Build) -> Build:
    """The build with GHDL's netlist in the place of its Verilog, under the names that the Verilog has."""
    manifest = build.manifest
    assert manifest.vhdl and build.vhdl is not None
    file = manifest.vhdl.file
    with tools.scratch() as folder:
        (folder / file).write_bytes(build.vhdl)
        _ghdl(["-s", "--std=08", file], folder, f"reading {file} as VHDL-2008")
        (folder / file).write_bytes(_DECLARATIONS.sub(_keeping_names, build.vhdl))
        command = ["synth", "--std=93", "--out=verilog", file, "-e", manifest.board_top or manifest.top]
        written = _ghdl(command, folder, f"synthesising {file} as VHDL-93")
    netlist = _renamed(_repaired(written, file), manifest, manifest.vhdl.ports)
    described = msgspec.structs.replace(manifest, verilog=f"GHDL's netlist of {file}")  # for messages
    return replace(build, manifest=described, verilog=_with_luts(netlist, LutModule(manifest.top)).encode())


def _ghdl(arguments: Sequence[str], folder: Path, doing: str) -> str:
    """GHDL 2 does not call its errors so: they are the lines with a place in the file that are no warning or note."""
    try:
        return tools.run([require_ghdl(), *arguments], folder, doing)
    except tools.ToolFailed as failure:
        errors = re.findall(r"^\S+:\d+:\d+:(?!warning|note).*", failure.output, re.M)
        raise tools.ToolFailed(doing, errors[0] if errors else failure.output) from None


def _keeping_names(declarations: re.Match[bytes]) -> bytes:
    """GHDL drops a signal that nothing reads, and the proof takes its hints from such. An attribute adds no logic."""
    return (
        declarations[0] + (b"" if _KEEP in declarations[0] else _KEEP) + b'attribute keep of others : signal is "true";'
    )


def _repaired(written: str, file: str) -> str:
    """Without messages and comments, and without two faults of GHDL 2: long constants as strings, and signed shifts."""
    netlist = re.sub(rf"^{re.escape(file)}:\d+:\d+:.*\n(?:.*\n *\^\n)?|/\*.*\*/|//.*", "", written, flags=re.M)
    netlist = re.sub(r'"([01XZ]+)"', lambda bits: f"{len(bits[1])}'b{bits[1]}", netlist)
    return re.sub(r"(\$signed\(\w+\)) >> ", r"\1 >>> ", netlist)


def _renamed(netlist: str, manifest: Manifest, ports: Mapping[str, str]) -> str:
    """GHDL writes most names in lower case. Names are only swapped, so no two wires become one."""
    swaps = {**ports, **{vhdl: port for port, vhdl in ports.items()}}
    hints = {name: name.upper() for name in set(re.findall(r"\b(?:read|lut)_\d+\b", netlist))}
    names = {old: new for old, new in (swaps | hints).items() if old != new}
    if names:
        netlist = re.sub(r"(?<![\w'$])[a-z]\w*", lambda name: names.get(name[0], name[0]), netlist)
    return re.sub(rf"^(module |  )(?i:{manifest.top})(\w*(?: \w+ \()?)$", rf"\1{manifest.top}\2", netlist, flags=re.M)


def _with_luts(netlist: str, module: LutModule) -> str:
    """Bit 0 of a shifted constant is a LUT. Yosys would build the whole shifter, which takes minutes for thousands."""
    mentions = Counter(re.findall(r"\bn\d+_o\b", netlist))
    dropped: set[str] = set()

    def instance(lut: re.Match[str]) -> str:
        width = _INTEGER_BITS - int(lut["zeros"])
        between = lut["amount"], lut["shifted"]
        # Three mentions are the declaration, the assignment and one reader.
        if int(lut["entries"]) != 1 << width or any(mentions[wire] != 3 for wire in between):
            return lut[0]
        dropped.update(between)
        return lut.expand(rf"{module.name} #({width}, \g<table>) U_\g<output> (.A(\g<inputs>), .Y(\g<output>));")

    netlist = _SHIFTED_TABLE.sub(instance, netlist)
    netlist = re.sub(r"wire \[\d+:0\] (\w+);", lambda wire: "" if wire[1] in dropped else wire[0], netlist)
    return f"{netlist}\n{module.verilog}\n" if dropped else netlist


def simulated_share(build: Build, codes: np.ndarray) -> np.ndarray:
    """The indices of the vectors that the simulator has time for. They are spread, so some are of each source."""
    if build.manifest.registers:
        return bus_share(build.manifest, codes)
    count = codes.shape[1]
    work = len(build.vhdl or b" ") * (build.manifest.window or 1)
    return np.linspace(0, count - 1, min(count, max(_FEWEST_VECTORS, _WORK // work)), dtype=int)


def simulate(build: Build, codes: np.ndarray) -> BenchRun:
    """The interface's driver runs the vectors through the file itself, clock by clock, with all its checks."""
    manifest = build.manifest
    assert manifest.vhdl and build.vhdl is not None
    design, driver = msgspec.to_builtins(manifest), manifest.wiring.driver
    driven, watched = driver.driven(design), driver.watched(design)
    clock = [f"{manifest.wiring.clock} => clock"] if manifest.wiring.clock else []
    bench = render(
        "bench.vhd",
        top=manifest.top,
        driven=sum(driven.values()),
        watched=sum(watched.values()),
        connections=[*clock, *_connections(manifest, "driven", driven), *_connections(manifest, "watched", watched)],
        mark=_REPLY,
    )
    files, unit = [manifest.vhdl.file, "dnm2hw-bench.vhd"], f"{manifest.top}_bench"
    doing = f"simulating {manifest.vhdl.file}"
    command = [require_ghdl(), "--elab-run", "--std=93", unit, *_RUNNING]
    answers: list[Seen] = []
    with tools.scratch() as folder:
        for name, content in zip(files, (build.vhdl, bench.encode()), strict=True):
            (folder / name).write_bytes(content)
        _ghdl(["-a", "--std=93", *files], folder, doing)
        with tools.conversation(command, folder, doing, _REPLY) as ask:
            try:
                drive(driver.check(design, bench_rows(manifest, codes), answers), partial(_clock, ask, driven, watched))
            except AssertionError as fault:
                return BenchRun([], str(fault))
    return BenchRun(answers, None)


def _connections(manifest: Manifest, bus: str, widths: Mapping[str, int]) -> Iterator[str]:
    """The driver's signals lie side by side in `bus`. Each is a port, but a comb module's ports share two."""
    assert manifest.vhdl
    shared = {"row": manifest.fields, "result": manifest.outputs}
    start = 0
    for name, size in widths.items():
        ports = [(port.port, port.offset, port.width) for port in shared[name]] if name in shared else [(name, 0, size)]
        for port, offset, width in ports:
            yield f"{manifest.vhdl.ports.get(port, port)} => {sliced(bus, start + offset, width)}"
        start += size


def _clock(
    ask: Callable[[str], str], driven: Mapping[str, int], watched: Mapping[str, int], inputs: Mapping[str, int]
) -> dict[str, Seen]:
    """One line to the bench and one back. In both, the first signal stands rightmost."""
    reply = ask("".join(f"{inputs[name]:0{width}b}" for name, width in reversed([*driven.items()])))
    seen, end = {}, len(reply)
    for name, width in watched.items():
        bits = reply[end - width : end]
        seen[name] = None if bits.strip("01") else int(bits, 2)
        end -= width
    return seen
