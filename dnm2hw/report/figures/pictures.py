"""The figures of a report, for the page and for files of their own."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from dnm2hw.model.soma import dendrites_of
from dnm2hw.report.figures import charts, neuron
from dnm2hw.report.figures.circuit import circuit
from dnm2hw.report.figures.matrix import matrix
from dnm2hw.report.figures.morphology import LABELLED, morphology
from dnm2hw.report.figures.plotting import render, style
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal import text


class Picture(NamedTuple):
    title: str
    caption: str
    figure: Figure


def pictures(subject: Subject) -> dict[str, Picture]:
    """Those that the subject has the facts for, by the name of their file."""
    with style():
        return dict([*_of_circuit(subject), *_of_training(subject)])


def picture_files(subject: Subject, folder: Path, kind: str) -> dict[Path, bytes]:
    """The content of each figure's file, as svg or png."""
    return {folder / f"{name}.{kind}": render(each.figure, kind.lower()) for name, each in pictures(subject).items()}


def _of_circuit(subject: Subject) -> Iterator[tuple[str, Picture]]:
    model = subject.model
    caption = (
        "A dendrite fires when all its synapses hold, and a branch when any of its dendrites does."
        if len(dendrites_of(model.soma)) <= LABELLED
        else "Each ray is a dendrite and each bead a synapse, gathered by the class that they affect most."
    )
    yield "morphology", Picture("Morphology", caption, morphology(model))
    caption = "A box is a comparator on an input port, a tag uses one that is drawn earlier, and a bubble inverts it."
    yield "circuit", Picture("Logic circuit", caption, circuit(model))
    for trial in subject.trials[:1]:
        caption = f"On the {trial.rows_are}."
        if not subject.tested:
            caption += " The circuit was fitted to them, so expect less on new rows; --data scores it on others."
        yield "confusion", Picture("Confusion matrix", caption, matrix(trial.confusion, trial.classes, trial.rows_are))


def _of_training(subject: Subject) -> Iterator[tuple[str, Picture]]:
    model, training = subject.model, subject.model.training
    if model.curve:
        caption = "The circuits that training found, scored on training rows held out for validation."
        if size := text.rising_at(model):
            caption += f" The curve still rises at {size:,} LUTs, the largest size tried."
        yield "curve", Picture("Accuracy versus LUTs", caption, charts.curve(model))
    if not training:
        return
    refined = " Refinement came after, and produced this circuit." if training.stage == "refine" else ""
    if training.convergence:
        caption = f"The optimiser's search for the neuron's weights.{refined}"
        yield "convergence", Picture("Convergence", caption, charts.convergence(training.convergence))
    if training.neuron:
        yield "heat-map", Picture("q/w of each synapse", f"As the optimiser left it.{refined}", neuron.heat_map(model))
        yield "before-pruning", Picture("The neuron before pruning", "", neuron.before_pruning(model))
        yield "after-pruning", Picture("The neuron after pruning", "", neuron.after_pruning(model))
