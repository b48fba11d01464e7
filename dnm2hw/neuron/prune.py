"""From neurons to gates: constant synapses go, a dendrite becomes an AND, and the soma an OR or a vote."""

from collections.abc import Sequence
from math import floor

import numpy as np

from dnm2hw.data.table import Table
from dnm2hw.model import Ballot, Dendrite, Priority, Rule, Soma, Vote
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.neuron.circuit_fitness import MOST_VOTES
from dnm2hw.neuron.inputs import Signal
from dnm2hw.neuron.parameters import Neurons, SynapseState, states, targets
from dnm2hw.sample.columns import inputs_for, name_of


def prune(neurons: Neurons, signals: Sequence[Signal], table: Table, weights: np.ndarray, *, weighted: bool) -> Soma:
    """The training rows settle what the neurons leave open: the order of the classes, and the scale of the votes."""
    labels = targets(len(table.classes))
    survivors = [
        (labels[neuron], dendrite, float(neurons.v[neuron, place]))
        for neuron, place in np.ndindex(neurons.v.shape)
        if (dendrite := _dendrite(neurons.w[neuron, place], neurons.q[neuron, place], signals)) is not None
    ]
    unordered = Priority(tuple(Rule(label, (dendrite,)) for label, dendrite, _ in survivors), 0)
    if len(labels) == 1 and not weighted:
        return unordered.simplified()

    columns = {name_of(signal.column): signal.column for signal in signals}.values()
    inputs = inputs_for(unordered, columns, keep_unused=False)
    rows = Evaluation(inputs, {port.column: port.values(table.features[port.column]) for port in inputs}, len(table))
    if not weighted:
        return _purest_first(unordered.branches, rows, table, weights).simplified()
    bars = np.zeros(len(table.classes))
    bars[labels] = neurons.theta
    votes = [_vote(survivors, bars, scale).simplified() for scale in (1, 3, 7, MOST_VOTES)]
    return min(votes, key=lambda vote: weights[vote.labels(rows) != table.labels].sum())  # the coarsest among equals


def _dendrite(w: np.ndarray, q: np.ndarray, signals: Sequence[Signal]) -> Dendrite | None:
    synapse_states = states(w, q)
    if (synapse_states == SynapseState.CONSTANT_0).any():
        return None
    live = np.flatnonzero(synapse_states != SynapseState.CONSTANT_1).tolist()
    return tuple(signals[k].synapse(q[k] / w[k], inverse=synapse_states[k] == SynapseState.INVERSE) for k in live)


def _purest_first(rules: Sequence[Rule], rows: Evaluation, table: Table, weights: np.ndarray) -> Priority:
    def class_weights(covered: np.ndarray) -> np.ndarray:
        return np.bincount(table.labels[covered], weights[covered], len(table.classes))

    left = np.ones(len(table), bool)
    purity: dict[Rule, float] = {}
    for rule in rules:
        covered = rows.branch(rule.dendrites)
        if covered.any():
            caught = class_weights(covered)
            purity[rule] = caught[rule.label] / caught.sum()
            left &= ~covered
    default = class_weights(left if left.any() else ~left).argmax()
    return Priority(tuple(sorted(purity, key=lambda rule: -purity[rule])), int(default))


def _vote(survivors: Sequence[tuple[int, Dendrite, float]], bars: np.ndarray, scale: int) -> Vote:
    """Each class scores Σ v·bit − θ in whole numbers. Of two classes the first has no neuron, and scores nothing."""
    ballots = tuple(
        Ballot(tuple(floor(v * scale + 0.5) * (other == label) for other in range(len(bars))), (dendrite,))
        for label, dendrite, v in survivors
    )
    whole = np.floor(bars * scale).astype(int)
    return Vote(ballots, tuple((whole.max() - whole).tolist()))
