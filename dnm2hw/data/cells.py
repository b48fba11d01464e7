"""What a cell means. Training and prediction both read cells through here, so that they cannot disagree."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dnm2hw.errors import UserError

GAPS = frozenset({"", "?"})
WRITTEN_FOR_GAPS = frozenset(
    {"na", "n/a", "#n/a", "<na>", "n.a.", "nan", "null", "\\n"}
)  # by R, Excel, SQL and the like
GAPS_AMONG_NUMBERS = WRITTEN_FOR_GAPS | {"none", "nil", "."}
EXACT_INTEGERS = 2**53  # a float64 holds every integer up to here
BASES = {"hex": 16, "bin": 2, "oct": 8, "dec": 10}

_PLAIN = r"[+-]?(?:[0-9]+{mark}?[0-9]*|{mark}[0-9]+)(?:[eE][+-]?[0-9]+)?"
_GROUPED = r"[+-]?[1-9][0-9]{{0,2}}(?:[ '’{group}][0-9]{{3}})+(?:{mark}[0-9]*)?"
_RADIX_MARKS = re.compile(r"(?i)^\d*'[hb]|(?<=\w)h$|(?<=\w\w) +(?=\w\w)")
_SIGNS = str.maketrans({"−": "-", "∞": "inf"} | dict.fromkeys("$€£¥₹"))


def tidy(value: object) -> str:
    """The text of a cell or a name, free of differences that nobody can see."""
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    text = "" if value is None else str(value)
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\0").strip()


def fold(text: str) -> str:
    """Spellings that fold alike stand for each other: Red and RED, or 1, 1.0 and True."""
    folded = re.sub(r"(?<=\d)\.0+$", "", unicodedata.normalize("NFKC", text).strip().casefold())
    return {"false": "0", "true": "1"}.get(folded, folded)


def find(wanted: Iterable[str], among: Sequence[str]) -> list[int]:
    """Where each is: spelled the same or, if that is unambiguous, folded alike. -1 if it is nowhere."""
    exact = {text: place for place, text in enumerate(among)}
    folded: dict[str, int] = {}
    for place, key in enumerate(map(fold, among)):
        folded[key] = -1 if key in folded else place
    return [exact[text] if text in exact else folded.get(fold(text), -1) for text in wanted]


@dataclass(frozen=True)
class Notation:
    """How one table, or one of its columns, spells its numbers and its gaps."""

    decimal: str | None = None  # None reads a point, but then takes no other mark to group thousands
    missing: tuple[str, ...] = ()
    radix: str = "dec"
    unit: str = "{}"  # the text that may stand round a number

    @cached_property
    def _plain(self) -> re.Pattern[str]:
        return re.compile(_PLAIN.format(mark=re.escape(self.decimal or ".")))

    @cached_property
    def _grouped(self) -> re.Pattern[str]:
        group = {".": ",", ",": ".", None: ""}[self.decimal]
        return re.compile(_GROUPED.format(mark=re.escape(self.decimal or "."), group=group))

    def is_gap(self, text: str) -> bool:
        """Whether `text` is a gap in a column of any kind."""
        return text in GAPS or text in self.missing

    def number(self, text: str) -> float | None:
        """NaN for a gap, and None for a word."""
        if self.is_gap(text) or text.casefold() in GAPS_AMONG_NUMBERS:
            return math.nan
        if self.unit != "{}":
            before, _, after = self.unit.rpartition("{}")
            text = text.removeprefix(before).removesuffix(after.strip())
        if self.radix != "dec":
            return _in_base(text, BASES[self.radix])
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip()
        if re.fullmatch(r"[+-]?inf(inity)?", text, re.IGNORECASE | re.ASCII):
            return float(text)
        if re.fullmatch(r"[+-]?0[xX][0-9a-fA-F]{1,13}", text):
            return float(int(text, 16))
        digits = text.removesuffix("%").rstrip()
        if self._grouped.fullmatch(digits):
            digits = re.sub(f"[^0-9+{self.decimal or '.'}-]", "", digits)
        if not self._plain.fullmatch(digits):
            return None
        digits = digits.replace(",", ".")
        if text.endswith("%"):
            return None if "e" in digits.lower() else float(digits + "e-2")
        return _not_above(int(digits)) if re.fullmatch(r"[+-]?\d{16,300}", digits) else float(digits)

    def numbers(self, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The cells as float64 with NaN for gaps and words, and the positions of the words."""
        numbers = self._plain_numbers(cells)
        words = unusual = np.flatnonzero(~(np.abs(numbers) < EXACT_INTEGERS))
        if len(unusual):
            texts = self.texts(cells.take(unusual))
            notation = replace(self, radix="dec") if _is_numeric(cells) else self  # only text has a radix
            read = [*map(notation.number, texts.categories), math.nan]
            numbers = numbers.copy()
            numbers[unusual] = np.array(read, float)[texts.codes]
            words = unusual[np.array([number is None for number in read])[texts.codes]]
        if self.missing:  # such as -999, which a file may also spell -999.0 or hold as a number
            codes = np.array([*map(Notation(self.decimal).number, self.missing)], float)
            numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        return numbers, words

    def _plain_numbers(self, cells: pa.Array) -> np.ndarray:
        """Arrow reads at speed what is plainly a number, rounding just as Python does. The rest is left as NaN."""
        if _is_numeric(cells):
            return np.asarray(cells.to_numpy(zero_copy_only=False), np.float64)
        if cells.type not in (pa.string(), pa.large_string()) or self.radix != "dec":
            return np.full(len(cells), np.nan)
        if self.decimal != ",":
            with suppress(pa.ArrowInvalid):
                return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
        cells = pc.utf8_trim_whitespace(cells)
        plain = pc.match_substring_regex(cells, f"^{self._plain.pattern}$")
        pointed = pc.replace_substring(pc.if_else(plain, cells, None), ",", ".")
        return pointed.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def texts(self, cells: pa.Array) -> pd.Categorical:
        """The cells as categories, in order of appearance."""
        try:
            coded = cells.dictionary_encode()
        except pa.ArrowNotImplementedError:
            raise UserError(f"a table's cells hold numbers or text, not {cells.type}") from None
        spelled = [None if self.is_gap(text) else text for text in map(tidy, coded.dictionary.to_pylist())]
        codes, names = pd.factorize(np.array([*spelled, None], object))
        indices = coded.indices.cast(pa.int64()).fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(codes[indices], pd.Index(names, dtype=object))


def _is_numeric(cells: pa.Array) -> bool:
    return pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)


def bare_digits(word: str) -> str:
    """Less the spaces between groups of digits and the mark of a radix, as in 1Fh or 8'h1f."""
    return _RADIX_MARKS.sub("", word)


def _in_base(text: str, base: int) -> float | None:
    digits = bare_digits(text).replace(" ", "")
    try:
        return _not_above(int(digits.rstrip("bB") if base == 2 else digits, base))
    except ValueError, OverflowError:
        return None


def _not_above(integer: int) -> float:
    """Rounding down, unlike rounding to the nearest, never carries an integer across a threshold."""
    nearest = float(integer)
    return nearest if nearest <= integer else math.nextafter(nearest, -math.inf)


def cells_of(column: pd.Series) -> pa.Array:
    """A column of a data frame, in the form in which files give theirs."""
    if column.dtype == "category":
        codes, names = column.cat.codes.to_numpy(), pa.array(map(tidy, column.cat.categories), pa.string())
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), names)
    try:
        cells = pa.array(column)
    except pa.ArrowException, OverflowError:  # values of several types
        cells = pa.array(column.astype(object).map(tidy, na_action="ignore"), pa.string())
    return without_views(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def without_views(cells: pa.Array) -> pa.Array:
    """Few of Arrow's functions take its view types, in which Polars and others keep text."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    if pa.types.is_dictionary(cells.type) and cells.type.value_type in plain:
        return pa.DictionaryArray.from_arrays(cells.indices, without_views(cells.dictionary))
    return cells.cast(plain[cells.type]) if cells.type in plain else cells
