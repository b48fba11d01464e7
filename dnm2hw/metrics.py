"""How answers compare with the true classes. Classes are indices, and a row counts once or by its weight."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

Metric = Literal["accuracy", "balanced-accuracy", "f1"]
DETECTOR_CLASSES = ("normal", "anomaly")


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix, and the scores that follow from it. Make one with `of` or `from_counts`."""

    counts: np.ndarray  # by true class and then by answer
    support: np.ndarray  # the total of each true class
    answered: np.ndarray  # the total of each answer

    @classmethod
    def of(cls, truth: np.ndarray, answers: np.ndarray, classes: int, weights: np.ndarray | None = None) -> Self:
        """Compare each row's `truth` with its entry in `answers`. Both are below `classes`."""
        cells = np.bincount(truth.astype(np.intp) * classes + answers, weights, classes * classes)
        # Summed from the rows, a class's weight rounds alike whatever the answers, so equal scores stay equal.
        support = np.bincount(truth, weights, classes)
        answered = np.bincount(answers, weights, classes)
        return cls(cells.reshape(classes, classes), support, answered)

    @classmethod
    def from_counts(cls, counts: ArrayLike) -> Self:
        """From a stored matrix, by true class and then by answer."""
        matrix = np.asarray(counts)
        return cls(matrix, matrix.sum(axis=1), matrix.sum(axis=0))

    @property
    def rows(self) -> int:
        """How many rows were compared, where they have no weights."""
        return int(self.support.sum())

    @property
    def accuracy(self) -> float:
        """The share of all rows that are answered rightly."""
        return float(self.counts.trace() / self.support.sum())

    def recall(self, label: int) -> float | None:
        """The share of the rows of class `label` that get it as their answer. None if there are none."""
        return share(self.counts[label, label], self.support[label])

    def precision(self, label: int) -> float | None:
        """The share of the answers `label` that are right. None if there are none."""
        return share(self.counts[label, label], self.answered[label])

    def f1(self, label: int) -> float | None:
        """The harmonic mean of a class's recall and precision. None if it has neither rows nor answers."""
        return share(2 * self.counts[label, label], self.support[label] + self.answered[label])

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        return float(np.mean([self.recall(label) or 0.0 for label in self._present]))

    @property
    def mean_f1(self) -> float:
        """The mean F1 of the classes that have rows."""
        return float(np.mean([self.f1(label) or 0.0 for label in self._present]))

    def score(self, metric: Metric) -> float:
        """The `metric` by its name. F1 is the rarer class's where two have rows, and otherwise the mean."""
        if metric == "accuracy":
            return self.accuracy
        if metric == "balanced-accuracy":
            return self.balanced_accuracy
        if len(self._present) != 2:
            return self.mean_f1
        rarer = min(self._present, key=lambda label: self.support[label])
        return self.f1(rarer) or 0.0

    def baseline(self, label: int) -> float:
        """The accuracy of always answering `label`, which is usually the `majority` of the training rows."""
        return float(self.support[label] / self.support.sum())

    @property
    def _present(self) -> list[int]:
        return np.flatnonzero(self.support).tolist()


def majority(labels: np.ndarray, weights: np.ndarray | None = None) -> int:
    """The commonest class among `labels`, or the first of those that tie."""
    return int(np.bincount(labels, weights).argmax())


def share(part: float, whole: float) -> float | None:
    """`part / whole`, or None if `whole` is nothing."""
    return float(part / whole) if whole else None
