"""A classifier: its accuracy beside the baseline's, and the recall of each class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from dnm2hw.metrics import Confusion, share
from dnm2hw.model import Evidence, Values
from dnm2hw.report.assessment import Assessment
from dnm2hw.report.curve import Measure
from dnm2hw.report.heads.view import Answered, HeadView, repeats_note
from dnm2hw.report.listing import Listing, in_brackets
from dnm2hw.report.tile import Tile
from dnm2hw.text import aligned, counted, name, percent

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.report.figures.plotting import Picture


class ClassView(HeadView):
    """The intervals of a class's figures are kept under its index, as in `recall 2`."""

    task = "classify"
    quality = "Accuracy"
    tally_title = "adders and argmax"

    def from_evidence(self, evidence: Evidence) -> Assessment:
        return Assessment(f"training {self.row}s", self.model.classes, evidence.confusion, evidence.dendrites)

    def totals(self, table: Table, answers: np.ndarray, rows_are: str) -> Assessment:
        counts = Confusion.of(table.labels, answers, len(table.classes)).counts
        return Assessment(rows_are, table.classes, tuple(map(tuple, counts.tolist())))

    def _estimated(self, totals: Assessment, rows: Answered) -> Assessment:
        truth, interval = rows.table.labels, rows.sampling.share
        right = rows.answers == truth
        intervals = {"accuracy": interval(right)}
        for label in range(len(totals.classes)):
            intervals[f"recall {label}"] = interval(right, truth == label)
            intervals[f"precision {label}"] = interval(right, rows.answers == label)
            intervals[f"share {label}"] = interval(truth == label)
        if repeats := totals.repeats:
            intervals["new accuracy"] = interval(right, rows.new)
            repeats = replace(repeats, new_accuracy=share(right[rows.new].sum(), repeats.new))
        return replace(totals, intervals=intervals, repeats=repeats)

    def _supports(self, table: Table) -> np.ndarray:
        known = table.labels < len(self.model.classes)
        truth = np.where(known, table.labels, 0)
        # On a row of a class that training never saw, a dendrite that fires is wrong.
        return self._count_supports(table, known, truth) + self._count_supports(table, ~known, truth) * (1, 1, 0)

    @property
    def title(self) -> str:
        return f"{len(self.model.classes)} classes"

    @property
    def measure(self) -> Measure:
        settings = self.model.training.settings if self.model.training else {}
        metric = str(settings.get("measure") or settings.get("metric", "accuracy"))
        title = "F1" if metric == "f1" else name(metric.replace("-", " "))
        return Measure(title, title)

    def reasons(self, row: Values, of_body: Iterable[str]) -> Iterator[str]:
        yield from of_body
        if self.model.soma.tally:
            yield self._scores_paragraph(row)

    def _scores_paragraph(self, row: Values) -> str:
        scores = self.model.soma.scores(self.model.signals(row, 1))[:, 0].tolist()
        answer = scores.index(max(scores))
        mark = "<- the largest" if scores.count(scores[answer]) == 1 else "<- the first of the largest"
        table = [(name(label), str(scores[at]), mark * (at == answer)) for at, label in enumerate(self.model.classes)]
        return f"Scores\n{aligned(table, '<><')}"

    def headline(self, assessment: Assessment) -> tuple[Measure, float | None]:
        return Measure("accuracy", "accuracy"), assessment.confusion.accuracy

    def listings(self) -> Iterator[Listing]:
        yield Listing(self._heading("accuracy"), list(self._accuracies()), "<><<")
        confusion = self.shown.confusion
        yield self._by_class("recall", confusion.recall, self.shown.classes, confusion.support, self.row)

    def page_listings(self) -> Iterator[Listing]:
        yield from self.listings()
        confusion = self.shown.confusion
        yield self._by_class("precision", confusion.precision, self.model.classes, confusion.answered, "answer")

    def _by_class(
        self, figure: str, score: Callable[[int], float | None], classes: Sequence[str], counts: np.ndarray, noun: str
    ) -> Listing:
        rows = [
            (name(label), percent(score(at)), self._interval(f"{figure} {at}"), f"of {counted(counts[at], noun)}")
            for at, label in enumerate(classes)
        ]
        return Listing(figure.capitalize(), rows, "<><<")

    def _accuracies(self) -> Iterator[tuple[str, str, str, str]]:
        yield "circuit", percent(self.shown.confusion.accuracy), self._interval("accuracy"), ""
        if (repeats := self.shown.repeats) and repeats.repeated:
            yield "new rows", percent(repeats.new_accuracy), self._interval("new accuracy"), repeats_note(repeats)
        if self.neuron_accuracy is not None:
            yield "neuron", percent(self.neuron_accuracy), "", "before pruning"
        if (majority := self._majority) is not None:
            always = f"always {name(self.shown.classes[majority])}, the majority class"
            baseline = self.shown.confusion.baseline(majority)
            yield "baseline", percent(baseline), self._interval(f"share {majority}"), always

    def json(self) -> dict[str, object]:
        tested = self.tested and self.tested.confusion
        repeats, majority = self.shown.repeats, self._majority
        members: dict[str, object] = {
            "train_accuracy": self.trained and self.trained.confusion.accuracy,
            "test_accuracy": tested and tested.accuracy,
            "repeated_test_rows": repeats and repeats.repeated,
            "new_test_accuracy": repeats and repeats.new_accuracy,
            "baseline_accuracy": tested.baseline(majority) if tested and majority is not None else None,
            "recall": tested and {label: tested.recall(at) for at, label in enumerate(self.shown.classes)},
        }
        if self.neuron_accuracy is not None:
            members["neuron_test_accuracy"] = tested and self.neuron_accuracy
        return members | {"intervals": self.tested and self._intervals_json()}

    def _intervals_json(self) -> dict[str, object]:
        interval = self.shown.intervals.get
        return {
            "test_accuracy": interval("accuracy"),
            "new_test_accuracy": interval("new accuracy"),
            "baseline_accuracy": interval(f"share {self._majority}"),
            "recall": {label: interval(f"recall {at}") for at, label in enumerate(self.shown.classes)},
        }

    def tiles(self) -> Iterator[Tile]:
        confusion = self.shown.confusion
        title = "Accuracy" if self.tested else "Training accuracy"
        yield Tile(title, percent(confusion.accuracy), self._on_rows, interval=self._interval("accuracy"))
        if (repeats := self.shown.repeats) and repeats.repeated:
            value, interval = percent(repeats.new_accuracy), self._interval("new accuracy")
            yield Tile("On new rows", value, repeats_note(repeats), interval=interval)
        if (majority := self._majority) is not None:
            value, interval = percent(confusion.baseline(majority)), self._interval(f"share {majority}")
            yield Tile("Baseline", value, f"always {name(self.shown.classes[majority])}", interval=interval)

    def pictures(self) -> dict[str, Picture]:
        from dnm2hw.report.figures.matrix import matrix  # here, since matplotlib is slow to load and text needs none
        from dnm2hw.report.figures.plotting import Picture

        figure = matrix(self.shown.confusion, self.shown.classes, self.shown.rows_are)
        return {"confusion": Picture("Confusion matrix", f"On the {self.shown.rows_are}.", figure)}

    @property
    def _majority(self) -> int | None:
        """The commonest class of the training rows, if they are known."""
        return int(self.trained.confusion.support.argmax()) if self.trained else None

    def _interval(self, figure: str) -> str:
        return in_brackets(self.shown.intervals.get(figure))
