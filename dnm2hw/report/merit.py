"""A head's figures of merit. The terminal, `--json` and the page all take them from here."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from dnm2hw.metrics import Confusion
from dnm2hw.model import ClassHead, Model
from dnm2hw.report.assessment import Assessment, Repeats, count_answers
from dnm2hw.report.subject import Subject
from dnm2hw.report.tile import Tile
from dnm2hw.text import aligned, counted, name, percent

if TYPE_CHECKING:
    import numpy as np

    from dnm2hw.data import Table
    from dnm2hw.report.figures.plotting import Picture


class Merits(Protocol):
    """How well a model answers, in the measures of its head. They are of the test rows if there are any."""

    def text(self) -> str:
        """What `train` prints."""

    def json(self) -> dict[str, object]:
        """The members that `train --json` has for this head. Whatever needs test rows is None without them."""

    def tiles(self) -> Iterator[Tile]:
        """The page's headline figures."""

    def pictures(self) -> dict[str, Picture]:
        """The figures of the page's section on accuracy, by the name of their file."""


@dataclass(frozen=True)
class ClassMerits:
    """The merits of a classifier: its accuracy beside the baseline's, and the recall of each class."""

    trained: Assessment | None
    tested: Assessment | None
    neuron: Confusion | None = None  # of the papers' neuron before pruning, on the same rows as `shown`

    @property
    def shown(self) -> Assessment:
        """The rows that the figures are of."""
        assessment = self.tested or self.trained
        assert assessment
        return assessment

    def text(self) -> str:
        """The accuracies and the recalls, as two tables."""
        confusion = self.shown.confusion
        accuracies = [("circuit", percent(confusion.accuracy), "")]
        if (repeats := self.shown.repeats) and repeats.repeated:
            note = _repeats_note(repeats) if repeats.new else "all test rows repeat training rows"
            accuracies.append(("new rows", percent(repeats.new_accuracy), note))
        if self.neuron:
            accuracies.append(("neuron", percent(self.neuron.accuracy), "before pruning"))
        majority, baseline = self._baseline()
        accuracies.append(("baseline", percent(baseline), f"always {majority}, the majority class"))
        recalls = [
            (name(label), percent(confusion.recall(index)), "of", counted(confusion.support[index], "row"))
            for index, label in enumerate(self.shown.classes)
        ]
        rows = counted(confusion.rows, "row")
        untested = f"Training accuracy, on {rows}; none were held out for a test"
        heading = f"Test accuracy, on {rows}" if self.tested else untested
        return "\n".join([heading, aligned(accuracies, "<><"), "Recall", aligned(recalls, "<><>")])

    def json(self) -> dict[str, object]:
        """The same figures, unrounded."""
        tested = self.tested and self.tested.confusion
        repeats = self.shown.repeats
        members: dict[str, object] = {
            "train_accuracy": self.trained and self.trained.confusion.accuracy,
            "test_accuracy": tested and tested.accuracy,
            "repeated_test_rows": repeats and repeats.repeated,
            "new_test_accuracy": repeats and repeats.new_accuracy,
            "baseline_accuracy": tested and self._baseline()[1],
            "recall": tested and {label: tested.recall(index) for index, label in enumerate(self.shown.classes)},
        }
        if self.neuron:
            members["neuron_test_accuracy"] = tested and self.neuron.accuracy
        return members

    def tiles(self) -> Iterator[Tile]:
        """The accuracy, that on new rows, and the baseline."""
        confusion = self.shown.confusion
        title = "Accuracy" if self.tested else "Training accuracy"
        yield Tile(title, percent(confusion.accuracy), f"on {confusion.rows:,} {self.shown.rows_are}")
        if (repeats := self.shown.repeats) and repeats.repeated:
            yield Tile("On new rows", percent(repeats.new_accuracy), _repeats_note(repeats))
        if self.trained:
            majority, baseline = self._baseline()
            yield Tile("Baseline", percent(baseline), f"always {majority}")

    def pictures(self) -> dict[str, Picture]:
        """The confusion matrix."""
        from dnm2hw.report.figures.matrix import matrix  # here, since matplotlib is slow to load and text needs none
        from dnm2hw.report.figures.plotting import Picture

        caption = f"On the {self.shown.rows_are}."
        if not self.tested:
            caption += " The circuit was fitted to them, so expect less on new rows; --data scores it on others."
        figure = matrix(self.shown.confusion, self.shown.classes, self.shown.rows_are)
        return {"confusion": Picture("Confusion matrix", caption, figure)}

    def _baseline(self) -> tuple[str, float]:
        """The name of the commonest class of the training rows, and the accuracy of always answering it."""
        assert self.trained
        majority = int(self.trained.confusion.support.argmax())
        return name(self.shown.classes[majority]), self.shown.confusion.baseline(majority)


# Each is made from the assessments of the training rows and the test rows, and the neuron's confusion matrix.
MERITS: dict[type, Callable[[Assessment | None, Assessment | None, Confusion | None], Merits]] = {
    ClassHead: ClassMerits
}


def merits_of(subject: Subject) -> Merits | None:
    """The merits that a report can give. None if it knows of no rows."""
    return MERITS[type(subject.model.head)](subject.trained, subject.tested, None) if subject.assessments else None


def merits_on(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> Merits:
    """The merits of a model just trained. `neuron_answers` are for `test`, or for `train` if there is none."""
    trained = count_answers(model, train, "training rows")
    tested = count_answers(model, test, "test rows", train) if test else None
    table = test or train
    neuron = None if neuron_answers is None else Confusion.of(table.labels, neuron_answers, len(table.classes))
    return MERITS[type(model.head)](trained, tested, neuron)


def _repeats_note(repeats: Repeats) -> str:
    return f"on {counted(repeats.new, 'row')}; the other {repeats.repeated:,} repeat training rows"
