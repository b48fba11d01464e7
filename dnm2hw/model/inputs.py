"""How a column reaches the circuit: its values, and the codes that a port carries for them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from dnm2hw.errors import UserError
from dnm2hw.model.checks import require, require_distinct

if TYPE_CHECKING:
    import pandas as pd

MAX_WIDTH = 53  # every code is then exact in a float64

# By column: numbers in the data's own units, where NaN stands for the fill value, or indices of categories.
Values = Mapping[str, np.ndarray]


class Format(Struct, frozen=True, forbid_unknown_fields=True):
    """A port of `width` bits that carries floor(x / step)."""

    width: int
    signed: bool
    step: float

    def __post_init__(self) -> None:
        if not 1 <= self.width <= MAX_WIDTH:
            raise UserError(f"a port has 1 to {MAX_WIDTH} bits, not {self.width}")
        if math.frexp(self.step)[0] != 0.5:
            raise UserError(f"a port's step is a power of two, not {self.step}")

    @classmethod
    def parse(cls, text: str) -> Format:
        """`u12` is unsigned, `s16` is signed, and `s16.8` has 16 bits of which 8 lie after the point."""
        match = re.fullmatch(r"([us])(\d{1,3})(?:\.(\d{1,2}))?", text.strip().lower())
        if not match:
            raise UserError(f"{text!r} is no format; write u12, s16, or s16.8 for 16 bits with 8 after the point")
        return cls(int(match[2]), match[1] == "s", 2.0 ** -int(match[3] or 0))

    @property
    def least(self) -> int:
        """The lowest code."""
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def most(self) -> int:
        """The highest code."""
        return self.least + (1 << self.width) - 1

    def saturate(self, values: np.ndarray) -> np.ndarray:
        """`values`, with those beyond the range moved to its ends."""
        return np.clip(values, self.least * self.step, self.most * self.step)

    def count_beyond(self, values: np.ndarray) -> int:
        """How many of `values` have no code. A gap is not among them."""
        numbers = np.asarray(values, np.float64)
        return int(np.count_nonzero((numbers < self.least * self.step) | (numbers >= (self.most + 1) * self.step)))


class NumberInput(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind", tag="number"):
    """A column of numbers. Its port has the `wide` format by default, and `format` if there is none."""

    column: str
    format: Format  # the declared one, or else the narrowest that the training rows and the thresholds need
    fill: float  # stands in for a missing number
    wide: Format | None = None  # with room for readings that training never saw
    float32: bool = False  # a reading is rounded to a float32 first, as the trees that it came from did
    gap_code: bool = False  # the code of `fill` means missing, and readings saturate above it

    @property
    def lowest(self) -> int:
        """The lowest code that a reading can get."""
        return round(self.fill / self.format.step) + 1 if self.gap_code else self.format.least

    @property
    def formats(self) -> list[Format]:
        """Those that its port may have."""
        return [self.format, self.wide] if self.wide else [self.format]

    def validate(self) -> None:
        """Raise a `UserError` if one of its numbers is not finite."""
        for format in self.formats:
            require(math.isfinite((1 << format.width) * format.step), f"the range of {self.column!r} is not finite")
        require(math.isfinite(self.fill), f"the fill value of {self.column!r} is not finite")
        if self.gap_code:
            is_code = self.fill % self.format.step == 0 and self.format.least < self.lowest <= self.format.most
            require(is_code and not self.wide, f"the code for a missing {self.column!r} does not suit its port")

    def values(self, cells: pd.Series) -> np.ndarray:
        """A table's column of numbers as float64, with its gaps filled unless they have a code of their own."""
        numbers = cells.to_numpy(np.float64)
        return numbers if self.gap_code else self._filled(numbers)

    def rounded(self, values: np.ndarray) -> np.ndarray:
        """`values` as they are compared."""
        with np.errstate(over="ignore"):
            return values.astype(np.float32, copy=False) if self.float32 else values

    def _filled(self, numbers: np.ndarray) -> np.ndarray:
        gaps = np.isnan(numbers)
        return np.where(gaps, self.fill, numbers) if gaps.any() else numbers

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The codes that the port carries for `values`. A gap gets that of `fill`."""
        readings = np.asarray(self.rounded(np.asarray(values)), np.float64)
        numbers = self._filled(np.maximum(readings, self.lowest * self.format.step))
        return np.floor_divide(self.format.saturate(numbers), self.format.step).astype(np.int64)

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """The least values that have these `codes`."""
        values = codes * self.format.step
        return np.where(codes < self.lowest, np.nan, values) if self.gap_code else values


class CategoryInput(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind", tag="category"
):
    """The port carries the index in `categories`. Every other code means other or missing."""

    column: str
    categories: tuple[str, ...]
    private: bool = False  # a build folder then names only the categories that a synapse lists

    @property
    def format(self) -> Format:
        """The fewest bits that leave a code for other or missing."""
        return Format(max(1, len(self.categories).bit_length()), False, 1.0)

    def validate(self) -> None:
        """Raise a `UserError` if a category comes twice."""
        require_distinct(f"in {self.column!r}, category", self.categories)

    def values(self, cells: pd.Series) -> np.ndarray:
        """A table's column of categories as indices into `categories`. The next index means other or missing."""
        codes = cells.cat.set_categories(self.categories).cat.codes.to_numpy(np.int64)
        return np.where(codes < 0, len(self.categories), codes)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The codes that the port carries for `values`."""
        return values

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """The least values that have these `codes`."""
        return codes


Input = NumberInput | CategoryInput
