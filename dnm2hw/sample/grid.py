"""The thresholds that a search may choose from."""

import numpy as np

from dnm2hw.sample.columns import NumberColumn

_EVEN_SHARE = 0.3  # of the edges, spread evenly over the range, so that a rare class in a tail gets some


def thresholds(column: NumberColumn, most: int = 255) -> np.ndarray:
    """At most `most` round thresholds, in order: one in every gap if they fit, else one in each quantile bin."""
    values = column.distinct
    if len(values) - 1 <= most:
        edges = column.between(values[:-1], values[1:])
    else:
        # A value that many rows share needs one edge, not many.
        rows = np.cumsum(np.minimum(column.counts, column.counts.sum() / most))
        span = values / 2 - values[0] / 2  # halved, so that the difference cannot overflow
        position = (1 - _EVEN_SHARE) * (rows - rows[0]) / (rows[-1] - rows[0]) + _EVEN_SHARE * span / span[-1]
        ends = values[np.unique(np.searchsorted(position, np.linspace(0, 1, most + 1)).clip(max=len(values) - 1))]
        edges = _with_margin(column, column.roundest(ends[:-1], ends[1:]), np.diff(ends))
    return np.unique(edges[~np.isnan(edges)])


def _with_margin(column: NumberColumn, edges: np.ndarray, bin_widths: np.ndarray) -> np.ndarray:
    """Where a bin is mostly one empty gap, its edge keeps clear of both sides."""
    above = np.searchsorted(column.distinct, edges).clip(1, len(column.distinct) - 1)
    low, high = column.distinct[above - 1], column.distinct[above]
    return np.where(high - low > 0.75 * bin_widths, column.between(low, high), edges)
