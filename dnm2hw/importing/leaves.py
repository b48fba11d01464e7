"""Rounding the leaves to whole numbers of a few bits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.model.tally import MAX_WEIGHT

MOST_BITS = MAX_WEIGHT.bit_length() - 1
TOLERANCE = 1e-3  # of the standard deviation of a regression's answers: one that moves less has not changed

_MOST_SOUGHT = 20  # bits; beyond, a float32's own rounding decides
_LEAST_SPAN = 2.0**-20  # of the largest score, so that no step is finer than a float64 can count
_BLOCK_CELLS = 1 << 22
_BIAS_ROWS = 4096


class Rounding(NamedTuple):
    """Each term counts steps from its lowest leaf. A score is about `step` times the sum of its bias and its codes."""

    bits: int
    step: float
    codes: list[np.ndarray]  # by term, for each leaf of its tree
    biases: list[int]


def rounded(ensemble: Ensemble, matrix: np.ndarray, bits: int | None) -> Rounding:
    """To `bits`, or else to the fewest that change no answer on the rows of `matrix`.

    A single tree is held to all of its leaves. Where every choice changes some answers, the one that changes the
    fewest is taken, as can happen where classes tie.
    """
    single = len(ensemble.trees) == 1
    heights = [term.values - term.values[ensemble.trees[term.tree].leaves].min() for term in ensemble.terms]
    leaf_heights = [
        height[ensemble.trees[term.tree].leaves] for term, height in zip(ensemble.terms, heights, strict=True)
    ]
    scores = ensemble.scores(matrix)
    largest = np.abs(scores).max()
    span = max(*map(np.max, leaf_heights), largest * _LEAST_SPAN) or 1.0
    choices = _choices(ensemble, span, [bits] if bits else range(1, 1 + (MOST_BITS if single else _MOST_SOUGHT)))
    steps = np.array([step for _, step in choices])

    def sums(rows: np.ndarray) -> np.ndarray:
        """By row, choice and score."""
        totals, leaves = np.zeros((scores.shape[1], len(rows), len(steps))), ensemble.leaves(rows)
        for term, height in zip(ensemble.terms, heights, strict=True):
            totals[term.score] += np.rint(height[:, None] / steps)[leaves[term.tree]]
        return totals.transpose(1, 2, 0)

    # The biases also make up for what rounding loses on average.
    some = slice(None, None, len(matrix) // _BIAS_ROWS + 1)
    biases = _whole(ensemble, (scores[some, None] / steps[:, None] - sums(matrix[some])).mean(axis=0))
    if single:
        inexact = (np.append(leaf_heights[0], scores[0])[:, None] % steps).any(axis=0)
        changed = inexact * np.arange(len(steps), 0, -1)  # if all are, the finest is best
    else:
        answers, changed = ensemble.answers(scores), np.zeros(len(steps), np.int64)
        tolerance = 0 if ensemble.class_count else TOLERANCE * answers.std()
        size = max(1024, _BLOCK_CELLS // (len(ensemble.trees) + len(steps) * scores.shape[1]))
        for start in range(0, len(matrix), size):
            guesses = ensemble.answers((sums(matrix[start : start + size]) + biases) * steps[:, None])
            changed += (np.abs(guesses - answers[start : start + size, None]) > tolerance).sum(axis=0)
    best = int(changed.argmin())
    codes = [np.rint(height / steps[best]).astype(np.int64) for height in leaf_heights]
    return Rounding(*choices[best], codes, [int(bias) for bias in biases[best]])


def _choices(ensemble: Ensemble, span: float, widths: Sequence[int]) -> list[tuple[int, float]]:
    """Each width with the steps at which it holds `span`."""
    if not ensemble.class_count:
        return [(bits, float(2 ** np.ceil(np.log2(span / (2**bits - 1))))) for bits in widths]
    # With an even number of steps, a forest's leaf that is torn between two classes stays so, and ties stay ties.
    return [(bits, span / levels) for bits in widths for levels in (2**bits - 1, 2**bits - 2) if levels]


def _whole(ensemble: Ensemble, biases: np.ndarray) -> np.ndarray:
    """`biases`, which go by choice and score, as the whole numbers that give the same answers most nearly."""
    if ensemble.class_count == 2:
        # A whole sum plus a bias is positive just when it is so with the bias's ceiling. But noise must break no tie.
        return np.ceil(biases - 0.25)
    return np.rint(biases - biases.min(axis=1, keepdims=True) if ensemble.class_count else biases)
