"""JADE with a chaotic probe around its best individual in each generation."""

from collections import deque
from collections.abc import Callable
from math import acos, cos, pi, sin

import numpy as np

from dnm2hw.optim.adaptive import JADE
from dnm2hw.optim.search import Search

MAPS: dict[str, Callable[[float], float]] = {
    "logistic": lambda z: 4 * z * (1 - z),
    "piecewise-linear": lambda z: z / 0.7 if z < 0.7 else (1 - z) / 0.3,
    "Singer": lambda z: 1.073 * (7.86 * z - 23.31 * z**2 + 28.75 * z**3 - 13.302875 * z**4),
    "sine": lambda z: sin(pi * z),
    "Gauss": lambda z: 1 / z % 1,
    "tent": lambda z: z / 0.4 if z < 0.4 else (1 - z) / 0.6,
    "Bernoulli": lambda z: z / 0.6 if z < 0.6 else (z - 0.6) / 0.4,
    "Chebyshev": lambda z: abs(cos(5 * acos(z))),
    "circle": lambda z: (z + 0.5 - 1.1 / pi * sin(2 * pi * z)) % 1,
    "cubic": lambda z: 2.59 * z * (1 - z**2),
    "sinusoidal": lambda z: 2.3 * z**2 * sin(pi * z),
    "ICMIC": lambda z: abs(sin(70 / z)),
}


class CJADE(JADE):
    """A map is chosen by how often its probes won in the last 50 generations."""

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.maps = list(MAPS.values())
        self.orbits = self.rng.uniform(0.01, 0.99, len(MAPS))
        self.radius = 0.01
        self.recent: deque[tuple[int, float]] = deque(maxlen=50)  # each probe's map and gain

    def merits(self, maps: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Each map's merit, from the `maps` and `gains` of the recent probes."""
        return np.bincount(maps, gains > 0, len(MAPS)) / np.maximum(1, np.bincount(maps, minlength=len(MAPS)))

    def chances(self) -> np.ndarray:
        """Of each map, to be chosen for the next probe."""
        weights = np.full(len(MAPS), 0.01)
        if len(self.recent) == self.recent.maxlen:
            weights += self.merits(*map(np.array, zip(*self.recent, strict=True)))
        return weights / weights.sum()

    def generation(self) -> None:
        super().generation()
        chosen = self.rng.choice(len(MAPS), p=self.chances())
        z = self.maps[chosen](self.orbits[chosen])
        self.orbits[chosen] = z if 1e-6 < z < 1 else self.rng.uniform(0.01, 0.99)  # an orbit can die at either end
        best = self.losses.argmin()
        probe = self.search.clip(self.x[best] + self.radius * (self.search.high - self.search.low) * (z - 0.5))
        loss = self.search.evaluate(probe[None])[0]
        self.recent.append((chosen, max(0.0, self.losses[best] - loss)))
        if loss < self.losses[best]:
            self.x[best], self.losses[best] = probe, loss
        self.radius *= 0.979


class SCJADE(CJADE):
    """A map is chosen by its share of what the recent probes gained."""

    def merits(self, maps: np.ndarray, gains: np.ndarray) -> np.ndarray:
        return np.bincount(maps, gains, len(MAPS)) / (gains.sum() or 1)
