"""Small moves that are made, judged by Metropolis's rule, and undone if they fail it.

`price` is that of a LUT and `heat` the temperature, both in units of loss.
"""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import find, pick
from dnm2hw.train.rules import chances
from dnm2hw.train.rules.branches import Rng, any_place, relocate
from dnm2hw.train.rules.circuit import FREE, RuleArrays
from dnm2hw.train.rules.grow import NONE
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.regrow import any_dendrite
from dnm2hw.train.rules.state import SearchState, count_uses, cover, loss, luts, refire
from dnm2hw.train.schedule import tolerance

_MOST_USES = 16  # a comparator with more is too settled to move


@kernel
def perturb(problem: Problem, circuit: RuleArrays, state: SearchState, price: float, heat: float, rng: Rng) -> None:
    """Try one move, drawn by its odds."""
    either_soma = chances.SHIFT_THRESHOLD + chances.MOVE_DENDRITE
    dendrite = any_dendrite(circuit, rng)
    draw = rng.random() * (either_soma if circuit.vote else 1)
    if dendrite == NONE and circuit.vote:
        return
    literal = circuit.literals[dendrite, pick(rng, circuit.sizes[dendrite])]
    if dendrite == NONE or draw >= either_soma + chances.MOVE_RULE:
        _change_default(problem, circuit, state, price, heat, rng)
    elif draw >= either_soma:
        _move_rule(problem, circuit, state, circuit.branch[dendrite], price, heat, rng)
    elif draw >= chances.SHIFT_THRESHOLD:
        _move_dendrite(problem, circuit, state, dendrite, price, heat, rng)
    else:
        _shift_threshold(problem, circuit, state, literal >> 1, price, heat, rng)


@kernel
def _shift_threshold(
    problem: Problem, circuit: RuleArrays, state: SearchState, comparator: int, price: float, heat: float, rng: Rng
) -> None:
    """Give all users of a comparator one of its neighbours."""
    neighbour = _neighbour(problem, state, comparator, rng)
    if neighbour == NONE:
        return
    limit = _energy(problem, circuit, state, price) + tolerance(heat, rng)
    _swap_comparator(problem, circuit, state, comparator, neighbour, np.bool_(False))
    if _energy(problem, circuit, state, price) >= limit:
        _swap_comparator(problem, circuit, state, comparator, neighbour, np.bool_(True))
        _restore_merits(problem, circuit, state)


@kernel
def _move_dendrite(
    problem: Problem, circuit: RuleArrays, state: SearchState, dendrite: int, price: float, heat: float, rng: Rng
) -> None:
    """Move a dendrite to another branch of its class."""
    home = circuit.branch[dendrite]
    ally = _ally(circuit, state, home, rng)
    if ally == NONE:
        return
    limit = _energy(problem, circuit, state, price) + tolerance(heat, rng)
    _put_in_branch(problem, circuit, state, dendrite, ally)
    if _energy(problem, circuit, state, price) >= limit:
        _put_in_branch(problem, circuit, state, dendrite, home)
        _restore_merits(problem, circuit, state)


@kernel
def _move_rule(
    problem: Problem, circuit: RuleArrays, state: SearchState, branch: int, price: float, heat: float, rng: Rng
) -> None:
    """Give a branch another place in a priority soma's order."""
    limit = _energy(problem, circuit, state, price) + tolerance(heat, rng)
    old_place = relocate(circuit.order, branch, any_place(circuit, state, rng))
    if _energy(problem, circuit, state, price) >= limit:
        relocate(circuit.order, branch, old_place)


@kernel
def _change_default(
    problem: Problem, circuit: RuleArrays, state: SearchState, price: float, heat: float, rng: Rng
) -> None:
    """Give a priority soma another default class."""
    limit = _energy(problem, circuit, state, price) + tolerance(heat, rng)
    old, new = find(circuit.biases, 1, 0), pick(rng, len(circuit.biases))
    circuit.biases[old] = 0
    circuit.biases[new] = 1
    if _energy(problem, circuit, state, price) >= limit:
        circuit.biases[new] = 0
        circuit.biases[old] = 1


@kernel
def _energy(problem: Problem, circuit: RuleArrays, state: SearchState, price: float) -> float:
    return loss(problem, circuit, state) + price * luts(problem, circuit, state)


@kernel
def _restore_merits(problem: Problem, circuit: RuleArrays, state: SearchState) -> None:
    """Judging a move left its merits in a vote's state."""
    if circuit.vote:
        loss(problem, circuit, state)


@kernel
def _ally(circuit: RuleArrays, state: SearchState, branch: int, rng: Rng) -> int:
    """Another branch that pulls the same way, or else an empty one that is made to."""
    label, weight = circuit.labels[branch], circuit.weights[branch]
    if rng.random() < chances.JOIN_BRANCH:
        for _ in range(60):
            other = circuit.branch[pick(rng, len(circuit.branch))]
            if other not in (FREE, branch) and circuit.labels[other] == label and circuit.weights[other] * weight > 0:
                return other
    empty = find(state.dendrites, 0, 0)
    if empty != NONE:
        circuit.labels[empty], circuit.weights[empty] = label, weight
        relocate(circuit.order, empty, any_place(circuit, state, rng))
    return empty


@kernel
def _neighbour(problem: Problem, state: SearchState, comparator: int, rng: Rng) -> int:
    """The next comparator of the same view, or the next one that would save LUTs."""
    view = problem.owner[comparator]
    step = 2 * pick(rng, 2) - 1
    saving = rng.random() < chances.CHEAPER_THRESHOLD
    other = comparator + step
    while 1 < state.uses[comparator] <= _MOST_USES and problem.first[view] <= other < problem.first[view + 1]:
        if not saving or state.uses[other] or problem.luts[other] < problem.luts[comparator]:
            return other
        other += step
    return NONE


@kernel
def _swap_comparator(problem: Problem, circuit: RuleArrays, state: SearchState, old: int, new: int, undo: bool) -> None:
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
                    _put_in_branch(problem, circuit, state, dendrite, circuit.branch[dendrite])
    state.moved[count] = NONE


@kernel
def _put_in_branch(problem: Problem, circuit: RuleArrays, state: SearchState, dendrite: int, branch: int) -> None:
    """Put a dendrite, whose literals may have changed, in a branch."""
    old = circuit.branch[dendrite]
    state.dendrites[old] -= 1
    state.dendrites[branch] += 1
    circuit.branch[dendrite] = branch
    cover(problem, circuit, dendrite, state.covers[dendrite])
    for index in range(1 + (old != branch)):
        refire(problem, circuit, state, old if index else branch)
