"""How large and how fast a build is, and its bitstream."""

from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from dnm2hw import tools
from dnm2hw.emission.build import PAGE, SYNTHESIS, Build, working_on
from dnm2hw.emission.manifest import Manifest, to_json
from dnm2hw.emission.results import Synthesis
from dnm2hw.errors import UserError
from dnm2hw.fabrics import FABRICS
from dnm2hw.progress import log
from dnm2hw.synthesis.cells import Cells, synthesise
from dnm2hw.synthesis.place import missing_placer, pack_bitstream, place


def synth(path: Path, *, place_and_route: bool = True) -> Synthesis:
    """A failure leaves neither a result nor a bitstream. Ctrl-C leaves the earlier ones, which are still true."""
    with working_on(path) as (build, folder), tools.scratch() as work:
        manifest, earlier = build.manifest, [SYNTHESIS, build.bitstream.name]
        placing = place_and_route and _can_place(manifest)
        try:
            log.info("Synthesising for %s%s", manifest.target, ", placing and routing" * placing)
            cells = map_design(manifest, build.verilog, work)
            result = _placed(_counts(build, cells), manifest, cells, work) if placing else _counts(build, cells)
            bitstream = pack_bitstream(manifest, work) if placing and manifest.board else None
        except UserError:
            folder.discard([*earlier, PAGE])  # the page would tell of an earlier success
            raise
        folder.discard(earlier)
        if bitstream:
            folder.add(build.bitstream.name, bitstream)
            result = replace(result, bitstream=build.bitstream.name, bitstream_sha256=sha256(bitstream).hexdigest())
        folder.add(SYNTHESIS, to_json(result))
    return replace(result, bitstream=str(build.bitstream)) if result.bitstream else result


def _placed(result: Synthesis, manifest: Manifest, cells: Cells, work: Path) -> Synthesis:
    placer = FABRICS[manifest.target].placer
    assert placer
    used, available, fmax_mhz = place(manifest, cells, work)
    require_clock(manifest, fmax_mhz, "emit with more --pipeline stages, or let --clock-mhz choose them")
    return replace(
        result,
        nextpnr=tools.version_of(placer.package),
        device=manifest.device,
        cells=used,
        device_cells=available,
        device_share=round(used / available, 4),
        fmax_mhz=fmax_mhz,
        clock_mhz=manifest.clock_mhz,
    )


def map_design(manifest: Manifest, verilog: bytes, work: Path) -> Cells:
    """Synthesise the board's top level, or else the classifier, in the folder `work`."""
    top = manifest.board_top or manifest.top
    return synthesise(verilog, top, FABRICS[manifest.target], work, pads=bool(manifest.board))


def require_clock(manifest: Manifest, fmax_mhz: float | None, remedy: str) -> None:
    """Refuse a design that is slower than its manifest demands. `remedy` ends the message."""
    if fmax_mhz and manifest.clock_mhz and fmax_mhz < manifest.clock_mhz:
        raise UserError(
            f"the design misses timing: with a latency of {manifest.latency} it reaches {fmax_mhz:g} MHz on the "
            f"{manifest.device}, and {manifest.clock_mhz:g} MHz is needed; {remedy}"
        )


def _can_place(manifest: Manifest) -> bool:
    """Without nextpnr there is still Yosys's report, unless a clock or a board was asked for."""
    if missing := missing_placer(manifest.target):
        if manifest.clock_mhz:
            raise UserError(missing)
        log.info("No Fmax and no share of the device: %s", missing)
    return bool(manifest.device) and not missing


def _counts(build: Build, cells: Cells) -> Synthesis:
    manifest, size = build.manifest, build.model.soma.size
    return Synthesis(
        digest=build.digest,
        target=manifest.target,
        top=manifest.board_top or manifest.top,
        luts=cells.count(cells.fabric.luts),
        flip_flops=cells.count(cells.fabric.flip_flops),
        carries=cells.count(cells.fabric.carries),
        logic_depth=cells.depth(),
        form=build.model.form,
        dendrites=size.get("dendrites", 0),
        inputs=len(manifest.inputs),
        comparators=size.get("comparators", 0),
        gates=build.netlist.gate_count,
        latency=manifest.latency,
        yosys=tools.version_of(tools.YOSYS),
    )
