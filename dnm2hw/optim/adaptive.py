"""Differential evolutions that learn their scale F and crossover rate CR from the trials that won."""

from abc import abstractmethod

import numpy as np

from dnm2hw.optim.evolution import Brood, Evolution
from dnm2hw.optim.search import Search


def mean(values: np.ndarray, weights: np.ndarray) -> float:
    """The weighted mean."""
    return float((weights * values).sum() / weights.sum())


def lehmer(values: np.ndarray, weights: np.ndarray) -> float:
    """Leans to the larger values, since small steps win more often and would otherwise take over."""
    return mean(values, weights * values) if values.any() else 0.0


class Adaptive(Evolution):
    """Each trial draws F and CR around one slot of a memory, and a generation's winners rewrite one slot."""

    SLOTS: int | None = None  # by default, as many as there are individuals
    CENTRES = (0.5, 0.5)
    ARCHIVE = 1.0  # displaced parents that are kept, for each individual

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.memory = np.tile(self.CENTRES, (self.SLOTS or self.size, 1))
        self.slot = 0
        self.archive = np.empty((round(self.ARCHIVE * self.size), self.x.shape[1]))
        self.archived = 0

    @abstractmethod
    def centres(self, scales: np.ndarray, rates: np.ndarray, gains: np.ndarray) -> tuple[float, float]:
        """What to remember of the winners."""

    def share(self) -> float | np.ndarray:
        """Of the population, that counts as its best."""
        return 0.1

    def mutants(self, scales: np.ndarray) -> np.ndarray:
        """Current-to-pbest/1, whose last donor may come from the archive."""
        a, b = (self.x[places] for places in self.others(2))
        places = self.pick(self.archived + self.size, self.size)
        old = places < self.archived
        b[old] = self.archive[places[old]]
        return self.x + scales * (self.x[self.leaders(self.share(), self.size)] - self.x + a - b)

    def mutate(self) -> Brood:
        scales, rates = self.memory[self.pick(len(self.memory), self.size)].T
        self.rates = np.clip(self.rng.normal(rates, 0.1), 0, 1)
        # Cauchy's quantiles from zero upwards: the same as drawing again until F is positive.
        self.scales = np.minimum(1, scales + 0.1 * np.tan(self.rng.uniform(np.arctan(-scales / 0.1), np.pi / 2)))
        return Brood(self.mutants(self.scales[:, None]), self.rates)

    def learn(self, gains: np.ndarray) -> None:
        won = np.flatnonzero(gains > 0)
        if len(won):
            self.memory[self.slot] = self.centres(self.scales[won], self.rates[won], gains[won])
            self.slot = (self.slot + 1) % len(self.memory)
            self.keep(won)

    def keep(self, displaced: np.ndarray) -> None:
        """Fills the archive, and then overwrites it at random."""
        room = len(self.archive)
        places = self.archived + np.arange(len(displaced))
        self.archive[np.where(places < room, places, self.pick(room, len(places)))] = self.x[displaced]
        self.archived = min(room, self.archived + len(displaced))


class JADE(Adaptive):
    """One slot, which moves a tenth of the way to the winners' means. The papers use it only with chaos."""

    SLOTS = 1

    def share(self) -> float:
        return 0.05

    def centres(self, scales: np.ndarray, rates: np.ndarray, gains: np.ndarray) -> tuple[float, float]:
        scale, rate = self.memory[0]
        return 0.9 * scale + 0.1 * lehmer(scales, np.ones_like(gains)), 0.9 * rate + 0.1 * rates.mean()


class SHADE(Adaptive):
    """A history of successes, each weighted by how much it gained."""

    def share(self) -> np.ndarray:
        return self.rng.uniform(min(2 / self.size, 0.2), 0.2, self.size)

    def centres(self, scales: np.ndarray, rates: np.ndarray, gains: np.ndarray) -> tuple[float, float]:
        return lehmer(scales, gains), mean(rates, gains)


class SASS(Adaptive):
    """Self-adaptive spherical search. Its authors' program projects a step with a signed permutation, which comes
    to binomial crossover. What remains is a short memory of Lehmer means and a long archive."""

    SLOTS = 6
    ARCHIVE = 2.6

    def centres(self, scales: np.ndarray, rates: np.ndarray, gains: np.ndarray) -> tuple[float, float]:
        return lehmer(scales, gains), lehmer(rates, gains)


class DPDE(SASS):
    """The archive is a second population, which starts at random. Early on, whole generations step away from it."""

    SLOTS = 5
    CENTRES = (0.7, 0.5)
    ARCHIVE = 1.0

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.archive = search.uniform(self.size) if search.first is None else search.start()

    def mutants(self, scales: np.ndarray) -> np.ndarray:
        sign = -1 if self.rng.random() < 1 - 6 * self.search.progress else 1
        self.archive = self.archive[self.rng.permutation(self.size)]
        a = self.x[self.others(1)[0]]
        mutants = self.x + scales * (a - self.x + sign * (self.x[self.leaders(0.11, self.size)] - self.archive))
        escaped = np.flatnonzero((mutants < self.search.low) | (mutants > self.search.high))
        mutants.flat[escaped] = self.search.redraw(escaped % mutants.shape[1])
        return mutants

    def keep(self, displaced: np.ndarray) -> None:
        self.archive[displaced] = self.x[displaced]
