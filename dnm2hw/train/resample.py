"""Balancing the classes of the training rows, with imbalanced-learn."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import CategoryInput
from dnm2hw.sample.columns import Column, describe, name_of
from dnm2hw.settings import Settings

_NEIGHBOURS = 5


def check_resampling(table: Table, settings: Settings) -> None:
    """Refuse a table that could not be balanced."""
    counts = np.bincount(table.strata)
    if settings.resample == "smote" and (counts == 1).any() and len(table) > 1:
        lonely = table.classes[(counts == 1).argmax()]
        raise UserError(f"SMOTE draws new rows between two of a class, and {lonely!r} has only one training row")


def resample(table: Table, settings: Settings) -> Table:
    """Give it only rows to learn from. SMOTE leaves a class of one row as it is, which a fold may have."""
    if settings.resample == "none" or len(np.unique(table.labels)) < 2:
        return table
    state = np.random.RandomState(np.random.MT19937(settings.seed))
    return _smote(table, state) if settings.resample == "smote" else _undersample(table, state)


def _undersample(table: Table, state: np.random.RandomState) -> Table:
    from imblearn.under_sampling import RandomUnderSampler

    rows, _ = RandomUnderSampler(random_state=state).fit_resample(np.arange(len(table))[:, None], table.labels)
    return table.take(np.sort(rows[:, 0]))


def _smote(table: Table, state: np.random.RandomState) -> Table:
    """The real rows stay as they are. A new one has no missing number, and its class's mean weight."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    counts = np.bincount(table.strata)
    wanted = dict.fromkeys(np.flatnonzero(counts > 1).tolist(), counts.max())
    if not wanted:
        return table
    columns = describe(table.features, Settings())
    categorical = [isinstance(column, CategoryInput) for column in columns]
    neighbours = min(_NEIGHBOURS, counts[counts > 1].min() - 1)
    options = {"sampling_strategy": wanted, "random_state": state, "k_neighbors": neighbours}
    if any(categorical) and not all(categorical):
        sampler = SMOTENC(np.flatnonzero(categorical).tolist(), **options)
    else:
        sampler = (SMOTEN if any(categorical) else SMOTE)(**options)
    real = np.column_stack([column.values(table.features[name_of(column)]) / _unit(column) for column in columns])
    cells, labels = sampler.fit_resample(real, table.labels)

    new = {
        name_of(column): _cells(column, values) for column, values in zip(columns, cells[len(table) :].T, strict=True)
    }
    features = pd.concat([table.features, pd.DataFrame(new).astype(table.features.dtypes)], ignore_index=True)
    weights = table.weights
    if weights is not None:
        means = np.bincount(table.labels, weights) / np.maximum(1, counts)
        weights = np.concatenate([weights, means[labels[len(table) :]]])
    return replace(table, features=features, labels=labels, weights=weights, groups=None, ordered=False)


def _unit(column: Column) -> float:
    """Neighbours are found in units of each column's range, or the column with the largest numbers would decide."""
    if isinstance(column, CategoryInput):
        return 1.0
    return min(float(column.distinct[-1]) - float(column.distinct[0]), sys.float_info.max) or 1.0


def _cells(column: Column, values: np.ndarray) -> np.ndarray:
    """Whole numbers stay whole, so that their port keeps its step of 1."""
    if isinstance(column, CategoryInput):
        return np.array([*column.categories, None], object)[values.astype(np.intp)]
    numbers = np.clip(values.astype(np.float64) * _unit(column), column.distinct[0], column.distinct[-1])
    return np.rint(numbers) if column.whole else numbers
