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
from dnm2hw.text import brief, is_withheld, listed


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
            radix, unit = self.schema.radix.get(name, "dec"), self.schema.units.get(name, "{}")
            numbers, words = replace(self.notation, radix=radix, unit=unit).numbers(cells)
            if len(words):
                word = tidy(cells[words[0]].as_py())
                spelling = f" as in {brief(unit.replace('{}', '1'))}" if name in self.schema.units else ""
                raise UserError(
                    f"column {name!r} holds numbers{spelling}, but {place(words[0])} has {brief(word)}; "
                    "mend the cell, or see --missing, --radix, --skip-lines and --skip-bad-lines"
                )
            if name not in self.schema.gap_codes:
                self.gaps[name] += int(np.isnan(numbers).sum())
            return numbers
        texts = self.notation.texts(cells)
        codes = np.array([*find(texts.categories, categories), -1])[texts.codes]
        self.gaps[name] += int((texts.codes < 0).sum())
        if not any(map(is_withheld, categories)):  # else training may have seen what is not named here
            self.unseen[name] += int(((codes < 0) & (texts.codes >= 0)).sum())
        return np.where(codes < 0, len(categories), codes)

    def report(self) -> None:
        """Warn of what was counted."""
        for counts, what in (
            (+self.gaps, "missing value(s), taken as the stored fill value or as no known category"),
            (+self.unseen, "value(s) of an unseen category, taken as no known category"),
        ):
            if counts:
                log.warning("%d %s, in %s", counts.total(), what, listed(list(counts)))
