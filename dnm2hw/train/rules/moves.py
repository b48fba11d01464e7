"""The other moves: opening branches, and changes that Metropolis's rule accepts or undoes."""

import numpy as np

from dnm2hw.train.bits import EVERY, copy, find, part, pick, total, unpack
from dnm2hw.train.rules.circuit import FREE, Circuit
from dnm2hw.train.rules.gains import Gains, vote_gains
from dnm2hw.train.rules.grow import NONE
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.regrow import any_dendrite
from dnm2hw.train.rules.state import (
    State,
    add_to_score,
    count_uses,
    cover,
    loss,
    luts,
    refire,
    right_from,
)

Rng = np.random.Generator
_MOST_USES = 16  # a comparator with more is too settled to move


@part
def open_branch(problem: Problem, circuit: Circuit, state: State, rng: Rng) -> int:
    """An empty branch that would help some badly served row, or NONE."""
    branch = find(state.dendrites, 0, 0)
    if branch == NONE:
        return NONE
    if not circuit.vote:
        right_from(problem, circuit, state, 0, state.rows)
    worst, row = -1.0, 0
    for _ in range(30):
        other = pick(rng, len(problem.labels))
        served = state.merit[other] if circuit.vote else state.rows[other >> 6] >> np.uint64(other & 63) & np.uint64(1)
        need = problem.weights[other] * (1.001 - served) * rng.random()
        if need > worst:
            worst, row = need, other

    label, classes = problem.labels[row], len(circuit.biases)
    weight = 1 << int(np.log2(state.softmax.most_weight) * rng.random() ** 1.3)
    if not circuit.vote:
        weight = 1
        _relocate(circuit.order, branch, _any_place(circuit, state, rng))
    elif classes == 2:
        label, weight = 1, weight if label else -weight
    elif rng.random() < 0.45:
        rival = (label + 1) % classes
        for other in range(classes):
            if other != label and state.odds[other, row] > state.odds[rival, row]:
                rival = other
        label, weight = rival, -weight
    circuit.labels[branch], circuit.weights[branch] = label, weight
    return branch


@part
def reweigh(
    problem: Problem, circuit: Circuit, state: State, gains: Gains, branch: int, price: float, heat: float, rng: Rng
) -> bool:
    """Try to double or halve a ballot's weight or, now and then, to step its class's bias. This spoils `gains`."""
    label, weight, rows = circuit.labels[branch], circuit.weights[branch], state.rows
    if state.dendrites[branch] == 0 or rng.random() < 0.15:
        numbers, index, change = circuit.biases, label, 2 * pick(rng, 2) - 1
        rows[:] = EVERY
    else:
        doubling = abs(weight) == 1 or (2 * abs(weight) <= state.softmax.most_weight and rng.random() < 0.5)
        numbers, index, change = circuit.weights, branch, weight if doubling else -weight // 2
        copy(state.fired[branch], rows)
    state.flags[:] = 0
    vote_gains(problem, state, label, change, gains.by_row)
    bar = price * luts(problem, circuit, state) + _slack(heat, rng)
    numbers[index] += change
    if price * luts(problem, circuit, state) - total(gains.by_row, rows) >= bar:
        numbers[index] -= change
        return False
    unpack(rows, state.flags)
    add_to_score(problem, state, label, change)
    return True


@part
def perturb(problem: Problem, circuit: Circuit, state: State, price: float, heat: float, rng: Rng) -> None:
    """Move a threshold for all its users, a dendrite to another branch, a rule in the order, or the default."""
    dendrite = any_dendrite(circuit, rng)
    kind = rng.random() * (0.5 if circuit.vote else 1)
    if dendrite == NONE:
        if circuit.vote:
            return
        kind = 1.0
    branch, to = circuit.branch[dendrite], NONE
    comparator = circuit.literals[dendrite, pick(rng, circuit.sizes[dendrite])] >> 1
    if kind < 0.5:
        to = _neighbour(problem, state, comparator, rng) if kind < 0.1 else _ally(circuit, state, branch, rng)
        if to == NONE:
            return
    bar = loss(problem, circuit, state) + price * luts(problem, circuit, state) + _slack(heat, rng)

    # The second pass undoes the first.
    for undo in (False, True):
        if kind < 0.1:
            _move_threshold(problem, circuit, state, comparator, to, undo)
        elif kind < 0.5:
            _edit(problem, circuit, state, dendrite, branch if undo else to)
        elif kind < 0.96:
            to = _relocate(circuit.order, branch, to if undo else _any_place(circuit, state, rng))
        else:
            named, to = (to if undo else pick(rng, len(circuit.biases))), find(circuit.biases, 1, 0)
            circuit.biases[to] = 0
            circuit.biases[named] = 1
        if undo and not circuit.vote:
            return
        if loss(problem, circuit, state) + price * luts(problem, circuit, state) < bar:
            return


@part
def _slack(heat: float, rng: Rng) -> float:
    return -heat * np.log(rng.random() + 1e-12)


@part
def _any_place(circuit: Circuit, state: State, rng: Rng) -> int:
    """Beside a live branch, or at either end."""
    places = len(circuit.order)
    if rng.random() < 0.85:
        for _ in range(50):
            place = pick(rng, places)
            if state.dendrites[circuit.order[place]]:
                return place
    return pick(rng, 2) * (places - 1)


@part
def _relocate(order: np.ndarray, branch: int, place: int) -> int:
    """Give the branch's old place."""
    old = find(order, branch, 0)
    step = 1 if place > old else -1
    for index in range(old, place, step):
        order[index] = order[index + step]
    order[place] = branch
    return old


@part
def _ally(circuit: Circuit, state: State, branch: int, rng: Rng) -> int:
    """Another branch that pulls the same way, or else an empty one that is made to."""
    label, weight = circuit.labels[branch], circuit.weights[branch]
    if rng.random() < 0.85:
        for _ in range(60):
            other = circuit.branch[pick(rng, len(circuit.branch))]
            if other not in (FREE, branch) and circuit.labels[other] == label and circuit.weights[other] * weight > 0:
                return other
    empty = find(state.dendrites, 0, 0)
    if empty != NONE:
        circuit.labels[empty], circuit.weights[empty] = label, weight
        _relocate(circuit.order, empty, _any_place(circuit, state, rng))
    return empty


@part
def _neighbour(problem: Problem, state: State, comparator: int, rng: Rng) -> int:
    """The next comparator of the same view, or the next one that would save LUTs."""
    view, step, saving = problem.owner[comparator], 2 * pick(rng, 2) - 1, rng.random() < 0.6
    other = comparator + step
    while 1 < state.uses[comparator] <= _MOST_USES and problem.first[view] <= other < problem.first[view + 1]:
        if not saving or state.uses[other] or problem.luts[other] < problem.luts[comparator]:
            return other
        other += step
    return NONE


@part
def _move_threshold(problem: Problem, circuit: Circuit, state: State, old: int, new: int, undo: bool) -> None:
    """`state.moved` remembers the literals, since `new` may have other users."""
    count = 0
    for dendrite in range(len(circuit.branch)):
        if circuit.branch[dendrite] != FREE:
            for index in range(circuit.sizes[dendrite]):
                spot = dendrite * circuit.literals.shape[1] + index
                if state.moved[count] == spot if undo else circuit.literals[dendrite, index] >> 1 == old:
                    state.moved[count] = spot
                    count += 1
                    count_uses(problem, circuit, state, dendrite, -1)
                    circuit.literals[dendrite, index] += 2 * (old - new if undo else new - old)
                    count_uses(problem, circuit, state, dendrite, 1)
                    _edit(problem, circuit, state, dendrite, circuit.branch[dendrite])
    state.moved[count] = NONE


@part
def _edit(problem: Problem, circuit: Circuit, state: State, dendrite: int, branch: int) -> None:
    """Put a dendrite, whose literals may have changed, in a branch."""
    old = circuit.branch[dendrite]
    state.dendrites[old] -= 1
    state.dendrites[branch] += 1
    circuit.branch[dendrite] = branch
    cover(problem, circuit, dendrite, state.covers[dendrite])
    for index in range(1 + (old != branch)):
        refire(problem, circuit, state, old if index else branch)
