"""Setting a vote's threshold on held-out rows, and measuring every other threshold there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from dnm2hw.data.table import Table
from dnm2hw.model import Alarm, AlarmHead, Detector, LutNetwork, Model, OperatingPoint, Priority
from dnm2hw.train.alarms.bound import alarms_allowed, clustered_bound, upper_bound
from dnm2hw.train.alarms.fences import Fencing
from dnm2hw.train.alarms.holdout import Holdout
from dnm2hw.train.toolchain import CircuitSize, Toolchain

_ALWAYS = 1 << 62  # the margin of a row beyond a fence
_DIGITS = 6
_UNCONFIRMED_EXCESS = 5  # times the rate: the most that the highest margin may fire on, where nothing is confirmed


@dataclass(frozen=True)
class Calibration:
    """Makes an alarm of a model of two classes, or with `fencing` a detector.

    The thresholds are tried from the highest down, until one fails to confirm the rate. As each fires on all that
    the one before it did, trying many costs no confidence.
    """

    rows: Holdout
    positive: int
    rate: float
    fencing: Fencing | None = None

    @property
    def negatives(self) -> int:
        """How many held rows bear on the rate."""
        return int(np.count_nonzero(self.rows.held.labels != self.positive))

    @property
    def allowed(self) -> int:
        """On how many of those it may fire. With -1, they are too few to confirm the rate."""
        return int(alarms_allowed(self.negatives, self.rate))

    def __call__(self, model: Model) -> Model:
        """`model` with its task, and with the threshold in its biases."""
        held, soma = self.rows.held, model.soma.simplified()
        sides = (held.sides.named, held.sides.side) if held.sides and not held.sides.assumed else None
        kind = Detector if self.fencing else Alarm
        task = kind(self.positive, self.rate, (), self.negatives, len(held) - self.negatives, sides)
        model = replace(model, task=task, soma=soma if soma.tally else Priority((), 1 - self.positive))
        if self.fencing:
            model = self.fencing.around(model, held, max(0, self.allowed) // 2)
        head = model.head
        assert isinstance(head, AlarmHead)
        points = self._points(_margins(model, held))
        if not soma.tally:
            return self._with_points(model, [replace(points[-1], threshold=head.threshold)])
        threshold = self._confirmed(points) if self.allowed >= 0 else self._unconfirmed(model)
        points = self._points(_margins(model, held), threshold)
        shifted = [replace(point, threshold=point.threshold + head.threshold - threshold) for point in points]
        return self._with_points(replace(model, soma=head.folded(soma, threshold)), shifted)

    def _with_points(self, model: Model, points: Sequence[OperatingPoint]) -> Model:
        """Where the rows cannot confirm the rate, the model claims only what they do."""
        head = model.head
        assert isinstance(head, AlarmHead)
        bound = next(point.fpr_bound for point in points if point.threshold == head.threshold)
        rate = min(max(self.rate, bound), 1 - 10**-_DIGITS)
        return replace(model, task=replace(head.task, max_fpr=rate, settings=tuple(points)))

    def _points(self, margins: np.ndarray, *also: int) -> list[OperatingPoint]:
        """By threshold: the lowest one for each number of false alarms, and above those each that loses recall."""
        negative = self.rows.held.labels != self.positive
        negatives, positives = margins[negative], margins[~negative]
        unfenced = negatives[negatives != _ALWAYS]
        stricter = positives[positives > negatives.max()]
        thresholds = np.unique([min(margins.min(), 0), *(np.unique(unfenced) + 1), *np.unique(stricter), *also])
        alarms = _reaching(negatives, thresholds)
        if self.rows.clusters is None:
            bounds = upper_bound(alarms, len(negatives))
        else:
            _, clusters, sizes = np.unique(self.rows.clusters[negative], return_inverse=True, return_counts=True)
            by_cluster = np.array([np.bincount(clusters, negatives >= threshold) for threshold in thresholds])
            bounds = np.maximum.accumulate(clustered_bound(by_cluster, sizes)[::-1])[::-1]
        recalls = _reaching(positives, thresholds) / max(1, len(positives))
        return [
            OperatingPoint(
                int(threshold),
                _rounded(count / len(negatives)),
                _rounded(bound),
                _rounded(recall) if len(positives) else None,
            )
            for threshold, count, bound, recall in zip(thresholds, alarms, bounds, recalls, strict=True)
        ]

    def _confirmed(self, points: Sequence[OperatingPoint]) -> int:
        return next((point for point in points if point.fpr_bound <= self.rate), points[-1]).threshold

    def _unconfirmed(self, model: Model) -> int:
        """The threshold at which about the rate's share of all the training rows fire."""
        margins = np.concatenate([_margins(model, table) for table in (self.rows.learned, self.rows.held)])
        margins = margins[margins != _ALWAYS]
        top = margins.max()
        threshold = np.quantile(margins, 1 - self.rate, method="inverted_cdf") + 1
        return int(min(threshold, top) if np.mean(margins == top) <= _UNCONFIRMED_EXCESS * self.rate else threshold)


@dataclass(frozen=True)
class CalibratedToolchain:
    """A `Toolchain` that counts each circuit as it will be saved, so that a budget covers the threshold and fences."""

    calibration: Calibration
    toolchain: Toolchain

    def measure(self, model: Model) -> CircuitSize:
        """Of the calibrated `model`."""
        return self.toolchain.measure(self.calibration(model))

    def map_to_luts(self, models: Sequence[Model]) -> list[LutNetwork]:
        """As for any body."""
        return self.toolchain.map_to_luts(models)


def _margins(model: Model, table: Table) -> np.ndarray:
    head, signals = model.head, model.signals(model.values(table.features), len(table))
    assert isinstance(head, AlarmHead)
    margins = head.margins(model.soma, signals) if model.soma.tally else np.zeros(len(table), np.int64)
    return np.where(head.fenced(signals), _ALWAYS, margins)


def _reaching(margins: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """For each threshold, how many of the `margins` fire."""
    return len(margins) - np.searchsorted(np.sort(margins), thresholds)


def _rounded(share: float) -> float:
    """So that the file does not show how a machine rounds."""
    return float(f"{share:.{_DIGITS}g}")
