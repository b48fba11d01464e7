"""What the training rows say of a circuit: totals only, never a row."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from dnm2hw.metrics import Confusion, share
from dnm2hw.model.body import Body
from dnm2hw.model.checks import MAX_COUNT, has_shape, require
from dnm2hw.model.evaluate import Evaluation, in_blocks
from dnm2hw.model.influence import Influence, influence_on
from dnm2hw.model.inputs import Input, Values

_DIGITS = 6  # stored figures are rounded, so that the file does not show how a machine sums
_CALIBRATION_CELLS = 1 << 21  # rows times classes; one parameter needs no more


class Observed(NamedTuple):
    """Rows as a body reads them, with their true answers."""

    inputs: tuple[Input, ...]
    values: Values
    targets: np.ndarray
    weights: np.ndarray


class Support(Struct, frozen=True, forbid_unknown_fields=True):
    """Counts of rows, for one dendrite."""

    fired: int
    reached: int  # of those, the ones that no earlier rule caught; in a vote, all of them
    right: int  # of those, the ones of a class that the dendrite favours, or on its side of the mean target

    @property
    def precision(self) -> float | None:
        """The share of the rows that it reached that it got right."""
        return share(self.right, self.reached)


class Errors(Struct, frozen=True, forbid_unknown_fields=True):
    """How a regression did on some rows, in the data's own units."""

    rows: int
    mean: float  # of the targets
    spread: float  # their standard deviation, which is the RMSE of always answering the mean
    rmse: float

    def validate(self) -> None:
        """Raise a `UserError` unless some rows could give these figures."""
        possible = 0 < self.rows < MAX_COUNT and math.isfinite(self.mean)
        possible &= 0 <= self.spread < math.inf and 0 <= self.rmse < math.inf
        require(possible, "the regression's errors are impossible")


class Evidence(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How a body did on some rows, and the probabilities that follow."""

    confusion: tuple[tuple[int, ...], ...]  # rows, by true class and then by predicted class
    dendrites: tuple[Support, ...]  # one for each of the body's dendrites, if it has any
    shares: tuple[
        tuple[float, ...], ...
    ] = ()  # without a tally: the classes' probabilities in each of the body's cases
    sharpness: float = 0.0  # with a tally: the probabilities are softmax(sharpness * scores)
    influence: Influence | None = None  # on a LUT network
    errors: Errors | None = None  # of a regression, which has no confusion and no probabilities

    @property
    def rows(self) -> int:
        """How many rows it comes from."""
        return self.errors.rows if self.errors else sum(map(sum, self.confusion))

    def probabilities(self, body: Body, signals: Evaluation) -> np.ndarray:
        """By row and then by class. The class that `body` answers always leads."""
        if not body.tally:
            shares = np.array(self.shares)
            return (shares / shares.sum(axis=1, keepdims=True))[body.cases(signals)]
        logits = self.sharpness * body.scores(signals)
        logits[logits.argmax(axis=0), np.arange(signals.rows)] += 1e-7  # the first class wins a tie, so it leads
        return _softmax(logits).T

    def validate(self, body: Body, classes: int) -> None:
        """Raise a `UserError` unless this could be the evidence of `body`."""
        require(has_shape(self.confusion, classes, classes), "the confusion matrix does not fit the classes")
        require(bool(self.errors) != bool(classes), "the evidence is of another task")
        if self.errors:
            self.errors.validate()
        rows = self.rows
        possible = min(map(min, self.confusion), default=0) >= 0 and 0 < rows < MAX_COUNT
        require(possible, "the confusion matrix holds impossible counts")
        require(len(self.dendrites) == len(body.dendrites), "the evidence does not fit the dendrites")
        for support in self.dendrites:
            possible = 0 <= support.right <= support.reached <= support.fired <= rows
            require(possible, "a dendrite's evidence is impossible")
        if self.influence:
            self.influence.validate(body)
        if self.errors:
            return
        if body.tally:
            require(1e-9 < self.sharpness < 1e9, "the sharpness is out of range")
            return
        answers = body.case_labels(classes)
        require(has_shape(self.shares, len(answers), classes), "the shares do not fit the rules")
        for shares, answer in zip(self.shares, answers, strict=True):
            require(all(0 < part <= 1 for part in shares), "a share does not lie between 0 and 1")
            require(shares.index(max(shares)) == answer, "a rule's shares favour another class than the rule does")


def gather(body: Body, observed: Observed, classes: int, answer: Callable[[Evaluation], np.ndarray]) -> Evidence:
    """The evidence of rows whose targets are classes, which `answer` guesses. Weights bear on probabilities alone."""
    inputs, values, targets, weights = observed
    labels = np.asarray(targets, np.intp)
    confusion = np.zeros((classes, classes), np.int64)
    supports = np.zeros((len(body.dendrites), 3), np.int64)
    case_labels = body.case_labels(classes)
    mass = np.zeros(len(case_labels) * classes)  # the weight of the rows, by case and then by true class
    for rows, signals in in_blocks(inputs, values, len(labels)):
        confusion += Confusion.of(labels[rows], answer(signals), classes).counts
        supports += body.supports(signals, labels[rows])
        if not body.tally:
            mass += np.bincount(body.cases(signals) * classes + labels[rows], weights[rows], len(mass))
    counts = tuple(map(tuple, confusion.tolist()))
    dendrites = tuple(Support(*row) for row in supports.tolist())
    influence = influence_on(body, inputs, values, len(labels))
    row_weight = weights[weights > 0].mean()
    if not body.tally:
        shares = map(_shares, mass.reshape(-1, classes) / row_weight, case_labels, strict=True)
        return Evidence(counts, dendrites, shares=tuple(shares), influence=influence)
    drawn = np.random.default_rng(0).permutation(len(labels))[: _CALIBRATION_CELLS // classes]
    sample = Evaluation(inputs, {column: cells[drawn] for column, cells in values.items()}, len(drawn))
    sharpness = _sharpness(body.scores(sample).astype(float), labels[drawn], weights[drawn] / row_weight)
    return Evidence(counts, dendrites, sharpness=sharpness, influence=influence)


def gather_errors(body: Body, observed: Observed, step: float) -> Evidence:
    """The evidence of rows whose targets are numbers, which the body's sum estimates in this `step`."""
    inputs, values, targets, _ = observed
    steps = np.asarray(targets, np.float64) / step  # the squares of the numbers themselves might overflow
    mean = steps.mean()
    supports = np.zeros((len(body.dendrites), 3), np.int64)
    squares = 0.0
    for rows, signals in in_blocks(inputs, values, len(steps)):
        squares += np.square(body.scores(signals)[0] - steps[rows]).sum()
        supports += body.supports(signals, (steps[rows] > mean).astype(np.intp))
    spread, rmse = (float(f"{root * step:.{_DIGITS}g}") for root in (steps.std(), math.sqrt(squares / len(steps))))
    return Evidence(
        (),
        tuple(Support(*row) for row in supports.tolist()),
        influence=influence_on(body, inputs, values, len(steps)),
        errors=Errors(len(steps), round(float(mean) * 1024) / 1024 * step, spread, rmse),
    )


def _shares(mass: np.ndarray, answer: int) -> tuple[float, ...]:
    """The likeliest probabilities for one case under which its `answer` leads."""
    mass = mass + 1 / len(mass)  # one imagined row, spread over the classes, so that nothing is certain
    shares = mass / mass.sum()
    pooled = [answer]
    for rival in np.argsort(-shares, kind="stable"):
        if rival != answer and shares[rival] > shares[pooled].mean():
            pooled.append(int(rival))
    shares[pooled] = shares[pooled].mean()
    rounded = np.maximum(shares.round(_DIGITS), 10.0**-_DIGITS)
    rounded[answer] = max(rounded[answer], np.delete(rounded, answer).max(initial=0) + 10.0**-_DIGITS)
    return tuple(rounded.round(_DIGITS).tolist())


def _sharpness(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The factor with the least weighted log loss. The loss is convex, so bisect on its slope."""
    doubt = 1 / (weights.sum() + 1)  # as in `_shares`; it keeps the factor finite when every row is right
    observed = (1 - doubt) * scores[labels, np.arange(len(labels))] + doubt * scores.mean(axis=0)
    low, high = -20.0, 4.0  # powers of two
    for _ in range(14):
        middle = (low + high) / 2
        expected = (_softmax(2**middle * scores) * scores).sum(axis=0)
        low, high = (low, middle) if (weights * (expected - observed)).sum() > 0 else (middle, high)
    return float(f"{2**high:.3g}")


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)
