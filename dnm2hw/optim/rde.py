"""Reinforced dynamic-grouping differential evolution."""

import numpy as np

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
        own, a, b = self.x[v], self.x[v[self.pick(half, half)]], self.x[u[self.pick(half, half)]]
        return Brood(own + scale * (self.leaders(0.1, half) - own + a - b), 0.9, parents=v, rivals=u)
