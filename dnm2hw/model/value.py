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


class Regression(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="regression"):
    """The task of estimating a number. It is the one score of the body's tally, times `step`, a power of two."""

    step: float

    def head(self, classes: tuple[str, ...]) -> ValueHead:
        """The head of a model with this task."""
        return ValueHead(classes, self.step)


@dataclass(frozen=True)
class ValueHead(Head):
    """Answers with a multiple of `step`. Its port carries the number of steps."""

    step: float

    worst_score: ClassVar[float] = -math.inf  # of R²
    reserved: ClassVar[tuple[str, ...]] = ("value",)

    def codes(self, body: Body) -> tuple[int, int]:
        """No answer's code lies below the first of these, or above the second."""
        assert body.tally
        return body.tally.ranges[0]

    def validate(self, body: Body, columns: Mapping[str, Input]) -> None:
        """Every answer must be exact in a float64."""
        require(not self.classes, "a regression has no classes")
        require(math.frexp(self.step)[0] == 0.5, f"a regression's step is a power of two, not {self.step}")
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
        """The value, in just the bits that every sum fits."""
        if scores:
            raise UserError("a regression has no scores of classes, since its value is its score; leave out --scores")
        least, most = self.codes(body)
        return [Output("value", signed_width(least, most) if least < 0 else max(1, most.bit_length()), least < 0)]

    def evidence(self, body: Body, observed: Observed) -> Evidence:
        """The targets are numbers in the data's own units."""
        return gather_errors(body, observed, self.step)

    def answer_text(self, answer: int) -> str:
        """The number in the data's own units."""
        return number(answer * self.step)

    def weights_text(self, weights: Sequence[int]) -> str:
        """As in `+2.5`."""
        return "+" * (weights[0] >= 0) + self.answer_text(weights[0])
