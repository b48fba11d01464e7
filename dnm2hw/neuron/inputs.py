"""The neuron's inputs. Each is a column, or one category of a column, scaled to [0, 1]."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from dnm2hw.model import AtLeast, Below, CategoryInput, In, NotIn, Synapse
from dnm2hw.sample import grid
from dnm2hw.sample.columns import Column, NumberColumn, name_of


@dataclass(frozen=True)
class NumberSignal:
    """Scaled by the training extremes, as in the papers, or by rank, so that a long tail wastes none of [0, 1]."""

    column: NumberColumn
    thresholds: np.ndarray
    by_rank: bool

    @property
    def name(self) -> str:
        """The input's name in the model's record."""
        return self.column.name

    @property
    def steps(self) -> int:
        """The number of thresholds."""
        return len(self.thresholds)

    def rank(self, values: np.ndarray) -> np.ndarray:
        """How many of the signal's steps each value reaches."""
        return np.searchsorted(self.thresholds, values, "right")

    def scale(self, values: np.ndarray) -> np.ndarray:
        """Each value's place in [0, 1]."""
        if self.by_rank:
            return self.rank(values) / self.steps
        least, most = self.column.distinct[[0, -1]] / 2  # halved, so that their difference is finite
        return (values / 2 - least) / (most - least)

    def synapse(self, cut: float, *, inverse: bool) -> Synapse:
        """The test that splits the training rows as `scale(x) > cut` does, or `scale(x) < cut` if inverse."""
        if self.by_rank:
            step = int(cut * self.steps)
        else:
            distinct = self.column.distinct
            under = int(np.searchsorted(self.scale(distinct), cut, "left" if inverse else "right"))
            step = int(self.rank(distinct[max(0, under - 1)]))
        return (Below if inverse else AtLeast)(self.name, float(self.thresholds[min(step, self.steps - 1)]))


@dataclass(frozen=True)
class CategorySignal:
    """One where a row has the category, else zero."""

    column: CategoryInput
    code: int
    steps = 1

    @property
    def name(self) -> str:
        """The input's name in the model's record."""
        return f"{self.column.column} = {self.column.categories[self.code]}"

    def rank(self, values: np.ndarray) -> np.ndarray:
        """How many of the signal's steps each value reaches."""
        return (values == self.code).astype(np.intp)

    def scale(self, values: np.ndarray) -> np.ndarray:
        """Each value's place in [0, 1]."""
        return (values == self.code).astype(np.float64)

    def synapse(self, cut: float, *, inverse: bool) -> Synapse:
        """The test for the category, or against it if inverse. Every `cut` gives the same."""
        return (NotIn if inverse else In)(self.column.column, (self.column.categories[self.code],))


Signal = NumberSignal | CategorySignal
Rows = np.ndarray | slice  # some of the places in a table


def signals_of(
    columns: Sequence[Column], frame: pd.DataFrame, *, most_thresholds: int | None, most_categories: int
) -> list[Signal]:
    """A constant column gives none. With `most_thresholds`, numbers are scaled by rank among that many."""
    signals: list[Signal] = []
    for column in columns:
        if isinstance(column, CategoryInput):
            signals += [CategorySignal(column, code) for code in _telling_codes(column, frame, most_categories)]
            continue
        if most_thresholds:
            thresholds = grid.thresholds(column, most_thresholds)
        else:
            thresholds = column.between(column.distinct[:-1], column.distinct[1:])
            thresholds = thresholds[~np.isnan(thresholds)]
        if len(thresholds):
            signals.append(NumberSignal(column, thresholds, by_rank=bool(most_thresholds)))
    return signals


def read(signals: Sequence[Signal], frame: pd.DataFrame) -> Iterator[tuple[Signal, np.ndarray]]:
    """Each signal with the values of its column."""
    for name, group in groupby(signals, lambda signal: name_of(signal.column)):
        same_column = list(group)
        values = same_column[0].column.values(frame[name])
        yield from ((signal, values) for signal in same_column)


def scaled(signals: Sequence[Signal], frame: pd.DataFrame) -> np.ndarray:
    """By signal, then by row."""
    return np.array([signal.scale(values) for signal, values in read(signals, frame)]).reshape(-1, len(frame))


def _telling_codes(column: CategoryInput, frame: pd.DataFrame, most: int) -> list[int]:
    """The commonest categories. Where a column takes two values, one signal says as much as both would."""
    counts = np.bincount(column.values(frame[column.column]), minlength=len(column.categories) + 1)
    taken = np.count_nonzero(counts)
    codes = [int(code) for code in np.argsort(-counts[:-1], kind="stable") if counts[code]]
    return sorted(codes[: taken - 1 if taken <= 2 else most])
