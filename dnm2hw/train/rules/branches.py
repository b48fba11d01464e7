"""Moves on whole branches: opening one, changing its weight, and placing it in the order."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import EVERY, copy, find, pick, total, unpack
from dnm2hw.train.rules import chances
from dnm2hw.train.rules.circuit import RuleArrays
from dnm2hw.train.rules.gains import Gains, vote_gains
from dnm2hw.train.rules.grow import NONE
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.state import (
    SearchState,
    add_to_score,
    luts,
    right_from,
)
from dnm2hw.train.schedule import tolerance
from dnm2hw.train.softmax import ballot_for
from dnm2hw.train.squared_error import better_weight, opening_weight

Rng = np.random.Generator


@kernel
def open_branch(problem: Problem, circuit: RuleArrays, state: SearchState, rng: Rng) -> int:
    """An empty branch that would help some badly served row, or NONE."""
    branch = find(state.dendrites, 0, 0)
    if branch == NONE:
        return NONE
    if len(problem.targets):
        circuit.weights[branch] = opening_weight(state.residuals, rng)
        return branch
    if not circuit.vote:
        right_from(problem, circuit, state, 0, state.rows)
    worst, row = -1.0, 0
    for _ in range(30):
        other = pick(rng, len(problem.labels))
        served = state.merit[other] if circuit.vote else state.rows[other >> 6] >> np.uint64(other & 63) & np.uint64(1)
        need = problem.weights[other] * (1.001 - served) * rng.random()
        if need > worst:
            worst, row = need, other

    if circuit.vote:
        label, weight = ballot_for(problem.labels[row], state.odds[:, row], state.softmax, rng)
    else:
        label, weight = int(problem.labels[row]), 1
        relocate(circuit.order, branch, any_place(circuit, state, rng))
    circuit.labels[branch], circuit.weights[branch] = label, weight
    return branch


@kernel
def reweigh(
    problem: Problem,
    circuit: RuleArrays,
    state: SearchState,
    gains: Gains,
    branch: int,
    price: float,
    heat: float,
    rng: Rng,
) -> bool:
    """Try to double or halve a ballot's weight or, now and then, to step its class's bias. This spoils `gains`."""
    if len(problem.targets):
        return _reweigh_term(problem, circuit, state, gains, branch, tolerance(heat, rng))
    label, weight, rows = circuit.labels[branch], circuit.weights[branch], state.rows
    if state.dendrites[branch] == 0 or rng.random() < chances.STEP_BIAS:
        numbers, index, change = circuit.biases, label, 2 * pick(rng, 2) - 1
        rows[:] = EVERY
    else:
        doubling = abs(weight) == 1 or (
            2 * abs(weight) <= state.softmax.most_weight and rng.random() < chances.DOUBLE_WEIGHT
        )
        numbers, index, change = circuit.weights, branch, weight if doubling else -weight // 2
        copy(state.fired[branch], rows)
    state.flags[:] = 0
    vote_gains(problem, state, label, change, gains.by_row)
    limit = price * luts(problem, circuit, state) + tolerance(heat, rng)
    numbers[index] += change
    if price * luts(problem, circuit, state) - total(gains.by_row, rows) >= limit:
        numbers[index] -= change
        return False
    unpack(rows, state.flags)
    add_to_score(problem, state, label, change)
    return True


@kernel
def _reweigh_term(
    problem: Problem, circuit: RuleArrays, state: SearchState, gains: Gains, branch: int, slack: float
) -> bool:
    """The same in regression, where the bias follows by itself."""
    fired, weighted, residuals, weights = state.fired[branch], gains.by_row, state.residuals.by_row, problem.weights
    for row in range(len(weighted)):
        weighted[row] = weights[row] * residuals[row]
    explained, share = total(weighted, fired), total(weights, fired)
    change, gain = better_weight(state.residuals, circuit.weights[branch], explained, share)
    if gain <= -slack:
        return False
    circuit.weights[branch] += change
    unpack(fired, state.flags)
    add_to_score(problem, state, np.int64(0), change)
    return True


@kernel
def any_place(circuit: RuleArrays, state: SearchState, rng: Rng) -> int:
    """Beside a live branch, or at either end."""
    places = len(circuit.order)
    if rng.random() < chances.BESIDE_RULE:
        for _ in range(50):
            place = pick(rng, places)
            if state.dendrites[circuit.order[place]]:
                return place
    return pick(rng, 2) * (places - 1)


@kernel
def relocate(order: np.ndarray, branch: int, place: int) -> int:
    """Move a branch to `place` in the order, and give its old place."""
    old = find(order, branch, 0)
    step = 1 if place > old else -1
    for index in range(old, place, step):
        order[index] = order[index + step]
    order[place] = branch
    return old
