"""The circuit as a neuron: synapses sit on dendrites, dendrites join in branches, and branches reach the soma."""

import math
from itertools import groupby

import numpy as np
from matplotlib.figure import Figure

from dnm2hw.model import Branch, Model, RuleBody, Synapse
from dnm2hw.model.synapse import comparator
from dnm2hw.model.wording import dendrite_name, synapse_text
from dnm2hw.report.figures.plotting import INK, MUTED, Picture, branch_colour, colour
from dnm2hw.report.figures.sketch import CENTRE, RIGHT, Point, Sketch, text_width
from dnm2hw.text import counted, name, shortened

_LABELLED = 30  # dendrites; a larger neuron is drawn as a fan, and its tests are left to the rules
_WIDEST = 900  # points, of the tests of one dendrite; likewise
_ROW, _BEND, _SOMA, _MARGIN = 27, 60, 27, 14
_OPENING = 0.16  # radians left free on each side of the fan's axon


def morphology(model: Model, body: RuleBody) -> Picture:
    """`body` in the names of `model`, drawn as a tree or, if it is large, as a fan."""
    fences = " The fences are not drawn." if model.head.fences else ""
    if len(body.dendrites) <= _LABELLED and _longest(body) <= _WIDEST:
        caption = "A dendrite fires when all its synapses hold, and a branch when any of its dendrites does."
        return Picture("Morphology", caption + fences, _tree(model, body))
    gathered = "the class that they affect most" if model.classes else "whether they raise or lower the estimate"
    caption = f"Each ray is a dendrite and each bead a synapse, gathered by {gathered}."
    return Picture("Morphology", caption + fences, _fan(model, body))


def _tree(model: Model, body: RuleBody) -> Figure:
    """One row for each dendrite, with every test written out."""
    sketch = Sketch()
    dendrites = body.dendrites
    outcomes = [shortened(branch.outcome(model.head), 36) for branch in body.branches]
    tips = _MARGIN + 26 + _longest(body)
    forks = tips + _BEND / 2
    stems = forks + max(map(text_width, outcomes), default=0) + 12
    height = max(len(dendrites), 3) * _ROW
    soma = (stems + _BEND + _SOMA + height / 10, _MARGIN + height / 2 + 4)
    rows = enumerate(soma[1] + (np.arange(len(dendrites)) - (len(dendrites) - 1) / 2) * _ROW)
    for branch, outcome in zip(body.branches, outcomes, strict=True):
        tint = branch_colour(branch)
        members = [next(rows) for _ in branch.dendrites]
        middle = (members[0][1] + members[-1][1]) / 2
        for index, y in members:
            x = tips - sum(map(_room, dendrites[index]))
            sketch.text((x - 5, y), dendrite_name(index), MUTED, side=RIGHT)
            sketch.line([(x, y), *_bend((tips, y), (forks, middle))], tint, 1.4)
            for synapse in dendrites[index]:
                centre = x + _room(synapse) / 2
                _synapse(sketch, (centre, y), synapse, tint, 3.4)
                sketch.text((centre, y - 11), shortened(synapse_text(synapse)), side=CENTRE)
                x += _room(synapse)
        sketch.line([(forks, middle), *_bend((stems, middle), soma)], tint, 2.6)
        sketch.text((forks + 4, middle - 9), outcome, tint)
    width = _soma(sketch, model, body, soma, _SOMA + 24)
    return sketch.figure(max(width, _key(sketch, model, body, height + 2 * _MARGIN + 8)), height + 3 * _MARGIN + 8)


def _fan(model: Model, body: RuleBody) -> Figure:
    """One ray for each dendrite, gathered by class."""
    sketch = Sketch()
    dendrites = body.dendrites
    branches = sorted(body.branches, key=lambda branch: (branch.main_class, branch.inhibits))
    pitch = 2 * (math.pi - _OPENING) / (len(dendrites) + 2 * len({_sector(model, branch) for branch in branches}))
    roots = max(120.0, 3.3 / pitch)
    longest = max(1, *map(len, dendrites))
    stride = min(11.0, 110 / longest)
    rim = roots + stride * longest + 10
    middle = rim + 2 * _MARGIN + 6

    def place(polar: np.ndarray) -> np.ndarray:
        radius, angle = np.asarray(polar).T
        return middle + np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)

    angle = _OPENING
    for (title, shade), group in groupby(branches, lambda branch: _sector(model, branch)):
        first = angle + pitch
        size = 0
        for branch in group:
            tint = branch_colour(branch)
            angles = first + pitch * (size + 0.5 + np.arange(len(branch.dendrites)))
            fork = (roots * 0.7, angles.mean())
            sketch.line(place(np.array([(0, fork[1]), fork])), tint, 0.5 if len(angles) == 1 else 1.3)
            for dendrite, ray in zip(branch.dendrites, angles, strict=True):
                beads = np.array([(roots + stride * step, ray) for step in range(len(dendrite) + 1)])
                sketch.line(place(np.vstack([_bend(fork, (roots, ray)), beads[-1]])), tint, 0.6)
                for synapse, bead in zip(dendrite, place(beads)[1:], strict=True):
                    _synapse(sketch, bead, synapse, tint, min(2.6, 0.45 * roots * pitch, 0.4 * stride))
            size += len(angles)
        angle = first + pitch * (size + 1)
        arc = np.linspace(first, angle - pitch, 181)
        sketch.line(place(np.column_stack([np.full_like(arc, rim), arc])), shade, 2.6)
        caption = _caption(title, size, rim * pitch * (size + 2))
        tilt = (90 if arc.mean() < math.pi else 270) - math.degrees(arc.mean())
        sketch.text(tuple(place(np.array([rim + 12, arc.mean()]))), caption, shade, side=CENTRE, size=10, angle=tilt)
    width = _soma(sketch, model, body, (middle, middle), rim - 20)
    return sketch.figure(max(width, 2 * middle, _key(sketch, model, body, 2 * middle)), 2 * middle + _MARGIN)


def _sector(model: Model, branch: Branch) -> tuple[str, str]:
    """The title and the colour of the part of the fan that `branch` lies in."""
    if model.classes:
        return name(model.classes[branch.main_class]), colour(branch.main_class)
    return "lower" if branch.inhibits else "higher", branch_colour(branch)


def _caption(title: str, dendrites: int, room: float) -> str:
    """The fullest caption of a class that its arc has room for."""
    title = shortened(title, 20)
    captions = f"{title}: {counted(dendrites, 'dendrite')}", title
    return next((caption for caption in captions if text_width(caption, 10) <= room), "")


def _longest(body: RuleBody) -> float:
    return max((sum(map(_room, dendrite)) for dendrite in body.dendrites), default=0)


def _room(synapse: Synapse) -> float:
    return text_width(shortened(synapse_text(synapse))) + 16


def _bend(start: Point, end: Point) -> np.ndarray:
    """A curve that leaves and arrives along the first axis."""
    along = np.linspace(0, 1, 2 if start[1] == end[1] else 17)
    return np.add(start, np.subtract(end, start) * np.column_stack([along, along**2 * (3 - 2 * along)]))


def _synapse(sketch: Sketch, at: Point, synapse: Synapse, tint: str, radius: float) -> None:
    _, inverse = comparator(synapse)
    sketch.circle(at, radius, "white" if inverse else tint, tint)


def _soma(sketch: Sketch, model: Model, body: RuleBody, at: Point, axon: float) -> float:
    """Draw the soma and its axon, and return the width that they need."""
    x, y = at
    sketch.circle(at, _SOMA, INK)
    sketch.text(at, body.kind, "white", side=CENTRE)
    sketch.line([at, (x + axon, y)], INK, 2.6)
    sketch.shape([(x + axon, y - 5), (x + axon + 9, y), (x + axon, y + 5)], INK)
    title = shortened(name(model.label), 24)
    sketch.text((x + axon + 14, y), title, size=10)
    return x + axon + 14 + text_width(title, 10) + _MARGIN


def _key(sketch: Sketch, model: Model, body: RuleBody, y: float) -> float:
    """Draw the legend, and return the width that it needs."""
    x = _MARGIN + 4.0
    for fill, meaning in ((MUTED, "direct synapse (>=, in)"), ("white", "inverse synapse (<, not in)")):
        sketch.circle((x, y), 3.4, fill, MUTED)
        sketch.text((x + 8, y), meaning, MUTED)
        x += text_width(meaning) + 28
    outcome, when = body.fallback(model.head)
    note = f"{when}: {shortened(outcome, 32)}"
    if any(branch.inhibits for branch in body.branches):
        note = f"grey branches lower {'a score' if model.classes else 'the estimate'}; {note}"
    sketch.text((x, y), note, MUTED)
    return x + text_width(note) + _MARGIN
