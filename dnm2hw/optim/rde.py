"""Reinforced dynamic-grouping differential evolution."""

import numpy as np

from dnm2hw.jit import compiled
from dnm2hw.optim.evolution import Brood, Evolution


class RDE(Evolution):
    """Mutants of a mostly good group compete with a mostly bad one. The groups grow purer, and the steps shorter."""

    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """The paper's variation group V and crossover group U, each in rank order."""
        half = self.size // 2
        good = int((1 - 0.3 * (1 - self.search.progress)) * half)
        ranked = self.losses.argsort(kind="stable")
        end = 2 * half - good
        return np.concatenate([ranked[:good], ranked[half:end]]), np.concatenate([ranked[good:half], ranked[end:]])

    def mutate(self) -> Brood:
        v, u = self.groups()
        half = len(v)
        scale = 0.4 + 0.5 * (1 - self.search.progress)
        donors = v, self.leaders(0.1, half), v[self.pick(half, half)], u[self.pick(half, half)]
        return Brood(_mutants(self.x, *donors, scale), 0.9, parents=v, rivals=u)


@compiled()
def _mutants(x: np.ndarray, v: np.ndarray, best: np.ndarray, a: np.ndarray, b: np.ndarray, scale: float) -> np.ndarray:
    """The paper's equation 14, in one pass, since every training runs it."""
    mutants = np.empty((len(v), x.shape[1]))
    for i in range(len(v)):
        base, leader, peer, poor = x[v[i]], x[best[i]], x[a[i]], x[b[i]]
        for d in range(len(base)):
            mutants[i, d] = base[d] + scale * (leader[d] - base[d] + peer[d] - poor[d])
    return mutants
