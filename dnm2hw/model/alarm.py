"""Alarms, which fire at a stated false-positive rate, and detectors, which are alarms learned from normal rows alone.

The margin is the positive class's score less the other's. An alarm fires when the margin reaches its threshold.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.metrics import DETECTOR_CLASSES as DETECTOR_CLASSES
from dnm2hw.model.body import Body
from dnm2hw.model.checks import MAX_COUNT, require
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.evidence import Evidence
from dnm2hw.model.head import ClassHead, Fence, Output, signed_width
from dnm2hw.model.inputs import Input
from dnm2hw.model.tally import Tally
from dnm2hw.model.wording import fence_name, synapse_text

_MAX_THRESHOLD = 1 << 40


class OperatingPoint(Struct, frozen=True, forbid_unknown_fields=True):
    """How an alarm does, on rows that it was not fitted to, if it fires when the margin is at least `threshold`."""

    threshold: int
    fpr: float  # the share of negative rows on which it fires
    fpr_bound: float  # the true rate is at most this, with 95% confidence
    recall: float | None  # the share of positive rows on which it fires, if there were any


class Alarm(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="alarm"):
    """The task of telling one of two classes from the other, with few false alarms.

    Attributes:
        positive: The index of the class that is the alarm.
        max_fpr: The false-positive rate that was asked for. The body's biases are set to keep to it.
        settings: How other thresholds do. No two have the same one.
        held_negatives: How many rows of the other class the `settings` were measured on.
        held_positives: And how many of the positive class.
        sides: Where labelled rows have other classes than the model: one of those, and the index that it stands for.
            Every other label stands for the other index.
    """

    positive: int
    max_fpr: float
    settings: tuple[OperatingPoint, ...]
    held_negatives: int
    held_positives: int
    sides: tuple[str, int] | None = None

    def head(self, classes: tuple[str, ...]) -> AlarmHead:
        """The head of a model with this task."""
        return AlarmHead(classes, self)


class Detector(Alarm, frozen=True, tag="detector"):
    """An alarm with the `DETECTOR_CLASSES`. It also fires if one of its `fences` holds, whatever the margin is."""

    fences: tuple[Fence, ...] = ()

    def head(self, classes: tuple[str, ...]) -> DetectorHead:
        """The head of a model with this task."""
        return DetectorHead(classes, self)


@dataclass(frozen=True)
class AlarmHead(ClassHead):
    """The body's own answer is the alarm, unless the signals bring other `thresholds`."""

    task: Alarm

    largest_bias: ClassVar[int] = _MAX_THRESHOLD
    reserved: ClassVar[tuple[str, ...]] = ("threshold",)

    @property
    def threshold(self) -> int:
        """The one at which it answers as its body does. There a tie goes to the first class."""
        return self.task.positive

    @property
    def setting(self) -> OperatingPoint | None:
        """The operating point of that threshold, if it is on record."""
        return next((point for point in self.task.settings if point.threshold == self.threshold), None)

    def margin(self, body: Body) -> Tally:
        """A tally of the body's ballots, whose only score is the margin."""
        if not (tally := body.tally):
            raise UserError(
                f"only a vote has a threshold to move, and this model has a {body.kind} soma without one; "
                "train with --soma vote"
            )

        def lead(scores: tuple[int, ...]) -> tuple[int]:
            return (scores[self.task.positive] - scores[1 - self.task.positive],)

        return Tally(tuple(map(lead, tally.weights)), lead(tally.biases))

    def margins(self, body: Body, signals: Evaluation) -> np.ndarray:
        """For each row."""
        return self.margin(body).scores(body.ballots(signals), signals.rows)[0]

    def folded[Voting: Struct](self, body: Voting, threshold: int) -> Voting:
        """`body`, which votes, with the biases under which it fires where its margin was at least `threshold`."""
        biases = list(body.biases)  # type: ignore[attr-defined]
        biases[self.task.positive] += self.threshold - threshold
        return replace(body, biases=tuple(biases))

    def threshold_port(self, body: Body) -> Output:
        """It reaches from a threshold at which every margin fires to one at which none does."""
        ((least, most),) = self.margin(body).ranges
        thresholds = [least, most + 1, self.threshold, *(point.threshold for point in self.task.settings)]
        return Output("threshold", signed_width(min(thresholds), max(thresholds)), True)

    def answers(self, body: Body, signals: Evaluation) -> np.ndarray:
        """Indices into `classes`."""
        if signals.thresholds is None:
            return body.labels(signals)
        return ((self.margins(body, signals) >= signals.thresholds) == self.task.positive).astype(np.intp)

    def validate(self, body: Body, columns: Mapping[str, Input]) -> None:
        """It needs two classes, and figures that could have been measured."""
        task = self.task
        require(len(self.classes) == 2, f"an alarm has two classes, not {len(self.classes)}")
        super().validate(body, columns)
        require(task.positive in (0, 1), f"an alarm's positive class is 0 or 1, not {task.positive}")
        require(not task.sides or task.sides[1] in (0, 1), "the alarm's sides name no class of it")
        require(0 < task.max_fpr < 1, f"a false-positive rate lies between 0 and 1, not at {task.max_fpr}")
        counts = task.held_negatives, task.held_positives
        require(all(0 <= count < MAX_COUNT for count in counts), "the alarm's counts of rows are impossible")
        for point in task.settings:
            require(abs(point.threshold) <= _MAX_THRESHOLD, f"an alarm's threshold lies beyond ±{_MAX_THRESHOLD}")
            rates = point.fpr, point.fpr_bound, point.recall or 0
            require(all(0 <= rate <= 1 for rate in rates), "a rate of the alarm does not lie between 0 and 1")
        for low, high in pairwise(sorted(point.threshold for point in task.settings)):
            require(low != high, f"the alarm's threshold {low} is listed twice")


@dataclass(frozen=True)
class DetectorHead(AlarmHead):
    """An alarm that its fences fire too."""

    task: Detector

    @property
    def fences(self) -> tuple[Fence, ...]:
        """Those of its task."""
        return self.task.fences

    def answers(self, body: Body, signals: Evaluation) -> np.ndarray:
        """1 for an anomaly."""
        return super().answers(body, signals) | self.fenced(signals)

    def probabilities(self, body: Body, evidence: Evidence, signals: Evaluation) -> np.ndarray:
        """A row beyond a fence is an anomaly for certain."""
        return np.where(self.fenced(signals)[:, None], (0.0, 1.0), super().probabilities(body, evidence, signals))

    def validate(self, body: Body, columns: Mapping[str, Input]) -> None:
        """Each port must also have a code beyond each of its fences, so that a value that saturates fires it."""
        expected = self.classes == DETECTOR_CLASSES and self.task.positive == 1
        require(expected, "a detector's classes are normal and anomaly, and the second is the positive one")
        super().validate(body, columns)
        for fence in self.fences:
            require(fence.column in columns, f"a fence tests {fence.column!r}, which is no input")
            try:
                fence.validate(columns[fence.column])
            except UserError as error:
                raise UserError(f"in a fence, {error}") from None

    def describe(self, body: Body, label: str) -> list[str]:
        """The fences, and then the body."""
        if not self.fences:
            return super().describe(body, label)
        margin = len(fence_name(len(self.fences) - 1))
        return [
            "A value far from all normal ones is an anomaly, whatever follows below.",
            *(
                f"  {fence_name(index):<{margin}}  anomaly  if {synapse_text(fence)}"
                for index, fence in enumerate(self.fences)
            ),
            *super().describe(body, label),
        ]
