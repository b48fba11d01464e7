"""Rows as points, in units that suit a teacher whatever the data's own are."""

from collections.abc import Callable

import numpy as np

from dnm2hw.sample.columns import NumberColumn
from dnm2hw.sample.rows import Sample

_ONE_HOT = 32  # the commonest categories of a column


class Space:
    """A point has a float32 for each column: a standardised number, or a category's code."""

    def __init__(self, sample: Sample) -> None:
        self.columns = sample.columns
        self.numeric = np.array([isinstance(column, NumberColumn) for column in sample.columns])
        self.centres, self.units = np.zeros(len(self.columns)), np.ones(len(self.columns))
        self.common: dict[int, np.ndarray] = {}
        few = sample.at_most(20_000)
        for source, column in enumerate(self.columns):
            if isinstance(column, NumberColumn):
                self.centres[source], self.units[source] = column.fill, _spread(column)
            else:
                counts = np.bincount(few.values(source).astype(np.intp))
                seen = np.count_nonzero(counts)
                self.common[source] = np.argsort(-counts, kind="stable")[: min(_ONE_HOT, seen if seen > 2 else 1)]

    def points(self, values: Callable[[int], np.ndarray], rows: int) -> np.ndarray:
        """float32 (rows, columns), given the `values` of the column at each place."""
        points = np.empty((len(self.columns), rows), np.float32)
        for source, (centre, unit) in enumerate(zip(self.centres, self.units, strict=True)):
            with np.errstate(over="ignore"):
                points[source] = np.clip((values(source) - centre) / unit, -1e6, 1e6)
        return np.ascontiguousarray(points.T)

    def values(self, coordinates: np.ndarray, source: int) -> np.ndarray:
        """The values that a column could really hold, nearest to these coordinates."""
        column = self.columns[source]
        if not isinstance(column, NumberColumn):
            return coordinates
        with np.errstate(over="ignore"):
            numbers = coordinates.astype(np.float64) * self.units[source] + self.centres[source]
        return column.nearest(numbers)

    def features(self, points: np.ndarray) -> np.ndarray:
        """Long tails are drawn in, and categories become one-hot."""
        numbers = points.compress(self.numeric, axis=1)
        np.arcsinh(numbers, out=numbers)
        flags = [(points[:, [source]] == codes) * np.float32(1.5) for source, codes in self.common.items()]
        return np.hstack([numbers, *flags]) if flags else numbers


def _spread(column: NumberColumn) -> float:
    """A standard deviation that a wild outlier does not swell."""
    shares = np.cumsum(column.counts) / column.counts.sum()
    low, high = column.distinct[np.searchsorted(shares, [0.005, 0.995]).clip(max=len(shares) - 1)]
    reach = high / 2 - low / 2
    if reach == 0:
        return float(column.distinct[-1] / 2 - column.distinct[0] / 2) or 1.0
    scaled = (np.clip(column.distinct, low, high) / 2 - column.fill / 2) / reach
    variance = np.average((scaled - np.average(scaled, weights=column.counts)) ** 2, weights=column.counts)
    return float(reach * (2 * max(0.1, np.sqrt(variance))))
