"""The confusion matrix as a picture."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from dnm2hw.metrics import Confusion
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, INK, MUTED, PAPER
from dnm2hw.report.figures.sketch import CENTRE, LEFT, RIGHT, Sketch, text_width
from dnm2hw.text import name, percent, shortened

_MARGIN, _SHADES = 12, 16
_ZEROS_SHOWN = 5  # classes; in a larger matrix, empty cells let the errors stand out
_SCORE = text_width("precision") + 10


def matrix(confusion: Confusion, classes: Sequence[str], rows_are: str) -> Figure:
    """Cells are shaded by their share of the true class: blue if right, orange if wrong.

    `rows_are` says which rows were counted, such as "test rows".
    """
    sketch = Sketch()
    titles = [shortened(name(label), 24) for label in classes]
    widest = max(map(text_width, titles))
    width = max(text_width(f"{confusion.counts.max():,}") + 8, min(70, 240 / len(classes)), 18)
    height = max(15, min(48, 220 / len(classes)))
    tilted = widest > width - 4
    left = 2 * _MARGIN + 14 + widest
    slant = widest * math.sqrt(0.5) * tilted
    top = 2 * _MARGIN + 20 + slant
    right, bottom = left + width * len(classes), top + height * len(classes)

    sketch.box((left, top), right - left, bottom - top, PAPER)
    for truth, answer in np.argwhere((confusion.counts > 0) | (len(classes) <= _ZEROS_SHOWN)):
        count = confusion.counts[truth, answer]
        x, y = left + width * answer, top + height * truth
        depth = math.ceil(_SHADES * count / max(1, confusion.support[truth])) / _SHADES
        sketch.box((x + 0.5, y + 0.5), width - 1, height - 1, _shade(ACCENT if truth == answer else COLOURS[1], depth))
        sketch.text((x + width / 2, y + height / 2), f"{count:,}", "white" if depth > 0.7 else INK, side=CENTRE)
    for label, title in enumerate(titles):
        x, y = left + width * (label + 0.5), top + height * (label + 0.5)
        sketch.text((x, top - 8), title, side=LEFT if tilted else CENTRE, angle=45 * tilted)
        sketch.text((left - 6, y), title, side=RIGHT)
        sketch.text((right + _SCORE, y), percent(confusion.recall(label)), side=RIGHT)
        sketch.text((right + 2 * _SCORE, y), percent(confusion.precision(label)), side=RIGHT)
    sketch.text((right + _SCORE, top - 8), "recall", MUTED, side=RIGHT)
    sketch.text((right + 2 * _SCORE, top - 8), "precision", MUTED, side=RIGHT)
    sketch.text(((left + right) / 2, _MARGIN + 2), "the circuit's answer", MUTED, side=CENTRE)
    sketch.text((_MARGIN + 2, (top + bottom) / 2), "true class", MUTED, side=CENTRE, angle=90)
    note = f"{percent(confusion.accuracy)} right, of {confusion.rows:,} {shortened(rows_are)}"
    sketch.text((left, bottom + 14), note, MUTED)
    return sketch.figure(
        max(right + 2 * _SCORE, right + slant, left + text_width(note)) + _MARGIN, bottom + 14 + _MARGIN
    )


def _shade(colour: str, depth: float) -> str:
    red, green, blue = 1 - (0.12 + 0.88 * depth) * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue)) if depth else PAPER
