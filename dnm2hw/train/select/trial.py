"""One entry in the sweep of sizes."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dnm2hw.model import LutNetwork, Soma
from dnm2hw.train.luts.learner import Aim, Learned
from dnm2hw.train.select.plan import Route


class Trial(Protocol):
    """What validation needs to know of a circuit of either form."""

    @property
    def route(self) -> Route:
        """How it was trained."""

    @property
    def size(self) -> float:
        """The LUTs that it was allowed."""

    @property
    def luts(self) -> float:
        """The LUTs that it took, by estimate."""

    @property
    def answers(self) -> np.ndarray:
        """For the held-out rows of all folds, in the order of `Folds.held`."""


@dataclass(frozen=True)
class SizeTrial:
    """Rules by one route at one size, in every fold."""

    route: Route
    size: float  # the LUTs that it was allowed
    somas: tuple[Soma, ...]  # each fold's circuit
    luts: float  # the estimate for the first fold's
    price: float | None  # of a LUT, at which the first fold's search ended
    answers: np.ndarray  # for the held-out rows of all folds, in the order of `Folds.held`
    no_training_error: bool = False  # on the real rows that it learned from, in every fold

    @property
    def soma(self) -> Soma:
        """The first fold's circuit, which stands for the trial on the curve."""
        return self.somas[0]


@dataclass(frozen=True)
class LutTrial:
    """A LUT network at one size, in every fold."""

    rules: SizeTrial  # that it grew from, or that it rivals
    route: Route
    aim: Aim
    by_fold: tuple[Learned, ...]
    answers: np.ndarray  # as for the rules

    @property
    def size(self) -> float:
        """The LUTs that it was allowed."""
        return self.aim.luts

    @property
    def luts(self) -> float:
        """The estimate for the first fold's network."""
        return self.by_fold[0].luts

    @property
    def soma(self) -> LutNetwork:
        """The first fold's network, which stands for the trial on the curve."""
        return self.by_fold[0].body
