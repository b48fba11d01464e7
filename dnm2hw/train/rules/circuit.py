"""A soma as fixed arrays that the kernels can change in place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dnm2hw.model import Ballot, Dendrite, Priority, Rule, Soma, Vote
from dnm2hw.train.rules.views import Views

MOST_SYNAPSES = 12
FREE = -1


class BranchLiterals(NamedTuple):
    """One branch of a circuit, in lists."""

    label: int
    weight: int  # 1 under priority
    dendrites: list[list[int]]  # their literals


class RuleArrays(NamedTuple):
    """One layout serves both somas: under priority, the default class's bias is 1 and the others' are 0."""

    vote: bool
    literals: np.ndarray  # int64 (dendrites, MOST_SYNAPSES)
    sizes: np.ndarray  # int64 (dendrites,): how many literals each has
    branch: np.ndarray  # int64 (dendrites,): the branch of each, or FREE
    labels: np.ndarray  # int64 (branches,): the class that each names or votes on
    weights: np.ndarray  # int64 (branches,)
    biases: np.ndarray  # int64 (classes,)
    order: np.ndarray  # int64 (branches,): all of them, the empty ones too, by priority


def assemble(vote: bool, branches: Sequence[BranchLiterals], biases: np.ndarray, luts: float = 0) -> RuleArrays:
    """A circuit with room to grow to `luts`."""
    dendrites = [(index, literals) for index, branch in enumerate(branches) for literals in branch.dendrites]
    room, places = max(len(dendrites), int(0.7 * luts)) + 8, max(len(branches), int(0.5 * luts)) + 4
    circuit = RuleArrays(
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


def branches_of(circuit: RuleArrays) -> list[BranchLiterals]:
    """The branches that have dendrites, in order."""
    dendrites: dict[int, list[list[int]]] = {}
    for index in np.flatnonzero(circuit.branch != FREE):
        literals = circuit.literals[index, : circuit.sizes[index]].tolist()
        dendrites.setdefault(circuit.branch[index], []).append(literals)
    live = [branch for branch in circuit.order if branch in dendrites]
    return [
        BranchLiterals(int(circuit.labels[branch]), int(circuit.weights[branch]), dendrites[branch]) for branch in live
    ]


def to_soma(circuit: RuleArrays, views: Views) -> Soma:
    """The soma that the arrays stand for."""

    def dendrites(branch: BranchLiterals) -> tuple[Dendrite, ...]:
        return tuple(tuple(map(views.synapse, literals)) for literals in branch.dendrites)

    def weights(branch: BranchLiterals) -> tuple[int, ...]:
        return tuple(branch.weight * (label == branch.label) for label in range(len(circuit.biases)))

    branches = branches_of(circuit)
    if circuit.vote:
        return Vote(
            tuple(Ballot(weights(branch), dendrites(branch)) for branch in branches), tuple(circuit.biases.tolist())
        )
    return Priority(tuple(Rule(branch.label, dendrites(branch)) for branch in branches), int(circuit.biases.argmax()))


def from_soma(soma: Soma, views: Views, classes: int, *, vote: bool) -> RuleArrays:
    """A start for a search that is as near to `soma` as the views allow. A soma of the other kind gives nothing."""

    def literals(dendrites: Sequence[Dendrite]) -> list[list[int]]:
        nearest = (map(views.nearest, dendrite) for dendrite in dendrites)
        known = [[literal for literal in dendrite if literal is not None] for dendrite in nearest]
        return [dendrite[:MOST_SYNAPSES] for dendrite in known if dendrite]

    if soma.tally and vote:
        ballots = zip(soma.branches, soma.tally.weights, strict=True)
        branches = [
            BranchLiterals(ballot.main_class, weights[ballot.main_class], literals(ballot.dendrites))
            for ballot, weights in ballots
        ]
        return assemble(vote, branches, np.array(soma.tally.biases))
    if soma.ordered and not vote:
        branches = [BranchLiterals(rule.main_class, 1, literals(rule.dendrites)) for rule in soma.branches]
        return assemble(vote, branches, np.arange(classes) == soma.case_labels(classes)[-1])
    return assemble(vote, [], np.arange(max(1, classes)) == (-1 if vote else 0))
