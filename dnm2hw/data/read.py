"""From a file or a data frame to the tables that training takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dnm2hw.data.cells import Notation, cells_of, tidy
from dnm2hw.data.conform import as_frame, header_of, listed
from dnm2hw.data.infer.kinds import gather, numbers_if_possible, reason_to_leave_out, settle
from dnm2hw.data.infer.labels import classes_of, default_label, refuse_doubtful_gaps, warn_of_pitfalls
from dnm2hw.data.infer.one_hot import as_one_column, decode, refuse_part_of_label
from dnm2hw.data.options import File, Reading, Splitting
from dnm2hw.data.readers.forms import open_source
from dnm2hw.data.readers.source import Columns, Grid, Source
from dnm2hw.data.rows import read_test
from dnm2hw.data.split import group_codes, held_out, unmix
from dnm2hw.data.table import Table, column_among
from dnm2hw.errors import UserError
from dnm2hw.progress import log

_DEFAULTS = Reading()
_LEAVING_OUT = "Leaving out %s: %s (--keep overrides)"
EVERY_ROW = Splitting(test_size=0)


def read_table(file: File, reading: Reading = _DEFAULTS) -> Table:
    """Every labelled row of a file."""
    return read_split(file, reading, EVERY_ROW)[0]


def read_split(file: File, reading: Reading, splitting: Splitting, seed: int = 0) -> tuple[Table, Table | None]:
    """The training rows, and the test rows if there are any."""
    with open_source(file, reading.layout) as source:
        train, test = tables_in(
            source, reading, splitting if splitting.test is None else replace(splitting, test_size=0), seed
        )
    return train, test if splitting.test is None else read_test(splitting.test, train, reading.layout)


def table_from(X: Any, y: Any, weights: Any = None, reading: Reading = _DEFAULTS, groups: Any = None) -> Table:
    """A data frame or an array with its labels, understood just as a file of the same cells would be."""
    frame = as_frame(X)
    y = as_one_column(y)
    labels = y if isinstance(y, pd.Series) else pd.Series(np.asarray(y))
    if len(labels) != len(frame):
        raise UserError(f"there are {len(frame)} rows but {len(labels)} labels")
    header = header_of(frame) or [""] * frame.shape[1]
    label = _new_name((tidy(labels.name) if isinstance(labels.name, str) else "") or "class", header)
    columns = [*(cells_of(column) for _, column in frame.items()), cells_of(labels)]
    source = Columns.of("data frame", [*header, label], columns, Notation(missing=tuple(reading.layout.missing)))
    table, _ = tables_in(source, replace(reading, label=label), EVERY_ROW, 0, label_apart=True)
    if groups is not None:
        if np.shape(groups) != labels.shape:
            raise UserError(
                f"there is one group for each of the {len(labels)} rows, but groups has shape {np.shape(groups)}"
            )
        table = replace(table, groups=group_codes(pd.Series(groups))[table.features.index])
    if weights is None:
        return table
    weights = np.asarray(weights, float)
    if weights.shape != labels.shape or not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise UserError("there is one weight for each row; they are finite and not negative, and not all zero")
    weights = weights[table.features.index]
    if len(np.unique(table.labels[weights > 0])) < 2:
        raise UserError("only one class has any weight, so there is nothing to tell apart")
    ratios = weights / weights.max()  # only these matter, and no sum may overflow
    return table if (ratios == 1).all() else replace(table, weights=ratios)


def _new_name(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name += "_"
    return name


def tables_in(
    source: Source, reading: Reading, splitting: Splitting, seed: int, *, label_apart: bool = False
) -> tuple[Table, Table | None]:
    """`label_apart` says that the user handed the label over by itself, so that no other column is part of it."""
    source.check_size()
    roles = _Roles.of(source, reading, splitting)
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
    left_out = roles.left_out | _suspects(columns, roles.kept, ~held, source)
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
    columns: dict[str, pd.Series], roles: "_Roles", source: Source, *, declared: bool, apart: bool
) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes, and each row's index among them. The label's columns leave `columns`."""
    cells, *more = (columns.pop(name) for name in roles.label_columns)
    if more:
        codes = decode([cells, *more], roles.label_columns, source.place)
        marked = pd.Series(pd.Categorical.from_codes(codes, roles.label_columns)).cat.remove_unused_categories()
        return classes_of(roles.label, marked, source.notation, declared=True)
    if not apart:
        settled = {*roles.kept, *roles.left_out}
        unsure = {name: each for name, each in columns.items() if name not in settled}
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


class _Roles(NamedTuple):
    """What the options and the file say of the columns, before a row is read."""

    label: str
    label_columns: list[str]  # the label alone, or those of a one-hot label, which then has a name of its own
    group: str | None
    left_out: dict[str, str]
    kept: set[str]
    categorical: set[str]

    @classmethod
    def of(cls, source: Source, reading: Reading, splitting: Splitting) -> "_Roles":
        names = source.names
        [(commonest, count)] = Counter(names).most_common(1)
        if count > 1:
            raise UserError(f"{count} columns are called {commonest!r}; give each a name of its own")
        ignored, kept, categorical = (
            {column_among(names, column) for column in columns}
            for columns in (reading.ignore, reading.keep, reading.categorical)
        )
        group = None if splitting.group is None else column_among(names, splitting.group)
        left_out = {name: "it is ignored" for name in names if name in ignored}
        if group and group not in kept:
            left_out[group] = "it groups the split"
        label_columns = _label_columns(names, reading, ignored | {group or ""})
        label = label_columns[0] if len(label_columns) == 1 else _new_name("class", names)
        for name in sorted(source.index - {*kept, *categorical, *label_columns, *left_out}):
            left_out[name] = "it is the index of the rows"
            log.info(_LEAVING_OUT, repr(name), left_out[name])
        return cls(label, label_columns, group, left_out, kept | categorical, categorical | source.nominal)


def _drop_unlabelled(columns: dict[str, pd.Series], labels: np.ndarray, roles: _Roles, source: Source) -> np.ndarray:
    labelled = labels >= 0
    if not labelled.all():
        log.warning(
            "Dropped %d row(s) without a label, first %s", (~labelled).sum(), source.place(int(labelled.argmin()))
        )
        for name, cells in _deal(columns, [labelled])[0].items():
            columns[name] = cells if name in roles.categorical else numbers_if_possible(cells, source.notation)
    return labels[labelled]


def _label_columns(names: list[str], reading: Reading, taken: set[str]) -> list[str]:
    given = [reading.label] if isinstance(reading.label, str) else reading.label or ()
    if labels := list(dict.fromkeys(column_among(names, column) for column in given)):
        if clashing := [label for label in labels if label in taken]:
            raise UserError(f"{clashing[0]!r} is the label, so it can neither be ignored nor group the split")
        return labels
    free = [name for name in names if name not in taken]
    if not free:
        raise UserError("every column is ignored")
    label = default_label(free)
    log.info("Taking %r as the label; --label chooses another", label)
    return [label]


def _declared(reading: Reading) -> list[str]:
    classes = [*map(tidy, reading.classes)]
    if len(set(classes)) < len(classes) or "" in classes:
        raise UserError("--classes names each class once")
    return classes


def _suspects(columns: dict[str, pd.Series], kept: set[str], training: np.ndarray, source: Source) -> dict[str, str]:
    """The columns to leave out and why, judged on the training rows alone. The last feature always stays."""
    unnamed = {name for name, given in zip(source.names, source.header or (), strict=False) if not given}
    if len(unnamed) > 1:  # a matrix, not a table with an index
        unnamed = set()
    reasons = {
        name: reason
        for name, cells in columns.items()
        if name not in kept
        and (reason := reason_to_leave_out("" if name in unnamed else name, cells[training], source.notation))
    }
    if len(reasons) == len(columns):
        last = next((name for name in reversed(columns) if columns[name].count()), list(columns)[-1])
        log.warning("Keeping %r, as there is no other feature, though %s", last, reasons.pop(last))
    for reason in dict.fromkeys(reasons.values()):
        log.info(_LEAVING_OUT, listed([name for name in reasons if reasons[name] == reason], 40), reason)
    return reasons
