"""The soma joins the dendrites into a class. Classes are indices into the model's `classes`.

Dendrites reach the soma in branches. A branch fires when any of its dendrites does, so that it takes one place in
the order, or one input of an adder, however many dendrites it has.
"""

from msgspec import Struct

from dnm2hw.model.synapse import Dendrite, Synapse, comparator


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """A branch that names a class."""

    label: int
    dendrites: tuple[Dendrite, ...]


class Ballot(Struct, frozen=True, forbid_unknown_fields=True):
    """A branch that adds `weights[c]` to the score of each class c. Most weights are zero."""

    weights: tuple[int, ...]
    dendrites: tuple[Dendrite, ...]


class Priority(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="priority"):
    """The first branch that fires names the class, else `default` does."""

    branches: tuple[Rule, ...]
    default: int

    @property
    def answers(self) -> list[int]:
        """The class of each rule, and then the default."""
        return [*(rule.label for rule in self.branches), self.default]


class Vote(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="vote"):
    """Scores start at `biases`. The largest wins, and a tie goes to the first class."""

    branches: tuple[Ballot, ...]
    biases: tuple[int, ...]


Soma = Priority | Vote


def branches_of(soma: Soma) -> tuple[Rule | Ballot, ...]:
    """Type checkers lose the kind of a branch when they loop over the two kinds of soma."""
    return soma.branches


def dendrites_of(soma: Soma) -> list[Dendrite]:
    return [dendrite for branch in soma.branches for dendrite in branch.dendrites]


def synapses_of(soma: Soma) -> list[Synapse]:
    """Each distinct synapse, in order of first use."""
    return list(dict.fromkeys(synapse for dendrite in dendrites_of(soma) for synapse in dendrite))


def count_comparators(soma: Soma) -> int:
    """A test and its opposite share one."""
    return len({comparator(synapse)[0] for synapse in synapses_of(soma)})


def score_ranges(soma: Vote) -> list[tuple[int, int]]:
    """For each class, its score when all of its negative votes fire, and when all of its positive ones do."""
    columns = ([ballot.weights[label] for ballot in soma.branches] for label in range(len(soma.biases)))
    return [
        (bias + sum(min(weight, 0) for weight in weights), bias + sum(max(weight, 0) for weight in weights))
        for bias, weights in zip(soma.biases, columns, strict=True)
    ]
