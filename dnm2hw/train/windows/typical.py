"""A typical window of each class, for the report."""

import numpy as np

from dnm2hw.data.table import Table
from dnm2hw.data.windows import Windows

_MOST_POINTS = 256


def typical_windows(windows: Windows, features: Table, channels: list[str]) -> dict[str, tuple[tuple[float, ...], ...]]:
    """By channel and class, the window whose `features` rank nearest to the middle of its class's, coarsely."""
    picks = []
    for label in range(len(features.classes)):
        rows = np.flatnonzero(features.labels == label)
        ranks = features.features.iloc[rows].rank().to_numpy() - (len(rows) + 1) / 2
        picks.append(rows[np.square(ranks).sum(axis=1).argmin()] if len(rows) else None)
    return {
        name: tuple(() if row is None else _coarse(windows.samples[row, windows.channels.index(name)]) for row in picks)
        for name in channels
    }


def _coarse(samples: np.ndarray) -> tuple[float, ...]:
    """To three digits. Of a long window, the lowest and the highest sample of each piece, which draw its outline."""
    if len(samples) > _MOST_POINTS:
        samples = np.ravel([(piece.min(), piece.max()) for piece in np.array_split(samples, _MOST_POINTS // 2)])
    digits = 2 - int(np.floor(np.log10(float(samples.max()) - float(samples.min()) or 1)))
    return tuple(round(float(sample), digits) for sample in samples)
