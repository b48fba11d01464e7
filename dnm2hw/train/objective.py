"""What training aims at. Every metric becomes a weight for each class, so that the search has one loss."""

from typing import Literal

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.metrics import Confusion, Metric
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.text import listed

_F1_POWERS = (0.25, 0.125, 0.375, 0.0, 0.5, 0.75)  # of the balanced weights; the first is the guess
_SPARE_ALARMS = 2  # beyond an alarm's rate, since the very highest of a few scores is mostly luck
_MOST_SURPRISE = 10  # how far a teacher may move an alarm's weights from the guess


def class_weights(sample: Sample, settings: Settings, held: tuple[Sample, np.ndarray] | None = None) -> np.ndarray:
    """F1's weights depend on what can be reached. `held` rows, with a teacher's probabilities for them, tell that."""
    if not sample.classes:
        return np.ones(1)
    mass = sample.masses
    balanced = np.divide(mass.max(), mass, out=np.ones(len(mass)), where=mass > 0)
    if settings.max_fpr and settings.task == "classify":
        return _for_rate(sample, settings, balanced, held)
    given = balanced if settings.class_weight == "balanced" else _given(sample.table.classes, settings)
    if settings.metric == "balanced-accuracy" and settings.class_weight != "balanced":
        given = given * balanced
    if settings.metric != "f1":
        return given
    choices = [given * balanced**power for power in _F1_POWERS]
    if held is None:
        return choices[0]
    rows, probabilities = held
    return max(choices, key=lambda weights: score("f1", rows, (probabilities * weights).argmax(axis=1)))


def measure(settings: Settings, sample: Sample) -> Metric | Literal["weighted-accuracy", "r2"]:
    """The name of what training aims at, and the curve shows."""
    if not sample.classes:
        return "r2"
    if settings.metric == "f1":
        return "f1"
    rows_differ = sample.table.weights is not None and np.ptp(sample.table.weights) > 0
    if rows_differ or (settings.class_weight and settings.class_weight != "balanced"):
        return "weighted-accuracy"
    return "balanced-accuracy" if settings.class_weight or settings.resample != "none" else settings.metric


def score(metric: Metric | Literal["r2"], rows: Sample, answers: np.ndarray) -> float:
    """The `metric` of `answers` for weighted `rows`."""
    if metric == "r2":
        return rows.agreement(rows.labels, answers)
    return Confusion.of(rows.labels, answers, rows.classes, rows.weights).score(metric)


def resolvable(rate: float, negatives: int) -> float:
    """The rate that stands for `rate` in validation on so many `negatives`."""
    return min(rate + _SPARE_ALARMS / negatives, (1 + rate) / 2)


def _for_rate(
    sample: Sample, settings: Settings, balanced: np.ndarray, held: tuple[Sample, np.ndarray] | None
) -> np.ndarray:
    """The weights under which the teacher decides for the positive class at an alarm's rate, or a guess at them."""
    assert settings.max_fpr
    negative = 1 - sample.table.classes.index(str(settings.positive))
    odds = balanced[negative] / balanced[1 - negative] * settings.max_fpr**-0.25
    if held and (is_negative := held[0].labels == negative).any():
        doubts, weights = held[1][is_negative, negative].astype(float), held[0].weights[is_negative]
        doubt = np.quantile(doubts, resolvable(settings.max_fpr, len(doubts)), method="inverted_cdf", weights=weights)
        odds = np.clip((1 - doubt) / max(doubt, 1e-9), odds / _MOST_SURPRISE, odds * _MOST_SURPRISE)
    return np.where(np.arange(2) == negative, odds, 1.0)


def _given(classes: tuple[str, ...], settings: Settings) -> np.ndarray:
    given = settings.class_weight or {}
    if isinstance(given, str):
        raise UserError(f"class weights are 'balanced' or a weight for each class, not {given!r}")
    for name, weight in given.items():
        if name not in classes:
            raise UserError(f"a weight is given for {name!r}, but the classes are {listed(classes)}")
        if not 0 < weight < np.inf:
            raise UserError(f"a class's weight is a positive number, and that of {name!r} is {weight}")
    return np.array([given.get(name, 1.0) for name in classes], float)
