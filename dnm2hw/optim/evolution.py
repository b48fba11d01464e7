"""Differential evolution: the loop that all its variants share, and the plainest of them."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numba import njit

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
        evolution = cls(search, **options)
        while True:
            evolution.generation()

    @abstractmethod
    def mutate(self) -> Brood: ...

    def learn(self, gains: np.ndarray) -> None:  # noqa: B027
        """Sees how far each trial beat its rival, before the winners move in."""

    def generation(self) -> None:
        mutants, crossover, parents, rivals = self.mutate()
        parents = self.everyone if parents is None else parents
        rivals = self.everyone if rivals is None else rivals
        draws = self.rng.random(mutants.shape, np.float32)
        draws[self.everyone[: len(draws)], self.pick(draws.shape[1], len(draws))] = -1  # one coordinate always crosses
        rates = np.full(len(mutants), crossover, np.float64)
        trials = _cross(self.x, mutants, parents, rivals, draws, rates, self.search.low, self.search.high)
        losses = self.search.evaluate(trials)
        gains = self.losses[rivals] - losses
        self.learn(gains)
        won = np.flatnonzero(gains >= 0)
        self.x[rivals[won]], self.losses[rivals[won]] = trials[won], losses[won]

    def pick(self, among: int | np.ndarray, count: int) -> np.ndarray:
        """As `rng.integers`, whose checks cost more than the rest of a small generation."""
        return (self.rng.random(count) * among).astype(np.intp)

    def leaders(self, share: float | np.ndarray, count: int) -> np.ndarray:
        """Random members of the population's best `share`, which holds at least two."""
        return self.x[self.losses.argsort(kind="stable")[self.pick(np.maximum(2, np.rint(share * self.size)), count)]]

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


@njit(nogil=True, cache=True)
def _cross(
    x: np.ndarray,
    mutants: np.ndarray,
    parents: np.ndarray,
    rivals: np.ndarray,
    draws: np.ndarray,
    rates: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    """Repair and binomial crossover in one pass."""
    trials = np.empty(mutants.shape)
    for i in range(len(mutants)):
        parent, rival, rate = x[parents[i]], x[rivals[i]], rates[i]
        for d in range(len(low)):
            value, halfway, kept = mutants[i, d], parent[d] / 2, rival[d]
            inside = min(max(value, low[d]), high[d])
            repaired = value if inside == value else halfway + inside / 2
            trials[i, d] = repaired if draws[i, d] < rate else kept
    return trials
