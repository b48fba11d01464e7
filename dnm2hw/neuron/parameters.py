"""The papers' neuron: its parameters, and the state that each synapse is in.

    synapse   φ = σ(λ(w·x − q))
    dendrite  z = Π φ
    soma      y = σ(λ(Σ v·z − θ))

The DNM learns w and q, with every v at 1 and θ given. The ALDNM learns v and θ too.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

_LIVE_SYNAPSES = 3  # in each dendrite of a sparse start


class Neurons(NamedTuple):
    """Several neurons of one shape. The first axis of each array goes over them."""

    w: np.ndarray  # float64 (neurons, dendrites, inputs)
    q: np.ndarray  # float64 (neurons, dendrites, inputs)
    v: np.ndarray  # float64 (neurons, dendrites)
    theta: np.ndarray  # float64 (neurons,)


class SynapseState(IntEnum):
    """What a synapse's bit, w·x − q > 0, does as x goes from 0 to 1. It is 2 × (the bit at 1) + (the bit at 0)."""

    CONSTANT_0 = 0
    INVERSE = 1  # x < q/w
    DIRECT = 2  # x > q/w
    CONSTANT_1 = 3


def states(w: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The `SynapseState` of each synapse."""
    return 2 * (w > q) + (q < 0)


def targets(classes: int) -> range:
    """The class that each neuron fires for. Two classes need only one neuron."""
    return range(classes == 2, classes)


@dataclass(frozen=True)
class Shape:
    """How a neuron lies in the vector that a minimiser sees: w, q, and then v and θ if they are learned."""

    inputs: int
    dendrites: int
    theta: float | None  # None in the ALDNM

    @property
    def weighted(self) -> bool:
        """Whether v and θ are learned."""
        return self.theta is None

    @property
    def synapses(self) -> int:
        """Of one neuron."""
        return self.dendrites * self.inputs

    @property
    def size(self) -> int:
        """The length of the vector."""
        return 2 * self.synapses + self.weighted * (self.dendrites + 1)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most of each coordinate."""
        return np.where(np.arange(self.size) < 2 * self.synapses, -1.0, 0.0), np.ones(self.size)

    def neurons(self, points: np.ndarray) -> Neurons:
        """Views of `points`."""
        count, synapses = len(points), self.synapses
        w = points[:, :synapses].reshape(count, self.dendrites, self.inputs)
        q = points[:, synapses : 2 * synapses].reshape(w.shape)
        if self.weighted:
            return Neurons(w, q, points[:, 2 * synapses : -1], points[:, -1])
        return Neurons(w, q, np.ones((count, self.dendrites)), np.full(count, self.theta))

    def uniform(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """`count` vectors, drawn evenly within the bounds."""
        low, high = self.bounds()
        return low + (high - low) * rng.random((count, self.size))

    def sparse(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """A few live synapses in each dendrite, and the rest constant 1. Uniform dendrites of many inputs are dead."""
        points = self.uniform(count, rng)
        w, q, _, _ = self.neurons(points)
        draws = rng.random(w.shape)
        chosen = draws == draws.min(axis=2, keepdims=True)
        live = chosen | (draws < _LIVE_SYNAPSES / self.inputs)
        # The more inputs, the deeper the others lie in their state, or mutation would kill every dendrite.
        spread = min(0.5, 25 / self.inputs)
        q[:] = np.where(live, w * np.abs(q), spread * np.abs(q) - 1)
        w[:] = np.where(live, w, 1 - spread * np.abs(w))
        # Each neuron has its own share of dead dendrites, since all of them together may fire on every row.
        dead = chosen & (rng.random((count, self.dendrites, 1)) < rng.random((count, 1, 1)))
        q[dead] = np.abs(w[dead])
        return points
