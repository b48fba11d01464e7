"""The papers' pictures of the neurons that a circuit was pruned from."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from dnm2hw.model import Model
from dnm2hw.neuron.parameters import SynapseState, states, targets
from dnm2hw.report.figures.plotting import ACCENT, COLOURS, FAINT, INK, MUTED, PAPER
from dnm2hw.report.figures.sketch import CENTRE, RIGHT, Point, Sketch, text_width
from dnm2hw.text import shortened

_MOST_INPUTS, _MOST_ROWS = 64, 40  # drawn; the inputs and dendrites that matter most come first
_ROW, _MARGIN, _SLANT = 17.0, 12.0, 50.0
_REACH = 2.0  # of the heat map's colours, on both sides of zero
_STATES = {
    SynapseState.DIRECT: "direct: x > q/w",
    SynapseState.INVERSE: "inverse: x < q/w",
    SynapseState.CONSTANT_1: "constant 1",
    SynapseState.CONSTANT_0: "constant 0",
}


class _View(NamedTuple):
    """Some dendrites, one in each row, and some inputs, one in each column."""

    inputs: list[str]
    neurons: np.ndarray
    dendrites: np.ndarray
    w: np.ndarray
    q: np.ndarray
    note: str


def heat_map(model: Model) -> Figure:
    """q/w of each synapse. Only a value between 0 and 1 cuts the input's range."""
    view = _view(model, pruned=False)
    sheet = _Sheet(model, view, pitch=30)
    shades = colormaps["RdBu_r"].resampled(21)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.nan_to_num(view.q / view.w)
    for (row, column), ratio in np.ndenumerate(ratios):
        x, y = sheet.at(row, column)
        shown = min(max(ratio, -_REACH), _REACH)
        sheet.box((x - 15, y - _ROW / 2), 30, _ROW, to_hex(shades((shown / _REACH + 1) / 2)), "white")
        digits = f"{ratio:.2f}" if abs(ratio) < 9.995 else ">10" if ratio > 0 else "<-10"
        sheet.text((x, y), digits, "white" if abs(shown) > 1.2 else INK, side=CENTRE, size=7)
    return sheet.finish([], "Each cell is q/w. A value between 0 and 1 is a threshold on the scaled input.")


def before_pruning(model: Model) -> Figure:
    """Every synapse of the trained neuron, marked with its state."""
    return _morphology(model, pruned=False)


def after_pruning(model: Model) -> Figure:
    """The synapses and dendrites that pruning keeps."""
    return _morphology(model, pruned=True)


def _morphology(model: Model, *, pruned: bool) -> Figure:
    view = _view(model, pruned=pruned)
    sheet = _Sheet(model, view, pitch=18)
    kinds = states(view.w, view.q)
    for column in range(len(view.inputs)):
        x, y = sheet.at(0, column)
        sheet.line([(x, y - _ROW / 2), sheet.at(len(kinds) - 1, column)], FAINT)
    for row, row_states in enumerate(kinds):
        colour = FAINT if (row_states == SynapseState.CONSTANT_0).any() else INK
        sheet.line([sheet.at(row, -0.5), sheet.at(row, len(row_states)), sheet.soma(view.neurons[row])], colour, 1.2)
        for column, state in enumerate(row_states):
            if not pruned or state != SynapseState.CONSTANT_1:
                sheet.mark(sheet.at(row, column), SynapseState(state))
    for neuron in np.unique(view.neurons):
        sheet.circle(sheet.soma(neuron), 7, PAPER, INK)
        sheet.text(sheet.soma(neuron), "Σ", side=CENTRE)
    if pruned:
        return sheet.finish(
            [SynapseState.DIRECT, SynapseState.INVERSE], "" if len(kinds) else "No dendrite survives pruning."
        )
    return sheet.finish(list(_STATES), "A pale dendrite has a constant-0 synapse, so pruning removes it.")


def _view(model: Model, *, pruned: bool) -> _View:
    assert model.training and model.training.neuron
    record = model.training.neuron
    w, q = np.array(record.w), np.array(record.q)
    kinds = states(w, q)
    alive = (kinds != SynapseState.CONSTANT_0).all(axis=2)
    uses = (kinds[alive] != SynapseState.CONSTANT_1).sum(axis=0)
    inputs, rows = (uses > 0, alive) if pruned else (np.ones(len(uses), bool), np.ones_like(alive))
    columns = np.sort(np.argsort(-uses, kind="stable")[: min(_MOST_INPUTS, inputs.sum())])
    chosen = np.sort(np.argsort(~alive.ravel(), kind="stable")[: min(_MOST_ROWS, rows.sum())])
    neurons, dendrites = np.divmod(chosen, alive.shape[1])
    note = f"Shown are {len(chosen)} of {rows.sum()} dendrites and {len(columns)} of {inputs.sum()} inputs."
    names = [shortened(record.inputs[column], 28) for column in columns]
    whole = len(chosen) == rows.sum() and len(columns) == inputs.sum()
    w, q = (values[neurons, dendrites][:, columns] for values in (w, q))
    return _View(names, neurons, dendrites, w, q, "" if whole else note)


class _Sheet(Sketch):
    """A grid, with the inputs named above it and the dendrites to its left."""

    def __init__(self, model: Model, view: _View, pitch: float) -> None:
        super().__init__()
        classes = [shortened(model.classes[label], 20) for label in targets(len(model.classes))]
        names = [f"class {classes[n]}, dendrite {d + 1:<2}" for n, d in zip(view.neurons, view.dendrites, strict=True)]
        self.view = view
        self.pitch = pitch
        self.slanted = max(map(text_width, view.inputs), default=0) * 0.8
        self.left = _MARGIN + max(map(text_width, names), default=0) + pitch / 2 + 6
        self.top = _MARGIN + self.slanted + _ROW
        for row, name in enumerate(names):
            self.text((self.left - pitch / 2 - 6, self.at(row, 0)[1]), name, MUTED, side=RIGHT)
        for column, name in enumerate(view.inputs):
            self.text((self.at(0, column)[0], self.top - _ROW * 0.8), name, angle=_SLANT)

    def at(self, row: float, column: float) -> Point:
        """The centre of a cell."""
        return self.left + column * self.pitch, self.top + row * _ROW

    def soma(self, neuron: int) -> Point:
        """The place of a neuron's soma, level with the middle of its dendrites."""
        return self.at(np.flatnonzero(self.view.neurons == neuron).mean(), len(self.view.inputs) + 2.5)

    def mark(self, at: Point, state: SynapseState) -> None:
        """Draw the symbol of a synapse in this state."""
        if state == SynapseState.DIRECT:
            self.circle(at, 4.5, ACCENT)
        elif state == SynapseState.INVERSE:
            self.box((at[0] - 6, at[1] - 3), 12, 6, COLOURS[1])
        else:
            self.circle(at, 5.5, "white", MUTED)
            self.text(at, "1" if state == SynapseState.CONSTANT_1 else "0", MUTED, side=CENTRE, size=7)

    def finish(self, legend: list[SynapseState], caption: str) -> Figure:
        """Add the legend and the caption, and give the figure."""
        x, y = _MARGIN, self.at(len(self.view.neurons) + 0.5, 0)[1]
        for state in legend:
            self.mark((x + 6, y), state)
            self.text((x + 16, y), _STATES[state], MUTED)
            x += text_width(_STATES[state]) + 32
        y += _ROW * bool(legend)
        lines = [line for line in (caption, self.view.note) if line]
        for place, line in enumerate(lines):
            self.text((_MARGIN, y + place * _ROW), line, MUTED)
        grid = self.at(0, len(self.view.inputs))[0] + max(self.slanted, 55)
        return self.figure(
            max(x, grid, *(_MARGIN + text_width(line) for line in lines)) + _MARGIN, y + len(lines) * _ROW
        )
