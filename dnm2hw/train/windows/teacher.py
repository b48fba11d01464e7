"""A forest on far more features than a circuit could afford, which corrects the labels of invented windows.

Among thousands of features, a few will always fit the quirks of the people or machines that were recorded, however
they are validated. The forest averages over hundreds, and features that must follow it cannot live on such quirks.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from dnm2hw.model.front_end import Feature
from dnm2hw.sample.rows import Sample
from dnm2hw.train.windows.totals import Totals

_HEAD_START = 0.15  # in probability, of the class of the real window that another was invented from


class WindowTeacher:
    """It learns from the `features` of `windows`, of which there is one for each row of `sample`."""

    def __init__(self, features: Sequence[Feature], windows: Totals, sample: Sample, seed: int) -> None:
        self.features = features
        self.classes = sample.classes
        self.forest = ExtraTreesClassifier(32, min_samples_leaf=3, max_features=0.15, random_state=seed % 2**32)
        self.forest.fit(self._rows(windows), sample.labels, sample.weights)

    def corrected(self, windows: Totals, labels: np.ndarray) -> np.ndarray:
        """The `labels` of `windows`, but for those that the forest is clearly against."""
        stakes = _HEAD_START * (labels[:, None] == np.arange(self.classes))
        stakes[:, self.forest.classes_] += self.forest.predict_proba(self._rows(windows))
        return stakes.argmax(axis=1).astype(labels.dtype)

    def _rows(self, windows: Totals) -> np.ndarray:
        return np.array([windows.of(feature) for feature in self.features], np.float32).T
