"""New windows that could have been recorded: each is a real one, shifted, scaled and mixed with another of its class.

It moves towards or away from the other in offset and in amplitude. How far it strays thus follows from how far those
of its class differ. Nothing else of the other enters it, so it gives away no window that validation holds out.
"""

import numpy as np

_BOLDNESS = 0.4  # the spread of the share of the way to the other window
_GAIN_SPREAD = 0.3  # of a further gain on all channels, as a share of how far the two differ in amplitude
_MOST_GAIN = 1.5
_MOST_SHIFT = 0.02  # of the window's length, so that aligned windows stay so


def partners_of(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, a random one of the same class."""
    partners = np.empty(len(labels), np.intp)
    partners[np.argsort(labels, kind="stable")] = np.lexsort((rng.random(len(labels)), labels))
    return partners


def invent(originals: np.ndarray, partners: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A new window of whole numbers for each of the `originals`. All go by window, channel and sample."""
    count, _, length = originals.shape
    (mean, spread), (other_mean, other_spread) = (
        (part.mean(axis=2, keepdims=True), part.std(axis=2, keepdims=True) + 1) for part in (originals, partners)
    )
    offset_share, gain_share, further = rng.standard_normal((3, count, 1, 1))
    ratios = np.log(other_spread / spread)
    gain = np.exp(_BOLDNESS * gain_share * ratios + _GAIN_SPREAD * further * np.abs(ratios).mean(axis=1, keepdims=True))
    reach = int(_MOST_SHIFT * length)
    padded = np.pad(originals, ((0, 0), (0, 0), (reach, reach)), mode="reflect")
    shifted = np.lib.stride_tricks.sliding_window_view(padded, length, axis=2)
    windows = shifted[np.arange(count), :, rng.integers(0, 2 * reach + 1, count)] - mean
    windows *= gain.clip(1 / _MOST_GAIN, _MOST_GAIN)
    windows += mean + _BOLDNESS * offset_share * (other_mean - mean)
    return np.rint(windows, out=windows)
