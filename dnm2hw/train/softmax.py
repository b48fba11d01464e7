"""How the search judges a vote: by a root of the right class's probability under a softmax of the scores."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import ZERO

_SHARPNESS = 7.0
_AGAINST_RIVAL = 0.45  # the odds that a new ballot lowers the score of a row's strongest wrong class
_ROOMY = 40  # LUTs for each of many classes, from which many small weights do better than a few large ones


class Softmax(NamedTuple):
    """How a vote's whole-number scores become probabilities."""

    sharpness: float  # the logit of one point of score
    most_weight: float  # of one ballot
    margin: float  # the logit by which the right class is handicapped
    regularised: np.float32  # from 0 to 1: how far it guards against learning the rows by heart


def softmax_for(luts: float, classes: int, *, regularised: float) -> Softmax:
    """The more votes a class can afford, the less each one should count.

    A large circuit can learn the rows by heart. A regularised one must win each row by several small weights.
    """
    sharpness = float(np.clip(_SHARPNESS / np.sqrt(luts / (classes if classes > 2 else 1)), 0.2, 1.4))
    usual_logit = 3 if classes > 2 and luts / classes >= _ROOMY else 6
    most_logit = usual_logit + regularised * (2 - usual_logit)
    margin = regularised * min(3.0, 1.5 / sharpness)
    return Softmax(sharpness, most_logit / sharpness, margin, np.float32(regularised))


@kernel
def ballot_for(label: int, standings: np.ndarray, softmax: Softmax, rng: np.random.Generator) -> tuple[int, int]:
    """The class and the weight of a new ballot that would help a row of `label`, on which classes have `standings`."""
    classes, weight = len(standings), 1 << int(np.log2(softmax.most_weight) * rng.random() ** 1.3)
    if classes == 2:
        return 1, weight if label else -weight
    if rng.random() >= _AGAINST_RIVAL:
        return int(label), weight
    rival = (label + 1) % classes
    for other in range(classes):
        if other != label and standings[other] > standings[rival]:
            rival = other
    return rival, -weight


@kernel
def merit(true_odds: np.float32, other_odds: np.float32, regularised: np.float32) -> np.float32:
    """Unlike the logarithm, a root lets a hopeless row go. A regularised vote's fourth root holds on for longer."""
    true_odds = max(true_odds, np.float32(1e-30))
    root = np.sqrt(true_odds / (true_odds + max(other_odds, ZERO)))
    return root + regularised * (np.sqrt(root) - root) if regularised else root
