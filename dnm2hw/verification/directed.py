"""Rows on which one test of a column decides the label: a pair for each of the body's probes, on its two sides.

Random rows hardly ever show a threshold that is off by one. These do, because all else that the probe needs holds,
and the answer hangs on it. They are found by hill climbing, for all probes at once.
"""

from collections.abc import Iterable
from functools import cache, singledispatch
from typing import NamedTuple

import numpy as np

from dnm2hw.model import AtLeast, Below, Body, CategoryInput, LutNetwork, Model, Synapse, Values
from dnm2hw.model.body import Probe
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.verification.entries import exercise

_ROUNDS = 24
_ROWS_A_ROUND = 8192
_MOST_TRIES = 64  # for one synapse in one round
_MANY_DENDRITES = 1000  # beyond, as in imported trees, fewer probes get fewer rows, or the work would be quadratic
_FEWEST_PROBES = 256
_FAR = 1 << 20


class Directed(NamedTuple):
    """The rows that were found."""

    codes: np.ndarray  # by port and row; each pair of rows has a synapse off, then on
    decisive: int  # the pairs whose labels differ; a synapse that others make redundant has no such pair
    entries: int | None = None  # a LUT network has no such pairs, but rows for the entries of its tables
    exercised: int = 0


class _Aim(NamedTuple):
    port: int
    sides: tuple[np.ndarray, np.ndarray]  # codes that turn the synapse off, and on
    others: dict[int, np.ndarray]  # by port, the codes that let the rest of its dendrite fire
    rivals: tuple[int, int]  # the dendrites from, and up to, that hide this one if they fire


def landmarks(model: Model) -> list[np.ndarray]:
    """For each port, the codes at which something may happen: its ends, each threshold, and its two neighbours.

    Beyond the thresholds, each high bit also differs from the sign alone, which shows a port that wraps there.
    """
    marks = {port.column: {port.format.least, port.format.most} for port in model.inputs}
    inputs = {port.column: port for port in model.inputs}
    for test, _, _ in model.probes:
        if isinstance(test, AtLeast | Below):
            code = test.code(inputs[test.column].format)
            marks[test.column] |= {code - 1, code, code + 1}
    for port in model.inputs:
        if isinstance(port, CategoryInput):
            marks[port.column] |= set(range(len(port.categories) + 1))
        else:
            inner = marks[port.column] - {port.format.least, port.format.most}
            for bit in range(max(map(abs, inner), default=0).bit_length(), port.format.width):
                marks[port.column] |= {1 << bit, ~(1 << bit)}
    return [np.unique(np.clip(list(marks[port.column]), port.format.least, port.format.most)) for port in model.inputs]


def decode(model: Model, codes: np.ndarray) -> Values:
    """The inputs' values for `codes`, which go by port and then by row."""
    return {port.column: port.decode(row) for port, row in zip(model.inputs, codes, strict=True)}


def results(model: Model, codes: np.ndarray, *, scores: bool = False) -> np.ndarray:
    """The model's answers to `codes`, by output and row. Codes beyond the inputs' are those of a threshold port."""
    inputs, beside = np.split(codes, [len(model.inputs)])
    thresholds = (beside[0, :, -1] if model.window else beside[0]) if len(beside) else None
    return model.results(decode(model, inputs), codes.shape[1], scores=scores, thresholds=thresholds)


def _evaluation(model: Model, codes: np.ndarray) -> Evaluation:
    return model.signals(decode(model, codes), codes.shape[1])


def directed_rows(model: Model, rng: np.random.Generator, most: int | None = None) -> Directed:
    """For every probe of the model's body and fences, or for a sample: of `most`, or if the body is very large."""
    return _rows_for(model.soma, model, landmarks(model), rng, most)


@singledispatch
def _rows_for(
    body: Body, model: Model, marks: list[np.ndarray], rng: np.random.Generator, most: int | None
) -> Directed:
    """A pair for each probe, unless the kind of `body` registers a better way."""
    return _pairs(model, model.probes, marks, rng, most)


def _pairs(
    model: Model, probes: Iterable[Probe], marks: list[np.ndarray], rng: np.random.Generator, most: int | None
) -> Directed:
    probes = list(probes)
    share = min(1.0, _MANY_DENDRITES / max(1, len(model.soma.dendrites)))
    rounds, rows_a_round = max(2, int(share * _ROUNDS)), max(_FEWEST_PROBES, int(share * _ROWS_A_ROUND))
    chosen = rng.permutation(len(probes))[:most][: rows_a_round if share < 1 else None]
    aims = _aims(model, [probes[at] for at in sorted(chosen)], marks)
    best = np.zeros((len(marks), len(aims), 2), np.int64)
    distance = np.full(len(aims), np.inf)
    for turn in range(rounds):
        pending = np.flatnonzero(distance)
        if not len(pending):
            break
        tries = int(np.clip(rows_a_round // len(pending), 1, _MOST_TRIES))
        off, on = _offspring([aims[at] for at in pending], best[:, pending, 0], tries, marks, rng, afresh=turn == 0)
        rivals = np.repeat([aims[at].rivals for at in pending], tries, axis=0)
        distances = _distance(model, off, on, rivals).reshape(-1, tries)
        better = distances.min(axis=1) <= distance[pending]
        chosen = (distances.argmin(axis=1) + tries * np.arange(len(pending)))[better]
        best[:, pending[better]] = np.stack([off[:, chosen], on[:, chosen]], axis=2)
        distance[pending[better]] = distances.min(axis=1)[better]
    return Directed(best.reshape(len(marks), 2 * len(aims)), int((distance == 0).sum()))


@_rows_for.register
def _table_entries(
    body: LutNetwork, model: Model, marks: list[np.ndarray], rng: np.random.Generator, most: int | None
) -> Directed:
    codes, entries, exercised = exercise(model, body, marks, rng, most and 2 * most)
    fences = _pairs(model, map(Probe, model.head.fences), marks, rng, most)
    return Directed(np.hstack([codes, fences.codes]), 0, entries, exercised)


def _aims(model: Model, probes: Iterable[Probe], marks: list[np.ndarray]) -> list[_Aim]:
    ports = {column.column: port for port, column in enumerate(model.inputs)}
    longest = max(map(len, marks), default=0)
    signals = _evaluation(model, np.array([np.resize(codes, longest) for codes in marks]).reshape(len(marks), longest))

    @cache
    def holds(synapse: Synapse) -> np.ndarray:
        """At each landmark of its port."""
        return signals.synapse(synapse)[: len(marks[ports[synapse.column]])]

    def passing(synapses: tuple[Synapse, ...]) -> dict[int, np.ndarray]:
        masks: dict[int, np.ndarray] = {}
        for synapse in synapses:
            masks[ports[synapse.column]] = holds(synapse) & masks.get(ports[synapse.column], True)
        return masks

    aims = []
    for test, given, rivals in probes:
        port = ports[test.column]
        masks = passing(given)
        near = masks.pop(port, np.ones(len(marks[port]), bool))
        if isinstance(test, AtLeast | Below):
            near = np.isin(test.code(model.inputs[port].format) - marks[port], (0, 1))
        off, on = (_some(marks[port], near & side) for side in (~holds(test), holds(test)))
        others = {other: _some(marks[other], mask) for other, mask in masks.items()}
        aims.append(_Aim(port, (off, on), others, (rivals.start, rivals.stop)))
    return aims


def _some(codes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where a dendrite contradicts itself, any code will do."""
    return codes[wanted] if wanted.any() else codes


def _offspring(
    aims: list[_Aim],
    parents: np.ndarray,
    tries: int,
    marks: list[np.ndarray],
    rng: np.random.Generator,
    *,
    afresh: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """`tries` pairs for each aim. Some differ from their parent in a port or two, and some in nearly all."""
    off = np.repeat(parents, tries, axis=1)
    rows = off.shape[1]
    change = 1.0 if afresh else len(marks) ** -rng.random(rows)
    for port, codes in enumerate(marks):
        changed = np.flatnonzero(rng.random(rows) < change)
        off[port, changed] = rng.choice(codes, len(changed))
    luck = rng.integers(1 << 30, size=(len(aims), tries))
    grid = off.reshape(len(marks), len(aims), tries)
    for at, aim in enumerate(aims):
        for port, codes in (*aim.others.items(), (aim.port, aim.sides[0])):
            present = grid[port, at]
            allowed = codes.take(codes.searchsorted(present), mode="clip") == present
            grid[port, at] = np.where(allowed, present, codes.take(luck[at] // (port + 1) % len(codes)))
    on = grid.copy()
    for at, aim in enumerate(aims):
        on[aim.port, at] = aim.sides[1].take(luck[at] % len(aim.sides[1]))
    return off, on.reshape(off.shape)


def _distance(model: Model, off: np.ndarray, on: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Zero where a pair's answers differ. Else it grows with the rivals and fences that fire, and the winner's lead."""
    without, within = _evaluation(model, off), _evaluation(model, on)
    rows = np.arange(without.rows)
    unchanged = model.head.answers(model.soma, without) == model.head.answers(model.soma, within)
    fired = np.cumsum([np.zeros(len(rows), bool), *map(without.dendrite, model.soma.dendrites)], 0, np.int32)
    distance = 1.0 + fired[rivals[:, 1], rows] - fired[rivals[:, 0], rows]
    distance += sum(without.synapse(fence) for fence in model.head.fences)
    if not model.soma.tally:
        return distance * unchanged
    before, after = model.soma.scores(without), model.soma.scores(within)
    winner = before.argmax(axis=0)
    leads = before[winner, rows] - before, after[winner, rows] - after
    lead = np.where(leads[0] != leads[1], np.minimum(*leads), _FAR).min(axis=0)
    return (distance * _FAR + lead) * unchanged
