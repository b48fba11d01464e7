"""A LUT network from left to right: what it reads, its levels of LUTs, and its outputs."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.model import Lut, LutNetwork, Model
from dnm2hw.model.luts import read_text
from dnm2hw.report.figures.plotting import ACCENT, INK, MUTED, Picture, colour
from dnm2hw.report.figures.sketch import CENTRE, RIGHT, Point, Sketch, text_width
from dnm2hw.text import counted, name, shortened

_WIRE = "#b4bfcc"
_WIDTH, _TALLEST = 780.0, 860.0  # points, of the wires and LUTs; a deep network is wider
_MARGIN, _TOP = 10.0, 34.0
_LINE = 12.0  # from one name to the next
_SIDE, _GAP = 18.0, 6.0  # of a LUT that is drawn with its table, and between two
_NARROWEST_LEVEL = 56.0
_CURVE = np.linspace(0, 1, 13)


def network(model: Model, body: LutNetwork) -> Picture:
    """Where there is room, each bit has its name and each LUT shows its table."""
    first = len(body.reads)
    levels = [0] * first  # unlike the network's own, they give a constant a level too
    for lut in body.luts:
        levels.append(1 + max((levels[source] for source in lut.inputs), default=0))
    layers: list[list[int]] = [[] for _ in range(max([1, *levels]))]
    for signal in range(first, len(levels)):
        layers[levels[signal] - 1].append(signal)
    sources = _source_names(body)
    starts = list(dict.fromkeys(sources))
    ends = (
        [shortened(name(label), 24) for label in model.classes or [model.label]]
        if body.tally
        else [f"label bit {at}" for at in range(len(body.outputs))]
    )
    named = len(starts) * _LINE <= _TALLEST
    fullest = max(map(len, layers))
    height = max(min(_TALLEST, max(len(starts) * _LINE, fullest * (_SIDE + _GAP))), len(ends) * _LINE, 120)
    side = float(np.clip(height / max(fullest, 1) * _SIDE / (_SIDE + _GAP), 1.5, _SIDE))
    left = _MARGIN + 6 + max(text_width(text) for text in [*(starts if named else []), "9,999 columns"])
    pitch = max(_NARROWEST_LEVEL, (_WIDTH - left) / (len(layers) + 1))
    right = left + pitch * (len(layers) + 1)

    sketch = Sketch()
    start_at = dict(zip(starts, _spread(len(starts), height), strict=True))
    place: dict[int, Point] = {signal: (left, start_at[source]) for signal, source in enumerate(sources)}
    sketch.text((left, _TOP / 2), counted(first, "bit"), MUTED, side=RIGHT)
    for text, y in start_at.items():
        sketch.circle((left, y), 1.8 if named else 0.8, INK)
        if named:
            sketch.text((left - 6, y), text, side=RIGHT)
    thickness = float(np.clip(8 / np.sqrt(len(body.luts) + 1), 0.12, 0.8))
    for level, layer in enumerate(layers, 1):
        x = left + level * pitch
        sketch.text((x, _TOP / 2), counted(len(layer), "LUT"), MUTED, side=CENTRE)
        layer.sort(key=lambda signal: np.mean([place[source][1] for source in body.luts[signal - first].inputs] or [0]))
        for signal, y in zip(layer, _spread(len(layer), height), strict=True):
            lut = body.luts[signal - first]
            for pin, source in enumerate(lut.inputs):
                _wire(
                    sketch,
                    place[source],
                    (x - side / 2, y + side * ((pin + 0.5) / len(lut.inputs) - 0.5)),
                    _WIRE,
                    thickness,
                )
            _lut(sketch, lut, (x - side / 2, y - side / 2), side)
            place[signal] = x + side / 2, y

    end_at = _spread(len(ends), height)
    for output, signal in enumerate(body.outputs):
        for end in np.flatnonzero(body.weights[output]).tolist() if body.tally else [output]:
            _wire(sketch, place[signal], (right, end_at[end]), colour(end) if body.tally else INK, 1.5 * thickness)
    for end, (text, y) in enumerate(zip(ends, end_at, strict=True)):
        sketch.circle((right, y), 3, colour(end) if body.tally else INK)
        sketch.text((right + 7, y), text)
    caption = "Signals flow from left to right."
    if side == _SIDE:
        caption += " Each square is a LUT's truth table, with its 1s filled in."
    if body.tally:
        score = "the estimate" if body.tally.is_sum else "the score of its class"
        caption += f" Each coloured wire adds to {score}, or takes from it."
    if model.head.fences:
        caption += " The fences are not drawn."
    width = right + 7 + max(map(text_width, ends)) + _MARGIN
    return Picture("The network", caption, sketch.figure(width, _TOP + height + _MARGIN))


def _source_names(body: LutNetwork) -> list[str]:
    """For each read, the point that it starts from: one of its own if there is room, else its column's."""
    apart = len(body.reads) * _LINE <= _TALLEST
    texts = [read_text(read) if apart else name(read.column) for read in body.reads]
    return [shortened(text, 44) for text in texts]


def _spread(count: int, height: float) -> Sequence[float]:
    return [_TOP + (at + 0.5) * height / count for at in range(count)]


def _wire(sketch: Sketch, start: Point, end: Point, shade: str, thickness: float) -> None:
    eased = _CURVE**2 * (3 - 2 * _CURVE)
    points = start[0] + (end[0] - start[0]) * _CURVE, start[1] + (end[1] - start[1]) * eased
    sketch.line(np.column_stack(points), shade, thickness)


def _lut(sketch: Sketch, lut: Lut, corner: Point, side: float) -> None:
    """Its table is read like a text, from the top left."""
    if side < _SIDE:
        sketch.box(corner, side, side, ACCENT)
        return
    sketch.box(corner, side, side, "white", INK)
    across, down = 1 << (len(lut.inputs) + 1) // 2, 1 << len(lut.inputs) // 2
    for entry in range(across * down):
        if lut.bits >> entry & 1:
            at = corner[0] + entry % across * side / across, corner[1] + entry // across * side / down
            sketch.box(at, side / across, side / down, ACCENT)
