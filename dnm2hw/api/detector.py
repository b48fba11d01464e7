"""The scikit-learn detector of anomalies."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin
from sklearn.utils.validation import check_is_fitted

from dnm2hw.api.estimator_base import DendriticEstimator
from dnm2hw.api.keywords import FilePath
from dnm2hw.data.frames import as_frame
from dnm2hw.errors import UserError
from dnm2hw.model import DETECTOR_CLASSES, DetectorHead, Model, load
from dnm2hw.settings import DETECTOR_FPR


@dataclass(kw_only=True, eq=False, repr=False)
class DendriticDetector(OutlierMixin, DendriticEstimator):
    """A small circuit that learns from normal rows alone. It answers -1 for an anomaly and +1 for a normal row.

    `max_fpr` is the share of normal rows that it may take for anomalies. The other parameters and `X` are as for
    `DendriticClassifier`. Where the rows are too few to confirm that rate, `fit` warns.

    After `fit`, `model_` is the circuit, and `offset_` is what `decision_function` subtracts from `score_samples`.
    """

    _task = "anomaly"
    _insists = False

    max_fpr: float = DETECTOR_FPR

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None, ordered: bool = False) -> Self:
        """Every row counts as normal, and `y` is ignored. `groups` and `ordered` are as for the classifier."""
        from dnm2hw.train.alarms.holdout import unconfirmed  # slow to load, and predicting does without it

        X = self._checked(X, reset=True)
        rows = len(X if isinstance(X, np.ndarray) else as_frame(X))
        self._adopt(self._train(X, pd.Series([DETECTOR_CLASSES[0]] * rows, dtype=object), None, groups, ordered))
        if doubt := unconfirmed(self.model_, self.max_fpr or DETECTOR_FPR):
            warnings.warn(doubt, UserWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """-1 where the gates fire, and +1 elsewhere."""
        check_is_fitted(self)
        values, rows = self.model_.read(self._checked(X, reset=False))
        return 1 - 2 * self.model_.decide(values, rows, self._evaluator())

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """The vote's margin for normal: the lower, the more unusual. A row beyond a fence has the lowest of all."""
        check_is_fitted(self)
        model, head = self.model_, self.model_.head
        assert isinstance(head, DetectorHead)
        signals = model.signals(*model.read(self._checked(X, reset=False)))
        if not model.soma.tally:
            return -head.answers(model.soma, signals).astype(float)
        ((_, most),) = head.margin(model.soma).ranges
        beyond = max(most + 1, head.threshold)
        return -np.where(head.fenced(signals), beyond, head.margins(model.soma, signals)).astype(float)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Below 0 for an anomaly, and above for a normal row."""
        return self.score_samples(X) - self.offset_

    @classmethod
    def from_model(cls, model: Model | FilePath) -> Self:
        """A fitted estimator, with default parameters."""
        model = model if isinstance(model, Model) else load(model)
        estimator = cls()
        estimator.n_features_in_ = len(model.features)
        return estimator._adopt(model)

    def _adopt(self, model: Model) -> Self:
        if not isinstance(head := model.head, DetectorHead):
            raise UserError("this model is no detector; train one with --task anomaly")
        self.model_ = model
        self.offset_ = 0.5 - head.threshold  # margins are whole, so none lies on it
        return self
