"""Place and route by nextpnr: how much of a device a design fills, how fast it runs, and its bitstream."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dnm2hw import tools
from dnm2hw.emission.manifest import Manifest
from dnm2hw.emission.templates import render
from dnm2hw.errors import UserError
from dnm2hw.fabrics import FABRICS, Placer
from dnm2hw.synthesis.cells import Cells, synthesise

_NEARLY_FULL = 0.85  # cells share wires and control signals, so placement can fail before the last is used


class TooLarge(UserError):
    """The design does not fit its device."""


class Placement(NamedTuple):
    """The logic cells that a design takes, those that its device has, and its speed."""

    cells: int
    device_cells: int
    fmax_mhz: float | None  # a design without a path from one register to another has none


def missing_placer(target: str) -> str | None:
    """What to tell the user if the target's place and route is not installed."""
    placer = FABRICS[target].placer
    if placer and not tools.is_installed(placer.package):
        return f"place and route for {target} is not installed; install it with: pip install {placer.package}"
    return None


def place(manifest: Manifest, cells: Cells, folder: Path) -> Placement:
    """`folder` is as `synthesise` left it: with a board, from its top level with pads."""
    placer = _placer(manifest)
    board = manifest.board
    pins: Mapping[str, int | str] = board.pins | board.tied_pins if board else placer.harness_pins
    # Where ports need no pins, the core is packed alone. Elsewhere the registers that feed it are taken off the count.
    alone = None if pins else _nextpnr(manifest, cells, folder, "--pack-only")
    feeding = 0 if board else _wrap(manifest, cells, folder)
    (folder / "pins.txt").write_text(render("pins.txt", target=manifest.target, pins=pins))
    report = _nextpnr(manifest, cells, folder, placer.constraints if pins else "")
    usage = (alone or report)["utilization"][placer.cells[0]]
    achieved = [round(clock["achieved"], 2) for clock in report["fmax"].values()]
    return Placement(usage["used"] - (0 if alone else feeding), usage["available"], min(achieved, default=None))


def pack_bitstream(manifest: Manifest, folder: Path) -> bytes:
    """From the board's design that `place` left in `folder`."""
    placer = _placer(manifest)
    tools.run_installed(placer.package, placer.packer.format(device=manifest.device).split(), folder, "packing")
    return (folder / "bitstream.bin").read_bytes()


def _wrap(manifest: Manifest, cells: Cells, folder: Path) -> int:
    """A core may have more ports than the chip has pins, so registers feed it. This is how many."""
    clock = manifest.wiring.clock
    inputs = {port: bits for port, bits in cells.ports("input").items() if port != clock}
    fed = sum(map(sum, inputs.values()))
    harness = render("harness.v", top=manifest.top, clock=clock, fed=fed, inputs=inputs, outputs=cells.ports("output"))
    wrapped = (folder / "gates.v").read_bytes() + harness.encode()
    synthesise(wrapped, f"{manifest.top}_harness", cells.fabric, folder, pads=True)
    return fed


def _nextpnr(manifest: Manifest, cells: Cells, folder: Path, options: str) -> dict[str, Any]:
    placer = _placer(manifest)
    chip = placer.arguments.format(device=manifest.device, package=manifest.package)
    clock = f"--freq {manifest.clock_mhz}" if manifest.clock_mhz else ""
    command = f"{placer.package} {chip} {options} {clock} --json design.json --report report.json --seed 1"
    try:
        tools.run_installed(placer.package, [*command.split(), "--timing-allow-fail"], folder, "placing and routing")
    except tools.ToolFailed as failure:
        raise _explained(failure, manifest, cells) from None
    return json.loads((folder / "report.json").read_bytes())


def _explained(failure: tools.ToolFailed, manifest: Manifest, cells: Cells) -> UserError:
    """nextpnr lists what a design needs before it gives up placing it."""
    logic = f"{cells.count(cells.fabric.luts):,} LUTs and {cells.count(cells.fabric.flip_flops):,} flip-flops"
    for kind, used, available in re.findall(r"(\w+): +(\d+)/ *(\d+) ", failure.output):
        if kind in _placer(manifest).cells and int(used) > _NEARLY_FULL * int(available):
            return TooLarge(
                f"the design is too large for the {manifest.device}: with {logic} it needs {int(used):,} cells "
                f"({kind}), and there are {int(available):,}; train with a lower --max-luts, use fewer --pipeline "
                "stages, or emit for a larger --device or --board"
            )
    return failure


def _placer(manifest: Manifest) -> Placer:
    placer = FABRICS[manifest.target].placer
    if not placer or not manifest.device:
        raise UserError(f"the {manifest.target} target has no open place and route")
    return placer
