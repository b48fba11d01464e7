"""What a count of false alarms proves about their rate, with 95% confidence."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

CONFIDENCE = 0.95


def upper_bound(alarms: ArrayLike, rows: ArrayLike) -> np.ndarray:
    """Clopper and Pearson's one-sided bound on the rate, given so many `alarms` among independent `rows`."""
    alarms, quiet = np.asarray(alarms, float), np.subtract(rows, alarms)
    return np.where(quiet > 0, betaincinv(alarms + 1, quiet, CONFIDENCE), 1.0)


def rows_needed(rate: float) -> int:
    """The fewest rows that confirm `rate`, which they do only if none of them fires."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log1p(-max(rate, 1e-300)))


def alarms_allowed(rows: ArrayLike, rate: float) -> np.ndarray:
    """The most alarms with which so many independent `rows` confirm `rate`, or -1 if they are too few."""
    from scipy.stats import binom

    return binom.ppf(1 - CONFIDENCE, rows, rate).astype(np.intp) - 1


def clustered_bound(alarms: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`upper_bound` for rows in clusters of these `sizes`. `alarms` go by threshold and then by cluster.

    Alarms that come together are less evidence. As Korn and Graubard do, both counts are divided by the design
    effect: how many times more the clusters vary than independent rows would.
    """
    rows, total = sizes.sum(), alarms.sum(axis=1)
    share = total / rows
    spread = np.square(alarms - share[:, None] * sizes).sum(axis=1) * len(sizes) / max(1, len(sizes) - 1)
    independent = total * (1 - share)
    effect = np.divide(spread, independent, out=np.ones(len(total)), where=independent > 0).clip(min=1)
    return upper_bound(total / effect, rows / effect)
