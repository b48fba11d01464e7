"""Self-adaptive ensemble-based differential evolution."""

import numpy as np

from dnm2hw.optim.evolution import Brood, Evolution

_POOL = np.array([(1.0, 0.1), (1.0, 0.9), (0.8, 0.2)])  # of F and CR


class SEDE(Evolution):
    """Half the trials are current-to-rand/1, uncrossed. The others turn from rand/1 to current-to-best/1 with time."""

    def mutate(self) -> Brood:
        scales, rates = _POOL[self.pick(len(_POOL), self.size)].T
        a, b, c = self.others(3)
        roaming = self.rng.random(self.size) < 0.5
        greedy = ~roaming & (self.rng.random(self.size) < self.search.progress)
        goals = self.x[np.where(greedy, self.losses.argmin(), a)]
        pulls = np.select([roaming, greedy], [self.rng.random(self.size), scales], 1.0)
        mutants = self.x + pulls[:, None] * (goals - self.x) + scales[:, None] * (self.x[b] - self.x[c])
        return Brood(mutants, np.where(roaming, 1.0, rates))
