"""The head turns what a body puts out into the model's answer. It owns the answers' names and the output ports.

A new kind is a `Head` with a tagged struct that builds it, and that joins `Task` in model.py. It registers its gates
in netlist/heads.py, and its specification in verification/proof/heads.py.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.model.body import Body
from dnm2hw.model.checks import require, require_distinct
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.evidence import Evidence, Observed, gather
from dnm2hw.model.inputs import Input
from dnm2hw.model.synapse import AtLeast, Below, NotIn
from dnm2hw.model.tally import MAX_WEIGHT
from dnm2hw.model.wording import Terms
from dnm2hw.text import name

_SCORE_BITS = 16  # unless more are needed; a fixed width keeps the layout when a model is retrained

Fence = AtLeast | Below | NotIn  # a test that raises a detector's alarm on its own


class Output(NamedTuple):
    """The shape of a port."""

    name: str
    width: int
    signed: bool


@dataclass(frozen=True)
class Head(Terms):
    """What every kind of head offers."""

    classes: tuple[str, ...]  # none if it answers with a number

    worst_score: ClassVar[float] = 0.0  # of the metric that validates it; the best is 1
    reserved: ClassVar[tuple[str, ...]] = ()  # the names of its own ports, if a classifier has no such port

    @property
    def fences(self) -> tuple[Fence, ...]:
        """The tests that it makes itself, of the columns that a body can read."""
        return ()

    def fenced(self, signals: Evaluation) -> np.ndarray:
        """For each row, whether one of the `fences` holds."""
        return signals.branch([(fence,) for fence in self.fences])

    @abstractmethod
    def validate(self, body: Body, columns: Mapping[str, Input]) -> None:
        """Raise a `UserError` unless it is sound, and suits the tally of `body` and the `columns` that that reads."""

    @abstractmethod
    def answers(self, body: Body, signals: Evaluation) -> np.ndarray:
        """For each row, the code on the first output port."""

    @abstractmethod
    def names(self, answers: np.ndarray) -> np.ndarray:
        """What users get for these `answers`."""

    @abstractmethod
    def outputs(self, body: Body, *, scores: bool = False) -> list[Output]:
        """The answer's port and then, with `scores`, each class's score."""

    def threshold_port(self, body: Body) -> Output:
        """The input port that moves its threshold. Only an alarm has one."""
        raise UserError("only an alarm or a detector has a threshold; train with --max-fpr, or with --task anomaly")

    def results(self, body: Body, signals: Evaluation, *, scores: bool = False) -> np.ndarray:
        """The codes on the `outputs`, by port and then by row."""
        answers = self.answers(body, signals)
        return np.vstack([answers, body.scores(signals)]) if scores else answers[None]

    @abstractmethod
    def evidence(self, body: Body, observed: Observed) -> Evidence:
        """What the `observed` rows say of it and of `body`."""

    def probabilities(self, body: Body, evidence: Evidence, signals: Evaluation) -> np.ndarray:
        """By row and then by class, if it has `classes`. The answer always leads."""
        return evidence.probabilities(body, signals)

    def describe(self, body: Body, label: str) -> list[str]:
        """How `body` decides the column `label`, as lines of harmless text."""
        return body.describe(label, self)


@dataclass(frozen=True)
class ClassHead(Head):
    """Answers with one of `classes`: the one that the body names, or the first with the largest score."""

    largest_bias: ClassVar[int] = MAX_WEIGHT

    def validate(self, body: Body, columns: Mapping[str, Input]) -> None:
        """There must be a score for each class, if there are any."""
        require(len(self.classes) >= 2, "it has fewer than two classes")
        require_distinct("class", self.classes)
        if body.tally:
            body.tally.validate(len(self.classes), self.largest_bias)

    def answers(self, body: Body, signals: Evaluation) -> np.ndarray:
        """Indices into `classes`."""
        return body.labels(signals)

    def names(self, answers: np.ndarray) -> np.ndarray:
        """The classes as spelled."""
        return np.array(self.classes, object).take(answers)

    def outputs(self, body: Body, *, scores: bool = False) -> list[Output]:
        """The label and then, with `scores`, each class's score."""
        label = Output("label", max(1, (len(self.classes) - 1).bit_length()), False)
        if not scores:
            return [label]
        if not body.tally:
            raise UserError(
                f"only a vote model has scores, and this one has a {body.kind} soma; train with --soma vote"
            )
        needed = max(signed_width(*ends) for ends in body.tally.ranges)
        width = -(-needed // _SCORE_BITS) * _SCORE_BITS
        return [label, *(Output(f"score_{index}", width, True) for index in range(len(self.classes)))]

    def evidence(self, body: Body, observed: Observed) -> Evidence:
        """The targets are indices into `classes`."""
        return gather(body, observed, len(self.classes), lambda signals: self.answers(body, signals))

    def answer_text(self, answer: int) -> str:
        """The name of the class."""
        return name(self.classes[answer])

    def weights_text(self, weights: Sequence[int]) -> str:
        """As in `+2 to worn, -1 to sound`."""
        terms = [f"{weight:+d} to {self.answer_text(label)}" for label, weight in enumerate(weights) if weight]
        return ", ".join(terms) or "nothing"


def signed_width(least: int, most: int) -> int:
    """The fewest bits that hold both in two's complement."""
    return 1 + max(~least, most).bit_length()
