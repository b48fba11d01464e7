"""What a report is about: a model, perhaps its build, and what some rows say of it. It holds totals, never a row."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.model import Model, annotate
from dnm2hw.model.evidence import Support
from dnm2hw.model.soma import dendrites_of
from dnm2hw.report.confusion import Confusion
from dnm2hw.report.repeats import Repeats

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.emission.build import Build
    from dnm2hw.emission.folder import Folder

TEST_TOTALS = "test_totals.json"  # in a build folder, so that a later report can still speak of the test rows


class Trial(Struct, frozen=True):
    """The circuit on some labelled rows."""

    rows_are: str
    classes: tuple[str, ...]  # the model's, then any that training never saw
    counts: tuple[tuple[int, ...], ...]
    supports: tuple[Support, ...]
    repeats: Repeats | None = None  # known only where the training rows were at hand

    @property
    def confusion(self) -> Confusion:
        return Confusion(np.array(self.counts))


class _Kept(Struct, frozen=True):
    digest: str
    trial: Trial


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
            trials.append(Trial("training rows", self.model.classes, evidence.confusion, evidence.dendrites))
        return trials


def subject_of(build: Build) -> Subject:
    """With the totals of its test rows, if they were kept and no file has changed since."""
    try:
        kept = msgspec.json.decode((build.folder / TEST_TOTALS).read_bytes(), type=_Kept)
    except (FileNotFoundError, ValueError):
        return Subject(build.model, build)
    return Subject(build.model, build, kept.trial if kept.digest == build.digest else None)


def keep_totals(build: Build, folder: Folder, test: Table, train: Table | None) -> None:
    repeats = None if train is None else Repeats.of(build.model, train, test)
    # A class that only test rows have is no name that the circuit uses, so the folder does not get it.
    unseen = (f"(unseen {number + 1})" for number in range(len(test.classes) - len(build.model.classes)))
    trial = replace(try_on(build.model, test, "test rows"), classes=(*build.model.classes, *unseen), repeats=repeats)
    folder.add(TEST_TOTALS, msgspec.json.encode(_Kept(build.digest, trial)))


def try_on(model: Model, table: Table, rows_are: str) -> Trial:
    counts = Confusion.of(table.labels, model.classify(table.features), len(table.classes)).counts
    known = table.labels < len(model.classes)
    supports = tuple(  # on a row of a new class, a dendrite that fires is wrong
        Support(own.fired + new.fired, own.reached + new.reached, own.right)
        for own, new in zip(_supports(model, table, known), _supports(model, table, ~known), strict=True)
    )
    return Trial(rows_are, table.classes, tuple(map(tuple, counts.tolist())), supports)


def _supports(model: Model, table: Table, rows: np.ndarray) -> tuple[Support, ...]:
    if not rows.any():
        return (Support(0, 0, 0),) * len(dendrites_of(model.soma))
    evidence = annotate(model, table.features[rows], table.labels[rows].clip(max=len(model.classes) - 1)).evidence
    assert evidence
    return evidence.dendrites
