"""What a report is about: a model, perhaps its build, and what some rows say of it. It holds totals, never a row."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import Model, annotate
from dnm2hw.model.evidence import Support
from dnm2hw.report.confusion import Confusion

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.flow.build import Build


class Trial(NamedTuple):
    """The circuit on some labelled rows."""

    rows_are: str
    classes: tuple[str, ...]  # the model's, then any that training never saw
    confusion: Confusion
    supports: tuple[Support, ...]


@dataclass(frozen=True)
class Subject:
    model: Model
    build: Build | None = None
    tested: Trial | None = None

    @property
    def trials(self) -> list[Trial]:
        """The one that says most comes first."""
        trials = [self.tested] if self.tested else []
        if evidence := self.model.evidence:
            confusion = Confusion(np.array(evidence.confusion))
            trials.append(Trial("training rows", self.model.classes, confusion, evidence.dendrites))
        return trials


def try_on(model: Model, table: Table, rows_are: str) -> Trial:
    confusion = Confusion.of(table.labels, model.classify(table.features), len(table.classes))
    known = table.labels < len(model.classes)
    supports = _supports(model, table, known)
    if not known.all():  # on a row of a new class, a dendrite that fires is wrong
        strangers = _supports(model, table, ~known)
        supports = tuple(
            replace(own, fired=own.fired + more.fired, reached=own.reached + more.reached)
            for own, more in zip(supports, strangers, strict=True)
        )
    return Trial(rows_are, table.classes, confusion, supports)


def _supports(model: Model, table: Table, rows: np.ndarray) -> tuple[Support, ...]:
    if not rows.any():
        return tuple(Support(0, 0, 0) for branch in model.soma.branches for _ in branch.dendrites)
    evidence = annotate(model, table.features[rows], table.labels[rows].clip(max=len(model.classes) - 1)).evidence
    assert evidence
    return evidence.dendrites
