"""The papers' fitness: how well the sigmoid neuron itself fits the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dnm2hw.data.table import Table
from dnm2hw.neuron.continuous import FactorTable, membranes, tabulate
from dnm2hw.neuron.inputs import Rows, Signal, scaled
from dnm2hw.neuron.parameters import Neurons, Shape
from dnm2hw.settings import Settings

_SLOPES_AT_ONCE = 1 << 16  # synapses × rows, so that the gradient's arrays stay in the cache


class NeuronFitness:
    """Scores neurons that should fire on the rows of class `target`, and on no others."""

    BLOCK = 1 << 12  # rows that one thread takes at a time

    def __init__(self, signals: Sequence[Signal], table: Table, weights: np.ndarray, settings: Settings) -> None:
        self.x = scaled(signals, table.features)
        self.labels, self.weights = table.labels, weights
        self.steepness, self.squared = settings.steepness, settings.loss == "squared-error"

    @cached_property
    def factors(self) -> FactorTable:
        """Of all rows. A gradient does without them."""
        return tabulate(self.x)

    def loss(self, shape: Shape, points: np.ndarray, target: int, rows: Rows | None = None) -> np.ndarray:
        """Each point's weighted sum of errors, on all rows or on those given."""
        factors, rows = (self.factors, slice(None)) if rows is None else (tabulate(self.x[:, rows]), rows)
        potentials = membranes(factors, shape.neurons(points), self.steepness)
        outputs = self._sigmoid(potentials) if self.squared else (potentials > 0).astype(np.float64)
        outputs -= self.labels[rows] == target
        return np.einsum("pr,r->p", np.square(outputs, out=outputs), self.weights[rows])

    def gradient(self, shape: Shape, point: np.ndarray, target: int, rows: Rows = slice(None)) -> np.ndarray:
        """Of ½ Σ weight × (y − target)². With δ = weight × (y − target) × λy(1 − y), and e = δ·v·z·λ(1 − φ), it is
        Σ e·x for w, −Σ e for q, Σ δ·z for v, and −Σ δ for θ."""
        w, q, v, theta = (parameter[0] for parameter in shape.neurons(point[None]))
        inputs, weights, wanted = self.x[:, rows], self.weights[rows], self.labels[rows] == target
        total = np.zeros(2 * w.size + len(v) + 1)
        step = max(16, _SLOPES_AT_ONCE // w.size)
        for first in range(0, len(wanted), step):
            part = slice(first, first + step)
            x = np.ascontiguousarray(inputs[:, part])
            phi = self._sigmoid(w[..., None] * x - q[..., None])
            z = phi.prod(axis=1)
            y = self._sigmoid(np.einsum("j,jr->r", v, z) - theta)
            delta = weights[part] * (y - wanted[part]) * self.steepness * y * (1 - y)
            e = np.subtract(1, phi, out=phi)
            e *= (self.steepness * delta * v[:, None] * z)[:, None]
            by_w, by_q, by_v = np.einsum("jkr,kr->jk", e, x), -e.sum(axis=2), np.einsum("jr,r->j", z, delta)
            total += np.concatenate([by_w.ravel(), by_q.ravel(), by_v, [-delta.sum()]])
        return total[: shape.size]

    def _sigmoid(self, values: np.ndarray) -> np.ndarray:
        """σ(λ × values), in place. SciPy's expit is several times slower."""
        values *= -self.steepness
        with np.errstate(over="ignore"):
            np.exp(values, out=values)
        values += 1
        return np.reciprocal(values, out=values)


@dataclass(frozen=True)
class TrainedNeuron:
    """The continuous classifier, before pruning: one neuron for two classes, else one for each class."""

    signals: Sequence[Signal]
    neurons: Neurons
    steepness: float

    def classify(self, frame: pd.DataFrame) -> np.ndarray:
        """The class of each row, as an index."""
        labels = np.empty(len(frame), np.intp)
        for first in range(0, len(frame), NeuronFitness.BLOCK):
            rows = slice(first, first + NeuronFitness.BLOCK)
            potentials = membranes(tabulate(scaled(self.signals, frame.iloc[rows])), self.neurons, self.steepness)
            labels[rows] = potentials[0] > 0 if len(potentials) == 1 else potentials.argmax(axis=0)
        return labels
