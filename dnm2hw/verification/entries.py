"""Rows that exercise the entries of a LUT network's tables.

A row exercises an entry if it addresses it while a path from that LUT to the label is sensitive: a change of each
signal on it changes the next. Such rows are picked from random ones, and then from variations of those picked.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dnm2hw.model import Fence, Input, LutNetwork, Model
from dnm2hw.model.evaluate import Evaluation

_ROUNDS = 6
_ROWS_A_ROUND = 8192
_MOST_ROWS = 3000  # over all rounds; a large network takes a simulator a millisecond or more for each


class Exercise(NamedTuple):
    """The rows that were found."""

    codes: np.ndarray  # by port and row
    entries: int  # in all tables; some can never be addressed
    exercised: int


def exercise(
    model: Model, network: LutNetwork, marks: list[np.ndarray], rng: np.random.Generator, most: int | None
) -> Exercise:
    """At most `most` rows for the `network` of `model`. `marks` has the landmarks of each port."""
    exercised = np.zeros(sum(1 << len(lut.inputs) for lut in network.luts), bool)
    kept = np.zeros((len(marks), 0), np.int64)
    for rounds_left in range(_ROUNDS, 0, -1):
        codes = np.zeros((len(marks), _ROWS_A_ROUND), np.int64)
        for row, port, landmarks in zip(codes, model.inputs, marks, strict=True):
            row[:] = _random_codes(port, network, landmarks, rng)
        if kept.size:
            inherited = rng.random(codes.shape, np.float32) > len(marks) ** -rng.random(_ROWS_A_ROUND)
            codes = np.where(inherited, kept[:, rng.integers(kept.shape[1], size=_ROWS_A_ROUND)], codes)
        values = {port.column: port.decode(row) for port, row in zip(model.inputs, codes, strict=True)}
        first = _first_rows(network, model.head.fences, model.signals(values, _ROWS_A_ROUND))
        rows, gains = np.unique(first[(first < _ROWS_A_ROUND) & ~exercised], return_counts=True)
        best = rows[np.argsort(-gains, kind="stable")[: ((most or _MOST_ROWS) - kept.shape[1]) // rounds_left]]
        exercised |= np.isin(first, best)
        kept = np.hstack([kept, codes[:, best]])
    return Exercise(kept, len(exercised), int(exercised.sum()))


def _random_codes(port: Input, network: LutNetwork, landmarks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Most lie within the network's own range, which may be a small part of the port's."""
    inner = network.formats.get(port.column, port.format)
    scale = round(inner.step / port.format.step)
    least, most = max(inner.least * scale, port.format.least), min((inner.most + 1) * scale - 1, port.format.most)
    codes = rng.integers(least, most + 1, _ROWS_A_ROUND)
    at_marks = rng.integers(_ROWS_A_ROUND, size=_ROWS_A_ROUND // 8)
    codes[at_marks] = rng.choice(landmarks, len(at_marks))
    return codes


def _first_rows(network: LutNetwork, fences: Sequence[Fence], signals: Evaluation) -> np.ndarray:
    """For each entry of each LUT in turn, the first row that exercises it, or the number of rows if none does."""
    levels = [signals.unpack(packed) for packed in network.run(network.read_signals(signals), signals)]
    matters = np.zeros((len(levels), signals.rows), bool)
    unfenced = ~signals.branch([(fence,) for fence in fences])
    for output, decisive in zip(network.outputs, _decisive(network, levels, signals.rows), strict=True):
        matters[output] |= decisive & unfenced
    first = [np.zeros(0, np.intp)]
    for signal, lut in reversed(list(enumerate(network.luts, len(network.reads)))):
        rows = np.flatnonzero(matters[signal])
        entries = np.zeros(len(rows), np.intp)
        for place, source in enumerate(lut.inputs):
            entries += levels[source][rows] * (1 << place)
        table = np.array([lut.bits >> entry & 1 for entry in range(1 << len(lut.inputs))], bool)
        for place, source in enumerate(lut.inputs):
            matters[source, rows[table[entries] != table[entries ^ 1 << place]]] = True
        first.append(np.full(len(table), signals.rows))
        np.minimum.at(first[-1], entries, rows)
    return np.concatenate(first[::-1])


def _decisive(network: LutNetwork, levels: list[np.ndarray], rows: int) -> list[np.ndarray]:
    """For each output, the rows on which a change of it would change the answer."""
    if not network.tally or network.tally.is_sum:
        return [np.ones(rows, bool)] * len(network.outputs)
    ballots = [levels[output] for output in network.outputs]
    scores = network.tally.scores(ballots, rows).T.copy()
    winners = scores.argmax(axis=1)
    return [
        (scores + np.outer(np.where(ballot, -1, 1), weights)).argmax(axis=1) != winners
        for ballot, weights in zip(ballots, network.weights, strict=True)
    ]
