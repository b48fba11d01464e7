"""Cutting the training rows into some to learn from and some to validate on, in the way that test rows were cut."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from dnm2hw.fabrics import Fabric
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.space import Space
from dnm2hw.train.resample import resample
from dnm2hw.train.select.fold_data import FoldData
from dnm2hw.train.select.plan import MOST_ROWS, WorkPlan
from dnm2hw.train.workers import WorkerPool

_LEAST_ROWS = 24  # with fewer, none can be spared
_STRETCHES = 32  # into which rows in time order are cut; each counts as one observation
_NEVER = -1  # the part of a row that is never held out


@dataclass(frozen=True)
class Folds:
    """The training rows, cut for validation."""

    whole: FoldData  # of all rows
    fits: list[FoldData]  # what each fold learns from
    helds: list[Sample]  # the real rows that each fold leaves out
    held: Sample  # all of those, in the same order
    clusters: np.ndarray  # of `held`: rows that share one are not independent evidence
    balance: np.ndarray  # the weight that resampling gives each class, and that held-out rows lack

    @property
    def validate(self) -> bool:
        """Otherwise the one fold learns from all rows, and is judged on them."""
        return self.fits[0] is not self.whole

    @property
    def judged(self) -> Sample:
        """The held-out rows, with each class weighing what it does in training."""
        return self.held.weighted(self.balance)


def cut(real: Sample, resampled: Sample, plan: WorkPlan, fabric: Fabric, pool: WorkerPool) -> Folds:
    """Each fold is resampled after it is cut, so that no held-out row helps to make a row that is learned."""
    [rng] = pool.rngs(1)
    clusters = clusters_of(real)
    parts, used = plan.folds(len(np.unique(clusters)))
    part = parts_of(real, clusters, parts, rng)
    indices = [index for index in range(used) if index in part] if (part != _NEVER).sum() >= _LEAST_ROWS else []
    helds = [np.flatnonzero(part == index) for index in indices]
    samples = [real.take(np.flatnonzero(part != index)) for index in indices]
    balance = np.ones(len(real.masses))
    if plan.settings.resample != "none":
        tables = (resample(sample.table.take(sample.rows), plan.settings) for sample in samples)
        samples = [Sample.of(table, real.columns).at_most(MOST_ROWS) for table in tables]
        balance = np.divide(resampled.masses, real.masses, out=balance, where=real.masses > 0)
    prepare = partial(FoldData, space=Space(resampled), fabric=fabric, cheap_thresholds=plan.cheap_thresholds)
    whole, *fits = pool.map(prepare, [resampled, *samples])
    if not fits or not all(fold.views for fold in fits):
        return Folds(whole, [whole], [real], real, np.arange(len(real)), balance)
    held = np.concatenate(helds)
    return Folds(whole, fits, [real.take(rows) for rows in helds], real.take(held), clusters[held], balance)


def clusters_of(sample: Sample) -> np.ndarray:
    """Each row's group, or its stretch of time, or else the row itself. They are numbered in the table's order."""
    rows = np.arange(len(sample))
    if sample.table.groups is not None:
        return pd.factorize(sample.table.groups[sample.rows])[0]
    return rows * min(_STRETCHES, len(rows)) // len(rows) if sample.table.ordered else rows


def parts_of(sample: Sample, clusters: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """The part in which each row is held out. A cluster stays whole, unless a class has no rows outside its part."""
    labels, sizes = sample.strata, np.bincount(clusters)
    if sample.table.ordered:  # consecutive blocks of about equal size, the latest first
        part = (parts - 1 - (sizes.cumsum() - sizes // 2 - 1) * parts // len(sample))[clusters]
    else:  # dealt out class by class, the largest clusters first
        mean_labels = np.rint(np.bincount(clusters, labels) / sizes)
        order = np.lexsort((rng.random(len(sizes)), -sizes, mean_labels))
        part = (np.argsort(order) % parts)[clusters]
    # A class within one part could not be both learned and validated. Consecutive runs of it leak the least.
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        if np.ptp(part[rows]) == 0:
            part[rows] = np.arange(len(rows)) * parts // len(rows) if len(rows) > 1 else _NEVER
    return part
