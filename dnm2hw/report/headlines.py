"""The headline figures, with which the page starts and `build` ends."""

from collections.abc import Iterator

from dnm2hw.emission.results import Verification
from dnm2hw.fabrics import DEFAULT_TARGET
from dnm2hw.report.bodies import view_of
from dnm2hw.report.curve import chosen_point, luts_text
from dnm2hw.report.subject import Subject
from dnm2hw.report.tile import Tile
from dnm2hw.text import counted, plain


def tiles(subject: Subject) -> Iterator[Tile]:
    """How well the model answers, how large it is, and whether its HDL is right."""
    if subject.view.assessments:
        yield from subject.view.tiles()
    yield from _agreement(subject)
    yield view_of(subject.model).size(subject.model.soma)
    yield from _resources(subject)
    build = subject.build
    yield _verdict("Verilog and VHDL" if build and build.vhdl else "Verilog", build.verification if build else None)


def _agreement(subject: Subject) -> Iterator[Tile]:
    """Of an imported model with its source."""
    settings = subject.model.training.settings if subject.model.training else {}
    if isinstance(agreement := settings.get("agreement"), float):
        measure, source = subject.view.measure, plain(str(settings.get("source")))
        title = "Agreement" if measure.is_share else f"Agreement, as {measure.title}"
        yield Tile(title, measure.text(agreement), f"with {source}, on the rows given at import")


def _resources(subject: Subject) -> Iterator[Tile]:
    build = subject.build
    if build and (synthesis := build.synthesis):
        bridge = ", with the UART" if build.manifest.board else ""
        yield Tile("LUTs", f"{synthesis.luts:,}", f"on {synthesis.target}{bridge}")
        if synthesis.fmax_mhz:
            yield Tile("Fmax", f"{synthesis.fmax_mhz:.1f} MHz", f"on the {synthesis.device}")
    elif point := chosen_point(subject.model):
        counted_on = f"counted in training, on {subject.model.target or DEFAULT_TARGET}"
        yield Tile("LUTs", luts_text(point), counted_on if point.counted else "an estimate")


def _verdict(languages: str, result: Verification | None) -> Tile:
    if result is None:
        return Tile(languages, "Not verified", "no result for these files", "unknown")
    if not result.passed:
        return Tile(languages, "Failed", "it did not pass verification", "bad")
    if result.proof == "proved":
        return Tile(languages, "Proved", "equal to the model for every input", "good")
    return Tile(languages, "Simulated", f"on {counted(result.vectors, 'vector')}, but not proved", "unknown")
