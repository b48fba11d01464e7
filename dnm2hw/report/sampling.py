"""95% confidence intervals, for rows that need not be independent of each other.

Rows of one group, recording or stretch of time resemble each other, so they tell less than their number suggests.
Such a set of rows is a cluster, and an interval is then as wide as the clusters differ.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.model import Model

Interval = tuple[float, float]
Unit = Literal["row", "group", "recording", "stretch"]

_TAIL = 0.025
_LEAST_STRETCH = 4  # in windows' lengths, where windows overlap


class Basis(Struct, frozen=True):
    """What the intervals take to be independent, and how many there are."""

    unit: Unit
    count: int


@dataclass(frozen=True)
class Sampling:
    """How some rows hang together."""

    unit: Unit
    clusters: np.ndarray  # a code from 0 up for each row, with no code unused

    @property
    def basis(self) -> Basis:
        """What of it may be stored."""
        return Basis(self.unit, int(self.clusters.max()) + 1)

    def share(self, hits: np.ndarray, among: np.ndarray | None = None) -> Interval | None:
        """For the share of `hits` in the rows that `among` marks, or in all. None if there are no such rows.

        It is Clopper and Pearson's exact interval, for as many independent rows as would tell the same.
        """
        from scipy.special import betaincinv  # here, since SciPy is slow to load and `explain` needs none

        clusters, hits = (self.clusters, hits) if among is None else (self.clusters[among], hits[among])
        if not len(hits):
            return None
        rows = len(hits) if self.unit == "row" else _effective_rows(hits, clusters)
        hit, missed = rows * hits.mean(), rows * (1 - hits.mean())
        low = betaincinv(hit, missed + 1, _TAIL) if hits.any() else 0
        high = 1 if hits.all() else betaincinv(hit + 1, missed, 1 - _TAIL)
        return float(low), float(high)

    def ratio(self, above: np.ndarray, below: np.ndarray) -> Interval | None:
        """For the ratio of two sums of terms that are not negative, each with a term for every row.

        It is Student's interval for the ratio's logarithm. None if a sum is 0, or there is a single cluster.
        """
        tops, bottoms = (np.bincount(self.clusters, terms) for terms in (above, below))
        if (count := len(tops)) < 2 or not (tops.any() and bottoms.any()):
            return None
        squares = np.square(tops / tops.sum() - bottoms / bottoms.sum())
        # Where a few large terms make up the variance, it is itself poorly known (Satterthwaite).
        scatter = count * squares.var()
        freedom = min(count - 1, 2 * squares.sum() ** 2 / scatter if scatter else math.inf)
        factor = math.exp(_student(freedom) * math.sqrt(squares.sum() * count / (count - 1)))
        ratio = float(tops.sum() / bottoms.sum())
        return ratio / factor, ratio * factor


def _effective_rows(hits: np.ndarray, clusters: np.ndarray) -> float:
    """After Korn and Graubard: at most the rows, and at least what the clusters are worth if each is all alike."""
    sizes = np.bincount(clusters).astype(float)
    fewest = len(hits) ** 2 / np.square(sizes).sum()
    count, share = int(np.count_nonzero(sizes)), hits.mean()
    if count < 2 or share in (0, 1):  # nothing then shows how far the clusters differ
        return fewest
    variance = np.square(np.bincount(clusters, hits) - share * sizes).sum() * count / (count - 1) / len(hits) ** 2
    rows = min(len(hits), share * (1 - share) / variance if variance else math.inf)
    return max(fewest, rows * (_student(len(hits) - 1) / _student(count - 1)) ** 2)


def _student(freedom: float) -> float:
    from scipy.special import stdtrit  # here, for the same reason

    return float(stdtrit(freedom, 1 - _TAIL))


def sampling_of(model: Model, table: Table, *, ordered: bool = False) -> Sampling:
    """By the table's groups or else, for windows and for rows that are `ordered`, by recordings or by time."""
    if table.groups is not None:
        return Sampling("group", _renumbered(table.groups))
    if not (model.window or ordered):
        return Sampling("row", np.arange(len(table)))
    # Unless the rows are in one order of time, each class has its own.
    kinds = _renumbered(table.labels) if table.classes and not ordered else np.zeros(len(table), np.intp)
    if model.window and table.recordings is not None:
        recorded, _ = np.unique([kinds, table.recordings], axis=1)
        if np.bincount(recorded).min() >= 2:
            return Sampling("recording", _renumbered(table.recordings))
    sizes = np.bincount(kinds)
    ranks = np.argsort(np.argsort(kinds, kind="stable")) - (sizes.cumsum() - sizes)[kinds]
    count = math.isqrt(len(table))  # so that with more rows the stretches grow both longer and more numerous
    if (overlap := _overlap(model, table)) > 1:
        count = int(np.clip(sizes.mean() / (_LEAST_STRETCH * overlap), 1, count))
    return Sampling("stretch", _renumbered(ranks * count // sizes[kinds]))


def _overlap(model: Model, table: Table) -> float:
    """In how many windows a sample lies."""
    from dnm2hw.data.split_windows import timing  # here, since pandas is slow to load
    from dnm2hw.data.windows import Windows

    if not (model.window and model.inputs) or len(table) < 2:
        return 1
    windows = table.windows or Windows(np.stack([*model.values(table.features).values()], axis=1))
    starts, length = timing(replace(table, windows=windows))
    return length / max(1, float(np.median(np.diff(starts))))


def _renumbered(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]
