"""From a user's table to a saved model."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from dnm2hw.api.keywords import FilePath, Files, TrainOptions, check_keywords
from dnm2hw.api.options import Keywords, reading_of, settings_of, splitting_of, with_formats, with_teacher
from dnm2hw.api.records import check_record_replaceable, save_record
from dnm2hw.data import Table, read_split
from dnm2hw.data.sides import against_the_rest, positive_class
from dnm2hw.errors import InterruptedAndSaved
from dnm2hw.files import check_writable
from dnm2hw.model import Model, check_replaceable, save
from dnm2hw.netlist.overflow import Overflow
from dnm2hw.progress import log
from dnm2hw.report.imitation import Imitation
from dnm2hw.report.record import Record, record_of
from dnm2hw.report.terminal.training import training_json, training_text
from dnm2hw.sample.predictor import Predictor
from dnm2hw.settings import Settings
from dnm2hw.synthesis.toolchain import Yosys
from dnm2hw.tools import compiling_yosys

if TYPE_CHECKING:
    from dnm2hw.train.pipeline import Trained
    from dnm2hw.train.toolchain import Toolchain


@dataclass(frozen=True)
class TrainingResult:
    """A model with the rows that it was trained and tested on. `print` shows what `dnm2hw train` does."""

    model: Model
    train: Table
    test: Table | None
    neuron_answers: np.ndarray | None  # the sigmoid neuron's, for the test rows or else for the training rows
    beyond_ports: int | None  # how many values of the test rows no port can carry
    imitation: Imitation | None = None  # of a given teacher, on the test rows or else on the training rows

    def __str__(self) -> str:
        text = training_text(self.model, self.train, self.test, self.neuron_answers)
        return f"{text}\n\n{self.imitation}" if self.imitation else text

    @cached_property
    def record(self) -> Record:
        """What a report tells of this training, and the model does not hold: its data, tools and test figures."""
        return record_of(self.model, self.train, self.test)

    def summary(self) -> dict[str, Any]:
        """The figures of `dnm2hw train --json`, such as "test_accuracy"."""
        figures = training_json(self.model, self.train, self.test, self.neuron_answers)
        return (self.imitation.summary() if self.imitation else {}) | figures | {"beyond_ports": self.beyond_ports}


def train_model(
    data: Files | pd.DataFrame, path: FilePath | None = None, **options: Unpack[TrainOptions]
) -> TrainingResult:
    """Split a labelled table, train a circuit on one part and test it on the other, as `dnm2hw train` does.

    With `path`, the model is saved there, and its record beside it as PATH.record. If training is cut short, the best
    model so far is saved under another name.
    """
    check_keywords(options, TrainOptions)
    return train_and_save(data, None if path is None else Path(path), options)


def train_and_save(data: Files | pd.DataFrame, path: Path | None, options: Keywords) -> TrainingResult:
    """`train_model`, for options that may hold those of other steps too."""
    reading, splitting, settings = reading_of(options), splitting_of(options), settings_of(options)
    if path:
        check_replaceable(path)
        check_record_replaceable(path)
        check_writable(path)
    rows, test = read_split(data, reading, splitting, settings.seed)
    settings = with_formats(settings, options.get("formats"), rows)
    if settings.max_fpr and settings.task == "classify":
        settings = replace(settings, positive=positive_class(rows, settings.positive))
        rows, test = against_the_rest(rows, test, str(settings.positive))
    if settings.ports_like:
        rows, test = _with_classes(settings.ports_like.classes, rows, test)
    settings = with_teacher(settings, rows, data)
    trained = train_or_rescue(rows, settings, path) if path else train(rows, settings)
    if path:
        save(trained.model, path)
    neuron_answers = trained.neuron.classify((test or rows).features) if trained.neuron else None
    beyond_ports = _count_beyond_ports(trained.model, test) if test else None
    imitation = None
    if isinstance(teacher := settings.teacher, Predictor):
        shown = test or rows
        imitation = Imitation.of(trained.model, teacher.name, teacher.answers(shown), shown, held_out=bool(test))
    result = TrainingResult(trained.model, rows, test, neuron_answers, beyond_ports, imitation)
    if path:
        save_record(result.record, path)
    return result


def train(table: Table, settings: Settings, *, insist: bool = True) -> Trained:
    """Train on every row of `table`. This joins training to the synthesis that counts its LUTs.

    Without `insist`, a detector may have too few rows to confirm the rate that it is given, and claims a larger one.
    """
    with compiling_yosys() if settings.needs_toolchain else nullcontext():
        return _train_head(table, settings, Yosys(settings.target), insist=insist)


def _train_head(table: Table, settings: Settings, toolchain: Toolchain, *, insist: bool) -> Trained:
    if settings.false_positive_rate is None:
        return _train_body(table, settings, toolchain)

    from dnm2hw.train.alarms.pipeline import train_alarm, train_detector

    if settings.task == "anomaly":
        return train_detector(table, settings, toolchain, _train_body, insist=insist)
    return train_alarm(table, settings, toolchain, _train_body)


def _train_body(table: Table, settings: Settings, toolchain: Toolchain) -> Trained:
    from dnm2hw.train import pipeline  # numba is slow to load, and a bad table is refused without it

    if table.windows:
        from dnm2hw.train.windows.pipeline import train_windows

        return train_windows(table, settings, toolchain)
    return pipeline.train(table, settings, toolchain)


def _with_classes(classes: tuple[str, ...], rows: Table, test: Table | None) -> tuple[Table, Table | None]:
    """Both tables with these class codes. Classes that only the test rows have come last."""
    unseen = [name for name in test.classes[len(rows.classes) :] if name not in classes] if test else []
    return rows.with_classes(classes), test and test.with_classes((*classes, *unseen))


def train_or_rescue(rows: Table, settings: Settings, path: Path) -> Trained:
    """`train`. If it is cut short, the best model so far is saved beside `path`."""
    from dnm2hw.train.pipeline import Interrupted, Uncounted

    try:
        return train(rows, settings)
    except Interrupted as interrupted:
        rescued = _rescue(interrupted.model, path)
        log.info("Interrupted. The best model so far is in %s", rescued)
        raise InterruptedAndSaved(f"the best model so far is in {rescued}") from None
    except Uncounted as failure:
        assert failure.model
        log.info("The trained model, which may exceed the budget, is kept in %s", _rescue(failure.model, path))
        raise


def _rescue(model: Model, beside: Path) -> Path:
    """Save the model of a run that cannot finish, under a name that overwrites nothing."""
    names = (beside.with_name(f"{beside.stem}.interrupted-{number}.json") for number in count(1))
    path = next(name for name in names if not name.exists())
    save(model, path)
    return path


def _count_beyond_ports(model: Model, test: Table) -> int:
    overflow = Overflow(model).add(model.values(test.features))
    overflow.report("the test rows")
    return overflow.counts.total()
