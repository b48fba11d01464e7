"""A typical window of each class, for the report. It is a blend of several, since a report shows nobody's recording."""

import numpy as np

from dnm2hw.data.split_windows import timing
from dnm2hw.data.table import Table

_LEAST_BLENDED, _BLENDED = 5, 9
_MOST_POINTS = 256

Typical = dict[str, tuple[tuple[float, ...], ...]]  # by channel, class and point


def typical_windows(table: Table, features: Table) -> Typical:
    """From the windows whose `features` rank nearest to the middle of their class. A rare class has none.

    In a regression, the lowest, the middle and the highest third of the targets stand for the classes.
    """
    assert table.windows
    windows, (starts, length), blends = table.windows, timing(table), []
    thirds = np.array_split(features.labels.argsort(kind="stable"), 3)
    for rows in [np.flatnonzero(features.labels == label) for label in range(len(features.classes))] or thirds:
        ranks = features.features.iloc[rows].rank().to_numpy() - (len(rows) + 1) / 2
        nearest: list[int] = []
        for row in rows[np.square(ranks).sum(axis=1).argsort(kind="stable")]:
            # Windows that overlap would be rotated back into line, and their blend would be the recording.
            if len(nearest) < _BLENDED and all(abs(starts[row] - starts[other]) >= length for other in nearest):
                nearest.append(row)
        blends.append(_blend(windows.samples[nearest].astype(float)) if len(nearest) >= _LEAST_BLENDED else None)
    return {
        name: tuple(() if blend is None else _coarse(blend[place]) for blend in blends)
        for place, name in enumerate(windows.channels)
    }


def _blend(windows: np.ndarray) -> np.ndarray:
    """The mean, once each is rotated to match the one before. That flattens, so it gets their mean spread too."""
    spectra = np.fft.rfft(windows - windows.mean(axis=2, keepdims=True))
    # Matching them all to one would bring that one back, even out of noise.
    matches = np.fft.irfft((spectra[:-1] * spectra[1:].conj()).sum(axis=1), windows.shape[2])
    lags = np.cumsum([0, *matches.argmax(axis=1)])
    mean = np.mean([np.roll(window, lag, axis=1) for window, lag in zip(windows, lags, strict=True)], axis=0)
    return np.take_along_axis(np.sort(windows).mean(axis=0), mean.argsort().argsort(), axis=1)


def _coarse(samples: np.ndarray) -> tuple[float, ...]:
    """To three digits. Of a long window, the lowest and the highest sample of each piece, which draw its outline."""
    if len(samples) > _MOST_POINTS:
        samples = np.ravel([(piece.min(), piece.max()) for piece in np.array_split(samples, _MOST_POINTS // 2)])
    digits = 2 - int(np.floor(np.log10(np.ptp(samples) or 1)))
    return tuple(round(float(sample), digits) for sample in samples)
