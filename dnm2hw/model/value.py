"""Regression: the answer is a number, the sum of a vote."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from msgspec import Struct

from dnm2hw.errors import UserError
from dnm2hw.model.body import Body
from dnm2hw.model.checks import MAX_COUNT, require
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.evidence import Evidence, Observed, gather_errors
from dnm2hw.model.head import Head, Output, signed_width
from dnm2hw.model.inputs import Input
from dnm2hw.text import number

_MAX_WIDTH = signed_width(-MAX_COUNT, MAX_COUNT)


class Regression(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind", tag="regression"
):
    """The task of estimating a number. It is the one score of the body's tally, times `step`, a power of two.

    The output port is as narrow as that score allows. To match an earlier model's, it has at least `width` bits, and
    is `signed` even if no score is negative.
    """

    step: float
    width: int = 1
    signed: bool = False

    def head(self, classes: tuple[str, ...]) -> ValueHead:
        """The head of a model with this task."""
        return ValueHead(classes, self)


@dataclass(frozen=True)
class ValueHead(Head):
    """Answers with a multiple of `step`. Its port carries the number of steps."""

    task: Regression

    worst_score: ClassVar[float] = -math.inf  # of R²
    reserved: ClassVar[tuple[str, ...]] = ("value",)

    @property
    def step(self) -> float:
        """What 1 on the port is in the data's own units."""
        return self.task.step

    def codes(self, body: Body) -> tuple[int, int]:
        """No answer's code lies below the first of these, or above the second."""
        assert body.tally
        return body.tally.ranges[0]

    def validate(self, body: Body, columns: Mapping[str, Input]) -> None:
        """Every answer must be exact in a float64."""
        require(not self.classes, "a regression has no classes")
        require(math.frexp(self.step)[0] == 0.5, f"a regression's step is a power of two, not {self.step}")
        require(1 <= self.task.width <= _MAX_WIDTH, f"a regression's port has 1 to {_MAX_WIDTH} bits")
        if not body.tally:
            raise UserError(f"a regression adds up a vote, which this {body.kind} soma has not")
        require(len(body.tally.biases) == 1, f"a regression has one score, not {len(body.tally.biases)}")
        body.tally.validate(1, MAX_COUNT)
        reach = max(map(abs, self.codes(body)))
        require(reach <= MAX_COUNT and math.isfinite(reach * self.step), "the regression's range is too large")

    def answers(self, body: Body, signals: Evaluation) -> np.ndarray:
        """Numbers of steps."""
        return body.scores(signals)[0]

    def names(self, answers: np.ndarray) -> np.ndarray:
        """The numbers in the data's own units, as float64."""
        return np.asarray(answers, np.float64) * self.step

    def outputs(self, body: Body, *, scores: bool = False) -> list[Output]:
        """The value, in enough bits for every sum."""
        if scores:
            raise UserError("a regression has no scores of classes, since its value is its score; leave out --scores")
        least, most = self.codes(body)
        signed = self.task.signed or least < 0
        needed = signed_width(least, most) if signed else most.bit_length()
        return [Output("value", max(needed, self.task.width), signed)]

    def evidence(self, body: Body, observed: Observed) -> Evidence:
        """The targets are numbers in the data's own units."""
        return gather_errors(body, observed, self.step)

    def answer_text(self, answer: int) -> str:
        """The number in the data's own units."""
        return number(answer * self.step)

    def weights_text(self, weights: Sequence[int]) -> str:
        """As in `+2.5`."""
        return "+" * (weights[0] >= 0) + self.answer_text(weights[0])
