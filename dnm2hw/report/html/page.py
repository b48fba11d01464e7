"""The report: one HTML page that needs no other file and no network."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import jinja2
from markupsafe import Markup
from msgspec.structs import replace

from dnm2hw.emission.build import PAGE, working_on
from dnm2hw.emission.manifest import ports_of
from dnm2hw.emission.results import Synthesis, Verification
from dnm2hw.model import CurvePoint, Priority, wording
from dnm2hw.model.soma import dendrites_of
from dnm2hw.netlist.ports import comb_bus, widened
from dnm2hw.report.confusion import share
from dnm2hw.report.figures.morphology import branch_colour
from dnm2hw.report.figures.pictures import pictures
from dnm2hw.report.figures.plotting import render
from dnm2hw.report.subject import Subject, keep_totals, subject_of
from dnm2hw.report.terminal import hardware_text, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dnm2hw.data import Table


class Tile(NamedTuple):
    """A headline figure. `mood` is good, bad or unknown where it is a verdict."""

    name: str
    value: str
    note: str
    mood: str = ""


def add_page(folder: Path, test: Table | None, curve: tuple[CurvePoint, ...] = (), train: Table | None = None) -> Path:
    """Put the page of a build into its folder.

    The folder's model has no `curve`, and the page shows only its figures. With `train`, it tells of repeated rows.
    """
    with working_on(folder) as (build, files):
        if test:
            keep_totals(build, files, test, train)
        subject = Subject(replace(build.model, curve=curve), build, subject_of(build).tested)
        files.add(PAGE, page(subject))
    return folder / PAGE


def page(subject: Subject) -> bytes:
    model, build = subject.model, subject.build
    verification, synthesis = (build.verification, build.synthesis) if build else (None, None)
    outside = build.outside if build else widened(model, comb_bus(model, None))
    ports = build.manifest if build else ports_of(outside, scores=False)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dnm2hw.report.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(wording=wording, text=text, hardware=hardware_text, share=share, colour=branch_colour)
    html = environment.get_template("page.html").render(
        model=model,
        ordered=isinstance(model.soma, Priority),
        dendrites=len(dendrites_of(model.soma)),
        trials=subject.trials,
        tiles=[*_accuracy(subject), *_size(subject, synthesis), verdict(verification)],
        pictures=pictures(subject),
        inline=_inline,
        manifest=build and build.manifest,
        ports=hardware_text.port_rows(model, outside, ports),
        verification=verification,
        synthesis=synthesis,
    )
    return html.encode()


def verdict(result: Verification | None) -> Tile:
    if result is None:
        return Tile("Verilog", "Not verified", "no result for these files", "unknown")
    if not result.passed:
        return Tile("Verilog", "Failed", "it did not pass verification", "bad")
    if result.proof == "proved":
        return Tile("Verilog", "Proved", "equal to the model for every input", "good")
    return Tile("Verilog", "Simulated", f"on {text.counted(result.vectors, 'vector')}, but not proved", "unknown")


def _accuracy(subject: Subject) -> Iterator[Tile]:
    for trial in subject.trials[:1]:
        note = f"on {trial.confusion.rows:,} {trial.rows_are}"
        yield Tile("Accuracy" if subject.tested else "Training accuracy", text.percent(trial.confusion.accuracy), note)
        if (repeats := trial.repeats) and repeats.repeated:
            note = f"on {text.counted(repeats.new, 'row')}; the other {repeats.repeated:,} repeat training rows"
            yield Tile("On new rows", text.percent(repeats.new_accuracy), note)
        if subject.model.evidence:
            majority = int(subject.trials[-1].confusion.support.argmax())
            baseline = trial.confusion.support[majority] / trial.confusion.rows
            yield Tile("Baseline", text.percent(baseline), f"always {wording.name(trial.classes[majority])}")


def _size(subject: Subject, synthesis: Synthesis | None) -> Iterator[Tile]:
    model = subject.model
    dendrites = dendrites_of(model.soma)
    yield Tile("Dendrites", f"{len(dendrites):,}", f"with {text.counted(sum(map(len, dendrites)), 'synapse')}")
    if synthesis:
        bridged = subject.build and subject.build.manifest.board
        yield Tile("LUTs", f"{synthesis.luts:,}", f"on {synthesis.target}" + (", with the UART" if bridged else ""))
        if synthesis.fmax_mhz:
            yield Tile("Fmax", f"{synthesis.fmax_mhz:.1f} MHz", f"on the {synthesis.device}")
    elif own := next((point for point in model.curve if text.is_own(point, model)), None):
        yield Tile("LUTs", text.luts(own), "counted in training, on ice40" if own.counted else "an estimate")


def _inline(figure: Figure) -> Markup:
    """matplotlib escapes the text in an SVG. Its numbering of groups would repeat from one figure to the next."""
    svg = render(figure, "svg").decode()
    return Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))
