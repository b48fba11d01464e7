"""A table as training sees it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Table:
    """Each feature is float64 with NaN for a gap, or has a category dtype whose categories are text."""

    features: pd.DataFrame
    label: str
    classes: tuple[str, ...]
    labels: np.ndarray  # indices into `classes`
    weights: np.ndarray | None = None  # of the rows, where the user gave them

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: np.ndarray) -> "Table":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, features=self.features.iloc[rows], labels=self.labels[rows], weights=weights)
