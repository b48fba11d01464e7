"""From a file or a data frame to the tables that training takes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dnm2hw.data.assemble import tables_in
from dnm2hw.data.cells import Notation, cells_of, tidy
from dnm2hw.data.frames import Data, as_frame, as_windows, header_of
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.data.infer.roles import new_name
from dnm2hw.data.joined import join
from dnm2hw.data.options import Files, Reading, Splitting
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.forms import fingerprint_of, open_sources
from dnm2hw.data.rows import labelled_table, read_test
from dnm2hw.data.sides import detector_source
from dnm2hw.data.source import Columns, Source
from dnm2hw.data.split import group_codes
from dnm2hw.data.table import Table, column_among
from dnm2hw.errors import UserError

_DEFAULTS = Reading()
EVERY_ROW = Splitting(test_size=0)


def read_table(files: Files | pd.DataFrame, reading: Reading = _DEFAULTS) -> Table:
    """Every labelled row of a file, or of several."""
    return read_split(files, reading, EVERY_ROW)[0]


def read_split(
    files: Files | pd.DataFrame, reading: Reading, splitting: Splitting, seed: int | None = 0
) -> tuple[Table, Table | None]:
    """The training rows, and the test rows if there are any. Without a `seed`, none are drawn at random."""
    with open_sources(files, reading.layout) as sources:
        source, reading = labelled_source(sources, reading, has_test=splitting.test is not None)
        # A share other than the default asks for a split of the file's training rows.
        own_test = splitting.test is None and source.test and splitting.test_size == Splitting.test_size
        if own_test or splitting.test is not None or seed is None and not splitting.by_order:
            splitting = replace(splitting, test_size=0)
        with naming(source.file):
            train, test = tables_in(source, reading, splitting, seed or 0)
        if own_test:
            test = labelled_table([source], train.schema, reading.layout)
        train = replace(train, files=sources.fingerprints())
    if splitting.test is None:
        return train, test
    group = splitting.group and column_among(source.names, splitting.group)
    return train, read_test(splitting.test, train.schema, reading.layout, group)


def labelled_source(sources: Sequence[Source], reading: Reading, *, has_test: bool) -> tuple[Source, Reading]:
    """All files as one source that has a label, and how to read that."""
    if reading.task == "anomaly":
        return detector_source(sources, reading, has_test=has_test)
    # The name of a table, such as 2024, is no target. That of a recording may be, such as the load that it was under.
    has_target = reading.task == "regress" and not (reading.window or sources[0].is_unlabelled)
    return join(sources, label_given=bool(reading.label) or has_target), reading


def table_from(
    X: Data,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    reading: Reading = _DEFAULTS,
    groups: ArrayLike | None = None,
) -> Table:
    """A data frame or an array with its labels, understood just as a file of the same cells would be."""
    windows = as_windows(X)
    frame = as_frame(X) if windows is None else pd.DataFrame(index=range(len(windows)))
    y = as_one_column(y)
    labels = y if isinstance(y, pd.Series) else pd.Series(np.asarray(y))
    if len(labels) != len(frame):
        raise UserError(f"there are {len(frame)} rows but {len(labels)} labels")
    header = header_of(frame) or [""] * frame.shape[1]
    label = new_name((tidy(labels.name) if isinstance(labels.name, str) else "") or "class", header)
    columns = [*(cells_of(column) for _, column in frame.items()), cells_of(labels)]
    source = Columns.of(
        "data frame", [*header, label], columns, Notation(missing=tuple(reading.layout.missing)), windows
    )
    table, _ = tables_in(source, replace(reading, label=label), EVERY_ROW, 0, label_apart=True)
    table = replace(table, files=(fingerprint_of(source),))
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
    if table.classes and len(np.unique(table.labels[weights > 0])) < 2:
        raise UserError("only one class has any weight, so there is nothing to tell apart")
    ratios = weights / weights.max()  # only these matter, and no sum may overflow
    return table if (ratios == 1).all() else replace(table, weights=ratios)
