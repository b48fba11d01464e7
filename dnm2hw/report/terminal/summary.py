"""What `build` ends with: the headline figures, and where each file is. The page has the detail."""

from collections.abc import Iterator
from pathlib import Path

from dnm2hw.emission.build import PAGE, Build
from dnm2hw.report.headlines import tiles
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal.hardware import module_text
from dnm2hw.text import aligned, plain


def summary_text(subject: Subject, model_file: Path) -> str:
    """Of a build. `model_file` holds its whole model."""
    assert subject.build
    figures = [(tile.name, tile.value, f"{tile.interval} {tile.note}".strip()) for tile in tiles(subject)]
    files = [(plain(str(path)), content) for path, content in _files(subject.build, model_file)]
    return f"Summary\n{aligned(figures, '<><')}\nFiles\n{aligned(files, '<<')}"


def _files(build: Build, model_file: Path) -> Iterator[tuple[Path, str]]:
    manifest = build.manifest
    yield build.folder / manifest.verilog, f"the circuit: {module_text(manifest)}"
    if manifest.vhdl:
        yield build.folder / manifest.vhdl.file, "the same circuit in VHDL"
    if manifest.c_header:
        yield build.folder / manifest.c_header, "the same model in C"
    if manifest.board and build.synthesis and build.synthesis.bitstream:
        yield build.bitstream, f"the bitstream for {manifest.board.name}"
    yield model_file, "the whole model, for explain, predict and curve"
    yield build.folder / PAGE, "the report, with the ports, the checks and every figure"
