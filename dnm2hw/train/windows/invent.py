"""New windows that could have been recorded: each is a real one, moved towards or away from another of its class.

How far a window may be scaled or offset thus follows from how far those of its class differ, so classes that differ
in nothing but amplitude stay apart.
"""

import numpy as np

_BOLDNESS = 0.4  # the spread of the share of the way to the other window's offset and amplitude
_MOST_GAIN = 1.5
_MOST_SHIFT = 0.02  # of the window's length, so that aligned windows stay so
_SPLICED = 0.3  # the share of windows that end with a piece of the other


def partners_of(labels: np.ndarray, parts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, a random one of the same class and the same part of the rows, so that no two parts mix."""
    partners = np.empty(len(labels), np.intp)
    partners[np.lexsort((labels, parts))] = np.lexsort((rng.random(len(labels)), labels, parts))
    return partners


def invent(originals: np.ndarray, partners: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """float32, a new window for each of the `originals`. All go by window, channel and sample."""
    count, _, length = originals.shape
    windows, others = originals.astype(np.float32), partners.astype(np.float32)
    (mean, spread), (other_mean, other_spread) = (
        (part.mean(axis=2, keepdims=True), part.std(axis=2, keepdims=True) + 1) for part in (windows, others)
    )
    offset_share, gain_share = _BOLDNESS * rng.standard_normal((2, count, 1, 1), np.float32)
    gain = ((other_spread / spread) ** gain_share).clip(1 / _MOST_GAIN, _MOST_GAIN)
    cuts = np.where(rng.random(count) < _SPLICED, rng.integers(length * 2 // 3, length + 1, count), length)
    others += mean - other_mean
    np.copyto(windows, others, where=np.arange(length) >= cuts[:, None, None])
    windows -= mean
    windows *= gain
    windows += mean + offset_share * (other_mean - mean)
    reach = int(_MOST_SHIFT * length)
    padded = np.pad(windows, ((0, 0), (0, 0), (reach, reach)), mode="reflect")
    shifted = np.lib.stride_tricks.sliding_window_view(padded, length, axis=2)
    return np.rint(shifted[np.arange(count), :, rng.integers(0, 2 * reach + 1, count)])
