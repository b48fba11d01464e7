"""From a source's cells to tables: the label, the split, and the kinds and choice of the features."""

import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dnm2hw.data.cells import tidy
from dnm2hw.data.infer.kinds import gather, read_spelled_numbers, settle
from dnm2hw.data.infer.labels import classes_of, refuse_doubtful_gaps, refuse_one_class, warn_of_pitfalls
from dnm2hw.data.infer.left_out import suspects
from dnm2hw.data.infer.one_hot import decode, refuse_part_of_label
from dnm2hw.data.infer.roles import Roles
from dnm2hw.data.infer.targets import targets_of
from dnm2hw.data.options import Reading, Splitting
from dnm2hw.data.recordings import clock_jumps, cut, without_gaps
from dnm2hw.data.sides import for_detector
from dnm2hw.data.source import Source
from dnm2hw.data.split import group_codes, held_out, unmix
from dnm2hw.data.split_windows import split_windows
from dnm2hw.data.table import Table, column_among, strata_of
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import listed, plain


def tables_in(
    source: Source,
    reading: Reading,
    splitting: Splitting,
    seed: int,
    *,
    label_apart: bool = False,
    inspecting: bool = False,
) -> tuple[Table, Table | None]:
    """The training rows, and the test rows if there are any.

    `label_apart` says that the user handed the label over by itself, so that no other column is part of it.
    `inspecting` lets a lone recording through, which has just one class, and keeps all of a detector's classes.
    """
    source.check_size()
    source.radix |= {column_among(source.names, column): radix for column, radix in reading.layout.radix.items()}
    signal = bool(reading.window or source.windows and not inspecting)
    source.is_signal = signal
    roles = Roles.of(source, reading, splitting)
    wanted = [name for name in source.names if name not in roles.left_out or name == roles.group]
    regression = reading.task == "regress"
    columns = gather(source, wanted, {*roles.categorical, *([] if regression else roles.label_columns)})
    classes: tuple[str, ...]
    if regression:
        classes, labels = (), targets_of(roles.label, columns.pop(roles.label), source)
    else:
        classes, labels = _take_labels(columns, roles, source, declared=bool(reading.classes), apart=label_apart)
    if not (inspecting and source.is_unlabelled or reading.task == "anomaly"):
        refuse_one_class(roles.label, classes)
    rows_read = len(labels)
    labelled = np.flatnonzero(strata_of(labels) >= 0)
    labels = _drop_unlabelled(columns, labels, source)
    groups = group_codes(columns[roles.group]) if roles.group else None
    held = held_out(labels, 0 if signal else splitting.test_size, seed, by_order=splitting.by_order, groups=groups)

    columns = {name: cells for name, cells in columns.items() if name not in roles.left_out}
    candidates = dict(columns) if signal else {}
    left_out = roles.left_out | _choose_features(columns, roles, ~held, source, signal=signal)
    numbers = {*columns, *[roles.label] * regression}
    radix = {name: radix for name, radix in source.radix.items() if name in numbers and radix != "dec"}
    units = {name: unit for name, unit in source.units.items() if name in numbers}
    recordings = source.recordings()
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
            radix=radix,
            units=units,
            windows=source.windows and source.windows.take(labelled[side]),
            recordings=None if recordings is None else recordings[labelled[side]],
            groups=None if groups is None else groups[side],
            ordered=splitting.by_order,
        )
        for side, frame in zip(sides, _deal(columns, sides), strict=True)
    ]
    if signal:
        clocks = {name: cells for name, cells in candidates.items() if name in left_out}
        tables = split_windows(_windows(tables[0], reading.window, clocks, source), splitting.test_size, seed)
    if reading.task == "anomaly" and not inspecting:
        tables = for_detector(tables, reading)
        return tables[0], tables[1] if len(tables) > 1 else None
    tables = unmix(*tables) if len(tables) > 1 else tables
    if reading.classes:
        tables = [table.with_classes(_declared(reading)) for table in tables]
    warn_of_pitfalls(tables[0])
    return tables[0], tables[1] if len(tables) > 1 else None


def _windows(table: Table, length: int | None, clocks: dict[str, pd.Series], source: Source) -> Table:
    """The windows that the file holds, or else those of `length` samples. `clocks` may show gaps in time."""
    if table.windows is None:
        assert length
        return cut(table, length, clock_jumps(clocks, table.recordings, source.place), source.place)
    if length not in (None, table.windows.length):
        raise UserError(f"it holds windows of {table.windows.length:,} samples, so --window cannot be {length:,}")
    return without_gaps(table)


def _choose_features(
    columns: dict[str, pd.Series], roles: Roles, training: np.ndarray, source: Source, *, signal: bool
) -> dict[str, str]:
    """Leaves in `columns` the features, each of its kind, and gives the reason for each column that goes."""
    if source.windows:
        reasons = dict.fromkeys(columns, "it is no channel of the windows")
        columns.clear()
        return reasons
    if not columns:
        raise UserError(f"there is no feature beside the label {roles.label!r}; if there should be, give --separator")
    bare = read_spelled_numbers(columns, roles.categorical, training, source)
    reasons = suspects(columns, roles.kept, training, source, signal=signal)
    if bare := {name: radix for name, radix in bare.items() if name not in reasons}:
        options = " ".join(
            f"--radix {shlex.quote(plain(f'{name}={radix}'))}" for name, radix in list(bare.items())[:40]
        )
        raise UserError(
            f"the cells of {listed(list(bare))} look like hex or binary words; give {options}, "
            "or =dec for decimals, or give the column to --categorical or --ignore"
        )
    for name in list(columns):
        cells = columns.pop(name)
        if name not in reasons:
            columns[name] = settle(name, cells, training, source, declared=name in roles.categorical)
    return reasons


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
    if source.is_text and not declared and roles.label not in source.nominal:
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


def _drop_unlabelled(columns: dict[str, pd.Series], labels: np.ndarray, source: Source) -> np.ndarray:
    labelled = strata_of(labels) >= 0
    if not labelled.all():
        log.warning(
            "Dropped %d row(s) without a label, first %s", (~labelled).sum(), source.place(int(labelled.argmin()))
        )
        columns |= dict(_deal(columns, [labelled])[0].items())
    return labels[labelled]


def _declared(reading: Reading) -> list[str]:
    classes = [*map(tidy, reading.classes)]
    if len(set(classes)) < len(classes) or "" in classes:
        raise UserError("--classes names each class once")
    return classes
