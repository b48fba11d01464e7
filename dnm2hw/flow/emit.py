"""From a model to a build folder that stands alone."""

from dataclasses import replace
from pathlib import Path

from dnm2hw.errors import UserError
from dnm2hw.flow.build import Build
from dnm2hw.flow.design import Design, Options
from dnm2hw.flow.folder import MANIFEST, MODEL, Folder
from dnm2hw.flow.manifest import manifest_of, to_json
from dnm2hw.flow.mismatch import Vectors
from dnm2hw.flow.place import missing_placer
from dnm2hw.flow.simulate import bench_source
from dnm2hw.flow.synth import require_clock
from dnm2hw.flow.templates import render
from dnm2hw.flow.timing import fewest_stages, usual_stages
from dnm2hw.flow.vectors import bench_files, synthetic_codes
from dnm2hw.flow.verilog import verilog_of
from dnm2hw.model import Model, dumps

_HANDED_OVER = 1000  # vectors of each synthetic kind


def emit(model: Model, path: Path, options: Options) -> Build:
    """If no pipeline meets the clock, the fastest is written before the error is raised."""
    design, fmax_mhz = Design(model, options), None
    if options.pipeline:
        design = replace(design, stages=options.pipeline)
    elif options.clock_mhz:
        require_placer(options)
        stages, fmax_mhz = fewest_stages(design, options.clock_mhz)
        design = replace(design, stages=stages)
    elif options.streams:
        design = replace(design, stages=usual_stages(design))
    manifest, verilog = manifest_of(design), verilog_of(design).encode()
    contents = {MANIFEST: to_json(manifest), MODEL: dumps(model), manifest.verilog: verilog}
    build = Build(path, manifest, model, verilog)
    contents |= _hand_over(build)
    with Folder.locked(path) as folder:
        folder.replace(contents)
    require_clock(
        manifest, fmax_mhz, f"that is the best found, and is in {path}; try a lower clock or a faster --device"
    )
    return build


def require_placer(options: Options) -> None:
    """A board or a clock cannot do without place and route."""
    if (options.board or options.clock_mhz) and (missing := missing_placer(options.family)):
        raise UserError(missing)


def _hand_over(build: Build) -> dict[str, bytes]:
    """What others need to use and check the design without dnm2hw. None of it comes from the user's rows."""
    manifest = build.manifest
    contents = {
        f"{manifest.top}.core": render("fusesoc.core", manifest=manifest).encode(),
        "Makefile": render("Makefile", manifest=manifest).encode(),
        "bench.py": bench_source(),
    }
    vectors = Vectors.of_codes(build, "synthetic", synthetic_codes(build.outside, _HANDED_OVER))
    return contents | bench_files(manifest, vectors.codes, vectors.expected)
