"""The default fitness: each neuron is scored as the gates that it prunes to, on 64 rows in each machine word."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from dnm2hw.data.table import Table
from dnm2hw.jit import compiled
from dnm2hw.neuron.inputs import Signal, read
from dnm2hw.neuron.parameters import Shape

VOTE_BITS = 4
MOST_VOTES = (1 << VOTE_BITS) - 1  # what an ALDNM's v or θ of 1 becomes in gates
_WEIGHT_LEVELS = 16  # to an octave; the rows of a word share one weight


class BitSets(NamedTuple):
    """The rows that pass each threshold, as bits."""

    above: np.ndarray  # uint64 (thresholds, words): for each threshold of each signal, the rows that reach it
    firsts: np.ndarray  # int64 (signals + 1,): where each signal's thresholds start, and where the last one's end
    rows: np.ndarray  # uint64 (words,): the bits that stand for a row


class CircuitFitness:
    """Scores circuits that should fire on the rows of class `target`, and on no others."""

    BLOCK = 1 << 16  # rows that one thread takes at a time

    def __init__(self, signals: Sequence[Signal], table: Table, weights: np.ndarray) -> None:
        # Rows of one class and weight fill words of their own, so that an error count needs no per-row work.
        levels = np.rint(np.log2(weights) * _WEIGHT_LEVELS).astype(np.intp)
        _, kinds, counts = np.unique(
            levels * len(table.classes) + table.labels, return_inverse=True, return_counts=True
        )
        padding = -counts % 64
        places = kinds.argsort(kind="stable").argsort() + (padding.cumsum() - padding)[kinds]
        word, bit = places // 64, np.uint64(1) << (places % 64).astype(np.uint64)
        words = word.max() + 1

        def reaching(ranks: np.ndarray, steps: int) -> np.ndarray:
            exactly = np.zeros((steps + 1) * words, np.uint64)
            np.add.at(exactly, ranks * words + word, bit)
            return np.bitwise_or.accumulate(exactly.reshape(-1, words)[:0:-1])[::-1]

        above = [reaching(signal.rank(values), signal.steps) for signal, values in read(signals, table.features)]
        firsts = np.cumsum([0, *map(len, above)])
        self.sets = BitSets(np.concatenate(above), firsts, reaching(np.ones_like(word), 1)[0])
        self.labels = np.empty(words, np.intp)
        self.labels[word] = table.labels
        self.weights = np.bincount(word, weights) / np.bincount(word)
        self.class_weights = np.bincount(table.labels, weights, len(table.classes))

    def loss(self, shape: Shape, points: np.ndarray, target: int) -> np.ndarray:
        """Each point's weighted count of errors."""
        costs = np.where(self.labels == target, -self.weights, self.weights)
        return self.class_weights[target] + _cost_of_firing(self.sets, points, shape.dendrites, shape.weighted, costs)


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@compiled(error_model="numpy")
def _fire(sets: BitSets, w: np.ndarray, q: np.ndarray, fired: np.ndarray) -> bool:
    """Sets `fired` to the rows that pass one dendrite. False if a constant-0 synapse deletes it."""
    for word in range(len(fired)):
        fired[word] = sets.rows[word]
    for k in range(len(w)):
        at_0, at_1 = q[k] < 0, w[k] > q[k]
        if at_0 and at_1:
            continue
        if not (at_0 or at_1):
            return False
        steps = sets.firsts[k + 1] - sets.firsts[k]
        threshold = sets.firsts[k] + max(0, min(int(q[k] / w[k] * steps), steps - 1))
        invert = np.uint64(0) - np.uint64(at_0)
        for word in range(len(fired)):
            fired[word] &= sets.above[threshold, word] ^ invert
    return True


@compiled()
def _add_votes(tally: np.ndarray, fired: np.ndarray, votes: int) -> None:
    """Adds `votes` to the count of each row that fired. `tally` holds one bit of all counts in each of its rows."""
    for word in range(len(fired)):
        carry = np.uint64(0)
        for bit in range(VOTE_BITS):
            a, b = tally[bit, word], fired[word] * np.uint64(votes >> bit & 1)
            tally[bit, word] = a ^ b ^ carry
            carry = a & b | carry & (a ^ b)
        fired[word] = carry


@compiled(fastmath={"reassoc"})
def _cost_of_firing(sets: BitSets, points: np.ndarray, dendrites: int, weighted: bool, costs: np.ndarray) -> np.ndarray:
    inputs, words = len(sets.firsts) - 1, len(costs)
    synapses = dendrites * inputs
    totals = np.empty(len(points))
    scratch = np.empty((2 + VOTE_BITS, words), np.uint64)
    fired, output, tally = scratch[0], scratch[1], scratch[2:]
    for index in range(len(points)):
        point = points[index]
        for word in range(words):
            output[word] = 0
        if weighted:  # counts start so high that they overflow, and so fire, just when the votes pass θ
            start = MOST_VOTES - int(point[-1] * MOST_VOTES)
            for bit in range(VOTE_BITS):
                for word in range(words):
                    tally[bit, word] = -(start >> bit & 1)
        for j in range(dendrites):
            w, q = point[j * inputs : (j + 1) * inputs], point[synapses + j * inputs :]
            if _fire(sets, w, q, fired):
                if weighted:
                    _add_votes(tally, fired, int(point[2 * synapses + j] * MOST_VOTES + 0.5))
                for word in range(words):
                    output[word] |= fired[word]
        total = 0.0
        for word in range(words):
            total += costs[word] * popcount(output[word])
        totals[index] = total
    return totals
