"""New windows that could have been recorded: each is a real one, shifted, scaled and mixed with another of its kind.

It moves towards or away from the other in offset and in amplitude. How far it strays thus follows from how far those
of its class differ. Where windows are aligned to an event, as heartbeats are, it also takes on some of the `trait` of
the other's group: the way in which that group's mean shape differs from the class's. A few people then stand for many.
"""

import numpy as np

_BOLDNESS = 0.4  # the spread of the share of the way to the other window
_GAIN_SPREAD = 0.3  # of a further gain on all channels, as a share of how far the two differ in amplitude
_MOST_GAIN = 1.5
_MOST_SHIFT = 0.02  # of the window's length, so that aligned windows stay so
_AVERAGED = 16, 256  # windows in a group's mean shape. With fewer, it would be mostly their noise
_LEAST_GROUPS = 4  # of a class, for their shapes not to agree by chance
_ALIGNED = 0.5, 0.7  # the correlation of the groups' shapes, between which windows come to count as aligned


class Inventor:
    """Invents from the `codes` of real windows, by window, channel and sample. Those of one of the `kinds` may mix."""

    def __init__(self, codes: np.ndarray, kinds: np.ndarray, groups: np.ndarray) -> None:
        self.codes = codes
        self.kinds = kinds
        self.traits, self.trait_of = _traits(codes, kinds, groups)

    def invent(self, rows: np.ndarray, strangeness: float, rng: np.random.Generator) -> np.ndarray:
        """A new window of whole numbers for each of `rows`. `strangeness` is the spread of its share of a trait."""
        partners = _partners(self.kinds, rng)[rows]
        windows = _moved(self.codes[rows], self.codes[partners], rng)
        if self.traits.any():
            windows += strangeness * rng.standard_normal((len(rows), 1, 1)) * self.traits[self.trait_of[partners]]
        return np.rint(windows, out=windows)


def _partners(kinds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, a random one of the same kind."""
    partners = np.empty(len(kinds), np.intp)
    partners[np.argsort(kinds, kind="stable")] = np.lexsort((rng.random(len(kinds)), kinds))
    return partners


def _moved(originals: np.ndarray, partners: np.ndarray, rng: np.random.Generator) -> np.ndarray:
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
    return windows


def _traits(codes: np.ndarray, kinds: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The traits, by trait, channel and sample, and that of each window. The first is none at all."""
    traits, trait_of = [np.zeros((1, *codes.shape[1:]))], np.zeros(len(codes), np.intp)
    agreements = []
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        names, sizes = np.unique(groups[rows], return_counts=True)
        members = [rows[groups[rows] == name] for name in names[sizes >= _AVERAGED[0]]]
        if len(members) < _LEAST_GROUPS:
            continue
        shapes = np.array([codes[group[:: -(-len(group) // _AVERAGED[1])]].mean(axis=0) for group in members])
        shapes -= shapes.mean(axis=2, keepdims=True)
        others = shapes.sum(axis=0) - shapes
        norms = np.linalg.norm(shapes, axis=2) * np.linalg.norm(others, axis=2)
        agreements.append((shapes * others).sum(axis=2) / (norms + 1e-9))
        for number, group in enumerate(members, sum(map(len, traits))):
            trait_of[group] = number
        traits.append(shapes - shapes.mean(axis=0))
    if not agreements:
        return traits[0], trait_of
    # A hum keeps its phase within a recording, and so has a mean shape too. But that differs from one to the next.
    aligned = np.interp(np.median(np.concatenate(agreements), axis=0), _ALIGNED, (0, 1))
    return np.concatenate(traits) * aligned[:, None], trait_of
