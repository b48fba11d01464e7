"""The scikit-learn regressor."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d
from sklearn.utils.validation import check_is_fitted

from dnm2hw.api.estimator_base import DendriticEstimator
from dnm2hw.api.keywords import FilePath
from dnm2hw.errors import UserError
from dnm2hw.model import Model, load


@dataclass(kw_only=True, eq=False, repr=False)
class DendriticRegressor(RegressorMixin, DendriticEstimator):
    """A regressor that is a small circuit. It predicts the fixed-point number that the emitted gates put out.

    Its parameters and `X` are as for `DendriticClassifier`. After `fit`, `model_` is the circuit.
    """

    _task = "regress"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        ordered: bool = False,
    ) -> Self:
        """Validation keeps together the rows that share one of `groups`, and keeps to time if they are `ordered`."""
        X = self._checked(X, reset=True)
        if y is None:
            raise UserError("DendriticRegressor requires y to be passed, but the target y is None")
        targets = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True), name="target")
        self.model_ = self._train(X, targets, sample_weight, groups, ordered)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The number that the gates give each row, in the target's own units."""
        check_is_fitted(self)
        values, rows = self.model_.read(self._checked(X, reset=False))
        return self.model_.head.names(self.model_.decide(values, rows, self._evaluator()))

    @classmethod
    def from_model(cls, model: Model | FilePath) -> Self:
        """A fitted estimator, with default parameters."""
        estimator = cls()
        estimator.model_ = model if isinstance(model, Model) else load(model)
        if estimator.model_.classes:
            raise UserError("this model answers with a class, so it is no regression; use DendriticClassifier")
        estimator.n_features_in_ = len(estimator.model_.features)
        return estimator
