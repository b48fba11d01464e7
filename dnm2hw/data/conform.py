"""Fitting new rows to the columns that a model was trained on."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dnm2hw.data.cells import Notation, cells_of, find, tidy
from dnm2hw.errors import UserError
from dnm2hw.model.inputs import Values, unnamed
from dnm2hw.model.publish import is_withheld
from dnm2hw.progress import log


@dataclass(frozen=True)
class Schema:
    """The columns of a training table, and those of them that new rows must have."""

    label: str
    features: tuple[str, ...]
    columns: tuple[str, ...]
    needed: Mapping[str, tuple[str, ...] | None]  # the categories of each, or None for numbers
    missing: tuple[str, ...]  # the spellings of a gap that were declared to training

    def locate(self, header: Sequence[str] | None, width: int) -> dict[str, int]:
        """The position of each needed column, and of the label if it is there."""
        header = header and self._numbers_as_names(header)
        if header is None or self.was_unnamed() and max(find(self.features, header), default=0) < 0:
            header = self._names_by_position(width)
        wanted = [*self.needed, self.label]
        # A column that bears the very name of another one of training's stands in for none.
        others = {*self.columns, *self.features}
        places = {
            name: place
            for name, place in zip(wanted, find(wanted, header), strict=True)
            if place >= 0 and (header[place] == name or header[place] not in others)
        }
        if absent := [name for name in self.needed if name not in places]:
            raise UserError(f"the model needs {listed(absent)}, but the columns of the data are {listed(header)}")
        if twice := [name for name in self.needed if header.count(header[places[name]]) > 1]:
            raise UserError(f"more than one column is called {twice[0]!r}")
        return places

    def was_unnamed(self) -> bool:
        return set(self.features) <= set(map(unnamed, range(len(self.features) + len(self.columns) + 1)))

    def _numbers_as_names(self, header: Sequence[str]) -> Sequence[str]:
        """pandas numbers from 0 the columns that have no names. Each keeps its number when others move or go."""
        numbers = {name: int(name) for name in header if name.isdecimal() and len(name) < 9}
        if not numbers or not numbers.keys().isdisjoint((*self.columns, *self.features)):
            return header
        if sorted(numbers.values()) == list(range(len(header))) and (names := self._of_width(len(header))):
            return [names[numbers[name]] for name in header]
        if not self.was_unnamed():
            return header
        meant, features = set(map(unnamed, numbers.values())), set(self.features)
        if meant & features and not (meant >= features or meant <= {*features, *self.columns} - {self.label}):
            raise UserError(
                f"training's columns were numbered from 0, and {listed(header)} are not those; pass an array"
            )
        return [unnamed(numbers[name]) if name in numbers else name for name in header]

    @property
    def _unlabelled(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns or self.features if name != self.label)

    def _of_width(self, width: int) -> Sequence[str] | None:
        layouts = self.columns or (*self.features, self.label), self._unlabelled, self.features
        return next((names for names in layouts if len(names) == width), None)

    def _names_by_position(self, width: int) -> Sequence[str]:
        if names := self._of_width(width):
            return names
        raise UserError(
            f"columns without names go by position, but there are {width} here and training had "
            f"{len(self._unlabelled)} beside the label; give the data a header that names "
            f"{listed(list(self.needed) or self.features)}"
        )


@dataclass
class Conformer:
    """Turns cells into a model's values, and counts those for which a stored rule has to stand in."""

    schema: Schema
    notation: Notation
    gaps: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)

    def values(self, name: str, cells: pa.Array, place: Callable[[int], str]) -> np.ndarray:
        """Numbers with NaN for a gap, or indices of categories that end with one for other or missing."""
        categories = self.schema.needed[name]
        if categories is None:
            numbers, words = self.notation.numbers(cells)
            if len(words):
                word = tidy(cells[words[0]].as_py())
                raise UserError(f"column {name!r} holds numbers, but {place(words[0])} has {brief(word)}")
            self.gaps[name] += int(np.isnan(numbers).sum())
            return numbers
        texts = self.notation.texts(cells)
        codes = np.array([*find(texts.categories, categories), -1])[texts.codes]
        self.gaps[name] += int((texts.codes < 0).sum())
        if not any(map(is_withheld, categories)):  # else training may have seen what is not named here
            self.unseen[name] += int(((codes < 0) & (texts.codes >= 0)).sum())
        return np.where(codes < 0, len(categories), codes)

    def report(self) -> None:
        for counts, what in (
            (+self.gaps, "missing value(s), taken as the stored fill value or as no known category"),
            (+self.unseen, "value(s) of an unseen category, taken as no known category"),
        ):
            if counts:
                log.warning("%d %s, in %s", counts.total(), what, listed(list(counts)))


def values_in(data: Any, schema: Schema) -> tuple[Values, int]:
    """The needed columns of a data frame or an array, not copied where they are numbers, and the number of rows."""
    frame = as_frame(data)
    named = isinstance(data, Mapping) or hasattr(data, "columns")
    places = schema.locate([*map(tidy, frame.columns)] if named else None, frame.shape[1])
    conformer = Conformer(schema, Notation(missing=schema.missing))
    values = {}
    for name, categories in schema.needed.items():
        column = frame.iloc[:, places[name]]
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf" and not schema.missing
        if categories is None and plain:
            values[name] = column.to_numpy()
        else:
            values[name] = conformer.values(name, cells_of(column), lambda row: f"row {row + 1}")
    return values, len(frame)


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        one_row = all(map(pd.api.types.is_scalar, data.values()))
        try:
            return pd.DataFrame([data] if one_row else dict(data))
        except (ValueError, TypeError) as error:
            raise UserError(f"a dict holds one value for each column, or lists of one length: {error}") from error
    if hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__"):  # Arrow, Polars and their like
        return pa.table(data).to_pandas()
    array = np.asarray(data, object if isinstance(data, list | tuple) else None)
    if array.ndim != 2:
        raise UserError(
            f"expected a data frame or a 2D array, but the data has {array.ndim} dimension(s). "
            "Reshape your data so that it has one row for each sample"
        )
    return pd.DataFrame(array, copy=False)


def header_of(frame: pd.DataFrame) -> list[str] | None:
    return None if list(frame.columns) == list(range(frame.shape[1])) else [tidy(name) for name in frame.columns]


def brief(text: str) -> str:
    """A user's text, quoted so that it cannot act on a terminal."""
    return repr(text) if len(text) <= 60 else f"{text[:57]!r}..."


def listed(names: Sequence[str], most: int = 12) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(brief, names[:most])) + rest
