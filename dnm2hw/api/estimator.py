"""The scikit-learn classifier."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from dnm2hw.api.estimator_base import DendriticEstimator
from dnm2hw.api.keywords import FilePath
from dnm2hw.data.cells import tidy
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.errors import UserError
from dnm2hw.model import Model, load
from dnm2hw.settings import Metric, Resampling, Settings


@dataclass(kw_only=True, eq=False, repr=False)
class DendriticClassifier(ClassifierMixin, DendriticEstimator):
    """A classifier that is a small circuit. It predicts what the emitted gates do.

    Each parameter is the option of `dnm2hw train` with the same name; `random_state` is `--seed` and `n_jobs` is
    `--jobs`. `formats` maps a column, or "*" for all, to a text such as "u12". `X` is an array or a data frame, and
    may hold text, categories and gaps. A frame's columns go by name, and an array's by position. An array of
    (windows, channels, samples) trains a circuit that takes the raw samples. With `max_fpr` it is an alarm for the
    class `positive`, by default the rarer one.

    After `fit`, `model_` is the circuit and `classes_` are the labels in sorted order.
    """

    _task = "classify"

    metric: Metric = Settings.metric
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    classes: Sequence[Hashable] = ()
    resample: Resampling = Settings.resample
    max_fpr: float | None = None
    positive: Hashable = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.max_fpr is None
        return tags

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
        labels = _labels(y)
        if self.max_fpr is not None and labels.nunique() > 2:
            raise UserError("Only binary classification is supported with max_fpr; pass `y == positive` as the labels")
        model = self._train(X, labels, sample_weight, groups, ordered)
        given = {tidy(label): label for label in (*self.classes, *labels.unique())}
        spell = int if labels.dtype.kind in "iuf" else str  # for a class that only `ports_like` has
        return self._adopt(model, [given[name] if name in given else spell(name) for name in model.classes])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label that the gates give each row."""
        check_is_fitted(self)
        values, rows = self.model_.read(self._checked(X, reset=False))
        return self._labels.take(self.model_.decide(values, rows, self._evaluator()))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Calibrated on the training rows, under their weights. The largest is always that of `predict`'s class."""
        check_is_fitted(self)
        return self.model_.predict_proba(self._checked(X, reset=False), self._evaluator())[:, np.argsort(self._labels)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. `y` may be one-hot, as for `fit`."""
        return float(super().score(X, as_one_column(y), sample_weight))

    @classmethod
    def from_model(cls, model: Model | FilePath) -> Self:
        """A fitted estimator, with default parameters. Labels are integers or booleans if all look so, else text."""
        model = model if isinstance(model, Model) else load(model)
        if not model.classes:
            raise UserError("this model answers with a number, so it is no classifier; use DendriticRegressor")
        estimator = cls()
        estimator.n_features_in_ = len(model.features)
        if sorted(name.casefold() for name in model.classes) == ["false", "true"]:
            return estimator._adopt(model, [name.casefold() == "true" for name in model.classes])
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in model.classes)
        return estimator._adopt(model, [*map(int, model.classes)] if whole else model.classes)

    def _adopt(self, model: Model, labels: Sequence[Hashable]) -> Self:
        self.model_ = model
        self._labels = pd.Series(labels).to_numpy()  # in the model's order
        self.classes_ = np.sort(self._labels)
        return self


def _labels(y: ArrayLike) -> pd.Series:
    if y is None:
        raise UserError("DendriticClassifier requires y to be passed, but the target y is None")
    y = as_one_column(y)
    labels = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if labels.isna().any():
        raise UserError("Input y contains NaN; drop the rows that have no label")
    distinct = np.asarray(labels.unique())
    assert_all_finite(distinct, input_name="y")
    check_classification_targets(np.repeat(distinct, 3))  # as repeated, since it warns of labels that seldom are
    return labels
