"""From a trained vote to the alarm that is saved."""

from dataclasses import dataclass
from math import ceil
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from dnm2hw.data.table import Table
from dnm2hw.model import CurvePoint, Model, annotate
from dnm2hw.progress import log
from dnm2hw.settings import Settings
from dnm2hw.train.alarms.calibration import Calibration
from dnm2hw.train.record import recorded
from dnm2hw.train.toolchain import Toolchain

_FENCE_LUTS = 0.8  # an estimate, for a circuit that synthesis has not counted
_CHANGED = ("task", "max_fpr", "positive", "soma", "form")  # the settings that the ordinary training gets others for
_FEW_CATCHES = 8  # which may be luck


@dataclass(frozen=True)
class Finish:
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

    def unless_outdone(self, model: Model, toolchain: Toolchain) -> Model:
        """The finished `model`, or a circuit of its curve that catches more than twice as much within the limits.

        A vote of few ballots has few thresholds, and those that keep to the rate may catch next to nothing. A smaller
        gain is passed up, since each choice that rests on the held-out rows weakens what they confirm.
        """
        if not model.curve:
            return model
        least = 2 * self.catches(model, self.positives) + _FEW_CATCHES
        for point in sorted(model.curve, key=attrgetter("validation"), reverse=True):
            if self.settings.form not in ("auto", point.model.form):
                continue
            if self.catches(point.model, self.positives) >= least and (fitting := self._fitting(point, toolchain)):
                log.info("Taking another circuit of the curve, which catches far more at this rate")
                return replace(point.model, curve=tuple(fitting if other is point else other for other in model.curve))
        return model

    def catches(self, model: Model, table: Table) -> int:
        """On how many rows of `table` the body fires, without the help of a fence."""
        answers = model.soma.labels(model.signals(model.values(table.features), len(table)))
        return int(np.count_nonzero(answers == self.calibration.positive))

    def _fitting(self, point: CurvePoint, toolchain: Toolchain) -> CurvePoint | None:
        """`point` if it keeps to the budget and the depth, and then with its size as counted."""
        budget, depth = self.settings.max_luts, self.settings.max_depth
        if budget is None and depth is None:
            return point
        size = toolchain.measure(point.model)
        too_large = budget is not None and max(size.luts, size.flip_flops) > budget
        too_deep = depth is not None and size.depth > depth
        return None if too_large or too_deep else replace(point, luts=size.luts, counted=True)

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
