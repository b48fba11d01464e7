"""What the training rows say of a circuit: totals only, never a row."""

import numpy as np
from msgspec import Struct

from dnm2hw.model.evaluate import Evaluation, in_blocks
from dnm2hw.model.inputs import Input, Values
from dnm2hw.model.soma import Priority, Rule, Soma, Vote

_DIGITS = 6  # stored figures are rounded, so that the file does not show how a machine sums
_CALIBRATION_CELLS = 1 << 21  # rows times classes; one parameter needs no more


class Support(Struct, frozen=True, forbid_unknown_fields=True):
    """Counts of rows, for one dendrite."""

    fired: int
    reached: int  # of those, the ones that no earlier rule caught; in a vote, all of them
    right: int  # of those, the ones of a class that the dendrite favours

    @property
    def precision(self) -> float | None:
        return self.right / self.reached if self.reached else None


class Evidence(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    confusion: tuple[tuple[int, ...], ...]  # rows, by true class and then by predicted class
    dendrites: tuple[Support, ...]  # in the order of `dendrites_of`
    shares: tuple[tuple[float, ...], ...] = ()  # priority: the classes' probabilities under each rule, then the default
    sharpness: float = 0.0  # vote: the probabilities are softmax(sharpness * scores)

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    def probabilities(self, soma: Soma, signals: Evaluation) -> np.ndarray:
        if isinstance(soma, Priority):
            shares = np.array(self.shares)
            return (shares / shares.sum(axis=1, keepdims=True))[signals.deciders(soma)]
        logits = self.sharpness * signals.scores(soma)
        logits[logits.argmax(axis=0), np.arange(signals.rows)] += 1e-7  # the first class wins a tie, so it leads
        return _softmax(logits).T


def gather(
    inputs: tuple[Input, ...], soma: Soma, values: Values, labels: np.ndarray, weights: np.ndarray, classes: int
) -> Evidence:
    confusion = np.zeros(classes * classes, np.int64)
    supports = np.zeros((sum(len(branch.dendrites) for branch in soma.branches), 3), np.int64)
    mass = np.zeros((len(soma.branches) + 1) * classes)
    for rows, signals in in_blocks(inputs, values, len(labels)):
        confusion += np.bincount(labels[rows] * classes + signals.labels(soma), minlength=len(confusion))
        supports += _supports(soma, signals, labels[rows])
        if isinstance(soma, Priority):
            mass += np.bincount(signals.deciders(soma) * classes + labels[rows], weights[rows], len(mass))
    counts = tuple(map(tuple, confusion.reshape(classes, classes).tolist()))
    dendrites = tuple(Support(*row) for row in supports.tolist())
    row_weight = weights[weights > 0].mean()
    if isinstance(soma, Priority):
        shares = map(_shares, mass.reshape(-1, classes) / row_weight, soma.answers)
        return Evidence(counts, dendrites, shares=tuple(shares))
    some = np.random.default_rng(0).permutation(len(labels))[: _CALIBRATION_CELLS // classes]
    sample = Evaluation(inputs, {column: cells[some] for column, cells in values.items()}, len(some))
    return Evidence(counts, dendrites, sharpness=_sharpness(soma, sample, labels[some], weights[some] / row_weight))


def _supports(soma: Soma, signals: Evaluation, labels: np.ndarray) -> np.ndarray:
    counts = []
    free = np.ones(len(labels), bool)
    for branch in soma.branches:
        if isinstance(branch, Rule):
            favoured = labels == branch.label
        else:
            favoured = (np.array(branch.weights) == max(branch.weights))[labels]
        for fired in map(signals.dendrite, branch.dendrites):
            counts.append([np.count_nonzero(rows) for rows in (fired, fired & free, fired & free & favoured)])
        if isinstance(branch, Rule):
            free &= ~signals.branch(branch.dendrites)
    return np.array(counts, np.int64).reshape(-1, 3)


def _shares(mass: np.ndarray, answer: int) -> tuple[float, ...]:
    """The likeliest probabilities for one rule under which its own `answer` leads."""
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


def _sharpness(soma: Vote, signals: Evaluation, labels: np.ndarray, weights: np.ndarray) -> float:
    """The factor with the least weighted log loss. The loss is convex, so bisect on its slope."""
    scores = signals.scores(soma).astype(float)
    doubt = 1 / (weights.sum() + 1)  # as in `_shares`; it keeps the factor finite when every row is right
    observed = (1 - doubt) * scores[labels, np.arange(len(labels))] + doubt * scores.mean(axis=0)
    low, high = -20.0, 4.0
    for _ in range(14):
        middle = (low + high) / 2
        expected = (_softmax(2**middle * scores) * scores).sum(axis=0)
        low, high = (low, middle) if (weights * (expected - observed)).sum() > 0 else (middle, high)
    return float(f"{2**high:.3g}")


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)
