"""From a source's cells to tables: the label, the split, and the kinds and choice of the features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dnm2hw.data.cells import tidy
from dnm2hw.data.infer.kinds import gather, numbers_if_possible, settle
from dnm2hw.data.infer.labels import classes_of, refuse_doubtful_gaps, warn_of_pitfalls
from dnm2hw.data.infer.left_out import suspects
from dnm2hw.data.infer.one_hot import decode, refuse_part_of_label
from dnm2hw.data.infer.roles import Roles
from dnm2hw.data.options import Reading, Splitting
from dnm2hw.data.readers.source import Grid, Source
from dnm2hw.data.split import group_codes, held_out, unmix
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.progress import log


def tables_in(
    source: Source, reading: Reading, splitting: Splitting, seed: int, *, label_apart: bool = False
) -> tuple[Table, Table | None]:
    """The training rows, and the test rows if there are any.

    `label_apart` says that the user handed the label over by itself, so that no other column is part of it.
    """
    source.check_size()
    roles = Roles.of(source, reading, splitting)
    wanted = [name for name in source.names if name not in roles.left_out or name == roles.group]
    columns = gather(source, wanted, {*roles.label_columns, *roles.categorical})
    classes, labels = _take_labels(columns, roles, source, declared=bool(reading.classes), apart=label_apart)
    rows_read = len(labels)
    labels = _drop_unlabelled(columns, labels, roles, source)
    groups = group_codes(columns[roles.group]) if roles.group else None
    held = held_out(labels, splitting.test_size, seed, by_order=splitting.by_order, groups=groups)

    columns = {name: cells for name, cells in columns.items() if name not in roles.left_out}
    if not columns:
        raise UserError(f"there is no feature beside the label {roles.label!r}; if there should be, give --separator")
    left_out = roles.left_out | suspects(columns, roles.kept, ~held, source)
    columns = {
        name: settle(name, cells, ~held, source, declared=name in roles.categorical)
        for name, cells in columns.items()
        if name not in left_out
    }
    order = () if source.names == [*columns, roles.label] else tuple(source.names)
    sides = [~held, held] if held.any() else [~held]
    tables: Sequence[Table] = [
        Table(
            frame,
            roles.label,
            classes,
            labels[side],
            columns=order,
            left_out=left_out,
            rows_read=rows_read,
            missing=source.notation.missing,
            groups=None if groups is None else groups[side],
            ordered=splitting.by_order,
        )
        for side, frame in zip(sides, _deal(columns, sides), strict=True)
    ]
    tables = unmix(*tables) if held.any() else tables
    if reading.classes:
        tables = [table.with_classes(_declared(reading)) for table in tables]
    warn_of_pitfalls(tables[0])
    return tables[0], tables[1] if held.any() else None


def _take_labels(
    columns: dict[str, pd.Series], roles: Roles, source: Source, *, declared: bool, apart: bool
) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes, and each row's index among them. The label's columns leave `columns`."""
    cells, *more = (columns.pop(name) for name in roles.label_columns)
    if more:
        codes = decode([cells, *more], roles.label_columns, source.place)
        marked = pd.Series(pd.Categorical.from_codes(codes, roles.label_columns)).cat.remove_unused_categories()
        return classes_of(roles.label, marked, source.notation, declared=True)
    if not apart:
        settled = {*roles.kept, *roles.left_out}
        unsure = {name: column for name, column in columns.items() if name not in settled}
        refuse_part_of_label(roles.label, cells, unsure, source.names)
    classes, labels = classes_of(roles.label, cells, source.notation, declared=declared)
    if isinstance(source, Grid) and not declared and roles.label not in source.nominal:
        refuse_doubtful_gaps(roles.label, classes)
    return classes, labels


def _deal(columns: dict[str, pd.Series], sides: Sequence[np.ndarray]) -> list[pd.DataFrame]:
    """A frame of the rows that each side marks. It empties `columns`, so that a large table is never held twice."""
    parts: list[dict[str, Any]] = [{} for _ in sides]
    index = pd.RangeIndex(len(sides[0]))
    for name in list(columns):
        cells = columns.pop(name)
        index = cells.index
        for part, side in zip(parts, sides, strict=True):
            part[name] = cells.values[side]
    return [pd.DataFrame(part, index[side], copy=False) for part, side in zip(parts, sides, strict=True)]


def _drop_unlabelled(columns: dict[str, pd.Series], labels: np.ndarray, roles: Roles, source: Source) -> np.ndarray:
    labelled = labels >= 0
    if not labelled.all():
        log.warning(
            "Dropped %d row(s) without a label, first %s", (~labelled).sum(), source.place(int(labelled.argmin()))
        )
        for name, cells in _deal(columns, [labelled])[0].items():
            columns[name] = cells if name in roles.categorical else numbers_if_possible(cells, source.notation)
    return labels[labelled]


def _declared(reading: Reading) -> list[str]:
    classes = [*map(tidy, reading.classes)]
    if len(set(classes)) < len(classes) or "" in classes:
        raise UserError("--classes names each class once")
    return classes
