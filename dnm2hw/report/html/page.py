"""The report: one HTML page that needs no other file and no network."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from dnm2hw import text
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import ports_of
from dnm2hw.metrics import share
from dnm2hw.model import Model, wording
from dnm2hw.model.front_end import formats_of
from dnm2hw.model.front_end_wording import meaning
from dnm2hw.report import bodies, network, provenance
from dnm2hw.report.figures.plotting import branch_colour, render
from dnm2hw.report.headlines import tiles
from dnm2hw.report.pictures import pictures_by_section
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal import hardware

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def page(subject: Subject) -> bytes:
    """The content of the HTML file about `subject`."""
    model, build = subject.model, subject.build
    outside = (build or Design(model)).outside
    ports = build.manifest if build else ports_of(outside, scores=False)
    html = _template().render(
        model=model,
        features=_features(model),
        view=bodies.view_of(model),
        head=subject.view,
        assessments=subject.view.assessments,
        identity=provenance.identity_of(subject),
        seen_in_training=provenance.seen_in_training(subject),
        facts=provenance.facts(subject),
        settings=provenance.effective_settings(model),
        tiles=tiles(subject),
        pictures=pictures_by_section(subject),
        manifest=build and build.manifest,
        ports=hardware.port_rows(model, outside, ports),
        input_ports=len(ports.fields),
        verification=build and build.verification,
        synthesis=build and build.synthesis,
    )
    return html.encode()


def _features(model: Model) -> dict[str, str]:
    """What each feature of a front end means, by its name."""
    if not (front_end := model.front_end):
        return {}
    formats = formats_of(model.inputs)
    return {feature.name: meaning(feature, formats, front_end.window) for feature in front_end.features}


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dnm2hw.report.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        wording=wording,
        bodies=bodies,
        network=network,
        text=text,
        hardware=hardware,
        share=share,
        colour=branch_colour,
        inline=_inline,
    )
    return environment.get_template("page.html")


def _inline(figure: Figure) -> Markup:
    """matplotlib escapes the text in an SVG. Its numbering of groups would repeat from one figure to the next."""
    svg = render(figure, "svg").decode()
    return Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))
