"""Fences: tests beyond each end of a column's normal range, which fire a detector whatever its vote says."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from msgspec.structs import replace

from dnm2hw.data.table import Table
from dnm2hw.model import AtLeast, Below, CategoryInput, Detector, Fence, Format, Input, Model, NotIn, NumberInput
from dnm2hw.model.front_end import Level, Peak, Span, Trace, formats_of
from dnm2hw.model.front_end_wording import named
from dnm2hw.model.inputs import MAX_WIDTH
from dnm2hw.sample.columns import NumberColumn, describe
from dnm2hw.settings import Settings

_NEAREST, _FARTHEST = 0.25, 1.5  # how many times the normal range a fence lies beyond it
_STRETCHES = (1, 4, 16, 256, 65536)  # of those, for columns whose tails are so long that normal rows pass a fence
_FENCED_CATEGORIES = 32  # a fence lists them all


def limits_of(column: NumberColumn, stretch: float = 1) -> tuple[float, float]:
    """Round numbers below and above all of its values, since they take few bits. NaN where floats have none."""
    least, most = map(float, column.distinct[[0, -1]])
    span = stretch * (most - least or (1.0 if column.whole else abs(most) / 16))
    with np.errstate(all="ignore"):
        low, high = column.roundest(
            np.array([least - _FARTHEST * span, most + _NEAREST * span]),
            np.array([least - _NEAREST * span, most + _FARTHEST * span]),
        )
    return 0.0 if least == 0 and stretch == 1 else float(low), float(high)


@dataclass(frozen=True)
class Fencing:
    """Fences for the columns that a body reads, from the `normal` rows. The ports of `fixed` columns cannot grow."""

    normal: Table
    fixed: Set[str]
    _columns: dict[str, NumberColumn] = field(default_factory=dict)

    def around(self, model: Model, held: Table, most: int) -> Model:
        """A detector with the nearest fences that `most` of the `held` rows pass, or fewer."""
        for stretch in _STRETCHES:
            fenced = self._around_channels(model, stretch) if model.window else self._around_columns(model, stretch)
            signals = fenced.signals(fenced.values(held.features), len(held))
            if np.count_nonzero(fenced.head.fenced(signals)) <= most:
                break
        return fenced

    def _around_columns(self, model: Model, stretch: float) -> Model:
        fences: list[Fence] = []
        ports: list[Input] = []
        for port in model.inputs:
            is_read = port.column in model.soma.columns
            if isinstance(port, CategoryInput):
                fences += self._unseen(port) if is_read and stretch == 1 else []
            elif is_read:
                column = self._column(port.column)
                low, high = limits_of(column, stretch)
                port = replace(port, fill=column.fill)  # the median of the normal rows, without the invented ones
                if port.column not in self.fixed:
                    wide = port.wide and _widened(port.wide, low, high, whole_bytes=True)
                    port = replace(port, format=_widened(port.format, low, high), wide=wide)
                fences += _within(port, column, low, high)
            ports.append(port)
        return _with_fences(replace(model, inputs=tuple(ports)), fences)

    def _around_channels(self, model: Model, stretch: float) -> Model:
        """Each fence tests a feature of its own: the lowest or the highest sample of a window."""
        assert model.front_end
        front_end, formats = model.front_end, formats_of(model.inputs)
        features, fences = {feature.name: feature for feature in front_end.features}, []
        for port in model.inputs:
            if port.column not in front_end.channels or not isinstance(port, NumberInput):
                continue
            column, samples = self._column(port.column), Trace(Level.whole(port.column, port.format))
            for fence in _within(port, column, *limits_of(column, stretch)):
                peak = Peak(span=Span(0, front_end.window), trace=samples, lowest=isinstance(fence, Below))
                name = named([peak], formats, front_end.window)[0].name
                while name in features:
                    name += "'"
                features[name] = replace(peak, name=name)
                fences.append(replace(fence, column=name))
        return _with_fences(replace(model, front_end=replace(front_end, features=tuple(features.values()))), fences)

    def _column(self, name: str) -> NumberColumn:
        """Of a channel, only the ends of each window."""
        if name not in self._columns:
            values, windows = self.normal.features[name], self.normal.windows
            if windows:
                samples = windows.samples[:, windows.channels.index(name)]
                values = np.concatenate([samples.min(axis=1), samples.max(axis=1)])
            [column] = describe(pd.DataFrame({name: values}, dtype=float), Settings())
            assert isinstance(column, NumberColumn)
            self._columns[name] = column
        return self._columns[name]

    def _unseen(self, port: CategoryInput) -> list[Fence]:
        """A new category is far out only if none was rare. The port cannot tell it from a gap."""
        counts = self.normal.features[port.column].value_counts(dropna=False)
        seen = counts[counts > 0]
        if seen.index.hasnans or seen.min() < 2 or len(seen) > _FENCED_CATEGORIES:
            return []
        return [NotIn(port.column, tuple(name for name in port.categories if name in seen.index))]


def _with_fences(model: Model, fences: Sequence[Fence]) -> Model:
    assert isinstance(model.task, Detector)
    return replace(model, task=replace(model.task, fences=tuple(fences)))


def _widened(format: Format, low: float, high: float, *, whole_bytes: bool = False) -> Format:
    """With a code below `low` and one for `high`, unless that takes too many bits."""
    if not (math.isfinite(low) and math.isfinite(high)):
        return format
    step = min([format.step, *(_grid(limit) for limit in (low, high) if limit)])
    finer = round(math.log2(format.step) - math.log2(step))
    least = min(format.least << finer, int(low / step) - 1)
    most = max(format.most << finer, int(high / step))
    width = max(~least, most, 0).bit_length() + (least < 0)
    width = -(-width // 8) * 8 if whole_bytes else width
    return Format(width, least < 0, step) if width <= MAX_WIDTH and math.isfinite(2.0**width * step) else format


def _grid(number: float) -> float:
    """The largest power of two of which it is a multiple."""
    numerator, denominator = number.as_integer_ratio()
    return (numerator & -numerator) / denominator


def _within(port: NumberInput, column: NumberColumn, low: float, high: float) -> list[Fence]:
    """The fences that the port can carry. One that lies beyond it moves to its last code, unless that is normal."""
    step = max(format.step for format in port.formats)
    lowest = math.floor(max(format.least * format.step for format in port.formats) / step) + 1
    highest = math.floor(min(format.most * format.step for format in port.formats) / step)
    with np.errstate(over="ignore"):
        below = float(np.fmax(np.floor(np.float64(low) / step), lowest)) * step
        above = float(np.fmin(np.ceil(np.float64(high) / step), highest)) * step
    fences: list[Fence] = []
    if below <= min(column.distinct[0], highest * step):
        fences.append(Below(port.column, below))
    if above > column.distinct[-1] and above >= lowest * step:
        fences.append(AtLeast(port.column, above))
    return fences
