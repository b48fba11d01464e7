"""How a model does on some labelled rows. An assessment holds totals, never a row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.metrics import Confusion, share
from dnm2hw.model import Model, Support, annotate

if TYPE_CHECKING:
    from dnm2hw.data import Table


class Repeats(Struct, frozen=True):
    """Test rows that repeat training rows. A circuit that learned its rows by heart gets them right, too."""

    repeated: int  # test rows that equal a training row in every feature
    new: int  # the other test rows
    new_accuracy: float | None


class Assessment(Struct, frozen=True):
    """The totals of a model's answers on one set of rows."""

    rows_are: str  # such as "test rows"
    classes: tuple[str, ...]  # the model's, then any that training never saw
    counts: tuple[tuple[int, ...], ...]  # of rows, by true class and then by answer
    supports: tuple[Support, ...] = ()  # one for each dendrite, if the body has any
    repeats: Repeats | None = None  # known only where the training rows were at hand

    @property
    def confusion(self) -> Confusion:
        """The scores that follow from `counts`."""
        return Confusion.from_counts(self.counts)


def count_answers(model: Model, table: Table, rows_are: str, train: Table | None = None) -> Assessment:
    """An assessment on `table` without the supports, which take longer. With `train`, it tells of repeated rows."""
    answers = model.classify(table.features)
    counts = Confusion.of(table.labels, answers, len(table.classes)).counts
    repeats = None if train is None or model.window else _repeats(train, table, answers)
    return Assessment(rows_are, table.classes, tuple(map(tuple, counts.tolist())), repeats=repeats)


def assess(model: Model, table: Table, rows_are: str, train: Table | None = None) -> Assessment:
    """The whole assessment of `model` on `table`. With `train`, it tells of repeated rows."""
    return replace(count_answers(model, table, rows_are, train), supports=_supports(model, table))


def _repeats(train: Table, test: Table, answers: np.ndarray) -> Repeats:
    from pandas.util import hash_pandas_object  # here, since pandas is slow to load and a model's page needs none

    known, tested = (hash_pandas_object(table.features[list(train.features)], index=False) for table in (train, test))
    new = ~tested.isin(known).to_numpy()
    right = answers == test.labels
    return Repeats(int(np.sum(~new)), int(new.sum()), share(right[new].sum(), new.sum()))


def _supports(model: Model, table: Table) -> tuple[Support, ...]:
    known = table.labels < len(model.classes)
    pairs = zip(_supports_on(model, table, known), _supports_on(model, table, ~known), strict=True)
    # On a row of a class that training never saw, a dendrite that fires is wrong.
    return tuple(
        Support(seen.fired + unseen.fired, seen.reached + unseen.reached, seen.right) for seen, unseen in pairs
    )


def _supports_on(model: Model, table: Table, rows: np.ndarray) -> tuple[Support, ...]:
    if not rows.any():
        return (Support(0, 0, 0),) * len(model.soma.dendrites)
    labels = table.labels[rows].clip(max=len(model.classes) - 1)
    evidence = annotate(model, table.features[rows], labels).evidence
    assert evidence
    return evidence.dendrites
