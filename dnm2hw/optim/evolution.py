"""Differential evolution: the loop that all its variants share, and the plainest of them."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from dnm2hw.jit import compiled
from dnm2hw.optim.search import Search


class Brood(NamedTuple):
    """One generation's mutants. `parents` and `rivals` are places in the population, by default each mutant's own."""

    mutants: np.ndarray
    crossover: np.ndarray | float  # the chance that a trial takes a coordinate from its mutant
    parents: np.ndarray | None = None  # an escaped coordinate lands halfway from the parent's to the bound
    rivals: np.ndarray | None = None  # a trial takes its other coordinates from its rival, and competes with it


class Evolution(ABC):
    """A variant says how it makes mutants, and what it learns from their trials."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.rng = search.rng
        self.x = search.start()
        self.losses = search.evaluate(self.x)
        self.size = len(self.x)
        self.everyone = np.arange(self.size)

    @classmethod
    def minimise(cls, search: Search, **options: Any) -> None:
        """Evolve until the budget is spent. `options` go to the variant's constructor."""
        evolution = cls(search, **options)
        while True:
            evolution.generation()

    @abstractmethod
    def mutate(self) -> Brood:
        """This generation's mutants."""

    def learn(self, gains: np.ndarray) -> None:  # noqa: B027
        """Sees how far each trial beat its rival, before the winners move in."""

    def generation(self) -> None:
        """Mutate, cross over, and let each trial that is no worse replace its rival."""
        mutants, crossover, parents, rivals = self.mutate()
        parents = self.everyone if parents is None else parents
        rivals = self.everyone if rivals is None else rivals
        count, dimensions = mutants.shape
        # Four draws from each random word: floats would take longer than the rest of the generation.
        draws = self.rng.bit_generator.random_raw((count, dimensions // 4 + 1)).view(np.uint16)
        crossing = draws[:, :dimensions] < np.int32(np.reshape(crossover, (-1, 1)) * 2**16)
        crossing[self.everyone[:count], self.pick(dimensions, count)] = True
        trials = _cross(self.x, mutants, parents, rivals, crossing, self.search.low, self.search.high)
        losses = self.search.evaluate(trials)
        gains = self.losses[rivals] - losses
        self.learn(gains)
        won = gains >= 0
        self.x[rivals[won]], self.losses[rivals[won]] = trials[won], losses[won]

    def pick(self, among: int | np.ndarray, count: int) -> np.ndarray:
        """As `rng.integers`, whose checks cost more than the rest of a small generation."""
        return (self.rng.random(count) * among).astype(np.intp)

    def leaders(self, share: float | np.ndarray, count: int) -> np.ndarray:
        """The places of random members of the population's best `share`, which holds at least two."""
        return self.losses.argsort(kind="stable")[self.pick(np.maximum(2, np.rint(share * self.size)), count)]

    def others(self, count: int) -> np.ndarray:
        """`count` rows of places in the population. Column i holds neither i nor any place twice."""
        taken = self.everyone[None]
        for drawn in range(count):
            places = self.pick(self.size - 1 - drawn, self.size)
            for passed in np.sort(taken, axis=0):
                places += places >= passed
            taken = np.vstack([taken, places])
        return taken[1:]


class DE(Evolution):
    """DE/rand/1/bin."""

    def mutate(self) -> Brood:
        a, b, c = self.x[self.others(3)]
        return Brood(a + 0.5 * (b - c), 0.7)


@compiled()
def _cross(
    x: np.ndarray,
    mutants: np.ndarray,
    parents: np.ndarray,
    rivals: np.ndarray,
    crossing: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    """Repair and binomial crossover in one pass."""
    trials = np.empty(mutants.shape)
    for i in range(len(mutants)):
        parent, rival = x[parents[i]], x[rivals[i]]
        for d in range(len(low)):
            value, halfway, kept = mutants[i, d], parent[d] / 2, rival[d]
            inside = min(max(value, low[d]), high[d])
            repaired = value if inside == value else halfway + inside / 2
            trials[i, d] = repaired if crossing[i, d] else kept
    return trials
