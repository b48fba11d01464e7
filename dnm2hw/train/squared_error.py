"""How the searches judge a sum that stands for a number: by its squared error, as a share of the targets' variance.

The bias is no part of the search. It is always the best one, so the loss is the variance of the residuals.
"""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import ZERO, aligned, pick

_HEAVIEST = 1 << 16  # weight of a ballot, in steps of the value; the targets' deviation is about a thousand
_OCTAVES = -2.5, 1.5  # between which a new ballot's weight lies, from the residuals' deviation
_SHARED = 0.7  # the odds that a new ballot is expected to fire on many rows, and not on a few odd ones


class Residuals(NamedTuple):
    """What the ballots leave unexplained. Where there are classes, it has no rows."""

    by_row: np.ndarray  # float32 (rows,): the target less the ballots; whole numbers, so that no rounding gathers
    moments: np.ndarray  # float64 (2,): their mean and their variance, as of the last call of `squared_error`
    unit: float  # the loss of a variance of 1


def classes_and_targets(labels: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The `labels` as the kernels take them: int16 classes, and float32 targets if there are no `classes`."""
    if classes:
        return labels.astype(np.int16), np.zeros(0, np.float32)
    return np.zeros(len(labels), np.int16), np.rint(labels).astype(np.float32)


def new_residuals(targets: np.ndarray, weights: np.ndarray) -> Residuals:
    """Those of a sum with no ballots. `weights` sum to 1."""
    by_row, weights = aligned(len(targets), np.float32), weights[: len(targets)]
    by_row[:] = targets
    variance = np.sum(weights * (targets - np.sum(weights * targets)) ** 2, dtype=float)
    return Residuals(by_row, np.zeros(2), 1 / max(1.0, float(variance)))


@kernel
def squared_error(residuals: Residuals, weights: np.ndarray, biases: np.ndarray) -> float:
    """The loss. This also updates the moments, and sets the one bias."""
    by_row, mean, variance = residuals.by_row, ZERO, ZERO
    for row in range(len(by_row)):
        mean += weights[row] * by_row[row]
    for row in range(len(by_row)):
        variance += weights[row] * (by_row[row] - mean) ** 2
    residuals.moments[0], residuals.moments[1], biases[0] = mean, variance, np.rint(mean)
    return float(residuals.unit * variance)


@kernel
def opening_weight(residuals: Residuals, rng: np.random.Generator) -> int:
    """For a new ballot: a power of two near the residuals' deviation, or near one row's residual."""
    residual = residuals.by_row[pick(rng, len(residuals.by_row))] - residuals.moments[0]
    reach = max(abs(residual), np.sqrt(residuals.moments[1]), 1.0)
    octave = np.log2(reach) + _OCTAVES[0] + (_OCTAVES[1] - _OCTAVES[0]) * rng.random()
    weight = min(1 << max(0, int(octave + 0.5)), _HEAVIEST)
    return weight if rng.random() < 0.5 else -weight


@kernel
def expected_share(rng: np.random.Generator) -> float:
    """A guess at the share of rows on which a new ballot will fire. Its gains count on the bias giving way as much."""
    return 0.5 * np.sqrt(rng.random()) if rng.random() < _SHARED else 0.0


@kernel
def better_weight(residuals: Residuals, weight: int, explained: float, share: float) -> tuple[int, float]:
    """Twice or half a ballot's `weight`, whichever does better, and by how much that lowers the loss.

    The ballot fires on a `share` of the rows, whose weighted residuals sum to `explained`.
    """
    pull = explained - share * residuals.moments[0]
    doubling = abs(weight) == 1 or (pull * weight > 0 and abs(weight) < _HEAVIEST)
    change = weight if doubling else -weight // 2
    return change, residuals.unit * change * (2 * pull - change * share * (1 - share))
