"""The rows that one fold learns from, prepared for the searches."""

import numpy as np

from dnm2hw.fabrics import Fabric
from dnm2hw.model import Priority
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.space import Space
from dnm2hw.train.rules.circuit import from_soma
from dnm2hw.train.rules.problem import Problem, make_problem
from dnm2hw.train.rules.search import Candidate
from dnm2hw.train.rules.views import Views


class FoldData:
    """A `sample` with the comparators that it offers. All folds share one `space`, in which their teachers learn."""

    def __init__(self, sample: Sample, space: Space, fabric: Fabric, *, cheap_thresholds: float) -> None:
        self.sample = sample
        self.space = space
        self.views = Views(sample, fabric, cheap_thresholds=cheap_thresholds)
        self.bins = self.views.bins(sample.values)  # uint8 (views, rows)

    def real_problem(self, class_weights: np.ndarray) -> Problem:
        """The rows as they are, with no teacher."""
        sample = self.sample.weighted(class_weights)
        return make_problem(self.views, self.bins, sample.labels, sample.weights, sample.classes)

    def blanks(self, *, vote: bool) -> list[Candidate]:
        """Empty circuits. A search seldom changes the default class, so each gets its turn, the commonest first."""
        commonest = np.argsort(-np.bincount(self.sample.strata, self.sample.weights), kind="stable")[:4]
        constants = [Priority((), label) for label in commonest.tolist()]
        return [Candidate(from_soma(soma, self.views, self.sample.classes, vote=vote)) for soma in constants]
