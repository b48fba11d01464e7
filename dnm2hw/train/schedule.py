"""What both searches share: cooling, Metropolis's rule, and the price for LUTs that steers a circuit to its size."""

from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from dnm2hw.jit import kernel

_STEERING = 8.0  # how hard the price answers an excess of LUTs
_MOST_EXCESS = 0.15  # as a share of the target; beyond it the price answers no harder


class Schedule(NamedTuple):
    """The aim and the length of one search."""

    luts: float  # the target
    steps: int  # each is about the work of growing one dendrite, or of visiting one LUT
    hot: float  # the first temperature, in LUTs
    cold: float  # and the last
    least_price: float  # no LUT is worth buying for less
    regularised: float = 0.0  # from 0 to 1: how far a vote must guard against learning the rows by heart

    def energy(self, candidate: Scored) -> float:
        """What the search minimises within its target."""
        return candidate.loss + self.least_price * candidate.luts

    def rounds(self, count: int, steps: int) -> list[Schedule]:
        """The same cooling in `count` parts, each of so many `steps`."""
        temperatures = np.linspace(self.hot, self.cold, count + 1).tolist()
        return [self._replace(steps=steps, hot=hot, cold=cold) for hot, cold in pairwise(temperatures)]


class Scored(Protocol):
    """What a search ends with."""

    @property
    def loss(self) -> float:
        """On the rows that it learned from."""

    @property
    def luts(self) -> float:
        """Its estimated size."""


@kernel
def steer(schedule: Schedule, size: float, price: float, pace: float) -> tuple[float, float]:
    """The price of a LUT, which drifts at `pace` until the size is on target, and what to ask for one right now."""
    excess = min(max(size / schedule.luts - 1, -_MOST_EXCESS), _MOST_EXCESS)
    price = min(max(price * np.exp(pace * excess), schedule.least_price), 10.0)
    return price, max(price * np.exp(_STEERING * excess), schedule.least_price)


@kernel
def temperature(schedule: Schedule, step: int) -> float:
    """In LUTs."""
    return schedule.cold + (schedule.hot - schedule.cold) * max(0.0, 1 - step / schedule.steps)


@kernel
def tolerance(heat: float, rng: np.random.Generator) -> float:
    """By how much a move may raise the energy and still pass Metropolis's rule."""
    return -heat * np.log(rng.random() + 1e-12)
