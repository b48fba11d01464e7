"""A soma as fixed arrays that the kernels can change in place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dnm2hw.model import Ballot, Dendrite, Priority, Rule, Soma, Vote
from dnm2hw.train.rules.views import Views

MOST_SYNAPSES = 12
FREE = -1


class Branch(NamedTuple):
    label: int
    weight: int  # 1 under priority
    dendrites: list[list[int]]  # their literals


class Circuit(NamedTuple):
    """One layout serves both somas: under priority, the default class's bias is 1 and the others' are 0."""

    vote: bool
    literals: np.ndarray  # by dendrite
    sizes: np.ndarray  # how many literals each dendrite has
    branch: np.ndarray  # each dendrite's, or FREE
    labels: np.ndarray  # the class that each branch names or votes on
    weights: np.ndarray
    biases: np.ndarray
    order: np.ndarray  # of all branches, the empty ones too


def assemble(vote: bool, branches: Sequence[Branch], biases: np.ndarray, luts: float = 0) -> Circuit:
    """A circuit with room to grow to `luts`."""
    dendrites = [(index, literals) for index, branch in enumerate(branches) for literals in branch.dendrites]
    room, places = max(len(dendrites), int(0.7 * luts)) + 8, max(len(branches), int(0.5 * luts)) + 4
    circuit = Circuit(
        vote=vote,
        literals=np.zeros((room, MOST_SYNAPSES), np.int64),
        sizes=np.zeros(room, np.int64),
        branch=np.full(room, FREE, np.int64),
        labels=np.zeros(places, np.int64),
        weights=np.zeros(places, np.int64),
        biases=np.array(biases, np.int64),
        order=np.arange(places, dtype=np.int64),
    )
    for index, (label, weight, _) in enumerate(branches):
        circuit.labels[index], circuit.weights[index] = label, weight
    for index, (branch, literals) in enumerate(dendrites):
        circuit.branch[index], circuit.sizes[index] = branch, len(literals)
        circuit.literals[index, : len(literals)] = literals
    return circuit


def branches_of(circuit: Circuit) -> list[Branch]:
    dendrites: dict[int, list[list[int]]] = {}
    for index in np.flatnonzero(circuit.branch != FREE):
        literals = circuit.literals[index, : circuit.sizes[index]].tolist()
        dendrites.setdefault(circuit.branch[index], []).append(literals)
    live = [branch for branch in circuit.order if branch in dendrites]
    return [Branch(int(circuit.labels[branch]), int(circuit.weights[branch]), dendrites[branch]) for branch in live]


def to_soma(circuit: Circuit, views: Views) -> Soma:
    def dendrites(branch: Branch) -> tuple[Dendrite, ...]:
        return tuple(tuple(map(views.synapse, literals)) for literals in branch.dendrites)

    def weights(branch: Branch) -> tuple[int, ...]:
        return tuple(branch.weight * (label == branch.label) for label in range(len(circuit.biases)))

    branches = branches_of(circuit)
    if circuit.vote:
        return Vote(tuple(Ballot(weights(each), dendrites(each)) for each in branches), tuple(circuit.biases.tolist()))
    return Priority(tuple(Rule(each.label, dendrites(each)) for each in branches), int(circuit.biases.argmax()))


def from_soma(soma: Soma, views: Views, classes: int, *, vote: bool) -> Circuit:
    """A start for a search that is as near to `soma` as the views allow. A soma of the other kind gives nothing."""

    def literals(dendrites: Sequence[Dendrite]) -> list[list[int]]:
        nearest = [[found for found in map(views.nearest, dendrite) if found is not None] for dendrite in dendrites]
        return [found[:MOST_SYNAPSES] for found in nearest if found]

    if isinstance(soma, Vote) and vote:
        votes = [(ballot, int(np.abs(ballot.weights).argmax())) for ballot in soma.branches]
        branches = [Branch(label, ballot.weights[label], literals(ballot.dendrites)) for ballot, label in votes]
        return assemble(vote, branches, np.array(soma.biases))
    if isinstance(soma, Priority) and not vote:
        branches = [Branch(rule.label, 1, literals(rule.dendrites)) for rule in soma.branches]
        return assemble(vote, branches, np.arange(classes) == soma.default)
    return assemble(vote, [], np.arange(classes) == (-1 if vote else 0))
