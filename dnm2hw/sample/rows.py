"""Training rows as plain arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dnm2hw.data.table import Table, strata_of
from dnm2hw.model import Body, Model, Priority, Regression, Soma, Values, Vote
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.model import AnyBody
from dnm2hw.sample.columns import Column, inputs_for, name_of
from dnm2hw.sample.scale import Scale, on_port_of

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
        if table.classes:
            return cls(columns, len(table.classes), table.labels, weights, np.arange(len(table)), cells, table)
        scale = Scale.of(table.labels, weights)
        return NumberSample(columns, 0, scale.steps(table.labels), weights, np.arange(len(table)), cells, table, scale)

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, source: int) -> np.ndarray:
        """A column's numbers without gaps, or its category codes."""
        return self.cells[source][self.rows]

    def answers(self, soma: Body) -> np.ndarray:
        """The class, or the number of steps, that a circuit gives each row."""
        inputs = inputs_for(soma, self.columns, keep_unused=False)
        return soma.labels(Evaluation(inputs, self._values, len(self)))

    def error(self, soma: Body) -> float:
        """The weighted mean of a circuit's `losses`."""
        return float(np.average(self.losses(self.answers(soma)), weights=self.weights))

    def losses(self, answers: np.ndarray) -> np.ndarray:
        """For each row, whether its answer is wrong."""
        return answers != self.labels

    def agreement(self, answers: np.ndarray, others: np.ndarray) -> float:
        """The share of the rows on which two sets of answers are the same."""
        return float(np.mean(answers == others))

    def best_answers(self, opinions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best class by a teacher's `opinions`, which go by row and class, and its lead over the next."""
        top_two = np.partition(opinions, -2, axis=1)[:, -2:]
        return opinions.argmax(axis=1), top_two[:, 1] - top_two[:, 0]

    def regrets(self, opinions: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """By how much more than the best answers these `answers` lose, if the `opinions` are right."""
        return opinions.max(axis=1) - opinions[np.arange(len(opinions)), answers]

    @property
    def ideal_opinions(self) -> np.ndarray:
        """Those of a teacher who knows every label."""
        return self.labels[:, None] == np.arange(self.classes)

    @property
    def strata(self) -> np.ndarray:
        """The kinds of row that sampling and class weights tell apart."""
        return strata_of(self.labels)

    def restored(self, body: AnyBody, kept: Model | None) -> tuple[AnyBody, Regression | None]:
        """A body that was trained on these rows as a model holds it, and the task that says how to read it.

        `kept` is the model whose ports it must have.
        """
        return body, None

    @cached_property
    def _values(self) -> Values:
        return {name_of(column): self.values(source) for source, column in enumerate(self.columns)}

    @property
    def masses(self) -> np.ndarray:
        """The weight of each class's rows."""
        return np.bincount(self.strata, self.weights, self.classes)

    @property
    def constant(self) -> Soma:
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
        return replace(self, weights=self.weights * class_weights[self.strata])

    def at_most(self, most: int) -> Sample:
        """About `most` rows or fewer. Each class keeps its weight, and a rare one all its rows."""
        if len(self) <= most:
            return self
        counts = np.bincount(self.strata)
        rare = np.minimum(counts, most / (4 * len(counts)))
        chances = ((rare + (counts - rare) * (most - rare.sum()) / (counts - rare).sum()) / counts.clip(1))[self.strata]
        drawn = np.random.default_rng(0).random(len(self)) < chances
        return replace(self, weights=self.weights / chances).take(np.flatnonzero(drawn))


@dataclass(frozen=True)
class NumberSample(Sample):
    """Rows whose labels are numbers, counted in the steps of `scale`. A teacher's opinion is one such number."""

    scale: Scale

    def losses(self, answers: np.ndarray) -> np.ndarray:
        """The squared errors."""
        return (answers - self.labels) ** 2

    def agreement(self, answers: np.ndarray, others: np.ndarray) -> float:
        """R²: the share of the variance of `answers` that the `others` explain."""
        mean = np.average(answers, weights=self.weights)
        missed, spread = (np.average((answers - guess) ** 2.0, weights=self.weights) for guess in (others, mean))
        return float(1 - missed / max(spread, 1.0))

    def restored(self, body: AnyBody, kept: Model | None) -> tuple[AnyBody, Regression | None]:
        """In the target's own units."""
        assert not isinstance(body, Priority)
        body, task = self.scale.restored(body)
        return on_port_of(kept, body, task) if kept else (body, task)

    def best_answers(self, opinions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The opinions themselves. Every row matters alike."""
        return opinions[:, 0], np.ones(len(opinions))

    def regrets(self, opinions: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """The squared distances from the opinions."""
        return (answers - opinions[:, 0].astype(float)) ** 2

    @property
    def ideal_opinions(self) -> np.ndarray:
        """The labels, as one column."""
        return self.labels[:, None]

    @property
    def constant(self) -> Soma:
        """The mean."""
        return Vote((), (round(np.average(self.labels, weights=self.weights)),))
