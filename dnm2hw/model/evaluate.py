"""What a circuit answers. This is the meaning that training aims at and that the hardware is held to."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from dnm2hw.model.inputs import CategoryInput, Input, Values
from dnm2hw.model.soma import Priority, Soma, Vote
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Synapse


class Evaluation:
    """The signals of a circuit on some rows. Each synapse is tested once."""

    def __init__(self, inputs: Iterable[Input], values: Values, rows: int) -> None:
        self.categories = {each.column: each.categories for each in inputs if isinstance(each, CategoryInput)}
        self.values = values
        self.rows = rows
        self._tested: dict[Synapse, np.ndarray] = {}

    def synapse(self, synapse: Synapse) -> np.ndarray:
        if synapse not in self._tested:
            self._tested[synapse] = self._test(synapse)
        return self._tested[synapse]

    def _test(self, synapse: Synapse) -> np.ndarray:
        values = self.values[synapse.column]
        if isinstance(synapse, AtLeast):
            return values >= synapse.threshold
        if isinstance(synapse, Below):
            return values < synapse.threshold
        listed = set(synapse.categories)
        members = np.array([name in listed for name in self.categories[synapse.column]] + [False])
        return (members if isinstance(synapse, In) else ~members).take(values, mode="clip")

    def dendrite(self, dendrite: Dendrite) -> np.ndarray:
        return reduce(np.logical_and, map(self.synapse, dendrite), np.ones(self.rows, bool))

    def branch(self, dendrites: Iterable[Dendrite]) -> np.ndarray:
        return reduce(np.logical_or, map(self.dendrite, dendrites), np.zeros(self.rows, bool))

    def scores(self, soma: Vote) -> np.ndarray:
        """One row for each class."""
        scores = np.repeat(np.array(soma.biases, np.int32)[:, None], self.rows, axis=1)
        for ballot in soma.branches:
            fired = self.branch(ballot.dendrites)
            for label in np.flatnonzero(ballot.weights):
                scores[label] += fired * np.int32(ballot.weights[label])
        return scores

    def labels(self, soma: Soma) -> np.ndarray:
        if not isinstance(soma, Priority):
            return self.scores(soma).argmax(axis=0)
        labels = np.full(self.rows, soma.default, np.intp)
        for rule in reversed(soma.branches):
            labels[self.branch(rule.dendrites)] = rule.label
        return labels
