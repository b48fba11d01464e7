"""Feature-guided adaptive differential evolution. The equations are our reconstruction: see docs/papers.md."""

from collections.abc import Collection

import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import expit

from dnm2hw.optim.evolution import Brood, Evolution
from dnm2hw.optim.search import Search

RAND, BEST = range(2)
_TINY = 1e-12


class FGADE(Evolution):
    """Three mechanisms on top of DE/rand/1/bin. `without` names those to switch off."""

    def __init__(self, search: Search, without: Collection[str] = ()) -> None:
        super().__init__(search)
        self.without = without
        self.first_variance = self.losses.var()
        self.first_distance = pdist(self.x).mean()
        self.uses, self.wins = np.zeros(2), np.zeros(2)  # of each strategy, fading

    def diversity(self) -> float:
        """The mean distance between individuals, as a share of what it was at the start."""
        return float(pdist(self.x).mean() / (self.first_distance + _TINY))

    def guidance(self) -> np.ndarray:
        """The better an individual is than the rest, the harder its mutant is pulled towards the best."""
        if "guidance" in self.without:
            return np.zeros(self.size)
        return expit((self.losses.mean() - self.losses) / (self.losses.std() + _TINY))

    def adaptation(self) -> tuple[float, float]:
        """F falls with time, and CR with the variance of the losses."""
        if "adaptation" in self.without:
            return 0.5, 0.7
        variance = self.losses.var() / (self.first_variance + _TINY)
        return 0.5 - 0.05 * self.search.progress**2, min(max(0.7 + 0.2 * (variance - 1), 0.1), 0.95)

    def exploration(self) -> float:
        """The chance of rand/1 against best/1: high while it is early, the population is diverse, and rand/1 wins."""
        if "strategies" in self.without:
            return 1.0
        lean = 1 - self.search.progress
        if "guidance" not in self.without:
            lean = (lean + min(1, self.diversity())) / 2
        success = (self.wins + 1) / (self.uses + 2)
        return min(max(lean * success[RAND] / (lean * success[RAND] + (1 - lean) * success[BEST]), 0.05), 0.95)

    def mutate(self) -> Brood:
        pulls, (scale, rate) = self.guidance(), self.adaptation()
        self.strategies = np.where(self.rng.random(self.size) < self.exploration(), RAND, BEST)
        a, r, s = self.others(3)
        best = self.losses.argmin()
        bases = self.x[np.where(self.strategies == RAND, a, best)]
        bases += pulls[:, None] * (self.x[best] - bases)
        return Brood(bases + scale * (self.x[r] - self.x[s]), rate)

    def learn(self, gains: np.ndarray) -> None:
        used = np.equal.outer([RAND, BEST], self.strategies)
        self.uses = 0.9 * self.uses + used.sum(axis=1)
        self.wins = 0.9 * self.wins + (used & (gains > 0)).sum(axis=1)
