"""From a model to a build folder that stands alone."""

from dataclasses import replace
from pathlib import Path

from dnm2hw.emission.backends import files_of
from dnm2hw.emission.build import Build
from dnm2hw.emission.design import Design, Options
from dnm2hw.emission.folder import MANIFEST, MODEL, Folder
from dnm2hw.emission.manifest import manifest_of, to_json
from dnm2hw.emission.templates import render
from dnm2hw.errors import UserError
from dnm2hw.model import Model, dumps, published
from dnm2hw.model.validate import validate
from dnm2hw.progress import log
from dnm2hw.synthesis.place import TooLarge, missing_placer
from dnm2hw.synthesis.synth import require_clock
from dnm2hw.synthesis.timing import fewest_stages, usual_stages
from dnm2hw.verification.bus import bus_share
from dnm2hw.verification.mismatch import Vectors
from dnm2hw.verification.simulate import bench_source
from dnm2hw.verification.vectors import bench_files, synthetic_codes

_HANDED_OVER = 1000  # vectors of each synthetic kind


def emit(model: Model, path: Path, options: Options) -> Build:
    """The folder gets only the part of `model` that the circuit uses."""
    validate(model)
    design = Design(published(model), options)
    if model.form == "luts" and not design.lut_module:
        log.warning(
            "The network's LUTs have %s inputs, which is more than %s has, so each will take several there. "
            "Train with --target %s",
            design.netlist.gates.lut_inputs,
            *[options.chosen_target] * 2,
        )
    if options.pipeline:
        return _write(replace(design, stages=options.pipeline), path)
    if options.clock_mhz:
        return _write_for_clock(design, path, options.clock_mhz)
    return _write(replace(design, stages=usual_stages(design)) if design.interface.clock else design, path)


def _write_for_clock(design: Design, path: Path, clock_mhz: float) -> Build:
    """A design that is too slow or too large is written too: its model is kept, and no older bitstream stays."""
    require_placer(design.options)
    try:
        stages, fmax_mhz = fewest_stages(design, clock_mhz)
    except TooLarge:
        _write(replace(design, stages=1), path)
        raise
    build = _write(replace(design, stages=stages), path)
    remedy = f"that is the best found, and is in {path}; try a lower clock or a faster --device"
    require_clock(build.manifest, fmax_mhz, remedy)
    return build


def _write(design: Design, path: Path) -> Build:
    manifest = manifest_of(design)
    contents = {MANIFEST: to_json(manifest), MODEL: dumps(design.model)} | files_of(design)
    vhdl = contents[manifest.vhdl.file] if manifest.vhdl else None
    build = Build(path, manifest, design.model, contents[manifest.verilog], vhdl)
    contents |= _bench(build)
    with Folder.locked(path) as folder:
        folder.replace(contents)
    return build


def require_placer(options: Options) -> None:
    """A board or a clock cannot do without place and route."""
    if (options.board or options.clock_mhz) and (missing := missing_placer(options.chosen_target)):
        raise UserError(missing)


def _bench(build: Build) -> dict[str, bytes]:
    """What others need to check the design without dnm2hw. None of it comes from the user's rows."""
    manifest = build.manifest
    contents = {
        "Makefile": render("Makefile", manifest=manifest).encode(),
        "bench.py": bench_source(manifest),
    }
    vectors = Vectors.of_any_threshold(build, "synthetic", synthetic_codes(build.outside, _HANDED_OVER))
    if manifest.registers:
        vectors = vectors[bus_share(manifest, vectors.codes)]
    return contents | bench_files(manifest, vectors.codes, vectors.expected)
