"""What the training rows say of each column: where its thresholds may lie, and the port that it needs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dnm2hw.errors import UserError
from dnm2hw.model import CategoryInput, Format, Input, NumberInput, Soma
from dnm2hw.model.inputs import MAX_WIDTH
from dnm2hw.model.soma import synapses_of
from dnm2hw.model.synapse import AtLeast, Below
from dnm2hw.progress import log
from dnm2hw.train.settings import Settings

_LARGEST = 2.0**1021  # of a port's range, which must be finite


@dataclass(frozen=True)
class NumberColumn:
    name: str
    distinct: np.ndarray  # the training values in order, gaps filled, saturated to `declared`
    counts: np.ndarray  # of the rows that have each
    fill: float
    declared: Format | None

    @cached_property
    def whole(self) -> bool:
        return bool((self.distinct == np.floor(self.distinct)).all() and np.abs(self.distinct).max() < 2.0**52)

    @cached_property
    def finest(self) -> float:
        """Every threshold is a multiple of this."""
        if self.declared:
            return self.declared.step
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
        return NumberInput(self.name, self.declared or self.format(thresholds), self.fill)

    def format(self, thresholds: Sequence[float]) -> Format:
        """The narrowest port that spans the training range on the grid of `thresholds`."""
        codes = [round(threshold / self.finest) for threshold in thresholds if threshold]
        step = 1.0 if self.whole or not codes else min(code & -code for code in codes) * self.finest
        reach = min(step * (2.0 ** (MAX_WIDTH - 1) - 1), _LARGEST)  # a wild outlier saturates
        least, most = (int(min(max(end, -reach), reach) // step) for end in self.distinct[[0, -1]])
        if least >= 0:
            return Format(max(1, most.bit_length()), False, step)
        return Format(max(~least, most, 0).bit_length() + 1, True, step)


Column = NumberColumn | CategoryInput


def describe(features: pd.DataFrame, settings: Settings) -> list[Column]:
    """One entry for each column that the circuit may use."""
    for name in settings.formats:
        if name not in features or features[name].dtype == "category":
            raise UserError(f"a format is declared for {name!r}, which is no numeric feature")
    if settings.ports_like:
        return [_like(features, port) for port in settings.ports_like.inputs]
    return [
        _categories(cells) if cells.dtype == "category" else _numbers(cells, settings.formats.get(str(name)))
        for name, cells in features.items()
    ]


def inputs_for(soma: Soma, columns: Iterable[Column], *, keep_unused: bool) -> tuple[Input, ...]:
    """The ports of a circuit, in the table's order."""
    thresholds: dict[str, list[float]] = {}
    for synapse in synapses_of(soma):
        own = thresholds.setdefault(synapse.column, [])
        if isinstance(synapse, AtLeast | Below):
            own.append(synapse.threshold)
    return tuple(
        column.input(thresholds.get(column.name, [])) if isinstance(column, NumberColumn) else column
        for column in columns
        if keep_unused or name_of(column) in thresholds
    )


def name_of(column: Column) -> str:
    return column.name if isinstance(column, NumberColumn) else column.column


def _categories(cells: pd.Series) -> CategoryInput:
    return CategoryInput(str(cells.name), tuple(sorted(cells.dropna().unique())))


def _numbers(cells: pd.Series, declared: Format | None) -> NumberColumn:
    numbers = cells.to_numpy(np.float64)
    finite = np.sort(numbers[np.isfinite(numbers)])
    if not len(finite):
        finite = np.zeros(1)
    fill = float(finite[(len(finite) - 1) // 2])  # the lower median is a value that the column really takes
    numbers = np.nan_to_num(numbers, nan=fill, neginf=finite[0], posinf=finite[-1])
    if declared:
        beyond = (numbers < declared.least * declared.step) | (numbers >= (declared.most + 1) * declared.step)
        if beyond.any():
            log.warning("%d values of %r lie beyond its port's range, and saturate", beyond.sum(), cells.name)
        numbers = declared.saturate(numbers)
    distinct, counts = np.unique(numbers + 0.0, return_counts=True)  # the sum turns -0.0 into 0.0
    return NumberColumn(str(cells.name), distinct, counts, fill, declared)


def _like(features: pd.DataFrame, port: Input) -> Column:
    if port.column not in features:
        raise UserError(f"the ports to keep include {port.column!r}, which is no feature of this table")
    if isinstance(port, CategoryInput) != (features[port.column].dtype == "category"):
        raise UserError(f"{port.column!r} holds numbers in one of the two tables and categories in the other")
    return port if isinstance(port, CategoryInput) else _numbers(features[port.column], port.format)
