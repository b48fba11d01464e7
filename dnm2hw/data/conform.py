"""Fitting new rows to the columns that a model was trained on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from dnm2hw.data.cells import Notation, find, tidy
from dnm2hw.data.schema import Schema
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import brief, counted, is_withheld, listed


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
            numbers = self._numbers(name, cells, place)
            if name not in self.schema.gap_codes:
                self.gaps[name] += int(np.isnan(numbers).sum())
            return numbers
        texts = self.notation.texts(cells)
        codes = np.array([*find(texts.categories, categories), -1])[texts.codes]
        self.gaps[name] += int((texts.codes < 0).sum())
        if not any(map(is_withheld, categories)):  # else training may have seen what is not named here
            self.unseen[name] += int(((codes < 0) & (texts.codes >= 0)).sum())
        return np.where(codes < 0, len(categories), codes)

    def targets(self, cells: pa.Array, place: Callable[[int], str], *, testing: bool) -> np.ndarray:
        """A regression's labels. Test rows need them all, and elsewhere whatever is no number is NaN."""
        name = self.schema.label
        if not testing:
            return self._notation_of(name).numbers(cells)[0]
        numbers = self._numbers(name, cells, place)
        refuse_unless_finite(name, numbers, place)
        return numbers

    def _notation_of(self, name: str) -> Notation:
        return replace(self.notation, radix=self.schema.radix.get(name, "dec"), unit=self.schema.units.get(name, "{}"))

    def _numbers(self, name: str, cells: pa.Array, place: Callable[[int], str]) -> np.ndarray:
        notation = self._notation_of(name)
        numbers, words = notation.numbers(cells)
        if len(words):
            word = tidy(cells[words[0]].as_py())
            spelling = f" as in {brief(notation.unit.replace('{}', '1'))}" if name in self.schema.units else ""
            raise UserError(
                f"column {name!r} holds numbers{spelling}, but {place(words[0])} has {brief(word)}; "
                "mend the cell, or see --missing, --radix, --skip-lines and --skip-bad-lines"
            )
        return numbers

    def report(self) -> None:
        """Warn of what was counted."""
        for counts, what in (
            (+self.gaps, "missing value(s), taken as the stored fill value or as no known category"),
            (+self.unseen, "value(s) of an unseen category, taken as no known category"),
        ):
            if counts:
                log.warning("%d %s, in %s", counts.total(), what, listed(list(counts)))


def refuse_unless_finite(name: str, targets: np.ndarray, place: Callable[[int], str]) -> None:
    """Dropping such rows silently could hide that the largest values are the missing ones."""
    for faulty, fault in ((np.isnan(targets), "is missing (NaN)"), (np.isinf(targets), "is infinite")):
        if faulty.any():
            raise UserError(
                f"the target {name!r} {fault} in {counted(int(faulty.sum()), 'row')}, "
                f"first {place(int(faulty.argmax()))}; mend or remove those rows"
            )
