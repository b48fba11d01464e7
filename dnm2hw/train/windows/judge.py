"""A quick stand-in for the body, which judges a set of features on groups of rows that it did not learn from.

The search for features knows the labels only through a `FeatureJudge`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dnm2hw.train.windows.boosting import FOLDS, boost_classes, boost_values, promises

_LEARNED = 0.8  # the share of its rows that a fold learns from


class Verdict(NamedTuple):
    """How a set of features does on held-out rows."""

    loss: float  # the mean squared error of the answers, which one odd group cannot blow up
    answers: np.ndarray  # float32 (outputs, rows): each class's probability, or the one number


@dataclass(frozen=True, kw_only=True)
class FeatureJudge(ABC):
    """Labelled rows, which are `dealt` into folds before use. A feature comes as `binned` gives it."""

    labels: np.ndarray  # (rows,)
    weights: np.ndarray  # float32 (rows,), with a mean of 1
    groups: np.ndarray  # (rows,), numbered from 0
    ballots: int
    folds: np.ndarray | None = None  # int64 (rows,): the one in which each row is held out
    learned: np.ndarray | None = None  # float32 (rows,): each row's weight in the other folds

    def dealt(self, rng: np.random.Generator) -> Self:
        """With the groups in new folds, and other rows to learn from, so that no feature lives on one deal's luck."""
        mean_labels = np.rint(np.bincount(self.groups, self._strata) / np.bincount(self.groups))
        folds = (np.argsort(np.lexsort((rng.random(len(mean_labels)), mean_labels))) % FOLDS)[self.groups]
        for stratum in np.unique(self._strata):  # a class within one fold could not be both learned and judged
            rows = np.flatnonzero(self._strata == stratum)
            if np.ptp(folds[rows]) == 0:
                folds[rows] = np.arange(len(rows)) * FOLDS // len(rows)
        return replace(self, folds=folds, learned=self.weights * (rng.random(len(folds)) < _LEARNED))

    def verdict(self, features: list[np.ndarray]) -> Verdict:
        """Fit a vote for each fold, and score it on the rows that the fold holds out."""
        assert self.learned is not None
        bins = np.column_stack(features or [np.zeros(len(self.labels), np.uint8)])
        answers = np.empty_like(self._truth)
        for fold in range(FOLDS):
            held = self.folds == fold
            answers[:, held] = self._fit(bins, np.where(held, np.float32(0), self.learned))[:, held]
        misses = np.square(self._truth - answers).sum(axis=0)
        return Verdict(float(misses @ self.weights) / len(misses), answers)

    def promises(self, verdict: Verdict, features: list[np.ndarray]) -> np.ndarray:
        """For each feature, what one threshold on it for each output would add to `verdict`, in held-out folds."""
        moments = np.vstack([self._truth - verdict.answers, self._curvatures(verdict.answers)]) * self.weights
        return promises(np.array(features), np.ascontiguousarray(moments.T), self.folds)

    @property
    @abstractmethod
    def _truth(self) -> np.ndarray:
        """The answers that would have no loss."""

    @property
    @abstractmethod
    def _strata(self) -> np.ndarray:
        """The kind of each row. Every fold gets its share of each kind."""

    @abstractmethod
    def _fit(self, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The answers for all rows, of a vote that learns from those with weight."""

    @abstractmethod
    def _curvatures(self, answers: np.ndarray) -> np.ndarray:
        """Of the loss that the vote is fitted by, at each of the `answers`."""


@dataclass(frozen=True, kw_only=True)
class ClassJudge(FeatureJudge):
    """Its labels are classes."""

    classes: int

    @cached_property
    def _truth(self) -> np.ndarray:
        return (self.labels == np.arange(self.classes)[:, None]).astype(np.float32)

    @property
    def _strata(self) -> np.ndarray:
        return self.labels

    def _fit(self, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return boost_classes(bins, self.labels.astype(np.int64), weights, self.classes, self.ballots)

    def _curvatures(self, answers: np.ndarray) -> np.ndarray:
        return answers * (1 - answers) + np.float32(0.01)


class ValueJudge(FeatureJudge):
    """Its labels are numbers, and its loss is the share of their variance that is left."""

    @cached_property
    def _truth(self) -> np.ndarray:
        scaled = self.labels / (np.abs(self.labels).max() or 1)  # whose squares cannot overflow
        return ((scaled - scaled.mean()) / (scaled.std() or 1)).astype(np.float32)[None]

    @property
    def _strata(self) -> np.ndarray:
        return np.zeros(len(self.labels), np.intp)

    def _fit(self, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return boost_values(bins, self._truth[0], weights, self.ballots)[None]

    def _curvatures(self, answers: np.ndarray) -> np.ndarray:
        return np.ones_like(answers)
