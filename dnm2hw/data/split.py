"""Setting rows aside for testing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dnm2hw.data.table import Table, strata_of
from dnm2hw.errors import UserError


def split(table: Table, test_size: float, seed: int = 0) -> tuple[Table, Table | None]:
    """The training rows and the test rows, each in the table's order.

    Test rows are drawn from each class in proportion, or are the last ones of an ordered table, or are whole groups.
    The training table keeps no class or category that only test rows have; in the test table, such classes come last.
    """
    held = held_out(table.labels, test_size, seed, by_order=table.ordered, groups=table.groups)
    return unmix(table.take(np.flatnonzero(~held)), table.take(np.flatnonzero(held))) if held.any() else (table, None)


def group_codes(cells: pd.Series) -> np.ndarray:
    """The groups are numbered as they first appear. Rows that name none form one."""
    return pd.factorize(cells, use_na_sentinel=False)[0]


def held_out(
    labels: np.ndarray, test_size: float, seed: int, *, by_order: bool, groups: np.ndarray | None
) -> np.ndarray:
    """Which rows are test rows."""
    if seed < 0:
        raise UserError(f"the seed cannot be negative, and it is {seed}")
    wanted = min(round(test_size * len(labels)), len(labels) - 1)
    if wanted == 0:
        return np.zeros(len(labels), bool)
    rng = np.random.default_rng(seed)
    if groups is None:
        return (
            np.arange(len(labels)) >= len(labels) - wanted if by_order else _stratified(strata_of(labels), wanted, rng)
        )
    members, names = pd.factorize(groups)
    if len(names) < 2:
        raise UserError("a split by group needs at least two groups, and every row is in the same one")
    order = np.arange(len(names))[::-1] if by_order else rng.permutation(len(names))
    totals = np.bincount(members)[order[:-1]].cumsum()
    return np.isin(members, order[: np.abs(totals - wanted).argmin() + 1])


def _stratified(labels: np.ndarray, wanted: int, rng: np.random.Generator) -> np.ndarray:
    """Every class keeps a training row. Rows are drawn by position, so the names of the classes play no part."""
    shuffled = rng.permutation(len(labels))
    members, _ = pd.factorize(labels[shuffled])
    sizes = np.bincount(members)
    quotas, remainders = np.divmod(sizes * wanted, len(labels))
    can_spare = np.flatnonzero(quotas < sizes - 1)
    quotas[can_spare[np.argsort(-remainders[can_spare], kind="stable")][: wanted - quotas.sum()]] += 1
    held = np.zeros(len(labels), bool)
    held[shuffled] = pd.Series(members).groupby(members).cumcount().to_numpy() < quotas[members]
    return held


def unmix(train: Table, test: Table) -> tuple[Table, Table]:
    """Take out of `train` the categories and classes that only `test` has."""
    if train.classes and len(np.unique(train.labels)) < 2:
        raise UserError(f"this split leaves one class of {train.label!r} in the training rows; split another way")
    features = train.features.copy(deep=False)
    for name in features.select_dtypes("category"):
        features[name] = features[name].cat.remove_unused_categories()
    only_tested = [train.classes[label] for label in np.setdiff1d(test.strata, train.strata)]
    known = [name for name in train.classes if name not in only_tested]
    return replace(train, features=features).with_classes(known), test.with_classes([*known, *only_tested])
