"""The schematic: comparators, an AND for each dendrite, an OR for each branch, and the soma.

These are the wires that keep their names in the netlist. A comparator is drawn where it is first used, and later uses
refer to it by a tag, so no wires cross however large the circuit is.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dnm2hw.model import Dendrite, Model, RuleBody, Synapse
from dnm2hw.model.synapse import comparator
from dnm2hw.model.wording import dendrite_name, fence_name, synapse_text
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, FAINT, INK, MUTED, PAPER, Picture, branch_colour
from dnm2hw.report.figures.sketch import CENTRE, RIGHT, Point, Sketch, text_width
from dnm2hw.text import name, shortened

_COMPARATOR = "#e3eef8"
_ROW, _GAP, _MARGIN, _SOMA = 15.0, 7.0, 14.0, 24.0
_ONE_SHEET = 800.0  # points of height; a taller circuit is cut into sheets that stand side by side

_ARC = np.linspace(-math.pi / 2, math.pi / 2, 13)
_AND = np.array([(0, -8), *np.column_stack([10 + 8 * np.cos(_ARC), 8 * np.sin(_ARC)]), (0, 8)])
_ACROSS = np.linspace(-1, 1, 17)
_OR = np.vstack(
    [
        np.column_stack([22 * np.sqrt(1 - abs(_ACROSS)), 9 * _ACROSS]),
        np.column_stack([5 * (1 - _ACROSS**2), -9 * _ACROSS]),
    ]
)


class _Product(NamedTuple):
    """A dendrite or a fence, with its name, its number among all of them and that of its branch."""

    name: str
    number: int
    branch: int
    dendrite: Dendrite

    @property
    def height(self) -> float:
        return max(1, len(self.dendrite)) * _ROW + _GAP


class _Sum(NamedTuple):
    """A branch, or all of a detector's fences."""

    outcome: str
    tint: str
    dendrites: Sequence[Dendrite]


def circuit(model: Model, body: RuleBody, tally_title: str) -> Picture:
    """The schematic of `body`, in the names of `model`. `tally_title` says what becomes of ballots."""
    sums = [
        _Sum(shortened(branch.outcome(model.head), 36), branch_colour(branch), branch.dendrites)
        for branch in body.branches
    ]
    if fences := model.head.fences:
        sums.append(_Sum("beyond a fence", COLOURS[6], [(fence,) for fence in fences]))
    names = [*map(dendrite_name, range(len(body.dendrites))), *map(fence_name, range(len(fences)))]
    placed = [(place, dendrite) for place, branch in enumerate(sums) for dendrite in branch.dendrites]
    sheets = _sheets([_Product(names[number], number, *pair) for number, pair in enumerate(placed)])
    title = "priority encoder" if body.ordered else tally_title
    schematic = _Schematic(model, body, sums, title)
    height = max(
        110,
        text_width(title) + _MARGIN,
        _ROW + _GAP + max(sum(product.height for product in sheet) for sheet in sheets),
    )
    for place, sheet in enumerate(sheets):
        schematic.sheet(sheet, _MARGIN + place * schematic.width, height, place + 1, len(sheets))
    width = schematic.output((len(sheets) * schematic.width - _MARGIN, _MARGIN + height / 2))
    caption = "A box is a comparator on an input port, a tag uses one that is drawn earlier, and a bubble inverts it."
    return Picture("Logic circuit", caption, schematic.figure(width, height + 2 * _MARGIN))


def _sheets(products: Sequence[_Product]) -> list[list[_Product]]:
    """About as many as make the drawing square."""
    ends = np.cumsum([0, *(product.height for product in products)])
    count = math.ceil(math.sqrt(ends[-1] / _ONE_SHEET))
    sheets = groupby(products, lambda product: ends[product.number] * count // ends[-1])
    return [list(sheet) for _, sheet in sheets] or [[]]


def _test_text(synapse: Synapse) -> str:
    return shortened(synapse_text(comparator(synapse)[0]), 44)


class _Schematic(Sketch):
    def __init__(self, model: Model, body: RuleBody, sums: Sequence[_Sum], title: str) -> None:
        super().__init__()
        self.model = model
        self.body = body
        self.drawn: set[Synapse] = set()
        self.sums = sums
        self.title = title  # of the soma
        synapses = (*body.synapses, *model.head.fences)
        self.tests = max((text_width(_test_text(synapse)) + 16 for synapse in synapses), default=40)
        self.ands = self.tests + 22
        self.ors = self.ands + 58
        self.soma = self.ors + 36 + max((text_width(branch.outcome) for branch in sums), default=0)
        self.width = self.soma + _SOMA + 2 * _MARGIN

    def sheet(self, products: Sequence[_Product], left: float, height: float, part: int, parts: int) -> None:
        """Draw sheet number `part` of `parts`, which holds `products` and its share of the soma."""
        top = _MARGIN + _GAP / 2
        for place, members in groupby(products, lambda product: product.branch):
            outputs = []
            for product in members:
                outputs.append(self._dendrite(product, left, top))
                top += product.height
            self._branch(place, outputs, left)
        if part == parts:
            outcome, when = self.body.fallback(self.model.head)
            room = int((self.soma - 20) / text_width("x"))
            self.text((left + self.soma - 16, top + _ROW / 2), shortened(f"{when} {outcome}", room), MUTED, side=RIGHT)
            self.line([(left + self.soma - 12, top + _ROW / 2), (left + self.soma, top + _ROW / 2)])
        self.box((left + self.soma, _MARGIN), _SOMA, height, INK)
        title = self.title + (f", part {part} of {parts}" if parts > 1 else "")
        repeats = math.ceil(height / _ONE_SHEET * 2)
        for y in (np.arange(repeats) + 0.5) * height / repeats:
            self.text((left + self.soma + _SOMA / 2, _MARGIN + y), title, "white", side=CENTRE, angle=90)

    def output(self, at: Point) -> float:
        """Draw the label's port, and return the width of the whole drawing."""
        x, y = at
        title = shortened(name(self.model.label), 24)
        self.line([at, (x + 16, y)], INK, 2)
        self.shape([(x + 16, y - 4), (x + 24, y), (x + 16, y + 4)], INK)
        self.text((x + 28, y), title, size=10)
        return x + 28 + text_width(title, 10) + _MARGIN

    def _dendrite(self, product: _Product, left: float, top: float) -> float:
        """Draw it, and return the height of its output."""
        inputs = top + _ROW * (np.arange(max(1, len(product.dendrite))) + 0.5)
        for synapse, y in zip(product.dendrite, inputs, strict=False):
            self._synapse(synapse, left, y)
        if not product.dendrite:
            self.text((left + self.ands - 4, inputs[0]), "1", side=RIGHT)
        output = self._gate(_AND, left + self.ands, inputs, INK)
        self.line([(left + self.ands, output), (left + self.ors, output)])
        self.text((left + self.ands + 23, output - 6), product.name, MUTED)
        return output

    def _synapse(self, synapse: Synapse, left: float, y: float) -> None:
        test, inverted = comparator(synapse)
        right = left + self.tests
        if test in self.drawn:
            tag = [(left, y - 6), (right - 6, y - 6), (right, y), (right - 6, y + 6), (left, y + 6)]
            self.shape(tag, "white", FAINT)
        else:
            self.box((left, y - 6), self.tests, 12, _COMPARATOR, ACCENT)
        self.text((left + 6, y), _test_text(test), MUTED if test in self.drawn else INK)
        self.drawn.add(test)
        self.line([(right, y), (left + self.ands, y)])
        if inverted:
            self.circle((left + self.ands - 3.4, y), 3, "white", INK)

    def _branch(self, place: int, inputs: Sequence[float], left: float) -> None:
        outcome, tint, dendrites = self.sums[place]
        output = self._gate(_OR, left + self.ors, inputs, tint)
        self.line([(left + self.ors + 8 * (len(inputs) > 1), output), (left + self.soma, output)], tint, 1.4)
        self.text((left + self.ors + 28, output - 7), outcome, tint)
        if len(inputs) < len(dendrites):
            self.text((left + self.soma - 4, output + 13), "(part)", MUTED, side=RIGHT)

    def _gate(self, outline: np.ndarray, x: float, inputs: Sequence[float] | np.ndarray, tint: str) -> float:
        """A gate whose back is extended to meet all its inputs. One input needs no gate."""
        middle = (inputs[0] + inputs[-1]) / 2
        if len(inputs) > 1:
            self.line([(x, inputs[0]), (x, inputs[-1])], tint)
            self.shape(outline + (x, middle), PAPER, tint)
        return middle
