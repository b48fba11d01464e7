"""A detector's windows to learn from: normal ones, and copies with the faults that signals commonly have."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dnm2hw.data.table import Table

_FEWEST_COPIES, _MOST_COPIES = 1500, 6000  # of windows, in all
_MOST_CELLS = 30_000_000

Fault = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]  # of a window, its channels' spread


def with_unusual_windows(normal: Table, rng: np.random.Generator) -> Table:
    """A table of both classes. A faulty window shares the group of the one that it came from."""
    assert normal.windows
    samples = normal.windows.samples
    count = min(int(np.clip(len(normal), _FEWEST_COPIES, _MOST_COPIES)), 8 * len(normal))
    origins = np.sort(np.resize(rng.permutation(len(normal)), min(count, max(100, _MOST_CELLS // samples[0].size))))
    table = normal.take(np.concatenate([np.arange(len(normal)), origins]))
    assert table.windows
    spread = samples[origins[:: 1 + len(origins) // 500]].std(axis=(0, 2), dtype=float)[:, None]
    spread[spread == 0] = 1
    kind = np.iinfo(samples.dtype) if samples.dtype.kind in "iu" else None
    is_whole = bool(np.all(samples[origins] % 1 == 0))
    for row in range(len(normal), len(table)):
        faulty = _faulty(table.windows.samples[row].astype(float), spread, rng)
        faulty = np.rint(faulty) if is_whole else faulty
        table.windows.samples[row] = faulty.clip(kind.min, kind.max) if kind else faulty
    labels = (np.arange(len(table)) >= len(normal)).astype(np.intp)
    table = replace(table, labels=labels, features=table.features.reset_index(drop=True))
    return table.with_windows(table.windows)


def _faulty(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One fault, in at least one channel."""
    touched = rng.random(len(window)) < rng.random()
    touched[rng.integers(len(window))] = True
    fault = _FAULTS[rng.integers(len(_FAULTS))]
    return np.where(touched[:, None], fault(window, spread, rng), window)


def _between(least: float, most: float, rng: np.random.Generator) -> float:
    """Evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def _gain(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    mean = window.mean(axis=1, keepdims=True)
    return mean + (window - mean) * _between(1.3, 5, rng) ** rng.choice([-1.0, 1.0])


def _offset(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return window + spread * _between(0.5, 4, rng) * rng.choice([-1, 1], spread.shape)


def _noise(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return window + spread * _between(0.3, 2, rng) * rng.standard_normal(window.shape)


def _tone(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = window.shape[1]
    turns = np.arange(length) * _between(min(0.5, 1 / length), 0.5, rng) + rng.random()
    return window + spread * _between(0.5, 3, rng) * np.sin(2 * np.pi * turns)


def _knock(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = window.shape[1]
    distances = (np.arange(length) - rng.integers(length)) / _between(0.5, max(0.5, length / 8), rng)
    return window + spread * _between(2, 8, rng) * rng.choice([-1, 1]) * np.exp(-np.square(distances))


def _speed(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Faster or slower, about the window's middle."""
    length = window.shape[1]
    padded = np.pad(window, ((0, 0), (length, length)), mode="reflect")
    times = (np.arange(length) - length / 2) * _between(1.3, 2.9, rng) ** rng.choice([-1.0, 1.0]) + 1.5 * length
    return np.array([np.interp(times, np.arange(3 * length), channel) for channel in padded])


def _stuck(window: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From some sample in the first half on."""
    times = np.arange(window.shape[1])
    return window[:, np.minimum(times, rng.integers(1 + len(times) // 2))]


_FAULTS: tuple[Fault, ...] = _gain, _gain, _offset, _noise, _tone, _knock, _speed, _stuck
