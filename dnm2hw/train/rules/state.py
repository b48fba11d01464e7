"""What a circuit does on the rows and what it costs, kept up to date as the search changes it."""

from typing import NamedTuple

import numpy as np

from dnm2hw.train.bits import EVERY, ONE, ZERO, aligned, copy, find, keep, part, total, unpack
from dnm2hw.train.rules import prices
from dnm2hw.train.rules.circuit import FREE, Circuit
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.softmax import Softmax, merit


class State(NamedTuple):
    covers: np.ndarray  # each dendrite's rows
    fired: np.ndarray  # each branch's rows
    dendrites: np.ndarray  # how many each branch has
    uses: np.ndarray  # of each comparator
    tariff: np.ndarray  # the LUTs that one more use of each comparator would take
    # A vote's softmax, by row
    softmax: Softmax
    odds: np.ndarray  # exp(logit), for each class
    own: np.ndarray  # the odds of the row's class
    rest: np.ndarray  # the sum of the others
    merit: np.ndarray
    # Scratch
    rows: np.ndarray
    other_rows: np.ndarray
    flags: np.ndarray
    moved: np.ndarray


def new_state(problem: Problem, circuit: Circuit, softmax: Softmax) -> State:
    rows, words = len(problem.labels), problem.holds.shape[1]
    return State(
        covers=aligned((len(circuit.branch), words), np.uint64),
        fired=aligned((len(circuit.order), words), np.uint64),
        dendrites=np.zeros(len(circuit.order), np.int64),
        uses=np.zeros(len(problem.luts), np.int64),
        tariff=problem.luts + np.float32(prices.SYNAPSE),
        softmax=softmax,
        odds=aligned((len(circuit.biases) * circuit.vote, rows), np.float32),
        own=aligned(rows, np.float32),
        rest=aligned(rows, np.float32),
        merit=aligned(rows, np.float32),
        rows=aligned(words, np.uint64),
        other_rows=aligned(words, np.uint64),
        flags=aligned(rows, np.uint8),
        moved=np.zeros(circuit.literals.size + 1, np.int64),
    )


@part
def start(problem: Problem, circuit: Circuit, state: State) -> None:
    """Fill a new state."""
    for dendrite in range(len(circuit.branch)):
        if circuit.branch[dendrite] != FREE:
            count_uses(problem, circuit, state, dendrite, 1)
            cover(problem, circuit, dendrite, state.covers[dendrite])
    for label in range(len(state.odds)):
        logit = state.softmax.sharpness * circuit.biases[label]
        usual, handicapped = np.exp(logit), np.exp(logit - state.softmax.margin)
        for row in range(len(problem.labels)):
            state.odds[label, row] = handicapped if problem.labels[row] == label else usual
    for branch in range(len(circuit.order)):
        refire(problem, circuit, state, branch)


@part
def count_uses(problem: Problem, circuit: Circuit, state: State, dendrite: int, change: int) -> None:
    state.dendrites[circuit.branch[dendrite]] += change
    for literal in circuit.literals[dendrite, : circuit.sizes[dendrite]]:
        comparator = literal >> 1
        state.uses[comparator] += change
        state.tariff[comparator] = prices.SYNAPSE + (0 if state.uses[comparator] else problem.luts[comparator])


@part
def luts(problem: Problem, circuit: Circuit, state: State) -> float:
    """An estimate of the circuit's size."""
    size, classes = 0.0, len(circuit.biases)
    for dendrite in range(len(circuit.branch)):
        if circuit.branch[dendrite] != FREE:
            size += prices.DENDRITE
            for literal in circuit.literals[dendrite, : circuit.sizes[dendrite]]:
                size += prices.SYNAPSE + problem.luts[literal >> 1] / state.uses[literal >> 1]
    branches, reach, unit = 0, 0, 1 << 20
    for branch in range(len(circuit.order)):
        if state.dendrites[branch]:
            weight = abs(circuit.weights[branch])
            branches, reach, unit = branches + 1, reach + weight, min(unit, weight)
    if not circuit.vote:
        return size + branches * prices.RULE_BIT * (np.ceil(np.log2(classes)) - 1)
    score_bits = np.log2(1 + 2 * reach / unit / classes) if classes > 2 else 0.0
    adders = max(0, branches - prices.FREE_BALLOTS)
    return size + adders * prices.BALLOT + (classes - 1) * score_bits * prices.SCORE_BIT


@part
def cover(problem: Problem, circuit: Circuit, dendrite: int, rows: np.ndarray) -> None:
    rows[:] = EVERY
    for literal in circuit.literals[dendrite, : circuit.sizes[dendrite]]:
        keep(rows, problem.holds[literal >> 1], literal & 1 == 1)


@part
def silent(circuit: Circuit, state: State, branch: int, ignored: int, rows: np.ndarray) -> None:
    """The rows on which no dendrite of a branch fires, but for the `ignored` one."""
    rows[:] = EVERY
    for dendrite in range(len(circuit.branch)):
        if circuit.branch[dendrite] == branch and dendrite != ignored:
            keep(rows, state.covers[dendrite], True)


@part
def refire(problem: Problem, circuit: Circuit, state: State, branch: int) -> None:
    """Follow a change to a branch's dendrites."""
    quiet, fired, changed = state.rows, state.fired[branch], state.other_rows
    silent(circuit, state, branch, FREE, quiet)
    for sign in (1, -1):
        anywhere = np.uint64(0)
        for i in range(len(fired)):
            changed[i] = ~(quiet[i] | fired[i]) if sign > 0 else quiet[i] & fired[i]
            anywhere |= changed[i]
        if circuit.vote and anywhere:
            unpack(changed, state.flags)
            add_to_score(problem, state, circuit.labels[branch], sign * circuit.weights[branch])
    for i in range(len(fired)):
        fired[i] = ~quiet[i]


@part
def add_to_score(problem: Problem, state: State, label: int, weight: int) -> None:
    """On the flagged rows."""
    odds, own, rest, flags, labels = state.odds[label], state.own, state.rest, state.flags, problem.labels
    factor, wanted = np.float32(np.exp(state.softmax.sharpness * weight)), np.int16(label)
    for row in range(len(odds)):
        old = odds[row]
        odds[row] = new = old * factor if flags[row] else old
        change = new - old
        ours = np.float32(labels[row] == wanted) * change
        own[row] += ours
        rest[row] += change - ours


@part
def resum(problem: Problem, state: State) -> None:
    """Shed the rounding errors that the running sums gather."""
    own, rest, labels = state.own, state.rest, problem.labels
    own[:], rest[:] = 0, 0
    for label in range(len(state.odds)):
        odds, wanted = state.odds[label], np.int16(label)
        for row in range(len(odds)):
            ours = np.float32(labels[row] == wanted) * odds[row]
            own[row] += ours
            rest[row] += odds[row] - ours


@part
def right_from(problem: Problem, circuit: Circuit, state: State, place: int, rows: np.ndarray) -> None:
    """The rows that a priority soma would get right if it began at `place` in the order."""
    copy(problem.members[find(circuit.biases, 1, 0)], rows)
    for later in range(len(circuit.order) - 1, place - 1, -1):
        branch = circuit.order[later]
        if state.dendrites[branch]:
            fired, named = state.fired[branch], problem.members[circuit.labels[branch]]
            for i in range(len(rows)):
                rows[i] = rows[i] & ~fired[i] | named[i] & fired[i]


@part
def loss(problem: Problem, circuit: Circuit, state: State) -> float:
    """Under priority, the weight of the wrong rows. For a vote, the merit that is lacking, which this also updates."""
    if circuit.vote:
        lacking, own, rest, merits, weights = ZERO, state.own, state.rest, state.merit, problem.weights
        for row in range(len(own)):
            merits[row] = merit(own[row], rest[row], state.softmax.wary)
            lacking += weights[row] * (ONE - merits[row])
        return float(lacking)
    wrong = state.rows
    right_from(problem, circuit, state, 0, wrong)
    for i in range(len(wrong)):
        wrong[i] = ~wrong[i]
    return float(total(problem.weights, wrong))
