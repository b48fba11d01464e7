"""Training rows as plain arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dnm2hw.data.table import Table
from dnm2hw.model import Body, Priority, Values
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.sample.columns import Column, inputs_for, name_of

_BLOCK_CELLS = 1 << 21


@dataclass(frozen=True)
class Sample:
    """Some of a table's rows. They share the table's cells, which can be many."""

    columns: list[Column]
    classes: int
    labels: np.ndarray
    weights: np.ndarray
    rows: np.ndarray  # in the table
    cells: list[np.ndarray]  # of the whole table, by column
    table: Table

    @classmethod
    def of(cls, table: Table, columns: list[Column]) -> Sample:
        """All rows of `table`, read as `columns` describe."""
        weights = np.ones(len(table)) if table.weights is None else table.weights
        cells = [column.values(table.features[name_of(column)]) for column in columns]
        return cls(columns, len(table.classes), table.labels, weights, np.arange(len(table)), cells, table)

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, source: int) -> np.ndarray:
        """A column's numbers without gaps, or its category codes."""
        return self.cells[source][self.rows]

    def answers(self, soma: Body) -> np.ndarray:
        """The class that a circuit gives each row."""
        inputs = inputs_for(soma, self.columns, keep_unused=False)
        return soma.labels(Evaluation(inputs, self._values, len(self)))

    def error(self, soma: Body) -> float:
        """The weighted share of the rows that a circuit gets wrong."""
        return float(np.average(self.answers(soma) != self.labels, weights=self.weights))

    @cached_property
    def _values(self) -> Values:
        return {name_of(column): self.values(source) for source, column in enumerate(self.columns)}

    @property
    def masses(self) -> np.ndarray:
        """The weight of each class's rows."""
        return np.bincount(self.labels, self.weights, self.classes)

    @property
    def constant(self) -> Priority:
        """The best circuit that looks at nothing."""
        return Priority((), int(self.masses.argmax()))

    def take(self, rows: np.ndarray) -> Sample:
        """The rows at these places in the sample."""
        return replace(self, labels=self.labels[rows], weights=self.weights[rows], rows=self.rows[rows])

    def blocks(self) -> Iterator[Sample]:
        """The rows in parts, each small enough to hold all of its cells as float64."""
        step = max(1, _BLOCK_CELLS // len(self.columns))
        return (self.take(np.arange(start, min(start + step, len(self)))) for start in range(0, len(self), step))

    def weighted(self, class_weights: np.ndarray) -> Sample:
        """The same rows, with each weight multiplied by that of its class."""
        return replace(self, weights=self.weights * class_weights[self.labels])

    def at_most(self, most: int) -> Sample:
        """About `most` rows or fewer. Each class keeps its weight, and a rare one all its rows."""
        if len(self) <= most:
            return self
        counts = np.bincount(self.labels)
        rare = np.minimum(counts, most / (4 * len(counts)))
        chances = ((rare + (counts - rare) * (most - rare.sum()) / (counts - rare).sum()) / counts.clip(1))[self.labels]
        drawn = np.random.default_rng(0).random(len(self)) < chances
        return replace(self, weights=self.weights / chances).take(np.flatnonzero(drawn))
