"""Setting aside the rows that will set the threshold. Neither the circuit nor its teacher ever sees them."""

from dataclasses import dataclass

import numpy as np

from dnm2hw.data.split_windows import grouped, timing
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import Alarm, Model
from dnm2hw.sample.rows import Sample
from dnm2hw.train.alarms.bound import alarms_allowed, rows_needed
from dnm2hw.train.select.folds import clusters_of

_USUAL_SHARE = 0.3  # of the negative rows
_LARGE_SHARE = 0.6  # which is worth it while they allow only a few alarms
_FEW_ALARMS, _PLENTY_OF_ALARMS = 7, 300  # that the rate would give among the held rows
_POSITIVE_SHARE = 0.15  # these only measure the recall
_LEAST_LEARNED = 10  # negative rows, and at least a tenth of those that are held


class TooFewNegatives(UserError):
    """The rows cannot confirm the false-positive rate."""


@dataclass(frozen=True)
class Holdout:
    """A table in two parts."""

    learned: Table
    held: Table  # no two of its windows overlap
    clusters: np.ndarray | None  # of `held`, unless its rows are independent: their groups, or stretches of time


def negatives_needed(rate: float) -> int:
    """To confirm `rate`, and to leave some to learn from."""
    held = rows_needed(rate)
    return held + max(_LEAST_LEARNED, held // 10)


def unconfirmed(model: Model, rate: float) -> str | None:
    """A warning, if the detector `model` had too few rows to confirm `rate`."""
    assert isinstance(model.task, Alarm)
    if model.task.max_fpr <= rate:
        return None
    return (
        f"the normal rows are too few to confirm a false-positive rate of {rate:g}, which needs "
        f"{negatives_needed(rate):,}. They show only that the rate is at most {model.task.max_fpr:.2g}"
    )


def hold_out(table: Table, positive: int, rate: float, rng: np.random.Generator, *, insist: bool) -> Holdout:
    """Random rows, whole groups or the latest rows. With `insist`, too few to confirm `rate` are an error."""
    table = grouped(table) if table.windows else table
    counted = _without_overlap(table)
    negative = (table.labels != positive) & counted
    available = int(negative.sum())
    if available >= negatives_needed(rate):
        wanted = _wanted(available, rate)
    elif insist:
        raise TooFewNegatives(_shortage(table, positive, rate, available))
    else:
        wanted = int(_USUAL_SHARE * available)

    if table.groups is None and not table.ordered:
        held, clusters = _random_rows(negative, wanted, rng), None
    else:
        clusters = clusters_of(Sample.of(table, []))
        held = _whole_clusters(clusters, negative, table.labels == positive, wanted, None if table.ordered else rng)
    if (found := int((held & negative).sum())) < (rows_needed(rate) if insist else 1):
        raise TooFewNegatives(
            f"a false-positive rate of {rate:g} needs {rows_needed(rate):,} negative rows that the circuit does not "
            f"learn from, and only {found:,} can be spared; give more rows or groups, or a larger --max-fpr"
        )
    rows = np.flatnonzero(held & counted)
    return Holdout(table.take(np.flatnonzero(~held)), table.take(rows), None if clusters is None else clusters[rows])


def _wanted(available: int, rate: float) -> int:
    """More held rows let the threshold come nearer to the rate, but are lost to learning."""
    usual = min(_USUAL_SHARE * available, _PLENTY_OF_ALARMS / rate)
    for_a_few = min(_LARGE_SHARE * available, _FEW_ALARMS / rate)
    counts = np.arange(rows_needed(rate), max(rows_needed(rate), int(max(usual, for_a_few))) + 1)
    # Rows that allow no further alarm are better learned from.
    low, high, allowed = 0, len(counts) - 1, alarms_allowed(counts[-1], rate)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if alarms_allowed(counts[middle], rate) == allowed else (middle + 1, high)
    return int(counts[low])


def _random_rows(negative: np.ndarray, wanted: int, rng: np.random.Generator) -> np.ndarray:
    held = np.zeros(len(negative), bool)
    for side, count in (negative, wanted), (~negative, int(_POSITIVE_SHARE * (~negative).sum())):
        held[rng.permutation(np.flatnonzero(side))[:count]] = True
    return held


def _whole_clusters(
    clusters: np.ndarray, negative: np.ndarray, positive: np.ndarray, wanted: int, rng: np.random.Generator | None
) -> np.ndarray:
    """In random order or, without `rng`, from the last. Some negative rows stay, and half of the positive ones."""
    negatives, positives = np.bincount(clusters, negative), np.bincount(clusters, positive)
    order = np.arange(len(negatives))[::-1] if rng is None else rng.permutation(len(negatives))
    spare_negatives, spare_positives = negatives.sum() - 1, positives.sum() / 2
    to_measure = _POSITIVE_SHARE * positives.sum()
    chosen = []
    for cluster in order:
        useful = wanted > 0 if negatives[cluster] else to_measure > 0
        if useful and negatives[cluster] <= spare_negatives and positives[cluster] <= spare_positives:
            chosen.append(cluster)
            wanted -= negatives[cluster]
            spare_negatives -= negatives[cluster]
            to_measure -= positives[cluster]
            spare_positives -= positives[cluster]
    return np.isin(clusters, chosen)


def _without_overlap(table: Table) -> np.ndarray:
    """Which rows count as evidence: all, but of windows only as many as share no sample."""
    if not table.windows:
        return np.ones(len(table), bool)
    starts, length = timing(table)
    counted, free_from = np.zeros(len(table), bool), starts.min()
    for row in np.argsort(starts, kind="stable"):
        if starts[row] >= free_from:
            counted[row], free_from = True, starts[row] + length
    return counted


def _shortage(table: Table, positive: int, rate: float, available: int) -> str:
    rows = "training windows that do not overlap" if table.windows else "training rows"
    rates = (digit / 10**places for places in range(9, 0, -1) for digit in (1, 2, 5))
    supported = next((rate for rate in rates if negatives_needed(rate) <= available), None)
    return (
        f"a false-positive rate of {rate:g} needs {negatives_needed(rate):,} {rows} of class "
        f"{table.classes[1 - positive]!r}, of which {rows_needed(rate):,} only confirm the rate, and there are "
        f"{available:,}; give more data" + (f", or --max-fpr {supported:g}" if supported else "")
    )
