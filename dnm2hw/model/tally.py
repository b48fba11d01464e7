"""A weighted vote. It adds up single bits, the ballots, and does not care where they come from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dnm2hw.model.checks import require

MAX_WEIGHT = 1 << 30


class Tally(NamedTuple):
    """Each score starts at its bias, and each ballot that is 1 adds its weight for that score."""

    weights: tuple[tuple[int, ...], ...]  # by ballot and then by score
    biases: tuple[int, ...]
    heat: int = 2  # the sums that meet at once in a tournament of explicit LUTs; it changes no winner

    @property
    def is_sum(self) -> bool:
        """Whether it has a single score, which is then the answer, with nothing to win."""
        return len(self.biases) == 1

    def weights_for(self, score: int) -> list[int]:
        """What each ballot adds to one score."""
        return [weights[score] for weights in self.weights]

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """Each score when only its negative ballots are 1, and when only its positive ones are."""
        ranges = []
        for score, bias in enumerate(self.biases):
            weights = self.weights_for(score)
            least = bias + sum(min(weight, 0) for weight in weights)
            most = bias + sum(max(weight, 0) for weight in weights)
            ranges.append((least, most))
        return ranges

    def validate(self, scores: int, largest_bias: int) -> None:
        """Raise a `UserError` unless there are this many `scores`, and all weights and biases are within the limits."""
        wanted = "a single score" if scores == 1 else f"{scores} classes"
        for weights, limit in ((self.biases, largest_bias), *((weights, MAX_WEIGHT) for weights in self.weights)):
            require(len(weights) == scores, f"a vote has {len(weights)} weights for {wanted}")
            require(max(map(abs, weights)) <= limit, f"a vote's weight lies beyond ±{limit}")

    def answers(self, ballots: Iterable[np.ndarray], rows: int) -> np.ndarray:
        """For each row, the sum if it is one, and else the winner."""
        return self.scores(ballots, rows)[0] if self.is_sum else self.winners(ballots, rows)

    def scores(self, ballots: Iterable[np.ndarray], rows: int) -> np.ndarray:
        """By score and then by row, as int64. Each of `ballots` has a bool for each row."""
        return self._add_up(ballots, rows, np.dtype(np.int64))

    def winners(self, ballots: Iterable[np.ndarray], rows: int) -> np.ndarray:
        """For each row, the index of the first of its largest scores."""
        # Below each score goes its index, inverted: a plain maximum then finds the winner and breaks ties.
        index_bits = (len(self.biases) - 1).bit_length()
        index_mask = (1 << index_bits) - 1
        reach = int(np.abs([self.biases, *self.weights]).sum(axis=0).max())
        narrowest = np.min_scalar_type(-(reach + 1 << index_bits) - 1)
        keys = self._add_up(ballots, rows, narrowest)
        keys *= 1 << index_bits
        keys += (index_mask - np.arange(len(keys), dtype=keys.dtype))[:, None]
        return (~keys.max(axis=0) & index_mask).astype(np.intp)

    def _add_up(self, ballots: Iterable[np.ndarray], rows: int, dtype: np.dtype) -> np.ndarray:
        scores = np.repeat(np.array(self.biases, dtype)[:, None], rows, axis=1)
        for ballot, weights in zip(ballots, self.weights, strict=True):
            for score, weight in zip(scores, weights, strict=True):
                if weight:
                    score += ballot.view(np.int8) * dtype.type(weight)
        return scores
