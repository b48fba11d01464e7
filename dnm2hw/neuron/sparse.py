"""A dendrite of a few synapses, written as the place and the cut of each, and how well it explains residuals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnm2hw.neuron.inputs import Rows
from dnm2hw.sample.image import ABSENT

SYNAPSES = 4  # of a dendrite, at most
THRESHOLDS = 15  # of a number, under circuit fitness
RIDGE = 1.0  # added to the curvature, so that a dendrite of few rows gets a small weight
_IDLE = 0.2  # a cut nearer to 0 than this switches its synapse off
_MARGIN = 1e-3  # keeps a threshold inside the input's range, where the synapse is no constant


class Synapses(NamedTuple):
    """Each array goes by dendrite and then by synapse."""

    inputs: np.ndarray  # intp
    w: np.ndarray  # 1 for a direct synapse, −1 for an inverse one, and 0 for one that is off
    thresholds: np.ndarray  # q/w, between 0 and 1


@dataclass(frozen=True)
class Encoding:
    """How a dendrite lies in the vector that a minimiser sees. Every coordinate is in [−1, 1].

    A synapse has a coordinate for each axis of `layout`, and then its cut. The cut's sign is the direction, and the
    further it is from 0, the fewer rows pass.
    """

    layout: np.ndarray  # intp: the input at each place, or ABSENT. An image has two axes, and another table one

    @property
    def cell(self) -> np.ndarray:
        """For each coordinate, the step to the next place or threshold."""
        return np.tile([*(2 / np.array(self.layout.shape)), (1 - _IDLE) / THRESHOLDS], SYNAPSES)

    def synapses(self, points: np.ndarray) -> Synapses:
        """A neuron has one synapse for each dendrite and input, so a second on the same input is off."""
        genes = points.reshape(len(points), SYNAPSES, -1)
        places = ((genes[..., :-1] + 1) / 2 * self.layout.shape).astype(np.intp)
        inputs = self.layout.flat[np.ravel_multi_index(tuple(places.T), self.layout.shape, mode="clip").T]
        cuts = genes[..., -1]
        strictness = (np.abs(cuts) - _IDLE) / (1 - _IDLE)
        on = (strictness > 0) & (inputs != ABSENT)
        for later in range(1, SYNAPSES):
            on[:, later] &= ~(on[:, :later] & (inputs[:, :later] == inputs[:, later, None])).any(axis=1)
        thresholds = np.where(cuts > 0, strictness, 1 - strictness).clip(_MARGIN, 1 - _MARGIN)
        return Synapses(inputs, np.sign(cuts) * on, thresholds)


@dataclass(frozen=True)
class GateOutputs:
    """Dendrites as the ANDs that they prune to. They read each input's rank, as uint8."""

    steps: np.ndarray  # the number of each input's thresholds

    def __call__(self, synapses: Synapses, x: np.ndarray) -> np.ndarray:
        """float32 (dendrites, rows), from `x` by input and then by row."""
        least = (synapses.thresholds * self.steps[synapses.inputs] + 1).astype(np.uint8) * (synapses.w != 0)
        passing = x[synapses.inputs] >= least[..., None]
        passing ^= (synapses.w < 0)[..., None]
        return passing.all(axis=1).astype(np.float32)


@dataclass(frozen=True)
class Sigmoids:
    """Dendrites as the papers' products of sigmoids. They read each input's scaled value, as float32."""

    steepness: float

    def __call__(self, synapses: Synapses, x: np.ndarray) -> np.ndarray:
        """float32 (dendrites, rows), from `x` by input and then by row."""
        slopes = self.steepness * synapses.w
        offsets = np.where(synapses.w, slopes * synapses.thresholds, -np.inf)
        powers = x[synapses.inputs]
        powers *= -slopes.astype(np.float32)[..., None]
        powers += offsets.astype(np.float32)[..., None]
        with np.errstate(over="ignore"):
            np.exp(powers, out=powers)
            powers += 1
            return 1 / powers.prod(axis=1)


def newton_terms(z: np.ndarray, residuals: np.ndarray, curvatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each dendrite, how steeply the cross-entropy falls with its weight, and its curvature, if θ follows.

    Their ratio is the Newton step, which lowers the cross-entropy by about slope² / (2 × curvature).
    """
    total = curvatures.sum() + RIDGE
    mean = np.einsum("dr,r->d", z, curvatures) / total
    slope = np.einsum("dr,r->d", z, residuals) - mean * residuals.sum()
    return slope, np.maximum(0, np.einsum("dr,dr,r->d", z, z, curvatures) - mean**2 * total) + RIDGE


@dataclass(frozen=True)
class ResidualFitness:
    """Scores dendrites by how much of the cross-entropy each would remove, on some rows."""

    encoding: Encoding
    outputs: GateOutputs | Sigmoids
    x: np.ndarray  # by input and then by row
    residuals: np.ndarray  # float32: weight × (target − p)
    curvatures: np.ndarray  # float32: weight × p(1 − p)

    def loss(self, points: np.ndarray, rows: Rows = slice(None)) -> np.ndarray:
        """Like a correlation with the residuals, negated: its size does not grow with the number of rows."""
        z = self.outputs(self.encoding.synapses(points), self.x)[:, rows]
        slope, curvature = newton_terms(z, self.residuals[rows], self.curvatures[rows])
        return -np.abs(slope) / np.sqrt(curvature * (np.abs(self.residuals[rows]).sum() + RIDGE), dtype=np.float64)

    def gradient(self, point: np.ndarray, rows: Rows = slice(None)) -> np.ndarray:
        """A place has no derivative, so this is the slope between the cells on either side."""
        cell = self.encoding.cell
        ahead, behind = self.loss(point + np.vstack([np.diag(cell), -np.diag(cell)]), rows).reshape(2, -1)
        return (ahead - behind) / (2 * cell)
