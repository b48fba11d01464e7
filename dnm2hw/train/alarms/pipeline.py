"""From a table to an alarm or a detector. The ordinary training stands between holding rows out and calibrating."""

import dataclasses
from collections.abc import Callable

import numpy as np

from dnm2hw.data.sides import positive_class
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.settings import Settings
from dnm2hw.text import listed
from dnm2hw.train.alarms.calibration import CalibratedToolchain, Calibration
from dnm2hw.train.alarms.fences import Fencing
from dnm2hw.train.alarms.finish import Finish
from dnm2hw.train.alarms.holdout import hold_out, unconfirmed
from dnm2hw.train.alarms.unusual_rows import with_unusual_rows
from dnm2hw.train.alarms.unusual_windows import with_unusual_windows
from dnm2hw.train.pipeline import Interrupted, Trained, rows_to_learn
from dnm2hw.train.run import Uncounted
from dnm2hw.train.toolchain import Toolchain

Trainer = Callable[[Table, Settings, Toolchain], Trained]

_FEWEST_NORMAL = 4  # rows: one to hold out, and some with neighbours
_TRIED_SHARE = 10  # one in so many invented anomalies is not learned, and scores the curve


def train_alarm(table: Table, settings: Settings, toolchain: Toolchain, train: Trainer) -> Trained:
    """`table` has two classes."""
    table, rate = rows_to_learn(table, settings), settings.max_fpr
    assert rate
    if len(table.classes) != 2:
        raise UserError(f"an alarm has two classes, and the classes are given as {listed(table.classes)}")
    settings = dataclasses.replace(settings, positive=positive_class(table, settings.positive))
    positive = table.classes.index(str(settings.positive))
    rows = hold_out(table, positive, rate, _rng(settings), insist=True)
    positives = rows.held.take(np.flatnonzero(rows.held.labels == positive))
    finish = Finish(Calibration(rows, positive, rate), table, positives, settings, "recall")
    return _train_vote(rows.learned, settings, toolchain, train, finish)


def train_detector(table: Table, settings: Settings, toolchain: Toolchain, train: Trainer, *, insist: bool) -> Trained:
    """`table` has a detector's classes, and only normal rows.

    It may be too small for the default rate, with a warning, or without `insist` for any.
    """
    table, rate, rng = rows_to_learn(table, settings), settings.false_positive_rate, _rng(settings)
    assert rate
    if len(table) < _FEWEST_NORMAL:
        raise UserError(f"a detector needs at least {_FEWEST_NORMAL} normal rows, and has {len(table)} sample(s)")
    rows = hold_out(table, 1, rate, rng, insist=insist and settings.max_fpr is not None)
    log.info("Inventing anomalies")
    if table.windows:
        both = with_unusual_windows(rows.learned, rng)
    else:
        both = with_unusual_rows(rows.learned, settings, rate, rng)
    tried = (both.labels == 1) & (np.arange(len(both)) % _TRIED_SHARE == 0)
    fixed = set(table.features) if settings.ports_like else set(settings.formats)
    calibration = Calibration(rows, 1, rate, Fencing(rows.learned, fixed))
    finish = Finish(calibration, table, both.take(np.flatnonzero(tried)), settings, "invented-recall")
    # Windows have no distance teacher, so theirs is a classifier's.
    inner = dataclasses.replace(settings, task="classify" if table.windows else "anomaly", max_fpr=rate)
    inner = dataclasses.replace(inner, form="rules" if settings.form == "auto" else settings.form)
    trained = _train_vote(both.take(np.flatnonzero(~tried)), inner, toolchain, train, finish)
    if insist and (doubt := unconfirmed(trained.model, rate)):
        log.warning("%s", doubt)
    return trained


def _rng(settings: Settings) -> np.random.Generator:
    return np.random.default_rng([settings.seed, 2])


def _train_vote(table: Table, settings: Settings, toolchain: Toolchain, train: Trainer, finish: Finish) -> Trained:
    calibration = finish.calibration
    inner = dataclasses.replace(
        settings,
        # The threshold will leave the true rate about here, some way below its bound.
        max_fpr=min(calibration.rate, (max(0, calibration.allowed) + 1) / (calibration.negatives + 1)),
        positive=table.classes[calibration.positive],
        soma="vote",
        form="rules" if settings.form == "auto" and settings.soma == "vote" else settings.form,
    )
    try:
        trained = train(table, inner, CalibratedToolchain(calibration, toolchain))
    except (Interrupted, Uncounted) as stop:
        stop.model = stop.model and finish(stop.model)
        raise
    model = finish.unless_outdone(finish(trained.model), toolchain)
    if not model.soma.is_constant and not finish.catches(model, table):
        log.warning("The only threshold that keeps to the rate is so high that the vote fires on no training row")
    return Trained(model, None)
