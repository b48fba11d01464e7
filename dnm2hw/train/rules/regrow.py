"""The main move: take a dendrite out of a branch, grow another in its place, and keep the better or neither."""

import numpy as np

from dnm2hw.train.bits import copy, find, keep, part, pick, total
from dnm2hw.train.rules.circuit import FREE, MOST_SYNAPSES, Circuit
from dnm2hw.train.rules.gains import Gains
from dnm2hw.train.rules.grow import NONE, Draft, grow
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.state import State, count_uses, cover, luts, silent


@part
def any_dendrite(circuit: Circuit, rng: np.random.Generator) -> int:
    for _ in range(50):
        dendrite = pick(rng, len(circuit.branch))
        if circuit.branch[dendrite] != FREE:
            return dendrite
    return NONE


@part
def regrow(
    problem: Problem,
    circuit: Circuit,
    state: State,
    gains: Gains,
    draft: Draft,
    branch: int,
    price: float,
    heat: float,
    rng: np.random.Generator,
) -> bool:
    """Whether the branch changed. `gains` are the branch's, and the caller refires it."""
    replacing = state.dendrites[branch] > 0 and rng.random() < 0.7
    wanted, skip = (branch, pick(rng, state.dendrites[branch])) if replacing else (FREE, 0)
    dendrite = find(circuit.branch, wanted, skip)
    if dendrite == NONE:
        return False
    silent(circuit, state, branch, dendrite, draft.open)

    old = -1e30
    if replacing:
        copy(draft.open, draft.region)
        keep(draft.region, state.covers[dendrite], False)
        old = total(gains.by_row, draft.region) - price * luts(problem, circuit, state) + heat * _gumbel(rng)
        count_uses(problem, circuit, state, dendrite, -1)
        circuit.branch[dendrite] = FREE
    none = -price * luts(problem, circuit, state) + heat * _gumbel(rng)

    parent = dendrite if replacing else any_dendrite(circuit, rng) if rng.random() < 0.25 else NONE
    size = grow(problem, gains, draft, _inherit(circuit, draft, parent, rng), price, rng)
    old_size = _exchange(circuit, draft, dendrite, size)
    circuit.branch[dendrite] = branch
    count_uses(problem, circuit, state, dendrite, 1)
    new = total(gains.by_row, draft.region) - price * luts(problem, circuit, state) + heat * _gumbel(rng)
    if size and new > max(old, none):
        cover(problem, circuit, dendrite, state.covers[dendrite])
        return True

    count_uses(problem, circuit, state, dendrite, -1)
    _exchange(circuit, draft, dendrite, old_size)
    if old > none:
        count_uses(problem, circuit, state, dendrite, 1)
        return False
    circuit.branch[dendrite] = FREE
    return replacing


@part
def _gumbel(rng: np.random.Generator) -> float:
    return -np.log(-np.log(1e-9 + rng.random() * (1 - 2e-9)))


@part
def _inherit(circuit: Circuit, draft: Draft, parent: int, rng: np.random.Generator) -> int:
    """Start the draft from some of a dendrite's literals, shuffled. Give their number."""
    size, share = 0, 1.2 * rng.random()
    if parent != NONE:
        for literal in circuit.literals[parent, : circuit.sizes[parent]]:
            if rng.random() < share:
                place = pick(rng, size + 1)
                draft.literals[size] = draft.literals[place]
                draft.literals[place] = literal
                size += 1
    return size


@part
def _exchange(circuit: Circuit, draft: Draft, dendrite: int, size: int) -> int:
    """Swap a dendrite with a draft of `size` literals. Give the draft's new size."""
    own = circuit.literals[dendrite]
    for index in range(MOST_SYNAPSES):
        own[index], draft.literals[index] = draft.literals[index], own[index]
    size, circuit.sizes[dendrite] = circuit.sizes[dendrite], size
    return size
