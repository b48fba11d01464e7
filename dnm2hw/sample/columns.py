"""What the training rows say of each column: where its thresholds may lie, and the port that it needs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec.structs import replace

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import Body, CategoryInput, Format, Input, Model, NumberInput
from dnm2hw.model.inputs import MAX_WIDTH
from dnm2hw.model.synapse import AtLeast, Below
from dnm2hw.progress import log
from dnm2hw.settings import Settings
from dnm2hw.text import is_withheld, listed

_LARGEST = 2.0**1021  # of a port's range, which must be finite
_HEADROOM = 4  # a wide port holds this many times the largest magnitude seen
_FINE_BITS = 8  # a wide port has at least 2^8 steps across the middle half of a real-valued column
_REAL_WIDTH = 16  # the least for such a column


@dataclass(frozen=True)
class NumberColumn:
    """What training knows of a column of numbers, and the ports that it can have."""

    name: str
    distinct: np.ndarray  # the training values in order, gaps filled, saturated to a port that is fixed
    counts: np.ndarray  # of the rows that have each
    fill: float
    declared: Format | None
    kept: NumberInput | None = None  # an earlier model's input, whose wide format stays

    @cached_property
    def whole(self) -> bool:
        """Whether every value is a whole number that a float64 holds exactly."""
        return bool((self.distinct == np.floor(self.distinct)).all() and np.abs(self.distinct).max() < 2.0**52)

    @cached_property
    def finest(self) -> float:
        """Every threshold is a multiple of this."""
        if self.declared:
            return self.declared.step
        if self.kept and self.kept.wide:
            return self.kept.wide.step
        if self.whole:
            return 1.0
        sizes = np.abs(self.distinct[self.distinct != 0])
        typical, largest = np.frexp(np.quantile(sizes, [0.75, 1], method="lower"))[1]
        # Fine enough for any measurement, too coarse for rounding noise, and in reach of all but a wild outlier.
        return math.ldexp(1, max(-1000, int(np.clip(largest - MAX_WIDTH + 1, typical - 44, typical - 32))))

    def values(self, cells: pd.Series) -> np.ndarray:
        """As `distinct` has them."""
        numbers, (least, most) = cells.to_numpy(np.float64), self.distinct[[0, -1]]
        if ((numbers >= least) & (numbers <= most)).all():
            return numbers  # no copy of a large table
        return np.clip(np.nan_to_num(numbers, nan=self.fill), least, most)

    def nearest(self, numbers: np.ndarray) -> np.ndarray:
        """The values that the column could really hold, nearest to these."""
        if len(self.distinct) == 2:
            return self.distinct[(numbers > (self.distinct / 2).sum()).astype(np.intp)]
        return np.clip(np.rint(numbers) if self.whole else numbers, self.distinct[0], self.distinct[-1])

    def roundest(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The threshold in each (low, high] that takes the fewest comparator bits, or NaN where there is none."""
        reach = min(2.0 ** (MAX_WIDTH - 1) - 1, _LARGEST / self.finest)
        with np.errstate(over="ignore"):
            below, top = (np.floor(np.clip(end / self.finest, -reach, reach)).astype(np.int64) for end in (low, high))
        # Keep the bits that both ends share, and the first one in which they differ.
        shift = np.maximum(0, np.frexp((below ^ top).astype(float))[1] - 1)
        code = np.where((below < 0) & (top >= 0), 0, top >> shift << shift)
        return np.where(below < top, code * self.finest, np.nan)

    def between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """As `roundest`, but in the middle half of each gap where it can, to keep a margin from both neighbours."""
        quarter = high / 4 - low / 4
        middle = self.roundest(low + quarter, high - quarter)
        return np.where(np.isnan(middle), self.roundest(low, high), middle)

    def input(self, thresholds: Sequence[float]) -> NumberInput:
        """The model's input for a circuit that compares this column with `thresholds`."""
        if self.declared:
            wide = self.kept.wide if self.kept else None
            return NumberInput(self.name, self.declared, self.fill, None if wide == self.declared else wide)
        if self.kept:
            old = self.kept.format
            serves = all(
                threshold % old.step == 0 and old.least < threshold / old.step <= old.most for threshold in thresholds
            )
            return NumberInput(self.name, old if serves else self.format(thresholds), self.fill, self.kept.wide)
        return NumberInput(self.name, self.format(thresholds), self.fill, self.wide(thresholds))

    def wide(self, thresholds: Sequence[float]) -> Format:
        """A signed port of whole bytes, with room for larger readings and, unless they are whole, for finer ones."""
        largest = float(np.abs(self.distinct[[0, -1]]).max())
        if self.whole:
            return Format(_in_bytes(int(_HEADROOM * largest).bit_length() + 1), True, 1.0)
        # The port ends one step short of 2^top, and the margin makes up for that.
        top = math.frexp(min(_HEADROOM * largest * (1 + 2.0 ** (2 - _REAL_WIDTH)), _LARGEST))[1]
        low, high = np.quantile(self.distinct / 2, [0.25, 0.75])
        fine = math.frexp(high - low or largest)[1] - _FINE_BITS
        needed = math.frexp(self.format(thresholds).step)[1] - 1 if any(thresholds) else top
        width = _in_bytes(max(_REAL_WIDTH, top - min(fine, needed) + 1))
        # Spare bits go below the point, where no comparator reads them.
        return Format(width, True, math.ldexp(1, max(-1000, min(top - width + 1, needed))))

    def format(self, thresholds: Sequence[float]) -> Format:
        """The narrowest port that spans the training range on the grid of `thresholds`."""
        codes = [round(threshold / self.finest) for threshold in thresholds if threshold]
        step = (
            1.0 if self.whole and self.finest == 1 or not codes else min(code & -code for code in codes) * self.finest
        )
        reach = min(step * (2.0 ** (MAX_WIDTH - 1) - 1), _LARGEST)  # a wild outlier saturates
        least, most = (int(min(max(end, -reach), reach) // step) for end in self.distinct[[0, -1]])
        if least >= 0:
            return Format(max(1, most.bit_length()), False, step)
        return Format(max(~least, most, 0).bit_length() + 1, True, step)


Column = NumberColumn | CategoryInput


def parse_formats(texts: Mapping[str, str], table: Table) -> dict[str, Format]:
    """By feature, the formats that a user declares by name or position. `*` is every other column of numbers."""
    formats = {}
    if "*" in texts:
        numeric = (str(name) for name, kind in table.features.dtypes.items() if kind != "category")
        formats = dict.fromkeys(numeric, Format.parse(texts["*"]))
    return formats | {table.feature(str(name)): Format.parse(text) for name, text in texts.items() if name != "*"}


def describe(features: pd.DataFrame, settings: Settings) -> list[Column]:
    """One entry for each column that the circuit may use."""
    for name in settings.formats:
        if name not in features or features[name].dtype == "category":
            raise UserError(f"a format is declared for {name!r}, which is no numeric feature")
    if settings.ports_like:
        return _kept(features, settings.ports_like, settings)
    return [
        _categories(cells) if cells.dtype == "category" else _numbers(cells, settings.formats.get(str(name)))
        for name, cells in features.items()
    ]


def inputs_for(body: Body, columns: Iterable[Column], *, keep_unused: bool) -> tuple[Input, ...]:
    """The ports of a circuit, in the table's order."""
    thresholds: dict[str, list[float]] = {}
    for synapse in body.synapses:
        if isinstance(synapse, AtLeast | Below):
            thresholds.setdefault(synapse.column, []).append(synapse.threshold)

    def port(column: Column) -> Input:
        if not isinstance(column, NumberColumn):
            return column
        if format := body.formats.get(column.name):
            return replace(column.input([format.step]), format=format)
        return column.input(thresholds.get(column.name, []))

    read = body.columns
    return tuple(port(column) for column in columns if keep_unused or name_of(column) in read)


def name_of(column: Column) -> str:
    """The column's name in the table."""
    return column.name if isinstance(column, NumberColumn) else column.column


def _categories(cells: pd.Series) -> CategoryInput:
    return CategoryInput(str(cells.name), tuple(sorted(cells.dropna().unique())), private=True)


def _in_bytes(bits: int) -> int:
    return min(MAX_WIDTH, -(-bits // 8) * 8)


def _numbers(cells: pd.Series, declared: Format | None, kept: NumberInput | None = None) -> NumberColumn:
    numbers = cells.to_numpy(np.float64)
    finite = np.sort(numbers[np.isfinite(numbers)])
    if not len(finite):
        finite = np.zeros(1)
    fill = float(finite[(len(finite) - 1) // 2])  # the lower median is a value that the column really takes
    numbers = np.nan_to_num(numbers, nan=fill, neginf=finite[0], posinf=finite[-1])
    for port in filter(None, (declared, kept.wide if kept else None)):
        if beyond := port.count_beyond(numbers):
            log.warning("%d values of %r lie beyond its port's range, and saturate", beyond, cells.name)
        numbers = port.saturate(numbers)
    distinct, counts = np.unique(numbers + 0.0, return_counts=True)  # the sum turns -0.0 into 0.0
    return NumberColumn(str(cells.name), distinct, counts, fill, declared, kept)


def _kept(features: pd.DataFrame, model: Model, settings: Settings) -> list[Column]:
    """The columns that `model` has ports for."""
    if model.window:
        raise UserError(f"the ports to keep are those of a model of signals; give --window {model.window} too")
    columns = [_like(features, port, model, settings) for port in model.inputs]
    ported = {port.column for port in model.inputs}
    if others := [str(name) for name in features if name not in ported]:
        log.warning("The model whose ports are kept has none for %s, so training leaves them out", listed(others))
    if model.budgeted and any(isinstance(column, NumberColumn) and not column.declared for column in columns):
        log.warning("The wide ports are kept. To keep the narrow ones of that model's comb module, give --max-luts too")
    return columns


def _like(features: pd.DataFrame, port: Input, model: Model, settings: Settings) -> Column:
    if port.column not in features:
        raise UserError(f"the ports to keep include {port.column!r}, which is no feature of this table")
    if isinstance(port, CategoryInput) != (features[port.column].dtype == "category"):
        raise UserError(f"{port.column!r} holds numbers in one of the two tables and categories in the other")
    if isinstance(port, CategoryInput):
        _warn_of_uncoded(features[port.column], port)
        return port
    if port.gap_code:
        raise UserError(f"the port of {port.column!r} has a code for missing, which a trained circuit cannot keep")
    if settings.formats.get(port.column, port.format) not in (port.format, port.wide):
        raise UserError(f"the format that is declared for {port.column!r} is not that of the port to keep")
    if port.wide and settings.max_luts is None:
        return _numbers(features[port.column], None, port)
    # A budget is counted on the comb module, so the ports of the earlier comb module are the ones to fix.
    return _numbers(features[port.column], port.format if model.budgeted else port.wide or port.format, port)


def _warn_of_uncoded(cells: pd.Series, port: CategoryInput) -> None:
    if uncoded := sorted(set(cells.dropna().unique()) - set(port.categories)):
        is_handed_over = any(map(is_withheld, port.categories))
        log.warning(
            "The kept port of %r has no code for %s, so training cannot tell such rows from each other or from gaps%s",
            port.column,
            listed(uncoded),
            ". A build folder's model withholds names; give the whole model instead" if is_handed_over else "",
        )
