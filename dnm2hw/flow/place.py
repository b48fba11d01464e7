"""Place and route by nextpnr: how much of a device a design fills, how fast it runs, and its bitstream."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from dnm2hw.errors import UserError
from dnm2hw.flow import tools
from dnm2hw.flow.cells import Cells, synthesise
from dnm2hw.flow.manifest import Manifest
from dnm2hw.flow.targets import FAMILIES, Placer
from dnm2hw.flow.templates import render

_SMALLER = "train with a lower --max-luts, use fewer --pipeline stages, or emit for a larger --device or --board"


class Placement(NamedTuple):
    cells: int
    device_cells: int
    fmax_mhz: float | None  # a design without a path from one register to another has none


def missing_placer(target: str) -> str | None:
    """What to tell the user if the target's place and route is not installed."""
    placer = FAMILIES[target].placer
    if placer and not tools.is_installed(placer.package):
        return f"place and route for {target} is not installed; install it with: pip install {placer.package}"
    return None


def place(manifest: Manifest, cells: Cells, folder: Path) -> Placement:
    """`folder` is as `synthesise` left it: with a board, from its top level with pads."""
    used, available = _pack(manifest, cells, folder)
    if board := manifest.board:
        (folder / "pins.txt").write_text(render("pins.txt", board=board))
        report = _nextpnr(manifest, folder, _placer(manifest).constraints)
    else:
        _wrap(manifest, cells, folder)
        report = _nextpnr(manifest, folder, "")
    achieved = [round(clock["achieved"], 2) for clock in report["fmax"].values()]
    return Placement(used, available, min(achieved, default=None))


def pack_bitstream(manifest: Manifest, folder: Path) -> bytes:
    """From the board's design that `place` left in `folder`."""
    placer = _placer(manifest)
    tools.run_installed(placer.package, placer.packer.format(device=manifest.device).split(), folder, "packing")
    return (folder / "bitstream.bin").read_bytes()


def _pack(manifest: Manifest, cells: Cells, folder: Path) -> tuple[int, int]:
    """The cells of the design alone, and of the device."""
    placer = _placer(manifest)
    usage = _nextpnr(manifest, folder, "--pack-only")["utilization"]
    for kind in placer.cells:
        if usage[kind]["used"] > usage[kind]["available"]:
            raise UserError(
                f"the design is too large for the {manifest.device}: its {cells.count(cells.family.luts):,} LUTs and "
                f"{cells.count(cells.family.flip_flops):,} flip-flops need {usage[kind]['used']:,} cells ({kind}), "
                f"and there are {usage[kind]['available']:,}; {_SMALLER}"
            )
    return usage[placer.cells[0]]["used"], usage[placer.cells[0]]["available"]


def _wrap(manifest: Manifest, cells: Cells, folder: Path) -> None:
    """A core may have more ports than the chip has pins, so registers feed it and catch its outputs."""
    inputs = {port: bits for port, bits in cells.ports("input").items() if port != "aclk"}
    harness = render(
        "harness.v", top=manifest.top, clocked=manifest.latency, inputs=inputs, outputs=cells.ports("output")
    )
    wrapped = (folder / "gates.v").read_bytes() + harness.encode()
    synthesise(wrapped, f"{manifest.top}_harness", cells.family, folder, pads=True)


def _nextpnr(manifest: Manifest, folder: Path, options: str) -> dict[str, Any]:
    placer = _placer(manifest)
    chip = placer.arguments.format(device=manifest.device, package=manifest.package)
    clock = f"--freq {manifest.clock_mhz}" if manifest.clock_mhz else ""
    command = f"{placer.package} {chip} {options} {clock} --json design.json --report report.json --seed 1"
    try:
        tools.run_installed(placer.package, [*command.split(), "--timing-allow-fail"], folder, "placing and routing")
    except tools.ToolFailed as failure:
        if "Unable to" in str(failure) and "place" in str(failure).partition("Unable to")[2]:
            raise UserError(f"the design does not fit the {manifest.device}: {failure}; {_SMALLER}") from None
        raise
    return json.loads((folder / "report.json").read_bytes())


def _placer(manifest: Manifest) -> Placer:
    placer = FAMILIES[manifest.target].placer
    if not placer or not manifest.device:
        raise UserError(f"the {manifest.target} target has no open place and route")
    return placer
