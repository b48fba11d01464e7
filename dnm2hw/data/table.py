"""A table as training sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dnm2hw.data.cells import find, tidy
from dnm2hw.data.schema import Schema, Sides
from dnm2hw.data.windows import Windows
from dnm2hw.errors import UserError
from dnm2hw.files import Fingerprint
from dnm2hw.text import listed


@dataclass(frozen=True)
class Table:
    """Each feature is float64 with NaN for a gap, or has a category dtype whose categories are text."""

    features: pd.DataFrame
    label: str
    classes: tuple[str, ...]
    labels: np.ndarray  # indices into `classes`; in regression there are none, and these are the numbers
    weights: np.ndarray | None = None  # of the rows, where the user gave them
    columns: tuple[str, ...] = ()  # all of the file's, in order, unless they are just the features and the label
    left_out: Mapping[str, str] = field(default_factory=dict)  # the reason for each column that is no feature
    rows_read: int = 0  # from the file, with the test rows and those that have no label
    missing: tuple[str, ...] = ()  # the spellings of a gap that the user declared
    radix: Mapping[str, str] = field(default_factory=dict)  # of the features that are not written as decimals
    units: Mapping[str, str] = field(default_factory=dict)  # the text round a feature's numbers, such as "{} V"
    groups: np.ndarray | None = None  # a code for each row; rows that share one stay on one side of every split
    ordered: bool = False  # the rows are in time order, which every split keeps to
    recordings: np.ndarray | None = None  # for a table of several files, the number of each row's file
    windows: Windows | None = None  # one for each row; `features` then has a column for each channel
    files: tuple[Fingerprint, ...] = ()  # that the rows were read from
    sides: Sides | None = None  # how the file's labels became the two `classes`, if they are others
    preselected: bool = False  # the features were chosen by these very labels, so held-out ones flatter a small circuit

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def strata(self) -> np.ndarray:
        """The kinds of row that a split shares out evenly: the classes, or in regression just one."""
        return strata_of(self.labels)

    def take(self, rows: np.ndarray) -> Table:
        """The rows at these positions."""
        weights, groups, recordings = (
            None if array is None else array[rows] for array in (self.weights, self.groups, self.recordings)
        )
        return replace(
            self,
            features=self.features.iloc[rows],
            labels=self.labels[rows],
            weights=weights,
            groups=groups,
            recordings=recordings,
            windows=self.windows and self.windows.take(rows),
        )

    def with_windows(self, windows: Windows | None) -> Table:
        """The same rows as these `windows`, which become their features too."""
        assert windows is not None
        columns = self.columns if windows.names else ()
        return replace(self, features=windows.frame.set_axis(self.features.index), columns=columns, windows=windows)

    def with_classes(self, order: Sequence[str]) -> Table:
        """The same rows with their classes in this order, which may hold more. A class that has rows must be in it."""
        if not self.classes and not order:
            return self
        places = np.array(find(self.classes, order))
        present = np.unique(self.labels)
        if lacking := [self.classes[label] for label in present if places[label] < 0]:
            raise UserError(f"{self.label!r} holds {listed(lacking)}, but the classes are given as {listed(order)}")
        return replace(self, classes=tuple(order), labels=places[self.labels])

    def feature(self, column: str) -> str:
        """The name of the feature that a user means by a name or a position."""
        name = column_among(self.columns or (*self.features, self.label), column)
        if name not in self.features:
            raise UserError(f"{name!r} is no feature: {self.left_out.get(name, 'it is the label')}")
        return name

    @property
    def schema(self) -> Schema:
        """What test rows must have in common with this table."""
        needed = {
            str(name): tuple(cells.cat.categories) if cells.dtype == "category" else None
            for name, cells in self.features.items()
        }
        window = self.windows.length if self.windows else None
        schema = Schema(self.label, tuple(needed), self.columns, needed, self.missing, self.classes, self.radix)
        return replace(schema, units=self.units, window=window, sides=self.sides)


def strata_of(labels: np.ndarray) -> np.ndarray:
    """`Table.strata`, for these `labels`."""
    return np.zeros(len(labels), np.intp) if labels.dtype.kind == "f" else labels


def column_among(names: Sequence[str], column: str) -> str:
    """The name that `column` spells, or the one at the position that it gives."""
    column = tidy(column)
    [place] = find([column], names)
    if place < 0 and column.isdecimal() and len(column) < 9:
        place = int(column) - 1
    if not 0 <= place < len(names):
        raise UserError(f"there is no column {column!r}; the columns are {listed(names, 40)}")
    return names[place]
