"""The somas' gates against their definitions, with one input pin for each branch."""

import operator

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dnm2hw.model import Priority, Rule, Tally
from dnm2hw.netlist.gates import Gate, Gates, node_of
from dnm2hw.netlist.priority import first_to_fire
from dnm2hw.netlist.vote import elect

LABEL_BITS = 4


def numbers(gates, word, fired):
    """The value of `word` on each row, where `fired[position]` drives that pin."""
    values = [np.zeros(fired.shape[1], int)]

    def value(bit):
        return values[node_of(bit)] ^ bit & 1

    for node in gates.nodes[1:]:
        if isinstance(node, Gate):
            values.append(
                (operator.xor if node.operator == "^" else operator.and_)(value(node.left), value(node.right))
            )
        else:
            values.append(fired[node.position].astype(int))
    return sum(value(bit) << position for position, bit in enumerate(word))


def ranked(soma):
    gates = Gates()
    return gates, first_to_fire(gates, soma, gates.port("fired", len(soma.branches)), LABEL_BITS)


def elected(tally):
    gates = Gates()
    return gates, elect(gates, tally, gates.port("fired", len(tally.weights)), LABEL_BITS, None)[0]


@st.composite
def votes(draw):
    """Weights that share a factor, beside biases that do not, and so many ties."""
    classes, unit = draw(st.integers(3, 11)), draw(st.sampled_from([1, 2, 4, 8]))
    weights = st.tuples(*[st.sampled_from([0, 0, 0, unit, -unit, 2 * unit])] * classes)
    ballots = draw(st.lists(weights, max_size=8))
    return Tally(tuple(ballots), draw(st.tuples(*[st.integers(-6, 6)] * classes)))


@settings(max_examples=150)
@given(votes())
def test_the_first_of_the_largest_scores_wins(tally):
    count = len(tally.weights)
    fired = np.arange(1 << count) >> np.arange(count)[:, None] & 1
    weights = np.array(tally.weights).reshape(count, len(tally.biases))
    assert (numbers(*elected(tally), fired) == (fired.T @ weights + tally.biases).argmax(axis=1)).all()


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(0, 400))
def test_each_rule_overrules_all_later_ones(seed, count):
    rng = np.random.default_rng(seed)
    *labels, default = rng.integers(1 << LABEL_BITS, size=count + 1).tolist()
    soma = Priority(tuple(Rule(label, ()) for label in labels), default)
    fired = np.eye(count, count + 1, dtype=int) | np.tril(rng.integers(2, size=(count, count + 1)))
    assert numbers(*ranked(soma), fired).tolist() == soma.answers


def test_the_low_bits_of_biases_do_not_widen_the_tournament():
    ballots = tuple(tuple(4 * (label == at % 8) for label in range(8)) for at in range(24))
    plain, tied = (elected(Tally(ballots, biases)) for biases in [(0,) * 8, (3, 3, 2, 2, 1, 1, 0, 0)])
    assert len(plain[0].cone(plain[1])) == len(tied[0].cone(tied[1]))


def test_thousands_of_rules_make_no_deep_chain():
    gates, label = ranked(Priority(tuple(Rule(at % 2, ()) for at in range(5000)), 0))
    assert max(map(gates.depth, label)) < 100
