"""The scikit-learn models that a teacher blends. They fail in different ways."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy.optimize import nnls
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor

from dnm2hw.sample.rows import Sample
from dnm2hw.train.fading import fade

_FEW_ROWS = 2500  # below this, models with a closed form are quicker and no worse
_LEAST_SHARE = 0.12  # a model with less is not worth its time
_MOST_TREES = 240  # that boosting has the time for; each round grows one for each class
_LEAST_ROUNDS = 10  # at a learning rate of a quarter, fewer leave over a twentieth of the first error
_BOOSTED_COLUMNS = 250, 500  # between which boosting gives up its rounds, since each tree reads every column


class TeacherModel(Protocol):
    """One model of the blend. The table's size decides its kind, so that every fold has the same."""

    def probabilities(self, features: np.ndarray, classes: int) -> np.ndarray:
        """float32 (rows, classes), or in regression (rows, 1)."""


class ClassModel:
    """It learns each class's probability."""

    def __init__(self, kind: str, features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> None:
        self.present, labels = np.unique(labels, return_inverse=True)
        self.model = _model(kind, features, len(self.present), seed)
        targets = np.eye(len(self.present), dtype=np.float32)[labels] if kind == "kernel" else labels
        self.model.fit(features, targets, sample_weight=(weights / weights.mean()).astype(np.float32))

    def probabilities(self, features: np.ndarray, classes: int) -> np.ndarray:
        """float32 (rows, classes). A class that it never saw gets 0."""
        if isinstance(self.model, KernelRidge):
            scores = self.model.predict(features).clip(1e-3, 1) ** 1.5
        else:
            scores = self.model.predict_proba(features)
        probabilities = np.zeros((len(features), classes), np.float32)
        probabilities[:, self.present] = scores / scores.sum(axis=1, keepdims=True)
        return probabilities


class NumberModel:
    """It learns a number."""

    def __init__(self, kind: str, features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> None:
        self.mean, self.deviation = labels.mean(), labels.std() or 1.0
        self.ends = labels.min(), labels.max()
        self.model = _model(kind, features, 0, seed)
        targets = ((labels - self.mean) / self.deviation).astype(np.float32)
        self.model.fit(features, targets, sample_weight=(weights / weights.mean()).astype(np.float32))

    def probabilities(self, features: np.ndarray, classes: int) -> np.ndarray:
        """float32 (rows, 1). It never strays beyond the labels that it saw."""
        return np.clip(self.mean + self.deviation * self.model.predict(features), *self.ends, dtype=np.float32)[:, None]


def kinds_for(rows: int, columns: int, classes: int) -> list[str]:
    """The models that suit a table of this shape."""
    if rows < _FEW_ROWS:
        return ["forest", "kernel", "linear"] if classes else ["forest", "kernel", "linear", "boosted"]
    worth_boosting = _boosting_rounds(columns, classes) >= _LEAST_ROUNDS
    return ["network", "forest", "boosted"] if worth_boosting else ["network", "forest"]


def _boosting_rounds(columns: int, classes: int) -> int:
    return round((min(70, _MOST_TREES // classes) if classes else _MOST_TREES) * fade(columns, *_BOOSTED_COLUMNS))


def shares(opinions: Sequence[np.ndarray], held: Sample) -> np.ndarray:
    """The blend with the least squared error on `held` rows, drawn towards equal shares where those are few."""
    count, root, truth = len(opinions), np.sqrt(held.weights / held.weights.mean())[:, None], held.ideal_opinions
    misses = np.column_stack([((guess - truth) * root).ravel() for guess in opinions])
    one_miss = 1.0 if held.classes else 1 + 4 * np.min(np.mean(misses**2, axis=0))
    gram = misses.T @ misses / one_miss + np.eye(count)
    root_gram = np.linalg.cholesky(gram).T
    blend = nnls(root_gram, np.linalg.solve(root_gram.T, np.ones(count)))[0]
    blend[blend < _LEAST_SHARE * blend.sum()] = 0
    return blend / blend.sum()


def _model(kind: str, features: np.ndarray, classes: int, seed: int) -> BaseEstimator:
    """Each is sized so that its time grows gently with the table's. With no `classes` it learns a number."""
    rows, columns = features.shape
    match kind:
        case "forest":
            tried = max(1, round(min((0.3 if classes else 0.6) * columns, 2 * np.sqrt(columns))))
            leaf = 1 + rows // 12_000 + rows * classes // 2_000_000
            forest = ExtraTreesClassifier if classes else ExtraTreesRegressor
            return forest(32, max_features=tried, min_samples_leaf=leaf, random_state=seed)
        case "boosted":
            return (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
                max_iter=max(_LEAST_ROUNDS, _boosting_rounds(columns, classes)),
                learning_rate=0.13 if classes <= 2 else 0.25,
                l2_regularization=1,
                early_stopping=False,
                random_state=seed,
            )
        case "network":
            width = 1 - fade(columns, 100, 200)  # a wide table needs more units, which learn in smaller steps
            units = round(64 * 2**width)
            return (MLPClassifier if classes else MLPRegressor)(
                hidden_layer_sizes=(2 * units, units),
                alpha=0.01,
                learning_rate_init=0.005 / 5**width,
                batch_size=min(rows, 200),
                max_iter=int(np.clip(1200 * max(160, columns) // rows, 3, 40)),
                random_state=seed,
            )
        case "kernel":
            return KernelRidge(alpha=0.3, kernel="rbf", gamma=1 / (features.var(axis=0).sum() + 1e-9))
    # Halved weights double the penalty, whose own parameter is C in scikit-learn 1.9 and alpha from 1.10 on.
    return LogisticRegression(class_weight=dict.fromkeys(range(classes), 0.5)) if classes else Ridge()
