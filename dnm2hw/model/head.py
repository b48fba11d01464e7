"""The head turns what a body puts out into the model's answer. It owns the answers' names and the output ports."""

from typing import NamedTuple

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.model.body import Body
from dnm2hw.model.checks import require, require_distinct
from dnm2hw.model.evaluate import Evaluation

_SCORE_BITS = 16  # unless more are needed; a fixed width keeps the layout when a model is retrained


class Output(NamedTuple):
    """The shape of an output port."""

    name: str
    width: int
    signed: bool


class ClassHead(NamedTuple):
    """Answers with one of `classes`: the one that the body names, or the first with the largest score."""

    classes: tuple[str, ...]

    def validate(self, body: Body) -> None:
        """Raise a `UserError` unless it is sound, and the tally of `body`, if there is one, suits it."""
        require(len(self.classes) >= 2, "it has fewer than two classes")
        require_distinct("class", self.classes)
        if body.tally:
            body.tally.validate(len(self.classes))

    def answers(self, body: Body, signals: Evaluation) -> np.ndarray:
        """For each row, the code on the first output port: an index into `classes`."""
        return body.labels(signals)

    def names(self, answers: np.ndarray) -> np.ndarray:
        """What users get for these `answers`: the classes as spelled."""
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
        needed = 1 + max(max(~least, most).bit_length() for least, most in body.tally.ranges)
        width = -(-needed // _SCORE_BITS) * _SCORE_BITS
        return [label, *(Output(f"score_{index}", width, True) for index in range(len(self.classes)))]

    def results(self, body: Body, signals: Evaluation, *, scores: bool = False) -> np.ndarray:
        """The codes on the `outputs`, by port and then by row."""
        answers = self.answers(body, signals)
        return np.vstack([answers, body.scores(signals)]) if scores else answers[None]

    def describe(self, body: Body, label: str) -> list[str]:
        """How `body` decides the column `label`, as lines of harmless text."""
        return body.describe(label, self.classes)


Head = ClassHead  # every kind of head
