"""What new rows must have in common with a training table, and where in them each column lies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dnm2hw.data.cells import find
from dnm2hw.errors import UserError
from dnm2hw.metrics import DETECTOR_CLASSES
from dnm2hw.text import listed, unnamed


class Sides(NamedTuple):
    """How labels fall into the two classes of an alarm or a detector."""

    named: str  # as the table spells it
    side: int  # the index of its class; every other label has the other one
    required: bool = False  # test rows must show it, since nothing else has shown that it is spelled right
    assumed: bool = False  # the user named no class

    def labels(self, texts: Sequence[str]) -> np.ndarray:
        """The index of the class for each of `texts`."""
        [place] = find([self.named], texts)
        return np.where(np.arange(len(texts)) == place, self.side, 1 - self.side)


PLAINLY_NORMAL = Sides(DETECTOR_CLASSES[0], 0, required=True, assumed=True)


@dataclass(frozen=True)
class Schema:
    """The columns of a training table, and those of them that new rows must have."""

    label: str
    features: tuple[str, ...]
    columns: tuple[str, ...]  # all of the table's, in order, unless they are just the features and the label
    needed: Mapping[str, tuple[str, ...] | None]  # the categories of each, or None for numbers
    missing: tuple[str, ...]  # the spellings of a gap that were declared to training
    classes: tuple[str, ...] = ()
    radix: Mapping[str, str] = field(default_factory=dict)  # of the columns that training did not read as decimals
    units: Mapping[str, str] = field(default_factory=dict)  # the text round a column's numbers, such as "{} V"
    window: int | None = None  # for a signal, the samples in a window; the features are then its channels
    gap_codes: frozenset[str] = frozenset()  # the columns of numbers whose gaps are not filled, but have a code
    sides: Sides | None = None  # where the labels are not the `classes` themselves

    @property
    def detecting(self) -> bool:
        """Whether it is a detector's, whose rows are normal unless they have a label."""
        return self.sides is not None and self.classes == DETECTOR_CLASSES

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
        """Whether the training table gave its features no names."""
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
