"""From a table to an alarm or a detector. The ordinary training stands between holding rows out and calibrating."""

import dataclasses
from collections.abc import Callable
from math import ceil
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from dnm2hw.data.sides import positive_class
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import CurvePoint, Model, annotate
from dnm2hw.progress import log
from dnm2hw.settings import Settings
from dnm2hw.text import listed
from dnm2hw.train.alarms.calibration import CalibratedToolchain, Calibration
from dnm2hw.train.alarms.fences import Fencing
from dnm2hw.train.alarms.holdout import hold_out, unconfirmed
from dnm2hw.train.alarms.unusual_rows import with_unusual_rows
from dnm2hw.train.alarms.unusual_windows import with_unusual_windows
from dnm2hw.train.pipeline import Interrupted, Trained
from dnm2hw.train.record import recorded
from dnm2hw.train.run import Uncounted
from dnm2hw.train.toolchain import Toolchain

Trainer = Callable[[Table, Settings, Toolchain], Trained]

_FEWEST_NORMAL = 4  # rows: one to hold out, and some with neighbours
_TRIED_SHARE = 10  # one in so many invented anomalies is not learned, and scores the curve
_FENCE_LUTS = 0.8  # an estimate, for a circuit that synthesis has not counted
_CHANGED = ("task", "max_fpr", "positive", "soma", "form")  # the settings that the ordinary training gets others for


def train_alarm(table: Table, settings: Settings, toolchain: Toolchain, train: Trainer) -> Trained:
    """`table` has two classes."""
    table, rate = _weighing(table), settings.max_fpr
    assert rate
    if settings.ports_like:
        table = table.with_classes(settings.ports_like.classes)
    if len(table.classes) != 2:
        raise UserError(f"an alarm has two classes, and the classes are given as {listed(table.classes)}")
    settings = dataclasses.replace(settings, positive=positive_class(table, settings.positive))
    positive = table.classes.index(str(settings.positive))
    rows = hold_out(table, positive, rate, _rng(settings), insist=True)
    positives = rows.held.take(np.flatnonzero(rows.held.labels == positive))
    finish = _Finish(Calibration(rows, positive, rate), table, positives, settings, "recall")
    return _train_vote(rows.learned, settings, toolchain, train, finish)


def train_detector(table: Table, settings: Settings, toolchain: Toolchain, train: Trainer, *, insist: bool) -> Trained:
    """`table` has a detector's classes, and only normal rows.

    It may be too small for the default rate, with a warning, or without `insist` for any.
    """
    table, rate, rng = _weighing(table), settings.false_positive_rate, _rng(settings)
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
    finish = _Finish(calibration, table, both.take(np.flatnonzero(tried)), settings, "invented-recall")
    # Windows have no distance teacher, so theirs is a classifier's.
    inner = dataclasses.replace(settings, task="classify" if table.windows else "anomaly", max_fpr=rate)
    inner = dataclasses.replace(inner, form="rules" if settings.form == "auto" else settings.form)
    trained = _train_vote(both.take(np.flatnonzero(~tried)), inner, toolchain, train, finish)
    if insist and (doubt := unconfirmed(trained.model, rate)):
        log.warning("%s", doubt)
    return trained


def _weighing(table: Table) -> Table:
    return table if table.weights is None else table.take(np.flatnonzero(table.weights))


def _rng(settings: Settings) -> np.random.Generator:
    return np.random.default_rng([settings.seed, 2])


def _train_vote(table: Table, settings: Settings, toolchain: Toolchain, train: Trainer, finish: _Finish) -> Trained:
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
    model = finish(trained.model)
    if not model.soma.is_constant and calibration.positive not in model.classify(table.features):
        log.warning("No threshold of this circuit keeps to the rate, so it fires on none of the training rows")
    return Trained(model, None)


@dataclasses.dataclass(frozen=True)
class _Finish:
    """Calibrates a trained model, each one on its curve and the rules of a network, so that all keep to the rate."""

    calibration: Calibration
    real: Table  # for the evidence
    positives: Table  # that were not learned
    settings: Settings
    measure: str  # what the recall of those is called

    def __call__(self, model: Model) -> Model:
        best = self._model(model)
        curve: list[CurvePoint] = []
        for point in sorted(map(self._point, model.curve if len(self.positives) else ()), key=attrgetter("luts")):
            if point.model == best or point.validation > max((lower.validation for lower in curve), default=-1):
                curve.append(point)
        return replace(best, curve=tuple(curve))

    def _point(self, point: CurvePoint) -> CurvePoint:
        model = self._model(point.model)
        luts = point.luts + (0 if point.counted else ceil(_FENCE_LUTS * len(model.head.fences)))
        return CurvePoint(luts, point.counted, self._recall(model) or 0.0, model)

    def _recall(self, model: Model) -> float | None:
        if not len(self.positives):
            return None
        return round(float(np.mean(model.classify(self.positives.features) == self.calibration.positive)), 6)

    def _model(self, trained: Model) -> Model:
        real, training = self.real, trained.training
        assert training
        model = annotate(self.calibration(replace(trained, curve=())), real.features, real.labels, real.weights)
        if origin := training.origin:
            rules = self._model(origin.rules)
            agreement = float(np.mean(rules.classify(real.features) == model.classify(real.features)))
            origin = replace(origin, rules=rules, agreement=round(agreement, 6))
            origin = replace(origin, validation=self._recall(rules), network_validation=self._recall(model))
        asked = {name: recorded(getattr(self.settings, name)) for name in _CHANGED}
        record = training.settings | asked | {"measure": self.measure}
        return replace(model, training=replace(training, settings=record, origin=origin))
