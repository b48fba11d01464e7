"""How each kind of body is shown. A new kind needs one entry in `VIEWS`, and nothing else in this package."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from dnm2hw.model import Body, LutNetwork, Model, RuleBody, Values
from dnm2hw.report.heads import head_view
from dnm2hw.report.network import network_reasons, network_text
from dnm2hw.report.reasons import priority_reasons, vote_reasons
from dnm2hw.report.tile import Tile
from dnm2hw.text import counted

if TYPE_CHECKING:
    from dnm2hw.report.figures.plotting import Picture

# In dendrites. An imported forest may have 100,000, which nobody reads and no browser draws.
MOST_DRAWN, MOST_LISTED = 500, 2000


class BodyView[Kind: Body](NamedTuple):
    """The parts of the terminal's text and of the page that depend on the kind of body."""

    title: str  # in the page's header
    template: str  # of the page's section on the rules, in html/templates
    size: Callable[[Kind], Tile]
    pictures: Callable[[Model, Kind], dict[str, Picture]]  # of the section on structure, by the name of their file
    reasons: Callable[[Model, Kind, Values], Iterable[str]]  # the paragraphs that say why one row got its answer
    heading: str = "Rules"  # of that section
    text: Callable[[Model, Kind, int | None], str] | None = None  # for `explain`, in about so many lines; else its own


def _rules_size(body: RuleBody) -> Tile:
    size = body.size
    return Tile("Dendrites", f"{size['dendrites']:,}", f"with {counted(size['synapses'], 'synapse')}")


def _rules_pictures(model: Model, body: RuleBody) -> dict[str, Picture]:
    from dnm2hw.report.figures.circuit import circuit  # here, since matplotlib is slow to load and text needs none
    from dnm2hw.report.figures.morphology import morphology

    drawn = abridged(body, MOST_DRAWN)
    pictures = {"morphology": morphology(model, drawn), "circuit": circuit(model, drawn, head_view(model).tally_title)}
    if (count := len(body.dendrites)) <= MOST_DRAWN:
        return pictures
    part = f" Only the first {MOST_DRAWN} of its {count:,} dendrites are drawn."
    return {name: picture._replace(caption=picture.caption + part) for name, picture in pictures.items()}


def abridged(body: RuleBody, dendrites: int) -> RuleBody:
    """`body` with at most its first so many `dendrites`. It is for showing, and gives other answers."""
    branches = []
    for branch in body.branches:
        if dendrites > 0:
            branches.append(replace(branch, dendrites=branch.dendrites[:dendrites]))  # type: ignore[type-var]
            dendrites -= len(branch.dendrites)
    return replace(body, branches=tuple(branches))  # type: ignore[type-var]


def _network_size(body: LutNetwork) -> Tile:
    return Tile(
        "Learned LUTs",
        f"{len(body.luts):,}",
        f"in {counted(body.depth, 'level')}, on {counted(len(body.reads), 'bit')}",
    )


def _network_pictures(model: Model, body: LutNetwork) -> dict[str, Picture]:
    from dnm2hw.report.figures.network import network  # here, for the same reason

    return {"network": network(model, body)}


VIEWS: dict[str, BodyView[Any]] = {
    "priority": BodyView("priority soma", "rules.html", _rules_size, _rules_pictures, priority_reasons),
    "vote": BodyView("vote soma", "rules.html", _rules_size, _rules_pictures, vote_reasons),
    "luts": BodyView(
        "LUT network", "network.html", _network_size, _network_pictures, network_reasons, "What it reads", network_text
    ),
}


def view_of(model: Model) -> BodyView[Body]:
    """How the body of `model` is shown."""
    return VIEWS[model.soma.kind]
