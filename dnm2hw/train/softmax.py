"""How the search judges a vote: by a root of the right class's probability under a softmax of the scores."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import ZERO

_SHARPNESS = 7.0
_ROOMY = 40  # LUTs for each of many classes, from which many small weights do better than a few large ones


class Softmax(NamedTuple):
    """How a vote's whole-number scores become probabilities."""

    sharpness: float  # the logit of one point of score
    most_weight: float  # of one ballot
    margin: float  # the logit by which the right class is handicapped
    regularised: bool  # whether it guards against learning the rows by heart


def softmax_for(luts: float, classes: int, *, regularised: bool) -> Softmax:
    """The more votes a class can afford, the less each one should count.

    A large circuit can learn the rows by heart. A regularised one must win each row by several small weights.
    """
    sharpness = float(np.clip(_SHARPNESS / np.sqrt(luts / (classes if classes > 2 else 1)), 0.2, 1.4))
    if regularised:
        return Softmax(sharpness, 2 / sharpness, min(3.0, 1.5 / sharpness), True)
    most_logit = 3 if classes > 2 and luts / classes >= _ROOMY else 6
    return Softmax(sharpness, most_logit / sharpness, 0.0, False)


@kernel
def merit(true_odds: np.float32, other_odds: np.float32, regularised: bool) -> np.float32:
    """Unlike the logarithm, a root lets a hopeless row go. The fourth root holds on for longer."""
    true_odds = max(true_odds, np.float32(1e-30))
    root = np.sqrt(true_odds / (true_odds + max(other_odds, ZERO)))
    return np.sqrt(root) if regularised else root
