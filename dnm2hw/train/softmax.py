"""How the search judges a vote: by a root of the right class's probability under a softmax of the scores."""

from typing import NamedTuple

import numpy as np

from dnm2hw.train.bits import ZERO, part

_SHARPNESS = 7.0
_ROOMY = 40  # LUTs for each of many classes, from which many light ballots do better than a few heavy ones


class Softmax(NamedTuple):
    sharpness: float  # the logit of one point of score
    most_weight: float  # of one ballot
    margin: float  # the logit by which the right class is handicapped
    wary: bool


def softmax_for(luts: float, classes: int, *, wary: bool) -> Softmax:
    """The more votes a class can afford, the less each one should count.

    A large circuit can learn the rows by heart. A wary one must instead win each row by several light ballots.
    """
    sharpness = float(np.clip(_SHARPNESS / np.sqrt(luts / (classes if classes > 2 else 1)), 0.2, 1.4))
    if wary:
        return Softmax(sharpness, 2 / sharpness, min(3.0, 1.5 / sharpness), True)
    most_logit = 3 if classes > 2 and luts / classes >= _ROOMY else 6
    return Softmax(sharpness, most_logit / sharpness, 0.0, False)


@part
def merit(own: np.float32, rest: np.float32, wary: bool) -> np.float32:
    """Unlike the logarithm, a root lets a hopeless row go. The fourth root holds on for longer."""
    own = max(own, np.float32(1e-30))
    root = np.sqrt(own / (own + max(rest, ZERO)))
    return np.sqrt(root) if wary else root
