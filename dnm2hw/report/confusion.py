"""How a circuit's answers compare with the true classes."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Confusion:
    counts: np.ndarray  # of rows, by true class and then by answer

    @classmethod
    def of(cls, truth: np.ndarray, answers: np.ndarray, classes: int) -> "Confusion":
        cells = np.bincount(truth.astype(np.intp) * classes + answers, minlength=classes * classes)
        return cls(cells.reshape(classes, classes))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def support(self) -> np.ndarray:
        """The rows of each true class."""
        return self.counts.sum(axis=1)

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.rows)

    def recall(self, label: int) -> float | None:
        return share(self.counts[label, label], self.counts[label].sum())

    def precision(self, label: int) -> float | None:
        return share(self.counts[label, label], self.counts[:, label].sum())


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
