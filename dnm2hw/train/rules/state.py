"""What a circuit does on the rows and what it costs, kept up to date as the search changes it."""

from typing import NamedTuple

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, ONE, ZERO, aligned, copy, find, keep, total, unpack
from dnm2hw.train.rules.circuit import FREE, RuleArrays
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.softmax import Softmax, merit
from dnm2hw.train.squared_error import Residuals, new_residuals, squared_error


class SearchState(NamedTuple):
    """What follows from a circuit. The moves keep it true, so that none has to evaluate the whole circuit."""

    covers: np.ndarray  # uint64 (dendrites, words): the rows on which each fires
    fired: np.ndarray  # uint64 (branches, words): the same
    dendrites: np.ndarray  # int64 (branches,): how many each has
    uses: np.ndarray  # int64 (comparators,): how many synapses read each
    marginal_cost: np.ndarray  # float32 (comparators,): the LUTs that one more use would take
    # A vote's softmax
    softmax: Softmax
    odds: np.ndarray  # float32 (classes, rows), or (0, rows) without one: exp(logit)
    true_odds: np.ndarray  # float32 (rows,): the odds of the row's class
    other_odds: np.ndarray  # float32 (rows,): the sum of the others
    merit: np.ndarray  # float32 (rows,): as of the last call of `loss`
    residuals: Residuals  # in regression
    # Scratch
    rows: np.ndarray  # uint64 (words,)
    other_rows: np.ndarray  # uint64 (words,)
    flags: np.ndarray  # uint8 (rows,)
    moved: np.ndarray  # int64 (literals + 1,): the places of the literals that a move changed, and then -1


def new_state(problem: Problem, circuit: RuleArrays, softmax: Softmax) -> SearchState:
    """Room for the state of a circuit, which `start` fills."""
    rows, words = len(problem.labels), problem.holds.shape[1]
    return SearchState(
        covers=aligned((len(circuit.branch), words), np.uint64),
        fired=aligned((len(circuit.order), words), np.uint64),
        dendrites=np.zeros(len(circuit.order), np.int64),
        uses=np.zeros(len(problem.luts), np.int64),
        marginal_cost=problem.luts + np.float32(problem.prices.synapse),
        softmax=softmax,
        odds=aligned((len(problem.members) * circuit.vote, rows), np.float32),
        true_odds=aligned(rows, np.float32),
        other_odds=aligned(rows, np.float32),
        merit=aligned(rows, np.float32),
        residuals=new_residuals(problem.targets, problem.weights),
        rows=aligned(words, np.uint64),
        other_rows=aligned(words, np.uint64),
        flags=aligned(rows, np.uint8),
        moved=np.zeros(circuit.literals.size + 1, np.int64),
    )


@kernel
def start(problem: Problem, circuit: RuleArrays, state: SearchState) -> None:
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


@kernel
def count_uses(problem: Problem, circuit: RuleArrays, state: SearchState, dendrite: int, change: int) -> None:
    """Enter a dendrite in the counts with a `change` of 1, or take it out with -1."""
    state.dendrites[circuit.branch[dendrite]] += change
    for literal in circuit.literals[dendrite, : circuit.sizes[dendrite]]:
        comparator = literal >> 1
        state.uses[comparator] += change
        state.marginal_cost[comparator] = problem.prices.synapse + (
            0 if state.uses[comparator] else problem.luts[comparator]
        )


@kernel
def luts(problem: Problem, circuit: RuleArrays, state: SearchState) -> float:
    """An estimate of the circuit's size."""
    prices, classes = problem.prices, len(circuit.biases)
    size = 0.0
    for dendrite in range(len(circuit.branch)):
        if circuit.branch[dendrite] != FREE:
            size += prices.dendrite
            for literal in circuit.literals[dendrite, : circuit.sizes[dendrite]]:
                size += prices.synapse + problem.luts[literal >> 1] / state.uses[literal >> 1]
    branches, reach, unit = 0, 0, 1 << 20
    for branch in range(len(circuit.order)):
        if state.dendrites[branch]:
            weight = abs(circuit.weights[branch])
            branches, reach, unit = branches + 1, reach + weight, min(unit, weight)
    if not circuit.vote:
        return size + branches * prices.rule_bit * (np.ceil(np.log2(classes)) - 1)
    score_bits = np.log2(1 + 2 * reach / unit / classes) if classes > 2 else 0.0
    adders = max(0, branches - prices.free_ballots)
    return size + adders * prices.ballot + (classes - 1) * score_bits * prices.score_bit


@kernel
def cover(problem: Problem, circuit: RuleArrays, dendrite: int, rows: np.ndarray) -> None:
    """Set `rows` to those on which a dendrite fires."""
    rows[:] = EVERY
    for literal in circuit.literals[dendrite, : circuit.sizes[dendrite]]:
        keep(rows, problem.holds[literal >> 1], literal & 1 == 1)


@kernel
def silent(circuit: RuleArrays, state: SearchState, branch: int, ignored: int, rows: np.ndarray) -> None:
    """The rows on which no dendrite of a branch fires, but for the `ignored` one."""
    rows[:] = EVERY
    for dendrite in range(len(circuit.branch)):
        if circuit.branch[dendrite] == branch and dendrite != ignored:
            keep(rows, state.covers[dendrite], True)


@kernel
def refire(problem: Problem, circuit: RuleArrays, state: SearchState, branch: int) -> None:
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


@kernel
def add_to_score(problem: Problem, state: SearchState, label: int, weight: int) -> None:
    """Add `weight` to a class's score on the flagged rows."""
    if len(problem.targets):
        residuals, flags = state.residuals.by_row, state.flags
        for row in range(len(residuals)):
            residuals[row] -= np.float32(weight) * np.float32(flags[row])
        return
    odds, true_odds, other_odds = state.odds[label], state.true_odds, state.other_odds
    flags, labels = state.flags, problem.labels
    factor, wanted = np.float32(np.exp(state.softmax.sharpness * weight)), np.int16(label)
    for row in range(len(odds)):
        old = odds[row]
        odds[row] = new = old * factor if flags[row] else old
        change = new - old
        ours = np.float32(labels[row] == wanted) * change
        true_odds[row] += ours
        other_odds[row] += change - ours


@kernel
def resum(problem: Problem, state: SearchState) -> None:
    """Shed the rounding errors that the running sums gather."""
    true_odds, other_odds, labels = state.true_odds, state.other_odds, problem.labels
    true_odds[:], other_odds[:] = 0, 0
    for label in range(len(state.odds)):
        odds, wanted = state.odds[label], np.int16(label)
        for row in range(len(odds)):
            ours = np.float32(labels[row] == wanted) * odds[row]
            true_odds[row] += ours
            other_odds[row] += odds[row] - ours


@kernel
def right_from(problem: Problem, circuit: RuleArrays, state: SearchState, place: int, rows: np.ndarray) -> None:
    """The rows that a priority soma would get right if it began at `place` in the order."""
    copy(problem.members[find(circuit.biases, 1, 0)], rows)
    for later in range(len(circuit.order) - 1, place - 1, -1):
        branch = circuit.order[later]
        if state.dendrites[branch]:
            fired, named = state.fired[branch], problem.members[circuit.labels[branch]]
            for i in range(len(rows)):
                rows[i] = rows[i] & ~fired[i] | named[i] & fired[i]


@kernel
def loss(problem: Problem, circuit: RuleArrays, state: SearchState) -> float:
    """Under priority, the weight of the wrong rows. For a vote, the merit that is lacking, which this also updates."""
    if len(problem.targets):
        return squared_error(state.residuals, problem.weights, circuit.biases)
    if circuit.vote:
        true_odds, other_odds = state.true_odds, state.other_odds
        merits, weights = state.merit, problem.weights
        lacking = ZERO
        for row in range(len(true_odds)):
            merits[row] = merit(true_odds[row], other_odds[row], state.softmax.regularised)
            lacking += weights[row] * (ONE - merits[row])
        return float(lacking)
    wrong = state.rows
    right_from(problem, circuit, state, 0, wrong)
    for i in range(len(wrong)):
        wrong[i] = ~wrong[i]
    return float(total(problem.weights, wrong))
